#include "scene/offsets.h"

#include <string.h>

static bool is_zero(const float *row, uint32_t width) {
    for (uint32_t k = 0; k < width; k++)
        if (row[k] != 0)
            return false;
    return true;
}

ensue_status ens_offsets_from_rows(ens_arena *arena, const float *values, uint32_t row_count,
                                   uint32_t width, ens_offsets *offsets) {
    const size_t row_size = width * sizeof(float);
    uint32_t count = 0;
    for (size_t row = 0; row < row_count; row++)
        count += !is_zero(values + row * width, width);
    if (count * (row_size + sizeof(uint32_t)) >= row_count * row_size) {
        *offsets = (ens_offsets){row_count, NULL, ens_copy(arena, values, row_count, row_size)};
        return ens_arena_status(arena);
    }
    uint32_t *rows = ENS_NEW_RAW(arena, uint32_t, count);
    float *kept = ens_alloc_raw(arena, count, row_size);
    if (!rows || !kept)
        return ENSUE_NO_MEMORY;
    for (size_t row = 0, at = 0; at < count; row++)
        if (!is_zero(values + row * width, width)) {
            memcpy(kept + at * width, values + row * width, row_size);
            rows[at++] = (uint32_t)row;
        }
    *offsets = (ens_offsets){count, rows, kept};
    return ENSUE_OK;
}

void ens_offsets_add(const ens_offsets *offsets, uint32_t width, float weight, float *sums) {
    if (!offsets->rows) {
        for (size_t i = 0; i < (size_t)offsets->count * width; i++)
            sums[i] += weight * offsets->values[i];
        return;
    }
    for (size_t i = 0; i < offsets->count; i++)
        for (size_t k = 0; k < width; k++)
            sums[(size_t)offsets->rows[i] * width + k] += weight * offsets->values[i * width + k];
}
