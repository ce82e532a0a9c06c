#include "effects/chop/deform/carriage.h"

#include "geometry/fit.h"

enum { ANCHORS = 128 }; // the points that are fitted

typedef struct anchors {
    ens_tissue *tissue;
    const ens_binding *binding;
    const ens_v3 *points;
    uint32_t point_count;
} anchors;

static ensue_status fit_anchors(ensue_context *context, const ens_object *object, double time,
                                ens_arena *arena, ens_pose *pose) {
    (void)context, (void)arena;
    const anchors *all = object->state;
    const uint32_t *start = all->binding->start;
    const ens_affine world = affine_identity();
    ENS_TRY(ens_tissue_pose(all->tissue, time));
    ens_v3 rest[ANCHORS], posed[ANCHORS];
    size_t count = 0;
    for (uint32_t p = 0; p < all->point_count; p += 1 + all->point_count / ANCHORS, count++) {
        rest[count] = all->points[p];
        posed[count] = to_v3(ens_tissue_follow(all->tissue, all->binding->ties.at + start[p],
                                               start[p + 1] - start[p], &world, rest[count]));
    }
    pose->to_world = ens_fit_rigid(rest, posed, count);
    return ENSUE_OK;
}

ensue_status ens_carriage_create(ens_arena *arena, ens_tissue *tissue, const ens_mesh *mesh,
                                 const ens_binding *binding, const ens_mover **carriage) {
    ens_object *object = ens_object_create(arena, tissue->object->name, NULL);
    anchors *state = ENS_NEW(arena, anchors, 1);
    ens_mover *mover = ENS_NEW(arena, ens_mover, 1);
    if (!object || !state || !mover)
        return ENSUE_NO_MEMORY;
    *state = (anchors){tissue, binding, mesh->points, mesh->point_count};
    object->motion = ENS_RIGID;
    object->pose = fit_anchors;
    object->state = state;
    *mover = (ens_mover){tissue->context, object, .rest_to_world = affine_identity(),
                         .world_to_rest = affine_identity()};
    *carriage = mover;
    return ENSUE_OK;
}
