// How the bodies get from one end of a step to the other. Poses may pop, at a loop's seam, a cut or
// a stepped key, and following a pop in ever shorter substeps would make it ever faster.
#pragma once

#include "effects/liquid/simulation.h"

typedef enum ens_liquid_way {
    ENS_AS_POSED,
    ENS_STRAIGHT, // a small pop, spread over the whole step
    ENS_JUMPING,  // it is at its end from the start, and has no velocity
} ens_liquid_way;

typedef struct ens_course {
    ens_liquid_pose_fn pose;
    void *user;
    ens_liquid_pose from, to;
    ens_liquid_way ways[ENS_BODIES];
} ens_course;

// For a step from where the bodies are now. The course lasts as long as `arena`.
ensue_status ens_course_plan(ens_simulation *sim, double seconds, ens_liquid_pose_fn pose,
                             void *user, ens_arena *arena, ens_course *course);
ensue_status ens_course_pose(const ens_course *course, const ens_liquid_stage *stage, double share,
                             ens_arena *arena, ens_liquid_pose *pose);

// Points that are `share` of the way along straight lines. NULL when memory runs out.
const ens_v3 *ens_points_between(ens_arena *arena, const ens_v3 *from, const ens_v3 *to,
                                 uint32_t count, double share);
// Whether a body's point can bear on the liquid: a collider's only while it is among the tiles.
static inline bool ens_point_matters(const ens_simulation *sim, int body, ens_v3 point) {
    return body == ENS_SKIN || ens_stencil_at(&sim->grid, point).cell[0] >= ENS_TILE_CELLS;
}
