// What acts on the velocity before the solves, and its extrapolation after them.
#include "base/random.h"
#include "effects/liquid/substep.h"

// Cells under this level have a face that the solves may read.
static const float NEAR_LIQUID = 1.25f;
// Within this distance a solid, if it is nearer than the skin, gives the velocity.
static const float NEAR_SOLID = 1.5f;
// The stress on a wall over density times speed squared: Manning's, for 5 mm on a smooth bed.
static const float WALL_FRICTION = 0.0057f;
// More, under a sheet that is spreading too thin for the grid, so that it ends as a puddle.
static const float SHEET_FRICTION = 0.5f, THIN_SHEET = ENS_PUDDLE_DEPTH + 0.25f;
// Lumps well up where noise of this size, as a share of the character's, is over the threshold.
static const double SPOT_SHARE = 0.05, SPOT_THRESHOLD = 0.2;
static const double SPOT_MEAN = 0.0146; // of the excess's square, to keep the mean emission
// In a substep, nothing moves farther than a window can follow.
static const float LONGEST_MOVE = 2.95f;

typedef struct forcing {
    const ens_simulation *sim;
    const ens_boundary *boundary;
    float seconds;
} forcing;

static float emission_at(const ens_simulation *sim, const ens_anchor *anchor) {
    const ens_liquid_rules *rules = sim->rules;
    const float grey = ens_anchor_value(anchor, &rules->morph);
    const float even =
        ens_anchor_value(anchor, &rules->emission) * (1 - ens_liquid_morph(0, 1, grey));
    if (even == 0 || rules->lumps == 0)
        return even;
    // Each beat has its own spots, which swell and die away.
    const ens_d3 rest = to_d3(ens_anchor_vector(anchor, sim->stage->rest));
    const double beat = sim->age * rules->lump_rate, whole = floor(beat);
    const ens_d3 at = d3_scale(rest, 1 / (SPOT_SHARE * sim->stage->size));
    const double excess =
        fmax(ens_noise(sim->stage->seed + (uint64_t)whole, at) - SPOT_THRESHOLD, 0);
    const double swell = 6 * (beat - whole) * (1 - (beat - whole));
    return even * (float)ens_lerp(1, swell * excess * excess / SPOT_MEAN, rules->lumps);
}

static bool is_ruled_by_solid(const ens_simulation *sim, uint32_t cell) {
    return sim->solid[cell] < ens_minf(NEAR_SOLID, ens_maxf(sim->skin.distance[cell], 0));
}

static void find_given(const ens_simulation *sim, const ens_boundary *boundary, uint32_t cell) {
    const int body = is_ruled_by_solid(sim, cell) ? ENS_COLLIDER : ENS_SKIN;
    const ens_distances *near = body == ENS_SKIN ? &sim->skin : &sim->collider;
    if (!near->nearest || near->nearest[cell] == ENS_NONE ||
        (body == ENS_COLLIDER && near->distance[cell] > sim->solid[cell] + 1))
        return; // only the ground is near, if anything
    const ens_soup soup = ens_simulation_soup(sim, body);
    const ens_anchor anchor =
        ens_anchor_on(&soup, near->nearest[cell], ens_cell_centre(&sim->grid, cell));
    const ens_v3 velocity = ens_anchor_vector(&anchor, sim->point_velocities[body]);
    for (int axis = 0; axis < 3; axis++)
        boundary->given[axis][cell] = v3_at(velocity, axis);

    // The emission is spread over the first cell's depth of the coat, where its share is 1.
    const float share = 1 - fabsf(near->distance[cell] - 0.75f);
    if (body == ENS_SKIN && share > 0 && sim->rules->emission.most > 0)
        boundary->source[cell] = share * emission_at(sim, &anchor);
}

ENS_VECTORIZED static void bound_tile(void *user, uint32_t tile) {
    const forcing *job = user;
    const ens_simulation *sim = job->sim;
    const size_t first = (size_t)tile * ENS_TILE_CELLS;
    const float *skin = sim->skin.distance + first, *solid = sim->solid + first;
    float *wall = job->boundary->wall + first;
    const float inside = sim->rules->inside;
    ENS_EACH_LANE
    for (int i = 0; i < ENS_TILE_CELLS; i++)
        wall[i] = ens_minf(solid[i], skin[i] + inside);

    for (int axis = 0; axis < 3; axis++)
        ens_tile_fill(job->boundary->given[axis], tile, 0);
    ens_tile_fill(job->boundary->source, tile, 0);
    uint32_t cells[ENS_TILE_CELLS] = {0};
    const int count = ens_tile_select(sim->phi, tile, -INFINITY, NEAR_LIQUID, cells);
    for (int i = 0; i < count; i++)
        find_given(sim, job->boundary, cells[i]);
}

ensue_status ens_boundary_create(const ens_simulation *sim, ens_arena *arena,
                                 ens_boundary *boundary) {
    boundary->wall = ens_field_raw(arena, &sim->grid, sim->solid[0]);
    for (int axis = 0; axis < 3; axis++)
        boundary->given[axis] = ens_field_raw(arena, &sim->grid, 0);
    boundary->source = ens_field_raw(arena, &sim->grid, 0);
    boundary->wet_face = ENS_NEW(arena, uint8_t, ens_grid_cells(&sim->grid));
    boundary->open_face = ENS_NEW(arena, uint8_t, ens_grid_cells(&sim->grid));
    ENS_TRY(ens_arena_status(arena));
    return ens_for_tiles(sim->context, &sim->grid, bound_tile, &(forcing){sim, boundary});
}

// The distances round one tile.
typedef struct surroundings {
    ens_window phi, skin, wall, solid;
} surroundings;

// The stress on a wall over density and slip. A thin liquid's boundary layer is far thinner than a
// cell, so it is taken from the usual quadratic law; or, just behind an advancing edge, from
// Stokes's for a layer that has only begun to grow, less what the viscosity solve gives.
static float wall_drag(const ens_simulation *sim, uint32_t cell, float slip) {
    const float viscosity = sim->viscosity ? sim->viscosity[cell] : sim->rules->viscosity.scale;
    const float from_edge = 0.5f + ens_maxf(-sim->phi[cell], 0);
    const float laminar = sqrtf(viscosity * slip / ((float)ENS_PI * from_edge)) - 2 * viscosity;
    const float thinness = ens_clampf(THIN_SHEET - (sim->solid[cell] - sim->phi[cell]), 0, 1);
    const float ripple = sqrtf(v3_length(sim->rules->gravity)); // with its speed, a puddle settles
    return ens_maxf(laminar, WALL_FRICTION * slip + thinness * SHEET_FRICTION * (slip + ripple));
}

// How much of its slip the layer of cells on a solid loses.
static float friction_share(const forcing *job, uint32_t cell) {
    const float layer = ens_minf(NEAR_SOLID - job->sim->solid[cell], 1);
    if (layer <= 0)
        return 0;
    float square = 0;
    for (int axis = 0; axis < 3; axis++) {
        const float slip = job->sim->velocity[axis][cell] - job->boundary->given[axis][cell];
        square += slip * slip;
    }
    return 1 - 1 / (1 + layer * wall_drag(job->sim, cell, sqrtf(square)) * job->seconds);
}

static void force_cell(const forcing *job, const surroundings *near, uint32_t cell) {
    const ens_simulation *sim = job->sim;
    const ens_liquid_rules *rules = sim->rules;
    const int at = ens_window_cell(cell);
    ens_v3 push = rules->gravity;
    if (rules->drag > 0 && near->phi.at[at] > -1) {
        const ens_v3 air = v3_sub(rules->wind, v3(sim->velocity[0][cell], sim->velocity[1][cell],
                                                  sim->velocity[2][cell]));
        push = v3_madd(push, air, ens_minf(rules->drag * v3_length(air), 1 / job->seconds));
    }
    const bool is_blended = sim->skin.nearest[cell] != ENS_NONE && !is_ruled_by_solid(sim, cell);
    const float friction = is_blended ? 0 : friction_share(job, cell);
    for (int axis = 0; axis < 3; axis++) {
        const int before = at - ens_window_stride(axis);
        const float distance = 0.5f * (near->skin.at[at] + near->skin.at[before]);
        const float gamma = (distance + rules->inside) / (rules->inside + rules->outside);
        float share = 1;
        if (ens_face_opening(near->wall.at[before], near->wall.at[at]) > 0)
            share = is_blended ? ens_liquid_blend(gamma, job->seconds, rules->half_life) : 0;
        // Friction comes first, or it would bear some of a pool's weight.
        const float given = job->boundary->given[axis][cell], own = sim->velocity[axis][cell];
        const float free = own + friction * (given - own) + v3_at(push, axis) * job->seconds;
        sim->velocity[axis][cell] = share * given + (1 - share) * free;
    }
}

// The coat is there whatever happens to it, so where the skin squeezes or stretches it, as in a
// closing armpit, it changes its volume to suit. Otherwise it would squirt out without end.
static void follow_skin(const forcing *job, const surroundings *near, uint32_t cell) {
    const ens_simulation *sim = job->sim;
    const int at = ens_window_cell(cell);
    const float share = ens_clampf(sim->rules->coat.scale + 0.5f - near->skin.at[at], 0, 1);
    if (share == 0 || sim->skin.nearest[cell] == ENS_NONE)
        return;
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t next = ens_cell_beside(&sim->grid, cell, axis, 1);
        const float *given = job->boundary->given[axis];
        if (sim->phi[next] < NEAR_LIQUID && sim->skin.nearest[next] != ENS_NONE)
            job->boundary->source[cell] += share * (given[next] - given[cell]);
    }
}

ENS_VECTORIZED static void force_tile(void *user, uint32_t tile) {
    const forcing *job = user;
    const ens_simulation *sim = job->sim;
    uint32_t cells[ENS_TILE_CELLS] = {0};
    const int count = ens_tile_select(sim->phi, tile, -INFINITY, NEAR_LIQUID + 1, cells);
    if (!count)
        return;
    surroundings near;
    ens_window_read(&near.phi, &sim->grid, sim->phi, tile, 1);
    ens_window_read(&near.skin, &sim->grid, sim->skin.distance, tile, 1);
    ens_window_read(&near.wall, &sim->grid, job->boundary->wall, tile, 1);
    ens_window_read(&near.solid, &sim->grid, sim->solid, tile, 1);
    for (int i = 0; i < count; i++) {
        const int at = ens_window_cell(cells[i]);
        uint8_t wet = 0, open = 0;
        for (int axis = 0; axis < 3; axis++) {
            const int before = at - ens_window_stride(axis);
            wet |= (ens_minf(near.phi.at[at], near.phi.at[before]) < 0) << axis;
            open |= (near.solid.at[before] > 0) << axis;
        }
        job->boundary->wet_face[cells[i]] = wet;
        job->boundary->open_face[cells[i]] = open;
        if (wet || near.phi.at[at] < NEAR_LIQUID)
            force_cell(job, &near, cells[i]);
        if (near.phi.at[at] < 0 && near.wall.at[at] > -1)
            follow_skin(job, &near, cells[i]);
    }
}

ensue_status ens_apply_forces(ens_simulation *sim, const ens_boundary *boundary, float seconds) {
    return ens_for_tiles(sim->context, &sim->grid, force_tile, &(forcing){sim, boundary, seconds});
}

ensue_status ens_extend_velocity(ens_simulation *sim, const ens_boundary *boundary) {
    ENS_TRY(ens_extend(sim->context, &sim->into_air, 0, ENS_BAND,
                       (ens_extended){sim->velocity, 3, boundary->wet_face}));
    return ens_extend(sim->context, &sim->into_solid, 0, ENS_SOLID_DEPTH,
                      (ens_extended){sim->velocity, 3, boundary->open_face});
}

ENS_VECTORIZED static void limit_tile(void *user, uint32_t tile) {
    const forcing *job = user;
    const float most = LONGEST_MOVE / job->seconds;
    for (int axis = 0; axis < 3; axis++) {
        float *velocity = job->sim->velocity[axis] + (size_t)tile * ENS_TILE_CELLS;
        ENS_EACH_LANE
        for (int i = 0; i < ENS_TILE_CELLS; i++)
            velocity[i] = ens_clampf(velocity[i], -most, most);
    }
}

ensue_status ens_limit_velocity(ens_simulation *sim, float seconds) {
    return ens_for_tiles(sim->context, &sim->grid, limit_tile, &(forcing){sim, NULL, seconds});
}
