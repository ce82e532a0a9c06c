// The search for the nearest skin is the costly part, and its answers vary smoothly, so it is done
// at the charts' nodes alone and blended for the pixels between them.
#include "effects/chop/inside/paint.h"

#include "base/pool.h"
#include "effects/chop/inside/parts.h"
#include <string.h>

enum { CHANNELS = 3, ROWS_A_TASK = 8 };

typedef struct sounding {
    float depth; // negative outside the food, so that it blends to 0 just at the rim
    ens_v3 skin; // the colour of the nearest skin, where that is near enough to show
} sounding;

// A row of nodes, or of pixels, in one chart.
typedef struct strip {
    uint32_t chart, row;
    bool is_painted;
} strip;

typedef ENS_LIST(strip) strips;

typedef struct painter {
    ens_interior interior;
    const ens_charts *charts;
    const ens_atlas *atlas;
    sounding **soundings; // for each chart's nodes
    strips node_rows, pixel_rows;
    uint8_t *pixels;
    ens_food_parts parts;
} painter;

// ---- Nodes

// `hit` is the nearest place on the flesh's skin.
static sounding sound(const painter *p, const ens_chart_node *node, ens_d3 point,
                      const ens_hit *hit) {
    const ens_interior *interior = &p->interior;
    const ens_food_part *flesh = &p->parts.flesh, *trimmings = &p->parts.trimmings;
    const bool outside = d3_dot(d3_sub(point, to_d3(hit->point)),
                                ens_triangle_area_vector(&flesh->bvh, hit->triangle)) > 0;
    if (trimmings->triangles.count) { // they are skin right through
        const ens_hit trimming = ens_nearest_place(&trimmings->bvh, point, INFINITY);
        if ((outside && trimming.distance < hit->distance) ||
            ens_winding_at(&p->parts.in_trimmings, to_v3(point)) > 0.5f)
            return (sounding){
                0, to_v3(ens_peel_color(&interior->peel, &trimmings->triangles, &trimming))};
    }
    const double near = 2 * p->charts->cell;
    if (hit->distance > interior->recipe->skin_depth * interior->core.radius + near)
        return (sounding){hit->distance, to_v3(interior->flavor.skin)};
    const bool past_rim = outside && node->gap > 0 && hit->distance < near;
    return (sounding){past_rim ? -hit->distance : hit->distance,
                      to_v3(ens_peel_color(&interior->peel, &flesh->triangles, hit))};
}

static void sound_row(const painter *p, strip s) {
    const ens_chart *chart = &p->charts->list.at[s.chart];
    ens_hit hit = {.point = {INFINITY, 0, 0}};
    for (uint32_t column = 0; column < chart->columns; column++) {
        const size_t index = (size_t)s.row * chart->columns + column;
        const ens_chart_node *node = &chart->nodes[index];
        if (isinf(node->gap))
            continue;
        const ens_d3 point =
            ens_chart_point(chart, p->charts->cell, d3(column, s.row, node->height));
        const double slack = 1.001; // for rounding
        hit = ens_nearest_place(&p->parts.flesh.bvh, point,
                                slack * d3_distance(point, to_d3(hit.point)));
        p->soundings[s.chart][index] = sound(p, node, point, &hit);
    }
}

static ensue_status sound_rows(void *user, size_t begin, size_t end) {
    const painter *p = user;
    for (size_t k = begin; k < end; k++)
        sound_row(p, p->node_rows.at[k]);
    return ENSUE_OK;
}

static double deepest_sounding(const painter *p) {
    double deepest = p->charts->cell;
    for (size_t c = 0; c < p->charts->list.count; c++) {
        const ens_chart *chart = &p->charts->list.at[c];
        for (size_t n = 0; n < (size_t)chart->columns * chart->rows; n++)
            deepest = fmax(deepest, p->soundings[c][n].depth);
    }
    return deepest;
}

// ---- Pixels

// False where none of the cell's nodes is in use.
static bool color_at(const painter *p, uint32_t index, ens_d3 place, ens_d3 *color) {
    const ens_chart *chart = &p->charts->list.at[index];
    const int column = (int)floor(place.x), row = (int)floor(place.y);
    double total = 0, depth = 0;
    ens_d3 skin = {0};
    for (int corner = 0; corner < 4; corner++) {
        const uint32_t i = (uint32_t)(column + corner % 2), j = (uint32_t)(row + corner / 2);
        const size_t n = (size_t)j * chart->columns + i;
        if (i >= chart->columns || j >= chart->rows || isinf(chart->nodes[n].gap))
            continue;
        const double weight = (1 - fabs(place.x - i)) * (1 - fabs(place.y - j));
        total += weight;
        place.z += weight * chart->nodes[n].height;
        depth += weight * p->soundings[index][n].depth;
        skin = d3_madd(skin, to_d3(p->soundings[index][n].skin), weight);
    }
    if (total <= 0)
        return false;
    place.z /= total;
    const ens_interior *interior = &p->interior;
    const ens_spot spot = ens_core_spot(
        &interior->core, ens_chart_point(chart, p->charts->cell, place), depth / total);
    const double skin_depth = interior->recipe->skin_depth;
    *color = d3_lerp(d3_scale(skin, 1 / total), interior->recipe->color(&interior->flavor, &spot),
                     ens_smoothstep(skin_depth / 3, skin_depth, spot.depth));
    return true;
}

static void put_color(uint8_t *pixel, ens_d3 color) {
    for (int channel = 0; channel < CHANNELS; channel++) {
        const double value = d3_at(color, channel);
        pixel[channel] = value > 0 ? (uint8_t)lrint(UINT8_MAX * (value < 1 ? value : 1)) : 0;
    }
}

static uint8_t *row_start(const painter *p, strip s) {
    const ens_tile *tile = &p->atlas->tiles[s.chart];
    return p->pixels + CHANNELS * ((size_t)(tile->top + s.row) * p->atlas->width + tile->left);
}

static void repeat_pixel(uint8_t *row, size_t from, size_t begin, size_t end) {
    for (size_t x = begin; x < end; x++)
        memcpy(row + CHANNELS * x, row + CHANNELS * from, CHANNELS);
}

// Pixels off the cut repeat the nearest in their row, so that nothing foreign bleeds in when a
// viewer blurs the picture.
static void paint_row(const painter *p, strip *s) {
    const double cells_a_pixel = 1 / p->atlas->pixels_a_cell, inset = ENS_ATLAS_PADDING - 0.5;
    const uint32_t width = p->atlas->tiles[s->chart].width;
    uint8_t *row = row_start(p, *s);
    uint32_t done = 0;
    for (uint32_t x = 0; x < width; x++) {
        ens_d3 color;
        if (!color_at(p, s->chart, d3_scale(d3(x - inset, s->row - inset, 0), cells_a_pixel),
                      &color))
            continue;
        put_color(row + CHANNELS * x, color);
        const uint32_t halfway = done ? (done + x) / 2 : 0;
        repeat_pixel(row, done - 1, done, halfway);
        repeat_pixel(row, x, halfway, x);
        done = x + 1;
    }
    s->is_painted = done > 0;
    if (s->is_painted)
        repeat_pixel(row, done - 1, done, width);
}

static ensue_status paint_rows(void *user, size_t begin, size_t end) {
    const painter *p = user;
    for (size_t k = begin; k < end; k++)
        paint_row(p, &p->pixel_rows.at[k]);
    return ENSUE_OK;
}

static void repeat_row(const painter *p, const strip *from, strip *to) {
    if (to->is_painted || !from->is_painted || to->chart != from->chart)
        return;
    memcpy(row_start(p, *to), row_start(p, *from),
           (size_t)CHANNELS * p->atlas->tiles[to->chart].width);
    to->is_painted = true;
}

static ensue_status list_work(ens_arena *arena, painter *p) {
    p->soundings = ENS_NEW(arena, sounding *, p->charts->list.count);
    if (!p->soundings)
        return ENSUE_NO_MEMORY;
    for (uint32_t c = 0; c < p->charts->list.count; c++) {
        const ens_chart *chart = &p->charts->list.at[c];
        p->soundings[c] = ENS_NEW(arena, sounding, (size_t)chart->columns * chart->rows);
        if (!p->soundings[c])
            return ENSUE_NO_MEMORY;
        for (uint32_t row = 0; row < chart->rows; row++)
            ENS_TRY(ENS_PUSH(arena, p->node_rows, (strip){c, row}));
        for (uint32_t row = 0; row < p->atlas->tiles[c].height; row++)
            ENS_TRY(ENS_PUSH(arena, p->pixel_rows, (strip){c, row}));
    }
    return ENSUE_OK;
}

ensue_status ens_paint_atlas(ensue_context *context, ens_arena *arena, const ens_interior *interior,
                             const ens_charts *charts, const ens_atlas *atlas, uint8_t **pixels) {
    ENS_SCRATCH(scratch);
    const size_t pixel_count = (size_t)atlas->width * atlas->height;
    painter p = {*interior, charts, atlas, .pixels = ens_alloc_raw(arena, pixel_count, CHANNELS)};
    if (!p.pixels)
        return ENSUE_NO_MEMORY;
    put_color(p.pixels, interior->flavor.flesh);
    repeat_pixel(p.pixels, 0, 1, pixel_count);
    ENS_TRY(list_work(&scratch, &p));
    ENS_TRY(ens_food_parts_find(&scratch, &interior->uncut, &interior->peel, interior->flavor.skin,
                                &p.parts));

    ENS_TRY(ens_parallel_for(context, p.node_rows.count, ROWS_A_TASK, sound_rows, &p));
    p.interior.flavor.deepest = deepest_sounding(&p) / interior->core.radius;
    ENS_TRY(ens_parallel_for(context, p.pixel_rows.count, ROWS_A_TASK, paint_rows, &p));
    strip *rows = p.pixel_rows.at;
    for (size_t k = 1; k < p.pixel_rows.count; k++)
        repeat_row(&p, &rows[k - 1], &rows[k]);
    for (size_t k = p.pixel_rows.count; k-- > 1;)
        repeat_row(&p, &rows[k], &rows[k - 1]);
    *pixels = p.pixels;
    return ENSUE_OK;
}
