#include "volume/redistance.h"

#include "volume/window.h"

// Slopes within this much of 1 are left alone.
static const float TOLERANCE = 0.12f;

typedef struct pass {
    const ens_grid *grid;
    const float *from;
    float *to;
    bool rescales; // the cells beside the surface
} pass;

// Godunov's solution of |grad d| = 1, from the lesser neighbour on each axis.
ENS_INLINE float solve_eikonal(float x, float y, float z) {
    const float least = ens_minf(x, ens_minf(y, z));
    const float b = ens_maxf(ens_minf(x, y), ens_minf(ens_maxf(x, y), z)) - least;
    const float c = ens_maxf(x, ens_maxf(y, z)) - least;
    const float of_two = 0.5f * (b + sqrtf(ens_maxf(2 - b * b, 0)));
    const float of_three =
        (b + c + sqrtf(ens_maxf((b + c) * (b + c) - 3 * (b * b + c * c - 1), 0))) * (1.0f / 3);
    const float beyond_one = of_two <= c ? of_two : of_three;
    return least + (b >= 1 ? 1 : beyond_one);
}

// The slope along one axis at a cell beside the surface. Where the cell is a ridge or valley, as
// in a thin sheet, central differences see none, so the side towards the surface counts. Beside a
// wall, which mirrors the level set, they see half.
ENS_INLINE float slope(float before, float here, float after) {
    const float central = 0.5f * fabsf(after - before), lesser = ens_minf(before, after);
    const bool is_kinked = lesser < 0 && here - lesser > 1.8f * central;
    return is_kinked ? here - lesser : central;
}

ENS_INLINE float update_cell(const float *at, float limit, bool rescales) {
    const int y = ens_window_stride(1), z = ens_window_stride(2);
    const float side = at[0] < 0 ? -1.0f : 1.0f, here = side * at[0];
    const float x0 = side * at[-1], x1 = side * at[1], y0 = side * at[-y], y1 = side * at[y];
    const float z0 = side * at[-z], z1 = side * at[z];
    const float least_x = ens_minf(x0, x1), least_y = ens_minf(y0, y1), least_z = ens_minf(z0, z1);

    float beside = here;
    if (rescales) {
        const float gx = slope(x0, here, x1), gy = slope(y0, here, y1), gz = slope(z0, here, z1);
        const float length = ens_maxf(sqrtf(gx * gx + gy * gy + gz * gz), 0.25f);
        beside = here * (ens_clampf(length, 1 - 2 * TOLERANCE, 1 + 2 * TOLERANCE) / length);
    }
    const float solved = solve_eikonal(least_x, least_y, least_z);
    const float away = ens_clampf(here, solved - TOLERANCE, solved + TOLERANCE);
    const bool touches_surface = ens_minf(least_x, ens_minf(least_y, least_z)) <= 0;
    return side * ens_minf(touches_surface ? beside : away, limit);
}

ENS_INLINE void update_rows(const ens_window *window, float limit, bool rescales, float *to) {
    for (int row = 0; row < ENS_TILE * ENS_TILE; row++, to += ENS_TILE) {
        const float *at = window->at + ens_window_index(0, row % ENS_TILE, row / ENS_TILE);
        ENS_EACH_LANE
        for (int x = 0; x < ENS_TILE; x++)
            to[x] = update_cell(at + x, limit, rescales);
    }
}

ENS_VECTORIZED static void update_tile(void *user, uint32_t tile) {
    const pass *job = user;
    ens_window window;
    ens_window_read(&window, job->grid, job->from, tile, 1);
    float *to = job->to + (size_t)tile * ENS_TILE_CELLS;
    if (job->rescales)
        update_rows(&window, job->from[0], true, to);
    else
        update_rows(&window, job->from[0], false, to);
}

ensue_status ens_redistance(ensue_context *context, ens_arena *arena, const ens_grid *grid,
                            int passes, float **distance) {
    float *spare = ens_field_raw(arena, grid, (*distance)[0]);
    if (!spare)
        return ENSUE_NO_MEMORY;
    for (int i = 0; i < passes; i++) {
        pass job = {grid, *distance, spare, .rescales = i == 0};
        ENS_TRY(ens_for_tiles(context, grid, update_tile, &job));
        spare = *distance;
        *distance = job.to;
    }
    ens_release(arena, spare);
    return ENSUE_OK;
}
