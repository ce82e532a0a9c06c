// The parts of a substep, in the order in which simulation.c calls them.
#pragma once

#include "effects/liquid/simulation.h"
#include "volume/linear.h"
#include "volume/window.h"

// How the bodies bear on the velocity during one substep.
typedef struct ens_boundary {
    float *wall;        // distance to where the velocity is given: in solids, and under the skin
    float *given[3];    // the velocity of the nearest body
    float *source;      // volume that wells up in each cell, a second
    uint8_t *wet_face;  // a bit for each low face that a solve has given its velocity
    uint8_t *open_face; // and for each that has no solid before it
} ens_boundary;

// The liquid is continued this far into solids.
#define ENS_SOLID_DEPTH 2.5f
// Cells. A puddle spreads until it is this deep, for the grid could not hold a shallower one.
#define ENS_PUDDLE_DEPTH 1.5f
// A face this near to a wall counts as on it.
#define ENS_ON_WALL 0.02f

// The share of a face that is outside the walls, from the distances at the cells on its two sides.
ENS_INLINE float ens_face_opening(float before, float after) {
    if (ens_maxf(before, after) <= 0)
        return 0; // open faces inside a body would make it porous
    if (ens_minf(before, after) > 0.55f)
        return 1;
    const float across = after - before;
    const float tilt = sqrtf(ens_maxf(1 - across * across, ENS_ON_WALL * ENS_ON_WALL));
    const float opening = ens_clampf(0.5f + (0.5f * (before + after) - ENS_ON_WALL) / tilt, 0, 1);
    return opening < 0.05f ? 0 : opening; // slivers would only slow the solver
}

// forces.c: gravity, wind, and the blend with the character's velocity.
ensue_status ens_boundary_create(const ens_simulation *sim, ens_arena *arena,
                                 ens_boundary *boundary);
ensue_status ens_apply_forces(ens_simulation *sim, const ens_boundary *boundary, float seconds);
// Fills the air and the solids with the liquid's velocity.
ensue_status ens_extend_velocity(ens_simulation *sim, const ens_boundary *boundary);
// Slows liquid that would move farther in `seconds` than advection can follow.
ensue_status ens_limit_velocity(ens_simulation *sim, float seconds);

// pressure.c: one system serves all of a substep's projections.
typedef struct ens_pressure ens_pressure;
ensue_status ens_pressure_create(ens_simulation *sim, ens_arena *arena,
                                 const ens_boundary *boundary, ens_pressure **pressure);
// Makes the velocity incompressible, after surface tension has acted for `seconds`.
ensue_status ens_project(ens_pressure *pressure, float seconds);
// Also passes the change on to the fringe: faces that hold some liquid but border no liquid cell.
// Extrapolating the velocity itself to them would brake every rotation.
ensue_status ens_project_with_fringe(ens_pressure *pressure, float seconds);

// viscosity.c
bool ens_is_viscous(const ens_simulation *sim, float seconds);
ensue_status ens_apply_viscosity(ens_simulation *sim, const ens_boundary *boundary, float seconds);

// advection.c
ensue_status ens_advect_surface(ens_simulation *sim, float seconds);
// The velocity and viscosity of the cells at and under the surface, which has already moved.
ensue_status ens_advect_momentum(ens_simulation *sim, float seconds);

// markers.c
ensue_status ens_markers_move(ens_simulation *sim, float seconds);
// Sorts them into the tiles of sim->grid, from those of `old`.
ensue_status ens_markers_sort(ens_simulation *sim, const ens_grid *old);
// Repairs the level set where markers have crossed it.
ensue_status ens_markers_correct(ens_simulation *sim);
// Fits their radii to the surface and drops those of no use. Reseeding tops up each cell.
ensue_status ens_markers_tend(ens_simulation *sim, bool reseed);

// tiles.c: makes the grid cover the liquid, the skin, `extra` (may be NULL) and a margin.
ensue_status ens_follow_liquid(ens_simulation *sim, const ens_soup *extra);

// bodies.c
// How far from the skin its distance is needed.
float ens_skin_reach(const ens_liquid_rules *rules);
// Starts the derived fields anew, with the distances to the bodies.
ensue_status ens_measure_bodies(ens_simulation *sim);
// The union with the coat, and the morph.
ensue_status ens_apply_skin(ens_simulation *sim, float seconds);
// Takes away the liquid in and near the parts of the skin that are about to jump to `points`.
ensue_status ens_remove_coat(ens_simulation *sim, const ens_v3 *points);
ensue_status ens_drop_far_liquid(ens_simulation *sim);

// conservation.c: the first comes before the liquid moves for `seconds`, and the second after.
ensue_status ens_measure_fill(ens_simulation *sim);
ensue_status ens_restore_volume(ens_simulation *sim, float seconds);

// texture.c
// `was` is the level set after the liquid moved for `seconds`, but before any was added.
ensue_status ens_carry_texture(ens_simulation *sim, const float *was, float seconds);
// The second set's weight. Each set is reset when it has none.
float ens_fade_weight(const ens_liquid_stage *stage, double age);

// simulation.c
// The first half of a substep, before ens_simulation_carry.
ensue_status ens_solve_velocity(ens_simulation *sim, float substep);
// Rebuilds all that follows from the state.
ensue_status ens_simulation_derive(ens_simulation *sim);
ensue_status ens_check_convergence(const ens_simulation *sim, const char *solve,
                                   const ens_convergence *convergence);

// Whether any of a tile's values is under `level`.
ENS_INLINE bool ens_tile_dips_under(const float *field, uint32_t tile, float level) {
    const float *values = field + (size_t)tile * ENS_TILE_CELLS;
    int any = 0;
    for (int i = 0; i < ENS_TILE_CELLS; i++)
        any |= values[i] < level;
    return any;
}

// Lists the cells of a tile whose value is between two levels. Gives their number.
ENS_INLINE int ens_tile_select(const float *field, uint32_t tile, float low, float high,
                               uint32_t cells[ENS_TILE_CELLS]) {
    int count = 0;
    for (uint32_t cell = tile * ENS_TILE_CELLS; cell < (tile + 1) * ENS_TILE_CELLS; cell++) {
        cells[count] = cell;
        count += (field[cell] > low) & (field[cell] < high);
    }
    return count;
}
