// Sparse grids: tiles of 8 x 8 x 8 cells, anywhere in space.
//
// In grid space the centre of cell (i, j, k) is the point (i, j, k). A field is a plain array with
// one value a cell, tile after tile, x fastest. Tile 0 stands for every tile that is not there: it
// holds each field's background, so that reading a neighbour never needs a test.
#pragma once

#include "base/context.h"
#include "base/simd.h"

enum { ENS_TILE = 8, ENS_TILE_CELLS = 512 };
// Grid space ends this many cells from its origin.
#define ENS_GRID_LIMIT 4.0e6f

// Counted in tiles.
typedef struct ens_place {
    int32_t at[3];
} ens_place;

// The order of z, then y, then x, for qsort.
int ens_place_compare(const void *first, const void *second);

// Numbers distinct places in the order in which they come. All zeros is an empty set.
typedef struct ens_place_set {
    ENS_LIST(ens_place) places;
    uint32_t *slots;
    size_t slot_count;
} ens_place_set;

// `number` may be NULL.
ensue_status ens_place_add(ens_arena *arena, ens_place_set *set, ens_place place, uint32_t *number);
// ENS_NONE when it is not there.
uint32_t ens_place_find(const ens_place_set *set, ens_place place);
// Adds the tiles that hold a cell within a box of grid space.
ensue_status ens_place_add_box(ens_arena *arena, ens_place_set *set, ens_box box);

// The tiles from `low` to `high`; none if `low` is beyond `high` on some axis.
typedef struct ens_tile_range {
    ens_place low, high;
} ens_tile_range;

// The greatest whole number that is not above a coordinate, within the grid's limit.
static inline int32_t ens_cell_below(float at) {
    const float within = ens_clampf(at, -ENS_GRID_LIMIT, ENS_GRID_LIMIT);
    return (int32_t)within - (within < (float)(int32_t)within);
}

static inline ens_tile_range ens_tiles_of_box(ens_box box) {
    return (ens_tile_range){{{-ens_cell_below(-box.low.x) >> 3, -ens_cell_below(-box.low.y) >> 3,
                              -ens_cell_below(-box.low.z) >> 3}},
                            {{ens_cell_below(box.high.x) >> 3, ens_cell_below(box.high.y) >> 3,
                              ens_cell_below(box.high.z) >> 3}}};
}

typedef struct ens_grid {
    uint32_t tile_count;  // tile 0 included
    ens_place_set tiles;  // in order of z, then y, then x
    uint32_t (*near)[27]; // each tile's 3 x 3 x 3 neighbourhood, x fastest
} ens_grid;

// The places must be distinct.
ensue_status ens_grid_create(ens_arena *arena, const ens_place *places, size_t count,
                             ens_grid *grid);

static inline uint32_t ens_grid_find(const ens_grid *grid, ens_place place) {
    const uint32_t tile = ens_place_find(&grid->tiles, place);
    return tile == ENS_NONE ? 0 : tile;
}

static inline size_t ens_grid_cells(const ens_grid *grid) {
    return (size_t)grid->tile_count * ENS_TILE_CELLS;
}

// A cell's coordinate within its tile, 0 to 7.
static inline int ens_cell_offset(uint32_t cell, int axis) { return (int)(cell >> 3 * axis & 7); }

// The centre of a tile's first cell.
static inline ens_v3 ens_tile_origin(const ens_grid *grid, uint32_t tile) {
    const int32_t *at = grid->tiles.places.at[tile].at;
    return v3_scale(v3((float)at[0], (float)at[1], (float)at[2]), ENS_TILE);
}

static inline ens_v3 ens_cell_in_tile(uint32_t cell) {
    return v3((float)ens_cell_offset(cell, 0), (float)ens_cell_offset(cell, 1),
              (float)ens_cell_offset(cell, 2));
}

static inline ens_v3 ens_cell_centre(const ens_grid *grid, uint32_t cell) {
    return v3_add(ens_tile_origin(grid, cell / ENS_TILE_CELLS), ens_cell_in_tile(cell));
}

// The next cell along an axis; `step` is 1 or -1.
static inline uint32_t ens_cell_beside(const ens_grid *grid, uint32_t cell, int axis, int step) {
    const int stride = step * (1 << 3 * axis);
    if (ens_cell_offset(cell, axis) != (step > 0 ? ENS_TILE - 1 : 0))
        return cell + stride;
    const int neighbour = 13 + step * (axis == 0 ? 1 : axis == 1 ? 3 : 9);
    return grid->near[cell / ENS_TILE_CELLS][neighbour] * ENS_TILE_CELLS + cell % ENS_TILE_CELLS -
           (ENS_TILE - 1) * stride;
}

// The eight cells round a point of grid space, with their trilinear weights. For scattered points;
// volume/window.h is faster for many in one tile.
typedef struct ens_stencil {
    uint32_t cell[8];
    float weight[8];
} ens_stencil;

ens_stencil ens_stencil_at(const ens_grid *grid, ens_v3 point);

static inline float ens_stencil_read(const ens_stencil *stencil, const float *field) {
    float sum = 0;
    for (int i = 0; i < 8; i++)
        sum += stencil->weight[i] * field[stencil->cell[i]];
    return sum;
}

// A field whose cells are still to be written, or all hold the background; NULL on failure.
float *ens_field_raw(ens_arena *arena, const ens_grid *grid, float background);
float *ens_field_filled(ens_arena *arena, const ens_grid *grid, float background);
void ens_tile_fill(float *field, uint32_t tile, float value);

// Moves a field of floats or indices, held in `arena`, to another grid. `field` is the address of
// its pointer. New tiles take the background.
ensue_status ens_field_move(ensue_context *context, ens_arena *arena, const ens_grid *from,
                            const ens_grid *to, void *field);

// Runs `task` on every tile but tile 0, in parallel.
typedef void (*ens_tile_task)(void *user, uint32_t tile);
ensue_status ens_for_tiles(ensue_context *context, const ens_grid *grid, ens_tile_task task,
                           void *user);

// Turns counts into offsets in place, and gives their total, which also goes in counts[length].
uint32_t ens_counts_to_starts(uint32_t *counts, size_t length);
