// Surfaces and cameras as objects over time, in metres with Y up.
#include "formats/frames.h"
#include "geometry/combine.h"
#include "geometry/reshape.h"
#include "reader.h"
#include <string.h>

typedef struct player {
    usd_reader *reader;
    const usd_shape *shape;
    usd_node *node;
    usd_node *skeleton; // which places a mesh that has joints
} player;

static ensue_status fail_skin(const usd_reader *reader, const usd_shape *shape) {
    return usd_fail(reader, shape->prim,
                    "has joints, weights or blend shapes that do not match its points or its "
                    "skeleton; export it again");
}

static bool bends(const usd_shape *shape) { return shape->skin && !shape->skin->is_rigid; }

static ensue_status place(const player *state, double code, usd_placing *placing) {
    ENS_TRY(usd_node_place(state->reader, state->node, code, placing));
    if (!state->skeleton)
        return ENSUE_OK;
    usd_placing skeleton;
    ens_affine own = affine_identity();
    ENS_TRY(usd_node_place(state->reader, state->skeleton, code, &skeleton));
    if (!bends(state->shape) && !usd_skin_transform(state->shape->skin, code, &own))
        return fail_skin(state->reader, state->shape);
    placing->to_stage = affine_mul(&skeleton.to_stage, &own);
    return ENSUE_OK;
}

// Meshes are converted as well, so that the unit and axis do not show as a scale and a turn.
static ens_affine to_world_of(const usd_reader *reader, const ens_affine *to_stage) {
    const ens_affine from_own = affine_mul(to_stage, &reader->space.to_file);
    return affine_mul(&reader->space.to_world, &from_own);
}

static ensue_status bend(const player *state, double code, bool is_bind, ens_arena *arena,
                         ens_mesh *mesh) {
    const usd_skin *skin = state->shape->skin;
    ens_v3 *points = ens_copy(arena, mesh->points, mesh->point_count, sizeof *points);
    if (!points)
        return ENSUE_NO_MEMORY;
    if (skin->has_joints) // which also turns the faces over if it mirrors them
        ENS_TRY(ens_mesh_transform(arena, mesh, &skin->bind, mesh));
    if (is_bind)
        return ENSUE_OK;
    if (!usd_skin_points(skin, code, points, mesh->point_count))
        return fail_skin(state->reader, state->shape);
    return ens_mesh_reshape(arena, points, mesh);
}

// Ensue's velocities are three fields, in world space.
static ensue_status split_velocities(ens_arena *arena, const ens_affine *to_stage, ens_mesh *mesh) {
    static const char *const names[] = {"vx", "vy", "vz"};
    const ens_attribute *given = ens_mesh_find(mesh, USD_VELOCITIES);
    if (!given)
        return ENSUE_OK;
    const ens_v3 *velocities = (const ens_v3 *)given->values;
    for (int axis = 0; axis < 3; axis++) {
        if (ens_mesh_find(mesh, names[axis]))
            continue;
        float *field =
            ens_mesh_add_values(arena, mesh, names[axis], ENS_ON_POINTS, ENS_ROLE_VALUE, 1);
        for (uint32_t p = 0; field && p < mesh->point_count; p++)
            field[p] = (float)d3_at(affine_vector(to_stage, to_d3(velocities[p])), axis);
    }
    ENS_TRY(ens_arena_status(arena));
    return ens_mesh_remove(arena, mesh, USD_VELOCITIES);
}

static ensue_status make_mesh(const player *state, double time, const ens_affine *to_stage,
                              ens_arena *arena, ens_mesh *mesh) {
    usd_reader *reader = state->reader;
    const usd_shape *shape = state->shape;
    const double code = usd_code_at(reader, time);
    *mesh = shape->mesh;
    if (shape->motion != ENS_STILL && time != ENS_BIND_TIME)
        ENS_TRY(usd_shape_mesh(reader, shape, code, arena, mesh));
    if (shape->motion == ENS_DEFORMING && mesh->point_count != shape->mesh.point_count)
        return usd_fail(reader, shape->prim,
                        "has another number of points at time %g, but the same faces; export its "
                        "faces at every frame too",
                        code);
    if (bends(shape))
        ENS_TRY(bend(state, code, time == ENS_BIND_TIME, arena, mesh));
    for (uint32_t p = 0; p < mesh->point_count; p++)
        if (!v3_finite(mesh->points[p]))
            return usd_fail(reader, shape->prim,
                            "has a NaN or infinite point at time %g; correct it in the scene",
                            code);
    ENS_TRY(split_velocities(arena, to_stage, mesh));
    return ens_mesh_change_space(arena, &reader->space.to_world, mesh);
}

static ensue_status pose_object(ensue_context *context, const ens_object *object, double time,
                                ens_arena *arena, ens_pose *pose) {
    (void)context;
    const player *state = object->state;
    usd_placing placing;
    ENS_TRY(place(state, usd_code_at(state->reader, time), &placing));
    pose->visible = placing.visible;
    pose->to_world = to_world_of(state->reader, &placing.to_stage);
    if (!pose->visible || object->motion < ENS_DEFORMING)
        return ENSUE_OK;
    return make_mesh(state, time, &placing.to_stage, arena, &pose->mesh);
}

static ensue_status read_weights(usd_reader *reader, const usd_shape *shape, ens_object *object) {
    const usd_skin *skin = shape->skin;
    const size_t points = shape->mesh.point_count;
    if (!skin->joints)
        return fail_skin(reader, shape);
    ens_skin_weights *made = ENS_NEW(reader->arena, ens_skin_weights, 1);
    uint32_t *start = ENS_NEW(reader->arena, uint32_t, points + 1);
    uint32_t *joints = ENS_NEW_RAW(reader->arena, uint32_t, points * skin->influences);
    float *weights = ENS_NEW_RAW(reader->arena, float, points * skin->influences);
    ENS_TRY(ens_arena_status(reader->arena));
    uint32_t count = 0;
    for (size_t p = 0; p < points; p++) {
        for (size_t i = p * skin->influences; i < (p + 1) * skin->influences; i++)
            if (skin->weights[i] > 0 && skin->joints[i] >= 0) {
                joints[count] = (uint32_t)skin->joints[i];
                weights[count++] = skin->weights[i];
            }
        start[p + 1] = count;
    }
    *made = (ens_skin_weights){skin->joint_count,
                               skin->joint_names,
                               (const uint32_t *)skin->joint_parents,
                               start,
                               joints,
                               weights};
    object->skin = made;
    return ENSUE_OK;
}

// All of an object that instances share.
static ensue_status make_model(const player *state, usd_shape *shape) {
    usd_reader *reader = state->reader;
    ens_object *model = ens_object_create(reader->arena, "", NULL);
    if (!model)
        return ENSUE_NO_MEMORY;
    model->motion = bends(shape) && shape->motion == ENS_STILL ? ENS_DEFORMING : shape->motion;
    for (size_t i = 0; i < shape->finishes.count; i++)
        ENS_TRY(ENS_PUSH(reader->arena, model->materials, shape->finishes.at[i].material));
    shape->model = model;
    if (model->motion == ENS_CHANGING)
        return ENSUE_OK;
    if (bends(shape) && shape->skin->has_joints)
        ENS_TRY(read_weights(reader, shape, model));
    return make_mesh(state, ENS_BIND_TIME, &model->to_world, reader->arena, &model->mesh);
}

ensue_status usd_read_object(usd_reader *reader, usd_node *node, ens_object **object) {
    usd_shape *shape = node->prim->user;
    player *state = ENS_NEW(reader->arena, player, 1);
    if (!shape)
        shape = node->prim->user = ENS_NEW(reader->arena, usd_shape, 1);
    if (!state || !shape)
        return ENSUE_NO_MEMORY;
    *state = (player){reader, shape, node};
    if (!shape->model) {
        ENS_TRY(usd_shape_create(reader, node->prim, shape));
        ENS_TRY(make_model(state, shape));
    }
    *object = NULL;
    if (!shape->mesh.face_count && shape->motion != ENS_CHANGING)
        return ENSUE_OK;
    if (shape->skin && shape->skin->has_joints)
        ENS_TRY(usd_node_beside(reader, node, shape->skin->skeleton, &state->skeleton));
    usd_placing placing;
    ENS_TRY(place(state, reader->first, &placing));
    ens_object *made = *object = ens_copy(reader->arena, shape->model, 1, sizeof *made);
    if (!made)
        return ENSUE_NO_MEMORY;
    made->to_world = to_world_of(reader, &placing.to_stage);
    if (made->motion == ENS_STILL && (node->moves || state->skeleton))
        made->motion = ENS_RIGID;
    made->pose = made->motion == ENS_STILL ? NULL : pose_object;
    made->state = state;
    return ENSUE_OK;
}

static ens_affine aim_camera(const ens_camera *camera, double time) {
    const player *state = camera->state;
    usd_placing placing; // only instances can fail, and no camera is read from one
    usd_node_place(state->reader, state->node, usd_code_at(state->reader, time), &placing);
    const ens_affine placed = affine_mul(&state->reader->space.to_world, &placing.to_stage);
    return affine_rigid(affine_to_trs(&placed).rotation, placed.origin);
}

ensue_status usd_read_camera(usd_reader *reader, usd_node *node, ens_camera **camera) {
    const usd_prim *prim = node->prim;
    const double height = usd_number(reader, prim, "verticalAperture", 0);
    const double width = usd_number(reader, prim, "horizontalAperture", 0);
    const double focal_length = usd_number(reader, prim, "focalLength", 0);
    const bool is_flat = !strcmp(usd_text(reader, prim, "projection", ""), "orthographic");
    *camera = NULL;
    if (!(isfinite(height + width + focal_length) && height > 0 && width > 0 &&
          (is_flat || focal_length > 0))) {
        ens_warn(reader->context, "%s: the camera %s has no aperture or lens, and is left out",
                 reader->path, prim->path);
        return ENSUE_OK;
    }
    if (usd_varies(prim, "focalLength"))
        ens_warn(reader->context, "%s: the camera %s zooms; it keeps its first focal length",
                 reader->path, prim->path);
    const player state = {reader, NULL, node};
    // Apertures are in tenths of the stage's unit.
    const ens_camera made = {.field_of_view = is_flat ? 0 : 2 * atan(height / 2 / focal_length),
                             .height = is_flat ? height / 10 * reader->space.unit : 0,
                             .aspect = width / height,
                             .to_world = aim_camera,
                             .state = ens_copy(reader->arena, &state, 1, sizeof state)};
    *camera = ens_copy(reader->arena, &made, 1, sizeof made);
    return ens_arena_status(reader->arena);
}
