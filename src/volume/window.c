#include "volume/window.h"

#include <string.h>

ENS_VECTORIZED void ens_window_read(ens_window *window, const ens_grid *grid, const void *field,
                                    uint32_t tile, int halo) {
    const float *cells = field;
    for (int slab = 0; slab < 9; slab++) {
        const int side_y = slab % 3 - 1, side_z = slab / 3 - 1;
        const uint32_t *near = grid->near[tile] + 3 * slab;
        const float *left = cells + (size_t)near[0] * ENS_TILE_CELLS + ENS_TILE - ENS_HALO;
        const float *middle = cells + (size_t)near[1] * ENS_TILE_CELLS;
        const float *right = cells + (size_t)near[2] * ENS_TILE_CELLS;
        const int y_end = side_y > 0 ? halo : ENS_TILE, z_end = side_z > 0 ? halo : ENS_TILE;
        for (int z = side_z < 0 ? ENS_TILE - halo : 0; z < z_end; z++)
            for (int y = side_y < 0 ? ENS_TILE - halo : 0; y < y_end; y++) {
                const int row = (z * ENS_TILE + y) * ENS_TILE;
                float *to =
                    window->at + ens_window_index(0, y + side_y * ENS_TILE, z + side_z * ENS_TILE);
                memcpy(to - ENS_HALO, left + row, ENS_HALO * sizeof(float));
                memcpy(to, middle + row, ENS_TILE * sizeof(float));
                memcpy(to + ENS_TILE, right + row, ENS_HALO * sizeof(float));
            }
    }
}

// Each probe's cell in the window, and how far it lies towards the next on each axis.
typedef struct located {
    int cell[ENS_TILE_CELLS];
    float part[3][ENS_TILE_CELLS];
} located;

// Keeps `margin` more cells on every side within the window.
ENS_INLINE void locate(const ens_probes *probes, int face_axis, float margin, located *found) {
    const float limit = ENS_WINDOW - 1 - margin - 1e-3f;
    float shift[3];
    for (int axis = 0; axis < 3; axis++)
        shift[axis] = ENS_HALO + (axis == face_axis ? 0.5f : 0);
    ENS_EACH_LANE
    for (int i = 0; i < probes->count; i++) {
        const float x = ens_clampf(probes->at[0][i] + shift[0], margin, limit);
        const float y = ens_clampf(probes->at[1][i] + shift[1], margin, limit);
        const float z = ens_clampf(probes->at[2][i] + shift[2], margin, limit);
        found->cell[i] = ((int)z * ENS_WINDOW + (int)y) * ENS_WINDOW + (int)x;
        found->part[0][i] = x - (float)(int)x;
        found->part[1][i] = y - (float)(int)y;
        found->part[2][i] = z - (float)(int)z;
    }
}

typedef float pair __attribute__((vector_size(8), aligned(4), may_alias));
typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));

// The two cells at `at` and the two above them in y.
ENS_INLINE quad load_square(const float *at) {
    return __builtin_shufflevector(*(const pair *)at, *(const pair *)(at + ENS_WINDOW), 0, 1, 2, 3);
}

ENS_VECTORIZED void ens_sample_linear(const ens_window *window, int face_axis,
                                      const ens_probes *probes, float *values) {
    located found;
    locate(probes, face_axis, 0, &found);
    float squares[ENS_TILE_CELLS][4];
    for (int i = 0; i < probes->count; i++) {
        const float *at = window->at + found.cell[i];
        const quad low = load_square(at), high = load_square(at + ens_window_stride(2));
        *(quad *)squares[i] = low + (high - low) * found.part[2][i];
    }
    ENS_EACH_LANE
    for (int i = 0; i < probes->count; i++) {
        const float low = squares[i][0] + (squares[i][1] - squares[i][0]) * found.part[0][i];
        const float high = squares[i][2] + (squares[i][3] - squares[i][2]) * found.part[0][i];
        values[i] = low + (high - low) * found.part[1][i];
    }
}

ENS_INLINE quad cubic_weights(float t) {
    const quad scale = {-1.0f / 6, 0.5f, -0.5f, 1.0f / 6};
    return scale * (t + (quad){0, 1, 1, 1}) * (t - (quad){1, 1, 0, 0}) * (t - (quad){2, 2, 2, 1});
}

ENS_VECTORIZED void ens_sample_cubic(const ens_window *window, const ens_probes *probes,
                                     float *values) {
    located found;
    locate(probes, ENS_CENTRED, 1, &found);
    const int up = ens_window_stride(1), deep = ens_window_stride(2);
    for (int i = 0; i < probes->count; i++) {
        const float *at = window->at + found.cell[i] - 1 - up - deep;
        const quad along_y = cubic_weights(found.part[1][i]);
        const quad along_z = cubic_weights(found.part[2][i]);
        quad sum = {0};
        for (int z = 0; z < 4; z++, at += deep) {
            const quad near =
                *(const quad *)at * along_y[0] + *(const quad *)(at + up) * along_y[1];
            const quad far = *(const quad *)(at + 2 * up) * along_y[2] +
                             *(const quad *)(at + 3 * up) * along_y[3];
            sum += (near + far) * along_z[z];
        }
        sum *= cubic_weights(found.part[0][i]);
        values[i] = (sum[0] + sum[1]) + (sum[2] + sum[3]);
    }
}

ENS_VECTORIZED void ens_sample_limit(const ens_window *window, const ens_probes *probes,
                                     float *values) {
    located found;
    locate(probes, ENS_CENTRED, 1, &found);
    for (int i = 0; i < probes->count; i++) {
        const float *at = window->at + found.cell[i];
        const quad near = load_square(at), far = load_square(at + ens_window_stride(2));
        float least = INFINITY, most = -INFINITY;
        for (int corner = 0; corner < 4; corner++) {
            least = ens_minf(least, ens_minf(near[corner], far[corner]));
            most = ens_maxf(most, ens_maxf(near[corner], far[corner]));
        }
        values[i] = ens_clampf(values[i], least, most);
    }
}

void ens_flow_read(ens_flow *flow, const ens_grid *grid, float *const velocity[3], uint32_t tile) {
    for (int axis = 0; axis < 3; axis++)
        ens_window_read(&flow->axis[axis], grid, velocity[axis], tile, ENS_HALO);
}

ENS_VECTORIZED void ens_flow_carry(const ens_flow *flow, float seconds, ens_probes *probes) {
    ens_probes midway;
    midway.count = probes->count;
    float speed[ENS_TILE_CELLS];
    for (int axis = 0; axis < 3; axis++) {
        ens_sample_linear(&flow->axis[axis], axis, probes, speed);
        ENS_EACH_LANE
        for (int i = 0; i < probes->count; i++)
            midway.at[axis][i] = probes->at[axis][i] + 0.5f * seconds * speed[i];
    }
    for (int axis = 0; axis < 3; axis++) {
        ens_sample_linear(&flow->axis[axis], axis, &midway, speed);
        ENS_EACH_LANE
        for (int i = 0; i < probes->count; i++)
            probes->at[axis][i] += seconds * speed[i];
    }
}
