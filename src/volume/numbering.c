#include "volume/numbering.h"

#include "base/simd.h"
#include <string.h>

typedef struct counting {
    const uint8_t *flags;
    uint8_t mask;
    uint32_t *starts; // by tile
    ens_numbering *out;
} counting;

ENS_VECTORIZED static void count_tile(void *user, uint32_t tile) {
    const counting *job = user;
    const uint8_t *flags = job->flags + (size_t)tile * ENS_TILE_CELLS;
    uint16_t count = 0;
    for (int i = 0; i < ENS_TILE_CELLS; i++)
        count += (flags[i] & job->mask) != 0;
    job->starts[tile] = count;
}

static void number_tile(void *user, uint32_t tile) {
    const counting job = *(const counting *)user;
    const ens_numbering out = *job.out;
    memset(out.number + (size_t)tile * ENS_TILE_CELLS, 0xff, ENS_TILE_CELLS * sizeof(uint32_t));
    const uint32_t start = job.starts[tile], end = job.starts[tile + 1];
    for (uint32_t cell = tile * ENS_TILE_CELLS, next = start; next < end; cell++) {
        out.cells[next] = cell;
        next += (job.flags[cell] & job.mask) != 0;
    }
    for (uint32_t i = start; i < end; i++)
        out.number[out.cells[i]] = out.first + i;
}

ensue_status ens_number_cells(ensue_context *context, ens_arena *arena, const ens_grid *grid,
                              const uint8_t *flags, uint8_t mask, uint32_t first,
                              ens_numbering *numbering) {
    ENS_SCRATCH(scratch);
    counting job = {flags, mask, ENS_NEW(&scratch, uint32_t, grid->tile_count + 1), numbering};
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_for_tiles(context, grid, count_tile, &job));
    numbering->first = first;
    numbering->count = ens_counts_to_starts(job.starts, grid->tile_count);
    numbering->number = ENS_NEW_RAW(arena, uint32_t, ens_grid_cells(grid));
    numbering->cells = ENS_NEW_RAW(arena, uint32_t, numbering->count);
    if (!numbering->number || !numbering->cells)
        return ENSUE_NO_MEMORY;
    number_tile(&job, 0);
    return ens_for_tiles(context, grid, number_tile, &job);
}
