// What a morph adds to a table of floats at full weight, leaving out the rows that it does not
// move.
#pragma once

#include "base/arena.h"

typedef struct ens_offsets {
    uint32_t count;
    const uint32_t *rows; // the row that each applies to, ascending; NULL for 0 to count - 1
    const float *values;
} ens_offsets;

// Copies a table of offsets, without its rows of zeros if that takes less room.
ensue_status ens_offsets_from_rows(ens_arena *arena, const float *values, uint32_t row_count,
                                   uint32_t width, ens_offsets *offsets);

void ens_offsets_add(const ens_offsets *offsets, uint32_t width, float weight, float *sums);
