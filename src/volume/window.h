// Windows: one tile of a field and the cells around it, copied into a dense block. Stencils and
// interpolation work on these, with no look-ups and in the processor's first cache.
#pragma once

#include "base/simd.h"
#include "volume/grid.h"

enum { ENS_HALO = 4, ENS_WINDOW = 16, ENS_WINDOW_CELLS = 4096 };

typedef struct ens_window {
    union {
        _Alignas(32) float at[ENS_WINDOW_CELLS];
        uint32_t number[ENS_WINDOW_CELLS]; // for a field of indices
    };
} ens_window;

// From one cell to the next along an axis.
ENS_INLINE int ens_window_stride(int axis) { return 1 << 4 * axis; }

// Coordinates are the tile's own, from -4 to 11.
ENS_INLINE int ens_window_index(int x, int y, int z) {
    return ((z + ENS_HALO) * ENS_WINDOW + y + ENS_HALO) * ENS_WINDOW + x + ENS_HALO;
}

ENS_INLINE int ens_window_cell(uint32_t cell) {
    return ens_window_index(cell & 7, cell >> 3 & 7, cell >> 6 & 7);
}

// Copies the tile and at least `halo` cells around it, from a field of floats or indices.
void ens_window_read(ens_window *window, const ens_grid *grid, const void *field, uint32_t tile,
                     int halo);

// By central differences.
ENS_INLINE ens_v3 ens_window_gradient(const ens_window *window, int index) {
    const float *at = window->at + index;
    const int y = ens_window_stride(1), z = ens_window_stride(2);
    return v3_scale(v3(at[1] - at[-1], at[y] - at[-y], at[z] - at[-z]), 0.5f);
}

// Points to interpolate at together, in a tile's own coordinates.
typedef struct ens_probes {
    int count;
    float at[3][ENS_TILE_CELLS];
} ens_probes;

ENS_INLINE void ens_probes_add(ens_probes *probes, ens_v3 point) {
    probes->at[0][probes->count] = point.x;
    probes->at[1][probes->count] = point.y;
    probes->at[2][probes->count++] = point.z;
}

// Where a field's values lie: at the cells' centres, or (0, 1, 2) on their low faces on that axis.
enum { ENS_CENTRED = -1 };

// Each gives one value a probe. Probes beyond the whole window take the nearest value in it.
void ens_sample_linear(const ens_window *window, int face_axis, const ens_probes *probes,
                       float *values);
// Lagrange cubics through 4 x 4 x 4 cell centres.
void ens_sample_cubic(const ens_window *window, const ens_probes *probes, float *values);

// Keeps each probe's value between the least and the greatest of the eight cells round it.
void ens_sample_limit(const ens_window *window, const ens_probes *probes, float *values);

// A staggered velocity round one tile, in cells a second.
typedef struct ens_flow {
    ens_window axis[3];
} ens_flow;

void ens_flow_read(ens_flow *flow, const ens_grid *grid, float *const velocity[3], uint32_t tile);
// Carries the probes along the flow by the midpoint rule; back, if `seconds` is negative.
void ens_flow_carry(const ens_flow *flow, float seconds, ens_probes *probes);
