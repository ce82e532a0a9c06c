// The tiles follow the liquid: there is no domain.
#include "effects/liquid/substep.h"

// Cells under this level count as liquid, so that sheets thinner than a cell are followed too.
static const float WET = 0.75f;
// Cells round the liquid that are kept: room for a substep's move and for interpolation.
static const float MARGIN = 5;

typedef struct surveying {
    const ens_simulation *sim;
    ens_box *boxes;
} surveying;

static float lowest_bit(unsigned bits) { return (float)__builtin_ctz(bits); }
static float highest_bit(unsigned bits) { return (float)(31 - __builtin_clz(bits)); }

// The box round a tile's liquid, leaving out what is only continued into a solid.
ENS_VECTORIZED static void survey_tile(void *user, uint32_t tile) {
    const surveying *job = user;
    const float *phi = job->sim->phi + (size_t)tile * ENS_TILE_CELLS;
    const float *solid = job->sim->solid + (size_t)tile * ENS_TILE_CELLS;
    unsigned bits = 0;
    for (unsigned i = 0; i < ENS_TILE_CELLS; i++) {
        const unsigned place = 1u << (i & 7) | 0x100u << (i >> 3 & 7) | 0x10000u << (i >> 6);
        bits |= ((phi[i] < WET) & (solid[i] > 0)) ? place : 0;
    }
    job->boxes[tile] = box_empty();
    if (!bits)
        return;
    const unsigned x = bits & 0xff, y = bits >> 8 & 0xff, z = bits >> 16;
    const ens_v3 origin = ens_tile_origin(&job->sim->grid, tile);
    job->boxes[tile] =
        (ens_box){v3_add(origin, v3(lowest_bit(x), lowest_bit(y), lowest_bit(z))),
                  v3_add(origin, v3(highest_bit(x), highest_bit(y), highest_bit(z)))};
}

static ensue_status add_liquid(const ens_simulation *sim, ens_arena *arena, ens_place_set *tiles) {
    surveying job = {sim, ENS_NEW_RAW(arena, ens_box, sim->grid.tile_count)};
    if (!job.boxes)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_for_tiles(sim->context, &sim->grid, survey_tile, &job));
    for (uint32_t tile = 1; tile < sim->grid.tile_count; tile++)
        if (!box_is_empty(job.boxes[tile]))
            ENS_TRY(ens_place_add_box(arena, tiles, box_padded(job.boxes[tile], MARGIN)));
    return ENSUE_OK;
}

// A poured shape's tiles and all that they enclose, which are those between them along x.
static ensue_status add_shape(ens_arena *arena, const ens_soup *shape, ens_place_set *tiles) {
    ENS_SCRATCH(scratch);
    ens_place_set shell = {0};
    ens_grid sorted;
    ENS_TRY(ens_soup_add_tiles(&scratch, shape, MARGIN, &shell));
    ENS_TRY(ens_grid_create(&scratch, shell.places.at, shell.places.count, &sorted));
    for (uint32_t tile = 1; tile < sorted.tile_count; tile++) {
        const ens_place before = sorted.tiles.places.at[tile - 1];
        ens_place place = sorted.tiles.places.at[tile];
        const bool same_row = before.at[1] == place.at[1] && before.at[2] == place.at[2];
        do
            ENS_TRY(ens_place_add(arena, tiles, place, NULL));
        while (same_row && --place.at[0] > before.at[0]);
    }
    return ENSUE_OK;
}

ensue_status ens_follow_liquid(ens_simulation *sim, const ens_soup *extra) {
    ENS_SCRATCH(scratch);
    ens_place_set tiles = {0};
    const ens_soup skin = ens_simulation_soup(sim, ENS_SKIN);
    ENS_TRY(add_liquid(sim, &scratch, &tiles));
    ENS_TRY(ens_soup_add_tiles(&scratch, &skin, ens_skin_reach(sim->rules), &tiles));
    if (extra)
        ENS_TRY(add_shape(&scratch, extra, &tiles));

    ens_arena_free(&sim->derived_memory);
    const ens_grid old = sim->grid;
    ens_arena_adopt(&scratch, &sim->grid_memory);
    ENS_TRY(ens_grid_create(&sim->grid_memory, tiles.places.at, tiles.places.count, &sim->grid));
    float **fields[ENS_MOST_FIELDS];
    for (size_t i = 0, count = ens_simulation_fields(sim, fields); i < count; i++)
        ENS_TRY(ens_field_move(sim->context, &sim->memory, &old, &sim->grid, fields[i]));
    if (sim->skin.distance) {
        ENS_TRY(
            ens_field_move(sim->context, &sim->skin_memory, &old, &sim->grid, &sim->skin.distance));
        ENS_TRY(
            ens_field_move(sim->context, &sim->skin_memory, &old, &sim->grid, &sim->skin.nearest));
    }
    return ens_markers_sort(sim, &old);
}
