// The free-surface solver, after Enright, Marschner and Fedkiw 2002, with the liquid skin of Wiebe
// and Houston 2004. Lengths are in cells, and times in seconds of the shot.
#pragma once

#include "effects/liquid/stage.h"
#include "volume/extension.h"

#define ENS_BAND 6.0f // the level set is clamped to this

// Both bodies' points, in grid space.
typedef struct ens_liquid_pose {
    const ens_v3 *points[ENS_BODIES];
} ens_liquid_pose;

// Gives the pose at a share, above 0 and up to 1, of the step being taken. Shares come in any
// order.
typedef ensue_status (*ens_liquid_pose_fn)(void *user, double share, ens_arena *arena,
                                           ens_liquid_pose *pose);

// A sphere that touches the surface; from inside, if its radius is negative.
typedef struct ens_marker {
    ens_v3 at; // in its tile's own coordinates
    float radius;
} ens_marker;

typedef struct ens_markers {
    uint32_t *start, *count; // by tile
    ens_marker *at;
} ens_markers;

// How much work has been done, for the report.
typedef struct ens_liquid_effort {
    uint64_t substeps, cells, pressure_iterations, viscosity_iterations;
} ens_liquid_effort;

typedef struct ens_simulation {
    ensue_context *context;
    const ens_liquid_stage *stage;
    const ens_liquid_rules *rules;

    // The state, which a checkpoint holds.
    ens_arena memory, grid_memory, marker_memory;
    ens_grid grid;
    float *phi;         // distance to the surface, negative in the liquid
    float *velocity[3]; // on each cell's low faces
    float *rest[6];     // texture coordinates; the last three only with a cross-fade
    float *viscosity;   // NULL until a map makes it vary
    ens_markers markers;
    ens_v3 *points[ENS_BODIES], *point_velocities[ENS_BODIES];
    ens_box poured;
    double age;
    float last_substep; // seconds
    float rush;         // seconds for which the skin has kept up a sudden speed; see course.c
    uint64_t substeps;

    // What follows from the state.
    ens_arena derived_memory, skin_memory;
    ens_distances skin, collider;
    float *solid;                       // distance to the colliders and the ground
    ens_extension into_solid, into_air; // of the liquid's fields
    ens_liquid_effort effort;
    float *fill; // only while the liquid moves: how full each cell was before; in `memory`
} ens_simulation;

// Starts with the skin coated. The stage and rules are borrowed, and `rules` may be pointed
// elsewhere between steps. Call ens_simulation_free even after a failure.
ensue_status ens_simulation_start(ensue_context *context, const ens_liquid_stage *stage,
                                  const ens_liquid_rules *rules, const ens_liquid_pose *pose,
                                  ens_simulation *sim);
void ens_simulation_free(ens_simulation *sim);

// Follows a change of the stage's collider, with that one's points.
ensue_status ens_simulation_set_collider(ens_simulation *sim, const ens_v3 *points);

ensue_status ens_simulation_pour(ens_simulation *sim, const ens_soup *shape, ens_v3 velocity);
// With no `pose` the bodies stay still. ENSUE_FAILED means that a solve diverged, or that the
// skin outgrew the grid.
ensue_status ens_simulation_step(ens_simulation *sim, double seconds, ens_liquid_pose_fn pose,
                                 void *user);

// The second half of a substep alone: carries the liquid along the velocity as it stands, and
// moves the bodies to `pose`, which may be NULL.
ensue_status ens_simulation_carry(ens_simulation *sim, float seconds, const ens_liquid_pose *pose);

static inline int ens_rest_count(const ens_liquid_stage *stage) {
    return stage->cross_fade > 0 ? 6 : 3;
}

static inline ens_soup ens_simulation_soup(const ens_simulation *sim, int body) {
    return ens_body_soup(&sim->stage->bodies[body], sim->points[body]);
}

// Every field of the state, some of which may be NULL. Gives their number.
enum { ENS_MOST_FIELDS = 12 };
size_t ens_simulation_fields(ens_simulation *sim, float **fields[ENS_MOST_FIELDS]);
