#include "effects/liquid/rims.h"

#include "effects/liquid/substep.h"
#include <string.h>

// Half-thicknesses in cells. Liquid swells as it thins from the first to the second, by as much as
// the fine pass's spline wears off it, and is then cut away steeply.
static const float THICK = 1, THIN = 0.45f, SWELL = 0.2f, STEEPNESS = 2;
static const float MOST_CUT = 0.6f;
static const float UNDER = 0.3f; // how far under the surface the thickness is read
static const float REACH = 2.5f; // of the spline, from the surface

typedef struct rounding {
    const ens_simulation *sim;
    float *depth, *level;
} rounding;

// Within a cell of a sheet's middle, central differences give the distance to that middle, and so
// this is half its thickness. In thicker liquid it is more than 1.
ENS_VECTORIZED static void measure_depth(void *user, uint32_t tile) {
    const rounding *job = user;
    ens_window phi;
    ens_window_read(&phi, &job->sim->grid, job->sim->phi, tile, 1);
    for (int row = 0; row < ENS_TILE_CELLS; row += ENS_TILE) {
        float *depth = job->depth + (size_t)tile * ENS_TILE_CELLS + row;
        const int at = ens_window_cell(row);
        ENS_EACH_LANE
        for (int x = 0; x < ENS_TILE; x++)
            depth[x] = v3_length(ens_window_gradient(&phi, at + x)) - phi.at[at + x];
    }
}

static float swelling(float depth) {
    const float swell = SWELL * ens_clampf((THICK - depth) / (THICK - THIN), 0, 1);
    return swell - ens_clampf(STEEPNESS * (THIN - depth), 0, MOST_CUT);
}

static void round_tile(void *user, uint32_t tile) {
    const rounding *job = user;
    const ens_simulation *sim = job->sim;
    const size_t first = (size_t)tile * ENS_TILE_CELLS;
    memcpy(job->level + first, sim->phi + first, ENS_TILE_CELLS * sizeof(float));
    uint32_t cells[ENS_TILE_CELLS] = {0};
    const int count = ens_tile_select(sim->phi, tile, -THICK, REACH, cells);
    if (!count)
        return;
    ens_window window;
    ens_probes probes = {0};
    ens_window_read(&window, &sim->grid, sim->phi, tile, 1);
    for (int i = 0; i < count; i++) {
        const ens_v3 slope = ens_window_gradient(&window, ens_window_cell(cells[i]));
        const float steps = ens_maxf(sim->phi[cells[i]] + UNDER, 0);
        ens_probes_add(&probes, v3_madd(ens_cell_in_tile(cells[i]), slope, -steps));
    }
    float depths[ENS_TILE_CELLS];
    ens_window_read(&window, &sim->grid, job->depth, tile, ENS_HALO);
    ens_sample_linear(&window, ENS_CENTRED, &probes, depths);
    for (int i = 0; i < count; i++) // a film on a solid has no far side
        job->level[cells[i]] -= swelling(depths[i]) * ens_clampf(sim->solid[cells[i]] - 1.5f, 0, 1);
}

ensue_status ens_round_rims(const ens_simulation *sim, float *level) {
    ENS_SCRATCH(scratch);
    rounding job = {sim, ens_field_raw(&scratch, &sim->grid, -ENS_BAND), level};
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_for_tiles(sim->context, &sim->grid, measure_depth, &job));
    return ens_for_tiles(sim->context, &sim->grid, round_tile, &job);
}
