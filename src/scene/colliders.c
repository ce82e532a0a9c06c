#include "scene/colliders.h"

#include "base/random.h"
#include "dynamics/saved.h"
#include "geometry/combine.h"
#include "geometry/fit.h"
#include "geometry/subset.h"
#include "geometry/topology.h"
#include <string.h>

typedef struct patch {
    uint32_t body;
    ens_d3 centre;
    ens_affine motion; // over the present interval
    uint64_t fingerprint;
} patch;

struct ens_collider {
    ensue_context *context;
    ens_world *world;
    const ens_object *object;
    ens_body_setup setup;
    double from, to;
    // A rigid object is one patch, which is made once and follows the object's transform exactly.
    bool whole;
    ens_affine from_made; // undoes the transform that it was made at
    patch patches[ENS_COLLIDER_BODIES];
    uint32_t patch_count;
};

// Whether a transform only turns and moves, to within rounding.
static bool is_rigid(const ens_affine *m) {
    const double error = fabs(d3_dot(m->x, m->x) - 1) + fabs(d3_dot(m->y, m->y) - 1) +
                         fabs(d3_dot(m->x, m->y)) + d3_distance(d3_cross(m->x, m->y), m->z);
    return error < 1e-4;
}

ensue_status ens_collider_create(ensue_context *context, ens_arena *arena, ens_world *world,
                                 const ens_object *object, ens_body_kind kind, ens_finish finish,
                                 ens_collider **collider) {
    *collider = ENS_NEW(arena, ens_collider, 1);
    if (!*collider)
        return ENSUE_NO_MEMORY;
    **collider = (ens_collider){.context = context,
                                .world = world,
                                .object = object,
                                .setup = {.kind = kind, .finish = finish}};
    return ENSUE_OK;
}

static void keep_patches(ens_collider *collider, uint32_t count) {
    while (collider->patch_count > count)
        ens_body_remove(collider->world, collider->patches[--collider->patch_count].body);
}

// `index` is that of an existing patch, or the next.
static ensue_status shape_patch(ens_collider *collider, uint32_t index, const ens_mesh *mesh) {
    patch *shaped = &collider->patches[index];
    if (index < collider->patch_count)
        return ens_body_reshape(collider->world, shaped->body, mesh);
    ens_body_setup setup = collider->setup;
    setup.mesh = mesh;
    ENS_TRY(ens_body_add(collider->world, &setup, &shaped->body));
    collider->patch_count++;
    return ENSUE_OK;
}

// Halves each group of faces across its longest side, until there are enough groups.
static ensue_status group_faces(ens_arena *arena, const ens_mesh *mesh, ens_groups *groups) {
    uint32_t *group = ENS_NEW(arena, uint32_t, mesh->face_count);
    ens_v3 *centres = ENS_NEW(arena, ens_v3, mesh->face_count);
    if (!group || !centres)
        return ENSUE_NO_MEMORY;
    for (uint32_t f = 0; f < mesh->face_count; f++)
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++)
            centres[f] = v3_madd(centres[f], mesh->points[mesh->corner_point[c]],
                                 1.0f / (float)ens_face_size(mesh, f));
    for (uint32_t count = 1; count < ENS_COLLIDER_BODIES; count *= 2) {
        ens_box boxes[ENS_COLLIDER_BODIES];
        for (uint32_t g = 0; g < ENS_COLLIDER_BODIES; g++)
            boxes[g] = box_empty();
        for (uint32_t f = 0; f < mesh->face_count; f++)
            boxes[group[f]] = box_with(boxes[group[f]], centres[f]);
        for (uint32_t f = 0; f < mesh->face_count; f++) {
            const ens_box box = boxes[group[f]];
            const ens_v3 size = v3_sub(box.high, box.low);
            const int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
            group[f] += v3_at(centres[f], axis) > v3_at(box_centre(box), axis) ? count : 0;
        }
    }
    return ens_group_by(arena, group, mesh->face_count, ENS_COLLIDER_BODIES, groups);
}

static uint64_t fingerprint(const ens_mesh *mesh) {
    uint64_t sum = 1;
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        uint32_t bits[3];
        memcpy(bits, &mesh->points[p], sizeof bits);
        sum = ens_hash(ens_hash(sum + bits[0]) + ((uint64_t)bits[1] << 32 | bits[2]));
    }
    return sum;
}

// Makes a patch of some faces, unless it already has that shape and has not moved.
static ensue_status begin_patch(ens_collider *collider, uint32_t index, const ens_mesh *mesh,
                                const ens_v3 *later, const uint32_t *faces, uint32_t count) {
    ENS_SCRATCH(scratch);
    ens_mesh part;
    uint32_t *sources;
    ENS_TRY(ens_mesh_take_faces(&scratch, mesh, faces, count, &part, &sources));
    ens_v3 *ends = ENS_NEW_RAW(&scratch, ens_v3, part.point_count);
    if (!ends)
        return ENSUE_NO_MEMORY;
    for (uint32_t p = 0; p < part.point_count; p++)
        ends[p] = later[sources[p]];

    patch *begun = &collider->patches[index];
    const ens_affine still = affine_identity();
    const uint64_t shape = fingerprint(&part);
    if (index >= collider->patch_count || shape != begun->fingerprint ||
        !affine_equal(&begun->motion, &still))
        ENS_TRY(shape_patch(collider, index, &part));
    begun->fingerprint = shape;
    begun->centre = ens_points_mean(part.points, part.point_count);
    begun->motion = ens_fit_rigid(part.points, ends, part.point_count);
    return ENSUE_OK;
}

static ensue_status begin_patches(ens_collider *collider, const ens_pose *first,
                                  const ens_pose *last) {
    ENS_SCRATCH(scratch);
    const ens_mesh *mesh = &first->mesh;
    // A mesh that changes altogether has no motion to follow.
    const ens_pose *end = collider->object->motion == ENS_CHANGING ? first : last;
    ens_mesh placed = *mesh;
    placed.points = ENS_NEW_RAW(&scratch, ens_v3, mesh->point_count);
    ens_v3 *later = ENS_NEW_RAW(&scratch, ens_v3, mesh->point_count);
    if (!placed.points || !later)
        return ENSUE_NO_MEMORY;
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        placed.points[p] = to_v3(affine_point(&first->to_world, to_d3(mesh->points[p])));
        later[p] = to_v3(affine_point(&end->to_world, to_d3(end->mesh.points[p])));
    }
    if (collider->whole)
        keep_patches(collider, 0);
    collider->whole = false;

    ens_groups groups;
    ENS_TRY(group_faces(&scratch, &placed, &groups));
    uint32_t used = 0;
    for (uint32_t g = 0; g < groups.count; g++) {
        const uint32_t count = groups.start[g + 1] - groups.start[g];
        if (count)
            ENS_TRY(begin_patch(collider, used++, &placed, later, &groups.items[groups.start[g]],
                                count));
    }
    keep_patches(collider, used);
    return ENSUE_OK;
}

static ensue_status begin_whole(ens_collider *collider, const ens_pose *pose) {
    const ens_affine since_made = affine_mul(&pose->to_world, &collider->from_made);
    if (collider->whole && collider->patch_count && is_rigid(&since_made))
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    ens_mesh mesh = pose->mesh;
    mesh.attribute_count = 0;
    ENS_TRY(ens_mesh_transform(&scratch, &mesh, &pose->to_world, &mesh));
    keep_patches(collider, 0);
    collider->whole = true;
    affine_invert(&pose->to_world, &collider->from_made);
    return shape_patch(collider, 0, &mesh);
}

ensue_status ens_collider_begin(ens_collider *collider, double from, double to) {
    ENS_SCRATCH(scratch);
    ens_pose first, last;
    ENS_TRY(ens_object_pose(collider->context, collider->object, from, &scratch, &first));
    ENS_TRY(ens_object_pose(collider->context, collider->object, to, &scratch, &last));
    collider->from = from;
    collider->to = to;
    ens_affine undo;
    if (!first.visible || !first.mesh.face_count || !affine_invert(&first.to_world, &undo)) {
        keep_patches(collider, 0);
        return ENSUE_OK;
    }
    if (!last.visible)
        return begin_patches(collider, &first, &first);
    const ens_affine change = affine_mul(&last.to_world, &undo);
    return collider->object->motion <= ENS_RIGID && is_rigid(&change)
               ? begin_whole(collider, &first)
               : begin_patches(collider, &first, &last);
}

void ens_collider_make_one_sided(ens_collider *collider) { collider->setup.one_sided = true; }

void ens_collider_set_solid(ens_collider *collider, bool solid) {
    for (uint32_t k = 0; k < collider->patch_count; k++)
        ens_body_set_solid(collider->world, collider->patches[k].body, solid);
}

ensue_status ens_collider_drive(ens_collider *collider, double time) {
    if (collider->object->motion == ENS_STILL || !collider->patch_count)
        return ENSUE_OK;
    if (collider->whole) {
        ENS_SCRATCH(scratch);
        ens_pose pose;
        ENS_TRY(ens_object_pose(collider->context, collider->object, time, &scratch, &pose));
        const ens_affine motion = affine_mul(&pose.to_world, &collider->from_made);
        ens_body_drive(collider->world, collider->patches[0].body, &motion);
        return ENSUE_OK;
    }
    // Each patch turns about its own centre, which goes in a straight line.
    const double share = (time - collider->from) / (collider->to - collider->from);
    for (uint32_t k = 0; k < collider->patch_count; k++) {
        const patch *moved = &collider->patches[k];
        const ens_quat turn =
            quat_slerp(quat_identity(), affine_to_trs(&moved->motion).rotation, share);
        const ens_d3 centre =
            d3_lerp(moved->centre, affine_point(&moved->motion, moved->centre), share);
        const ens_affine motion =
            affine_rigid(turn, d3_sub(centre, quat_rotate(turn, moved->centre)));
        ens_body_drive(collider->world, moved->body, &motion);
    }
    return ENSUE_OK;
}

ensue_status ens_collider_pass(ens_collider *collider, ens_blob *blob) {
    ENS_TRY(ENS_BLOB_FLAGS(blob, &collider->whole));
    ENS_TRY(ens_blob_doubles(blob, &collider->from_made, sizeof collider->from_made));
    ENS_TRY(ens_blob_index(blob, &collider->patch_count, ENS_COLLIDER_BODIES + 1));
    for (patch *own = collider->patches; own < collider->patches + collider->patch_count; own++) {
        ENS_TRY(ens_blob_words(blob, &own->body, sizeof own->body));
        ENS_TRY(ens_blob_words(blob, &own->fingerprint, sizeof own->fingerprint));
        ENS_TRY(ens_blob_doubles(blob, &own->motion, sizeof own->motion));
        if (!ens_world_claim_body(collider->world, own->body, collider->setup.kind))
            return ENSUE_BAD_INPUT;
    }
    return ENSUE_OK;
}
