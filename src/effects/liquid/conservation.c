// A level set loses whatever is about a cell thin: drops, puddles, the necks of drips. So each
// substep weighs the liquid round the middle of every tile twice: where the flow should have taken
// it, and where the level set now has it. The surface there is moved to make up the difference.
// The weights are overlapping tents that sum to one, so the move is smooth and local.
#include "effects/liquid/substep.h"

// The farthest that the surface is moved in one substep, in cells.
static const float MOST_GROWTH = 1;
// In the air, markers guard the surface too, and keep strands whole by making them too thick. So
// nothing is taken away there, and a loss of less than this is left to them.
static const float SLACK = 0.015f;
static const float IN_AIR = 3; // cells from a solid
// The coat makes and swallows liquid, so the weights fade out over this distance towards it.
static const float FADE = 1.5f;
static const float LEAST_AREA = 0.5f; // under one tent; it damps the move where there is none

// What one tile has under the tents of the 3 x 3 x 3 round it.
typedef struct tally {
    float missing[27], area[27];
} tally;

typedef struct weighing {
    const ens_simulation *sim;
    float seconds;
    tally *tallies;
    float *growth; // by tile
} weighing;

ENS_INLINE float share_under(float distance) { return ens_clampf(0.5f - distance, 0, 1); }

ENS_INLINE float freedom(float skin, float reach) {
    return ens_clampf(1 + (skin - reach) * (1 / FADE), 0, 1);
}

ENS_VECTORIZED static void fill_tile(void *user, uint32_t tile) {
    const weighing *job = user;
    const size_t first = (size_t)tile * ENS_TILE_CELLS;
    const float *phi = job->sim->phi + first, *solid = job->sim->solid + first;
    float *fill = job->sim->fill + first;
    ENS_EACH_LANE
    for (int i = 0; i < ENS_TILE_CELLS; i++)
        fill[i] = share_under(phi[i]) * share_under(-solid[i]);
}

ensue_status ens_measure_fill(ens_simulation *sim) {
    sim->fill = ens_field_raw(&sim->memory, &sim->grid, 0);
    if (!sim->fill)
        return ENSUE_NO_MEMORY;
    return ens_for_tiles(sim->context, &sim->grid, fill_tile, &(weighing){sim});
}

// The height of the tent of the tile before (0), this tile (1) or the next (2).
ENS_INLINE float tent(int which, float at) {
    return ens_maxf(1 - fabsf((at - 3.5f) * (1.0f / ENS_TILE) - (float)(which - 1)), 0);
}

// Adds amounts at the probes to the 27 sums.
ENS_INLINE void add_under_tents(const ens_probes *probes, const float *amounts, float sums[27]) {
    float lanes[27][ENS_TILE] = {0};
    for (int first = 0; first < probes->count; first += ENS_TILE) {
        ENS_EACH_LANE
        for (int lane = 0; lane < ENS_TILE; lane++) {
            const int i = first + lane;
#pragma GCC unroll 27
            for (int n = 0; n < 27; n++)
                lanes[n][lane] += amounts[i] * tent(n / 9, probes->at[2][i]) *
                                  tent(n / 3 % 3, probes->at[1][i]) * tent(n % 3, probes->at[0][i]);
        }
    }
    for (int n = 0; n < 27; n++)
        for (int lane = 0; lane < ENS_TILE; lane++)
            sums[n] += lanes[n][lane];
}

// Probes at the cells whose amount is not zero, in whole rows of lanes. Packs the amounts to match.
ENS_INLINE void probe_amounts(float *amounts, ens_probes *probes) {
    uint32_t cells[ENS_TILE_CELLS];
    int count = 0;
    for (uint32_t i = 0; i < ENS_TILE_CELLS; i++) {
        cells[count] = i;
        amounts[count] = amounts[i];
        count += amounts[i] != 0;
    }
    for (; count % ENS_TILE; count++)
        amounts[count] = (float)(cells[count] = 0);
    probes->count = count;
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < count; i++)
            probes->at[axis][i] = (float)ens_cell_offset(cells[i], axis);
}

// The liquid that the tile had, where the flow has taken it.
ENS_INLINE void tally_due(const weighing *job, uint32_t tile) {
    const ens_simulation *sim = job->sim;
    const size_t first = (size_t)tile * ENS_TILE_CELLS;
    const float reach = sim->skin.distance[0];
    float amounts[ENS_TILE_CELLS], skin[ENS_TILE_CELLS];
    // Nothing moves far enough to come out from under the skin, or even from just over it.
    ENS_EACH_LANE
    for (int i = 0; i < ENS_TILE_CELLS; i++)
        amounts[i] = sim->skin.distance[first + i] > 0 ? job->sim->fill[first + i] : 0;
    ens_probes probes;
    probe_amounts(amounts, &probes);
    if (!probes.count)
        return;
    ens_flow flow;
    ens_flow_read(&flow, &sim->grid, sim->velocity, tile);
    ens_flow_carry(&flow, job->seconds, &probes);
    ens_window window;
    ens_window_read(&window, &sim->grid, sim->skin.distance, tile, ENS_HALO);
    ens_sample_linear(&window, ENS_CENTRED, &probes, skin);
    ENS_EACH_LANE
    for (int i = 0; i < probes.count; i++)
        amounts[i] *= freedom(skin[i], reach);
    add_under_tents(&probes, amounts, job->tallies[tile].missing);
}

ENS_VECTORIZED static void tally_tile(void *user, uint32_t tile) {
    const weighing *job = user;
    const size_t first = (size_t)tile * ENS_TILE_CELLS;
    const float *phi = job->sim->phi + first, *solid = job->sim->solid + first;
    const float *skin = job->sim->skin.distance + first, reach = job->sim->skin.distance[0];
    float found[ENS_TILE_CELLS], area[ENS_TILE_CELLS];
    ENS_EACH_LANE
    for (int i = 0; i < ENS_TILE_CELLS; i++) {
        const float weight = share_under(-solid[i]) * freedom(skin[i], reach);
        found[i] = -weight * share_under(phi[i]);
        area[i] = weight * ens_maxf(1 - fabsf(phi[i]), 0);
    }
    ens_probes probes;
    probe_amounts(found, &probes);
    add_under_tents(&probes, found, job->tallies[tile].missing);
    probe_amounts(area, &probes);
    add_under_tents(&probes, area, job->tallies[tile].area);
    tally_due(job, tile);
}

static void find_growth(void *user, uint32_t tile) {
    const weighing *job = user;
    float missing = 0, area = LEAST_AREA;
    for (int n = 0; n < 27; n++) {
        const tally *beside = &job->tallies[job->sim->grid.near[tile][n]];
        missing += beside->missing[26 - n];
        area += beside->area[26 - n];
    }
    job->growth[tile] = ens_clampf(missing / area, -MOST_GROWTH, MOST_GROWTH);
}

ENS_VECTORIZED static void grow_tile(void *user, uint32_t tile) {
    const weighing *job = user;
    float planes[3][ENS_TILE * ENS_TILE] = {0}; // one for each tent along z
    for (int n = 0; n < 27; n++) {
        const float growth = job->growth[job->sim->grid.near[tile][n]];
        ENS_EACH_LANE
        for (int i = 0; i < ENS_TILE * ENS_TILE; i++)
            planes[n / 9][i] +=
                growth * tent(n / 3 % 3, (float)(i >> 3)) * tent(n % 3, (float)(i & 7));
    }
    const float reach = job->sim->skin.distance[0];
    for (int z = 0; z < ENS_TILE; z++) {
        const size_t first = (size_t)tile * ENS_TILE_CELLS + (size_t)z * ENS_TILE * ENS_TILE;
        float *phi = job->sim->phi + first;
        const float *skin = job->sim->skin.distance + first, *solid = job->sim->solid + first;
        ENS_EACH_LANE
        for (int i = 0; i < ENS_TILE * ENS_TILE; i++) {
            const float growth = planes[0][i] * tent(0, (float)z) +
                                 planes[1][i] * tent(1, (float)z) +
                                 planes[2][i] * tent(2, (float)z);
            const float nearness = ens_clampf(ENS_BAND - 1 - fabsf(phi[i]), 0, 1);
            const float in_air = ens_maxf(growth - SLACK, 0);
            const float move = in_air + (growth - in_air) * ens_clampf(IN_AIR - solid[i], 0, 1);
            phi[i] -= move * nearness * freedom(skin[i], reach);
        }
    }
}

ensue_status ens_restore_volume(ens_simulation *sim, float seconds) {
    ENS_SCRATCH(scratch);
    weighing job = {sim, seconds, ENS_NEW(&scratch, tally, sim->grid.tile_count),
                    ENS_NEW(&scratch, float, sim->grid.tile_count)};
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_for_tiles(sim->context, &sim->grid, tally_tile, &job));
    ens_release(&sim->memory, sim->fill);
    sim->fill = NULL;
    ENS_TRY(ens_for_tiles(sim->context, &sim->grid, find_growth, &job));
    return ens_for_tiles(sim->context, &sim->grid, grow_tile, &job);
}
