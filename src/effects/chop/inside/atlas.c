#include "effects/chop/inside/atlas.h"

#include "base/sort.h"

#define SHRINK 0.97 // from one try to the next
#define LEAST_PIXELS_A_CELL 0.05

static uint32_t tile_size(uint32_t nodes, double pixels_a_cell) {
    return (uint32_t)ceil((nodes - 1) * pixels_a_cell) + 2 * ENS_ATLAS_PADDING;
}

// Sets the tiles on shelves, in `order`. Gives the height that they take, or ENS_NONE.
static uint32_t shelve(const ens_charts *charts, const uint64_t *order, ens_atlas *atlas) {
    uint32_t left = 0, top = 0, bottom = 0;
    for (size_t k = 0; k < charts->list.count; k++) {
        const ens_chart *chart = &charts->list.at[ens_sort_item(order[k])];
        const uint32_t width = tile_size(chart->columns, atlas->pixels_a_cell);
        const uint32_t height = tile_size(chart->rows, atlas->pixels_a_cell);
        if (width > atlas->width)
            return ENS_NONE;
        if (left + width > atlas->width) {
            left = 0;
            top = bottom;
        }
        atlas->tiles[ens_sort_item(order[k])] = (ens_tile){left, top, width, height};
        left += width;
        bottom = top + height > bottom ? top + height : bottom;
    }
    return bottom;
}

// A power of two, which every viewer can mip-map, unless the limit comes first.
static uint32_t side_for(uint32_t pixels, uint32_t most_pixels) {
    uint32_t side = 1;
    while (side < pixels)
        side *= 2;
    return side < most_pixels ? side : most_pixels;
}

ensue_status ens_atlas_pack(ens_arena *arena, const ens_charts *charts, double pixels_a_cell,
                            uint32_t most_pixels, ens_atlas *atlas) {
    ENS_SCRATCH(scratch);
    uint64_t *tallest_first = ENS_NEW_RAW(&scratch, uint64_t, charts->list.count);
    *atlas = (ens_atlas){.tiles = ENS_NEW(arena, ens_tile, charts->list.count)};
    if (!tallest_first || !atlas->tiles)
        return ENSUE_NO_MEMORY;
    double cells = 0;
    for (uint32_t k = 0; k < charts->list.count; k++) {
        const ens_chart *chart = &charts->list.at[k];
        tallest_first[k] = ens_sort_pair(UINT32_MAX - chart->rows, k);
        cells += fmax((chart->columns - 1.0) * (chart->rows - 1.0), 1);
    }
    ens_sort(tallest_first, charts->list.count);

    atlas->pixels_a_cell = fmin(pixels_a_cell, most_pixels / sqrt(cells));
    atlas->width = side_for((uint32_t)(atlas->pixels_a_cell * sqrt(cells)), most_pixels);
    while (atlas->pixels_a_cell > LEAST_PIXELS_A_CELL) {
        const uint32_t height = shelve(charts, tallest_first, atlas);
        if (height <= atlas->width) {
            atlas->height = side_for(height, most_pixels);
            return ENSUE_OK;
        }
        if (atlas->width < most_pixels)
            atlas->width = side_for(2 * atlas->width, most_pixels);
        else
            atlas->pixels_a_cell *= SHRINK;
    }
    atlas->width = 0;
    return ENSUE_OK;
}

ens_d2 ens_atlas_uv(const ens_atlas *atlas, const ens_charts *charts, uint32_t chart,
                    ens_d3 point) {
    const ens_d3 place = ens_chart_place(&charts->list.at[chart], charts->cell, point);
    const ens_tile *tile = &atlas->tiles[chart];
    return d2((tile->left + ENS_ATLAS_PADDING + place.x * atlas->pixels_a_cell) / atlas->width,
              1 - (tile->top + ENS_ATLAS_PADDING + place.y * atlas->pixels_a_cell) / atlas->height);
}
