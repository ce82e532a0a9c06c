// Semi-Lagrangian advection (Stam 1999): each cell takes the value from where its liquid was.
#include "effects/liquid/substep.h"
#include <string.h>

// Cells farther than this from the surface, or too far for it to come near, are left to
// redistancing.
static const float SURFACE_REACH = 5;
// Cubic interpolation keeps the surface's shape; farther from it, linear will do.
static const float CUBIC_REACH = 2.2f;
// Momentum is carried for cells under this level, and extrapolated to the far faces of those.
static const float MOMENTUM_LEVEL = 1.75f;

typedef struct advecting {
    const ens_simulation *sim;
    float seconds;
    float *to[4];
} advecting;

// Probes at the cells' centres, or on their low faces.
static void trace_back(const ens_flow *flow, float seconds, const uint32_t *cells, int count,
                       int face_axis, ens_probes *probes) {
    probes->count = count;
    for (int axis = 0; axis < 3; axis++) {
        const float shift = axis == face_axis ? 0.5f : 0;
        for (int i = 0; i < count; i++)
            probes->at[axis][i] = (float)ens_cell_offset(cells[i], axis) - shift;
    }
    ens_flow_carry(flow, -seconds, probes);
}

ENS_VECTORIZED static float speed_bound(const ens_simulation *sim, uint32_t tile) {
    const size_t first = (size_t)tile * ENS_TILE_CELLS;
    const float *u = sim->velocity[0] + first, *v = sim->velocity[1] + first,
                *w = sim->velocity[2] + first;
    float most[ENS_TILE] = {0}, square = 0;
    for (int row = 0; row < ENS_TILE_CELLS; row += ENS_TILE) {
        ENS_EACH_LANE
        for (int i = row; i < row + ENS_TILE; i++)
            most[i - row] = ens_maxf(most[i - row], u[i] * u[i] + v[i] * v[i] + w[i] * w[i]);
    }
    for (int x = 0; x < ENS_TILE; x++)
        square = ens_maxf(square, most[x]);
    return sqrtf(square);
}

static void advect_surface_tile(void *user, uint32_t tile) {
    const advecting *job = user;
    const ens_simulation *sim = job->sim;
    const size_t first = (size_t)tile * ENS_TILE_CELLS;
    memcpy(job->to[0] + first, sim->phi + first, ENS_TILE_CELLS * sizeof(float));
    uint32_t cells[ENS_TILE_CELLS] = {0};
    const float reach =
        ens_minf(CUBIC_REACH + job->seconds * speed_bound(sim, tile), SURFACE_REACH);
    const int count = ens_tile_select(sim->phi, tile, -reach, reach, cells);
    if (!count)
        return;
    ens_flow flow;
    ens_window phi;
    ens_probes probes;
    float values[ENS_TILE_CELLS];
    ens_flow_read(&flow, &sim->grid, sim->velocity, tile);
    ens_window_read(&phi, &sim->grid, sim->phi, tile, ENS_HALO);
    trace_back(&flow, job->seconds, cells, count, ENS_CENTRED, &probes);
    ens_sample_linear(&phi, ENS_CENTRED, &probes, values);

    probes.count = 0;
    for (int i = 0; i < count; i++) {
        job->to[0][cells[i]] = values[i];
        cells[probes.count] = cells[i];
        for (int axis = 0; axis < 3; axis++)
            probes.at[axis][probes.count] = probes.at[axis][i];
        probes.count += fabsf(values[i]) < CUBIC_REACH;
    }
    ens_sample_cubic(&phi, &probes, values);
    for (int i = 0; i < probes.count; i++)
        job->to[0][cells[i]] = values[i];
}

ensue_status ens_advect_surface(ens_simulation *sim, float seconds) {
    advecting job = {sim, seconds, {ens_field_raw(&sim->memory, &sim->grid, ENS_BAND)}};
    if (!job.to[0])
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_for_tiles(sim->context, &sim->grid, advect_surface_tile, &job));
    ens_release(&sim->memory, sim->phi);
    sim->phi = job.to[0];
    return ENSUE_OK;
}

static void advect_momentum_tile(void *user, uint32_t tile) {
    const advecting *job = user;
    const ens_simulation *sim = job->sim;
    const int field_count = sim->viscosity ? 4 : 3;
    for (int field = 0; field < field_count; field++)
        ens_tile_fill(job->to[field], tile, job->to[field][0]);
    uint32_t cells[ENS_TILE_CELLS] = {0};
    // Deeper under the skin than this, all of a cell's faces are about to be given their velocity.
    const float deepest = -sim->rules->inside - 1;
    int count = 0;
    for (uint32_t cell = tile * ENS_TILE_CELLS; cell < (tile + 1) * ENS_TILE_CELLS; cell++) {
        cells[count] = cell;
        count += (sim->phi[cell] < MOMENTUM_LEVEL) & (sim->skin.distance[cell] > deepest);
    }
    if (!count)
        return;
    ens_flow flow;
    ens_window viscosity;
    ens_flow_read(&flow, &sim->grid, sim->velocity, tile);
    if (sim->viscosity)
        ens_window_read(&viscosity, &sim->grid, sim->viscosity, tile, ENS_HALO);
    for (int field = 0; field < field_count; field++) {
        const int face_axis = field < 3 ? field : ENS_CENTRED;
        ens_probes probes;
        float values[ENS_TILE_CELLS];
        trace_back(&flow, job->seconds, cells, count, face_axis, &probes);
        ens_sample_linear(field < 3 ? &flow.axis[field] : &viscosity, face_axis, &probes, values);
        for (int i = 0; i < count; i++)
            job->to[field][cells[i]] = values[i];
    }
}

ensue_status ens_advect_momentum(ens_simulation *sim, float seconds) {
    float **fields[4] = {&sim->velocity[0], &sim->velocity[1], &sim->velocity[2], &sim->viscosity};
    advecting job = {sim, seconds};
    for (int field = 0; field < 4 && *fields[field]; field++)
        job.to[field] = ens_field_raw(&sim->memory, &sim->grid, (*fields[field])[0]);
    ENS_TRY(ens_arena_status(&sim->memory));
    ENS_TRY(ens_for_tiles(sim->context, &sim->grid, advect_momentum_tile, &job));
    for (int field = 0; field < 4; field++) {
        ens_release(&sim->memory, *fields[field]);
        *fields[field] = job.to[field];
    }
    ENS_TRY(ens_extend(sim->context, &sim->into_air, MOMENTUM_LEVEL, MOMENTUM_LEVEL + 1.25f,
                       (ens_extended){sim->velocity, 3}));
    return ens_extend(sim->context, &sim->into_air, 0, ENS_BAND,
                      (ens_extended){&sim->viscosity, sim->viscosity != NULL});
}
