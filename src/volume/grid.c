#include "volume/grid.h"

#include "base/pool.h"
#include "base/simd.h"
#include <stdlib.h>
#include <string.h>

enum { TILES_A_CHUNK = 8, FIRST_SLOTS = 64 };

static size_t first_slot(const ens_place_set *set, ens_place place) {
    const uint64_t mixed = (uint32_t)place.at[0] * 0x9e3779b97f4a7c15u +
                           (uint32_t)place.at[1] * 0xc2b2ae3d27d4eb4fu +
                           (uint32_t)place.at[2] * 0x165667b19e3779f9u;
    return (size_t)(mixed >> 32) & (set->slot_count - 1);
}

// The slot that holds the place's number, or the free one where it belongs.
static uint32_t *slot_of(const ens_place_set *set, ens_place place) {
    size_t slot = first_slot(set, place);
    while (set->slots[slot] != ENS_NONE &&
           memcmp(&set->places.at[set->slots[slot]], &place, sizeof place) != 0)
        slot = (slot + 1) & (set->slot_count - 1);
    return &set->slots[slot];
}

static ensue_status add_slots(ens_arena *arena, ens_place_set *set) {
    const size_t count = set->slot_count ? 4 * set->slot_count : FIRST_SLOTS;
    uint32_t *slots = ens_alloc_none(arena, count);
    if (!slots)
        return ENSUE_NO_MEMORY;
    ens_release(arena, set->slots);
    set->slots = slots;
    set->slot_count = count;
    for (uint32_t i = 0; i < set->places.count; i++)
        *slot_of(set, set->places.at[i]) = i;
    return ENSUE_OK;
}

ensue_status ens_place_add(ens_arena *arena, ens_place_set *set, ens_place place,
                           uint32_t *number) {
    if (2 * set->places.count >= set->slot_count)
        ENS_TRY(add_slots(arena, set));
    uint32_t *slot = slot_of(set, place);
    if (*slot == ENS_NONE) {
        ENS_TRY(ENS_PUSH(arena, set->places, place));
        *slot = (uint32_t)set->places.count - 1;
    }
    if (number)
        *number = *slot;
    return ENSUE_OK;
}

uint32_t ens_place_find(const ens_place_set *set, ens_place place) {
    return set->slot_count ? *slot_of(set, place) : ENS_NONE;
}

ensue_status ens_place_add_box(ens_arena *arena, ens_place_set *set, ens_box box) {
    const ens_place low = ens_tiles_of_box(box).low, high = ens_tiles_of_box(box).high;
    for (int32_t z = low.at[2]; z <= high.at[2]; z++)
        for (int32_t y = low.at[1]; y <= high.at[1]; y++)
            for (int32_t x = low.at[0]; x <= high.at[0]; x++)
                ENS_TRY(ens_place_add(arena, set, (ens_place){{x, y, z}}, NULL));
    return ENSUE_OK;
}

int ens_place_compare(const void *first, const void *second) {
    const ens_place *a = first, *b = second;
    for (int axis = 2; axis >= 0; axis--)
        if (a->at[axis] != b->at[axis])
            return a->at[axis] < b->at[axis] ? -1 : 1;
    return 0;
}

static void link_neighbours(ens_grid *grid) {
    for (uint32_t tile = 1; tile < grid->tile_count; tile++) {
        const int32_t *at = grid->tiles.places.at[tile].at;
        grid->near[tile][13] = tile;
        for (int n = 0; n < 13; n++) {
            const ens_place place = {{at[0] + n % 3 - 1, at[1] + n / 3 % 3 - 1, at[2] + n / 9 - 1}};
            const uint32_t other = ens_grid_find(grid, place);
            grid->near[tile][n] = other;
            if (other)
                grid->near[other][26 - n] = tile;
        }
    }
}

ensue_status ens_grid_create(ens_arena *arena, const ens_place *places, size_t count,
                             ens_grid *grid) {
    if (count >= UINT32_MAX / ENS_TILE_CELLS - 1)
        return ENSUE_NO_MEMORY;
    ENS_SCRATCH(scratch);
    ens_place *sorted = ENS_NEW_RAW(&scratch, ens_place, count + 1);
    *grid = (ens_grid){.tile_count = (uint32_t)count + 1,
                       .near = ens_alloc(arena, count + 1, sizeof *grid->near)};
    if (!sorted || !grid->near)
        return ENSUE_NO_MEMORY;

    sorted[0] = (ens_place){{INT32_MIN, INT32_MIN, INT32_MIN}}; // tile 0 is nowhere
    if (count)
        memcpy(sorted + 1, places, count * sizeof *places);
    qsort(sorted + 1, count, sizeof *sorted, ens_place_compare);
    for (size_t i = 0; i <= count; i++)
        ENS_TRY(ens_place_add(arena, &grid->tiles, sorted[i], NULL));
    link_neighbours(grid);
    return ENSUE_OK;
}

ens_stencil ens_stencil_at(const ens_grid *grid, ens_v3 point) {
    ens_stencil stencil = {.weight = {1}};
    ens_place place;
    float part[3];
    for (int axis = 0; axis < 3; axis++) {
        const int32_t low = ens_cell_below(v3_at(point, axis));
        part[axis] = ens_clampf(v3_at(point, axis) - (float)low, 0, 1);
        place.at[axis] = low >> 3;
        stencil.cell[0] |= (uint32_t)(low & 7) << 3 * axis;
    }
    stencil.cell[0] += ens_grid_find(grid, place) * ENS_TILE_CELLS;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        const int half = 1 << axis;
#pragma GCC unroll 4
        for (int i = 0; i < half; i++) {
            stencil.cell[half + i] = ens_cell_beside(grid, stencil.cell[i], axis, 1);
            stencil.weight[half + i] = stencil.weight[i] * part[axis];
            stencil.weight[i] *= 1 - part[axis];
        }
    }
    return stencil;
}

void ens_tile_fill(float *field, uint32_t tile, float value) {
    float *cells = field + (size_t)tile * ENS_TILE_CELLS;
    for (int i = 0; i < ENS_TILE_CELLS; i++)
        cells[i] = value;
}

float *ens_field_raw(ens_arena *arena, const ens_grid *grid, float background) {
    float *field = ENS_NEW_RAW(arena, float, ens_grid_cells(grid));
    if (field)
        ens_tile_fill(field, 0, background);
    return field;
}

float *ens_field_filled(ens_arena *arena, const ens_grid *grid, float background) {
    float *field = ens_field_raw(arena, grid, background);
    for (uint32_t tile = 1; field && tile < grid->tile_count; tile++)
        ens_tile_fill(field, tile, background);
    return field;
}

typedef struct tile_loop {
    ens_tile_task task;
    void *user;
} tile_loop;

static ensue_status run_tiles(void *user, size_t begin, size_t end) {
    const tile_loop *loop = user;
    for (size_t i = begin; i < end; i++)
        loop->task(loop->user, (uint32_t)i + 1);
    return ENSUE_OK;
}

ensue_status ens_for_tiles(ensue_context *context, const ens_grid *grid, ens_tile_task task,
                           void *user) {
    tile_loop loop = {task, user};
    return ens_parallel_for(context, grid->tile_count - 1, TILES_A_CHUNK, run_tiles, &loop);
}

typedef struct moving {
    const ens_grid *from, *to;
    float *source, *target;
} moving;

static void move_tile(void *user, uint32_t tile) {
    const moving *move = user;
    const size_t source = ens_grid_find(move->from, move->to->tiles.places.at[tile]);
    memcpy(move->target + (size_t)tile * ENS_TILE_CELLS, move->source + source * ENS_TILE_CELLS,
           ENS_TILE_CELLS * sizeof(float));
}

ensue_status ens_field_move(ensue_context *context, ens_arena *arena, const ens_grid *from,
                            const ens_grid *to, void *field) {
    moving move = {from, to, .target = ENS_NEW_RAW(arena, float, ens_grid_cells(to))};
    if (!move.target)
        return ENSUE_NO_MEMORY;
    memcpy(&move.source, field, sizeof move.source);
    move_tile(&move, 0);
    ENS_TRY(ens_for_tiles(context, to, move_tile, &move));
    ens_release(arena, move.source);
    memcpy(field, &move.target, sizeof move.target);
    return ENSUE_OK;
}

uint32_t ens_counts_to_starts(uint32_t *counts, size_t length) {
    uint32_t total = 0;
    for (size_t i = 0; i < length; i++) {
        const uint32_t count = counts[i];
        counts[i] = total;
        total += count;
    }
    counts[length] = total;
    return total;
}
