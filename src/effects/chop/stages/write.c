// The pieces of a stage's files as objects again, with their new motion or shading.
#include "effects/chop/motion/path.h"
#include "effects/chop/stages/stage.h"
#include "geometry/combine.h"
#include "scene/select.h"

typedef struct restaged {
    const ens_food *food;
    const ens_piece *piece;
    ens_d3 pivot;         // the object's origin, in rest space
    double shown, hidden; // seconds
} restaged;

// Takes the points and normals from the file, less the rigid motion that the pose has already.
static ensue_status replay_deformation(ensue_context *context, const restaged *state, double time,
                                       ens_arena *arena, ens_mesh *mesh) {
    const ens_shape *shape = ens_piece_shape(state->piece);
    // One that has come free keeps the shape that was simulated.
    const bool is_free = state->piece->keys.count && ens_piece_comes_free(state->piece);
    time = ens_clamp(time, shape->first_frame / shape->fps,
                     is_free ? ens_shape_leaving_time(shape)
                             : ens_shape_last_frame(shape) / shape->fps);
    ens_pose pose;
    ens_affine motion, to_object;
    ENS_TRY(ens_object_pose(context, shape->source, time, arena, &pose));
    ENS_TRY(ens_shape_motion(context, shape, time, &motion));
    affine_invert(&motion, &to_object);
    to_object.origin = d3_sub(to_object.origin, state->pivot);
    to_object = affine_mul(&to_object, &pose.to_world);
    ENS_TRY(ens_mesh_transform(arena, &pose.mesh, &to_object, &pose.mesh));
    mesh->points = pose.mesh.points;
    const ens_attribute *normals = ens_mesh_find(&pose.mesh, ENS_NORMAL);
    return normals ? ens_mesh_set(arena, mesh, *normals) : ENSUE_OK;
}

static ensue_status pose_restaged(ensue_context *context, const ens_object *object, double time,
                                  ens_arena *arena, ens_pose *pose) {
    const restaged *state = object->state;
    pose->visible = state->shown <= time && time < state->hidden;
    ens_affine motion;
    ENS_TRY(ens_piece_path(state->food, state->piece, time, &motion));
    pose->to_world = affine_mul(&motion, &object->to_world);
    return pose->visible && object->motion == ENS_DEFORMING
               ? replay_deformation(context, state, time, arena, &pose->mesh)
               : ENSUE_OK;
}

// From its birth, if that is in the frame before the first that shows it. A piece that bends away
// from the blade is seen some frames earlier than it is born.
static double time_shown(const ens_piece *piece) {
    const ens_shape *shape = ens_piece_shape(piece);
    return fmin(piece->born, shape->first_frame / shape->fps);
}

static ensue_status make_mesh(ens_arena *arena, const restaged *state, ens_mesh *mesh) {
    const ens_affine shift = affine_rigid(quat_identity(), d3_neg(state->pivot));
    ENS_TRY(ens_mesh_transform(arena, &state->piece->mesh, &shift, mesh));
    return ens_piece_number_faces(arena, state->piece, mesh);
}

static ensue_status add_object(const ens_chop *chop, const ens_food *food, const ens_piece *piece,
                               ens_scene *result) {
    const ens_shape *shape = ens_piece_shape(piece);
    const ens_piece *next = piece + 1;
    const bool has_next =
        next < food->pieces.at + food->pieces.count && next->number == piece->number;
    const ens_d3 pivot = to_d3(
        to_v3(piece->keys.count || !shape->notes.present ? piece->centroid : shape->notes.origin));
    ens_object *object = ens_object_derive(chop->arena, shape->source);
    restaged *state = ENS_NEW(chop->arena, restaged, 1);
    if (!object || !state)
        return ENSUE_NO_MEMORY;
    *state =
        (restaged){food, piece, pivot, time_shown(piece), has_next ? time_shown(next) : INFINITY};
    ENS_TRY(make_mesh(chop->arena, state, &object->mesh));
    object->name = shape->name;
    object->groups = (ens_names){0};
    ENS_TRY(ens_object_names(chop->arena, food->object, &object->groups));
    if (food->materials.count)
        object->materials = food->materials;
    object->to_world = affine_rigid(quat_identity(), pivot);
    object->motion = shape->deforms ? ENS_DEFORMING : ENS_RIGID;
    object->pose = pose_restaged;
    object->state = state;

    ens_piece_notes notes = shape->notes;
    notes.origin = pivot;
    notes.simulated |= chop->settings.stage == ENS_STAGE_SIMULATE;
    if (notes.simulated) // no longer of use
        notes.speed = notes.lead = notes.away = notes.shred = notes.blow = notes.blow_spin =
            d3(0, 0, 0);
    if (notes.present)
        ENS_TRY(ens_notes_write(chop->arena, &notes, object));
    return ENS_PUSH(chop->arena, result->objects, object);
}

ensue_status ens_stage_add_objects(const ens_chop *chop, ens_scene *result) {
    for (const ens_food *food = chop->foods.at; food < chop->foods.at + chop->foods.count; food++)
        for (size_t k = 0; k < food->pieces.count; k++)
            ENS_TRY(add_object(chop, food, &food->pieces.at[k], result));
    return ENSUE_OK;
}
