// Numbering some of a grid's cells, as the unknowns of a linear system.
#pragma once

#include "volume/grid.h"

typedef struct ens_numbering {
    uint32_t first, count;
    uint32_t *number; // a field: from `first` upwards, or ENS_NONE
    uint32_t *cells;  // those that have a number, in order
} ens_numbering;

// Numbers the cells whose entry in `flags`, a field of bytes, shares a bit with `mask`.
ensue_status ens_number_cells(ensue_context *context, ens_arena *arena, const ens_grid *grid,
                              const uint8_t *flags, uint8_t mask, uint32_t first,
                              ens_numbering *numbering);

// A cell's whole coordinates.
static inline ens_place ens_cell_place(const ens_grid *grid, uint32_t cell) {
    ens_place place = grid->tiles.places.at[cell / ENS_TILE_CELLS];
    for (int axis = 0; axis < 3; axis++)
        place.at[axis] = place.at[axis] * ENS_TILE + ens_cell_offset(cell, axis);
    return place;
}
