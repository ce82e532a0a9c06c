#include "effects/liquid/substep.h"
#include "volume/redistance.h"
#include <string.h>

enum { REDISTANCE_PASSES = 3, FIRST_REDISTANCE_PASSES = 9, RESEED_EVERY = 8 };
// How far the velocity reaches into the air: as far as the surface moves, and a stencil more.
static const float AIR_DEPTH = 5.25f;

size_t ens_simulation_fields(ens_simulation *sim, float **fields[ENS_MOST_FIELDS]) {
    size_t count = 0;
    fields[count++] = &sim->phi;
    for (int axis = 0; axis < 3; axis++)
        fields[count++] = &sim->velocity[axis];
    for (int i = 0; i < ens_rest_count(sim->stage); i++)
        fields[count++] = &sim->rest[i];
    if (sim->viscosity)
        fields[count++] = &sim->viscosity;
    if (sim->fill)
        fields[count++] = &sim->fill;
    return count;
}

void ens_simulation_free(ens_simulation *sim) {
    ens_arena_free(&sim->memory);
    ens_arena_free(&sim->grid_memory);
    ens_arena_free(&sim->marker_memory);
    ens_arena_free(&sim->derived_memory);
    ens_arena_free(&sim->skin_memory);
}

// Its distances are otherwise kept, which spares a pre-roll the work.
static void forget_skin(ens_simulation *sim) {
    ens_arena_free(&sim->skin_memory);
    sim->skin = (ens_distances){0};
}

ensue_status ens_check_convergence(const ens_simulation *sim, const char *solve,
                                   const ens_convergence *convergence) {
    if (convergence->converged)
        return ENSUE_OK;
    return ens_fail(sim->context, ENSUE_FAILED,
                    "the %s solve diverged after %d iterations; use less extreme viscosity, "
                    "surface tension or gravity, or a smaller --stride",
                    solve, convergence->iterations);
}

static ensue_status plan_solids(ens_simulation *sim) {
    return ens_extension_create(sim->context, &sim->derived_memory, &sim->grid, sim->solid, -1, 0,
                                ENS_SOLID_DEPTH, &sim->into_solid);
}

static ensue_status plan_air(ens_simulation *sim) {
    return ens_extension_create(sim->context, &sim->derived_memory, &sim->grid, sim->phi, 1, 0,
                                AIR_DEPTH, &sim->into_air);
}

ensue_status ens_simulation_derive(ens_simulation *sim) {
    forget_skin(sim);
    ENS_TRY(ens_measure_bodies(sim));
    ENS_TRY(plan_solids(sim));
    return plan_air(sim);
}

ensue_status ens_simulation_set_collider(ens_simulation *sim, const ens_v3 *points) {
    const uint32_t count = sim->stage->bodies[ENS_COLLIDER].point_count;
    ens_release(&sim->memory, sim->points[ENS_COLLIDER]);
    ens_release(&sim->memory, sim->point_velocities[ENS_COLLIDER]);
    sim->points[ENS_COLLIDER] = ens_copy(&sim->memory, points, count, sizeof *points);
    sim->point_velocities[ENS_COLLIDER] = ENS_NEW(&sim->memory, ens_v3, count);
    ENS_TRY(ens_arena_status(&sim->memory));
    return ens_simulation_derive(sim);
}

// Joins the bodies to a level set that has just changed, and makes it a distance again. The liquid
// is continued into the solids, so that it meets them without a surface of its own.
static ensue_status settle_surface(ens_simulation *sim, float seconds, int passes) {
    ENS_TRY(ens_measure_bodies(sim));
    ENS_TRY(ens_apply_skin(sim, seconds));
    ENS_TRY(plan_solids(sim));
    ENS_TRY(ens_extend(sim->context, &sim->into_solid, 0, ENS_SOLID_DEPTH,
                       (ens_extended){&sim->phi, 1}));
    ENS_TRY(ens_redistance(sim->context, &sim->memory, &sim->grid, passes, &sim->phi));
    if (sim->fill)
        ENS_TRY(ens_restore_volume(sim, seconds));
    ENS_TRY(ens_drop_far_liquid(sim));
    return plan_air(sim);
}

// For liquid that appears at once. `was` is the level set without it.
static ensue_status settle_new_liquid(ens_simulation *sim, const float *was) {
    ENS_TRY(settle_surface(sim, 0, FIRST_REDISTANCE_PASSES));
    ENS_TRY(ens_carry_texture(sim, was, 0));
    return ens_markers_tend(sim, true);
}

ensue_status ens_simulation_start(ensue_context *context, const ens_liquid_stage *stage,
                                  const ens_liquid_rules *rules, const ens_liquid_pose *pose,
                                  ens_simulation *sim) {
    *sim = (ens_simulation){context, stage, rules, .poured = box_empty(), .rush = INFINITY};
    ENS_TRY(ens_grid_create(&sim->grid_memory, NULL, 0, &sim->grid));
    float **fields[ENS_MOST_FIELDS];
    for (size_t i = 0, count = ens_simulation_fields(sim, fields); i < count; i++)
        *fields[i] = ens_field_raw(&sim->memory, &sim->grid, fields[i] == &sim->phi ? ENS_BAND : 0);
    for (int body = 0; body < ENS_BODIES; body++) {
        const uint32_t count = stage->bodies[body].point_count;
        sim->points[body] = ens_copy(&sim->memory, pose->points[body], count, sizeof(ens_v3));
        sim->point_velocities[body] = ENS_NEW(&sim->memory, ens_v3, count);
    }
    ENS_TRY(ens_arena_status(&sim->memory));

    // The first grid follows the skin alone. Each later one reaches deeper into the body.
    for (uint32_t before = 0; before < sim->grid.tile_count;) {
        before = sim->grid.tile_count;
        forget_skin(sim);
        ENS_TRY(ens_follow_liquid(sim, NULL));
        ENS_TRY(ens_measure_bodies(sim));
        ENS_TRY(ens_apply_skin(sim, 0));
    }
    ENS_SCRATCH(scratch);
    const float *nothing = ens_field_filled(&scratch, &sim->grid, ENS_BAND);
    return nothing ? settle_new_liquid(sim, nothing) : ENSUE_NO_MEMORY;
}

typedef struct pouring {
    ens_simulation *sim;
    const float *shape;
    ens_v3 velocity;
} pouring;

static const float POUR_REACH = 3;

static void pour_tile(void *user, uint32_t tile) {
    const pouring *job = user;
    ens_simulation *sim = job->sim;
    for (uint32_t cell = tile * ENS_TILE_CELLS; cell < (tile + 1) * ENS_TILE_CELLS; cell++) {
        if (job->shape[cell] >= POUR_REACH)
            continue;
        for (int axis = 0; axis < 3; axis++)
            if (job->shape[cell] <= ens_maxf(sim->phi[cell], 0) + 0.5f)
                sim->velocity[axis][cell] = v3_at(job->velocity, axis);
        sim->phi[cell] = ens_minf(sim->phi[cell], job->shape[cell]);
    }
}

ensue_status ens_simulation_pour(ens_simulation *sim, const ens_soup *shape, ens_v3 velocity) {
    for (uint32_t triangle = 0; triangle < shape->count; triangle++) {
        ens_box box;
        if (ens_soup_box(shape, triangle, &box))
            sim->poured = box_union(sim->poured, box);
    }
    ENS_TRY(ens_follow_liquid(sim, shape));
    ENS_SCRATCH(scratch);
    const float *was = ens_copy(&scratch, sim->phi, ens_grid_cells(&sim->grid), sizeof(float));
    ens_distances poured;
    ENS_TRY(ens_mesh_distance(sim->context, &scratch, &sim->grid, shape, POUR_REACH, &poured));
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_for_tiles(sim->context, &sim->grid, pour_tile,
                          &(pouring){sim, poured.distance, velocity}));
    return settle_new_liquid(sim, was);
}

// The velocity belongs to the middle of a substep, as in the leapfrog method, so forces act from
// the middle of the last one. That makes a free fall exact.
ensue_status ens_solve_velocity(ens_simulation *sim, float substep) {
    const float seconds = 0.5f * (sim->last_substep + substep);
    sim->last_substep = substep;
    ENS_SCRATCH(scratch);
    ens_boundary boundary;
    ens_pressure *pressure;
    ENS_TRY(ens_boundary_create(sim, &scratch, &boundary));
    ENS_TRY(ens_apply_forces(sim, &boundary, seconds));
    ENS_TRY(ens_pressure_create(sim, &scratch, &boundary, &pressure));
    if (ens_is_viscous(sim, seconds)) {
        // Viscosity comes between two projections, or it would fight a pool's own weight.
        ENS_TRY(ens_project_with_fringe(pressure, seconds));
        ENS_TRY(ens_apply_viscosity(sim, &boundary, seconds));
        ENS_TRY(ens_project(pressure, 0));
    } else {
        ENS_TRY(ens_project(pressure, seconds));
    }
    ENS_TRY(ens_limit_velocity(sim, substep));
    return ens_extend_velocity(sim, &boundary);
}

ensue_status ens_simulation_carry(ens_simulation *sim, float seconds, const ens_liquid_pose *pose) {
    for (int body = 0; pose && body < ENS_BODIES; body++)
        if (sim->stage->bodies[body].point_count)
            memcpy(sim->points[body], pose->points[body],
                   sim->stage->bodies[body].point_count * sizeof(ens_v3));
    if (pose)
        forget_skin(sim);
    sim->age += seconds;
    sim->substeps++;

    ENS_TRY(ens_measure_fill(sim));
    ENS_TRY(ens_markers_move(sim, seconds));
    ENS_TRY(ens_advect_surface(sim, seconds));
    ENS_TRY(ens_follow_liquid(sim, NULL));
    ENS_TRY(ens_markers_correct(sim));
    ENS_SCRATCH(scratch);
    const float *was = ens_copy(&scratch, sim->phi, ens_grid_cells(&sim->grid), sizeof(float));
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(settle_surface(sim, seconds, REDISTANCE_PASSES));
    ENS_TRY(ens_markers_tend(sim, sim->substeps % RESEED_EVERY == 0));
    ENS_TRY(ens_carry_texture(sim, was, seconds));
    return ens_advect_momentum(sim, seconds);
}
