// The fine level set is never whole in any form but its run-length encoding. It is made a slab
// of tiles at a time, a line at a time, and the skin's distance is found only for that slab and
// only where the skin can matter.
#include "effects/liquid/fine.h"

#include "base/pool.h"
#include "volume/window.h"
#include <stdlib.h>

enum { MOST_DETAIL = 16, LONGEST_LINE = ENS_TILE * MOST_DETAIL, SUPPORT = 2 };
enum { SKIN_TILES_A_SLAB = 4096 };   // a slab ends with the layer that reaches this many
static const float BAND = 3;         // fine samples
static const float SAFE_COAT = 1.2f; // cells; a thinner coat could let the skin through
static const float TILE_RADIUS = 6.1f;
// A B-spline rounds convex shapes inwards, which would wear away drips; this gives some back.
static const float SWELL = 0.1f;

// How one fine sample of a tile is blended from four cells in a row.
typedef struct spline_tap {
    int first;
    float weight[4];
} spline_tap;

// The skin, in fine samples, near one slab of tiles.
typedef struct fine_skin {
    ens_soup soup;
    ens_grid grid;
    ens_distances near;
} fine_skin;

typedef struct refining {
    const ens_liquid_stage *stage;
    const ens_liquid_rules *rules;
    const ens_moment *moment;
    int side; // fine samples along a tile
    spline_tap taps[LONGEST_LINE];
    float reach; // of the skin's distance, in fine samples
    fine_skin skin;
    const uint32_t *rows;  // the first tile of each row along x, in the slab being made
    ens_arena *row_arenas; // one for each of those
    ens_rle *row_lines;
} refining;

static spline_tap tap_for(int sample, int detail) {
    const float at = ens_fine_to_grid((float)sample, detail), t = at - floorf(at), s = 1 - t;
    return (spline_tap){(int)floorf(at) - 1,
                        {s * s * s / 6, (3 * t * t * (t - 2) + 4) / 6,
                         (3 * s * s * (s - 2) + 4) / 6, t * t * t / 6}};
}

// Blends four blocks of `count` values, `stride` apart.
ENS_INLINE void blend_blocks(const float *from, int stride, int count, const spline_tap *tap,
                             float *to) {
    from += (tap->first + ENS_HALO) * stride;
    const spline_tap own = *tap;
    ENS_EACH_LANE
    for (int i = 0; i < count; i++)
        to[i] = own.weight[0] * from[i] + own.weight[1] * from[i + stride] +
                own.weight[2] * from[i + 2 * stride] + own.weight[3] * from[i + 3 * stride];
}

// The paper's blend between the two level sets, then their union. The map is extrapolated by
// taking it at the closest point of the skin.
static float morph_sample(const refining *job, uint32_t cell, float liquid) {
    const fine_skin *skin = &job->skin;
    const uint32_t triangle = skin->near.nearest[cell];
    const float distance = skin->near.distance[cell], coated = distance - ENS_FILM;
    if (triangle == ENS_NONE)
        return distance < 0 ? ens_minf(liquid, coated) : liquid;
    if (coated <= liquid || liquid >= BAND || coated <= -BAND)
        return ens_minf(liquid, coated);
    const ens_anchor anchor =
        ens_anchor_on(&skin->soup, triangle, ens_cell_centre(&skin->grid, cell));
    const float share =
        ens_liquid_morph(distance, job->rules->morph_reach * (float)job->rules->detail,
                         ens_anchor_value(&anchor, &job->rules->morph));
    return liquid + share * (coated - liquid);
}

// The skin's tiles along one line of a coarse tile. False if there are none.
static bool find_skin_tiles(const refining *job, const int32_t *at, int y, int z, uint32_t *tiles) {
    const int detail = job->rules->detail;
    uint32_t any = 0;
    for (int i = 0; i < detail; i++) {
        const ens_place place = {
            {at[0] * detail + i, at[1] * detail + y / ENS_TILE, at[2] * detail + z / ENS_TILE}};
        any |= tiles[i] = job->skin.grid.tile_count > 1 ? ens_grid_find(&job->skin.grid, place) : 0;
    }
    return any;
}

// `cells` is a row of the window, already blended in y and z. `skin_tiles` may be NULL.
ENS_INLINE void fill_line(const refining *job, const float *cells, const uint32_t *skin_tiles,
                          int y, int z, float *samples) {
    const float detail = (float)job->rules->detail;
    for (int x = 0; x < job->side; x++) {
        const spline_tap *tap = &job->taps[x];
        const float *from = cells + ENS_HALO + tap->first;
        samples[x] = detail * (tap->weight[0] * from[0] + tap->weight[1] * from[1] +
                               tap->weight[2] * from[2] + tap->weight[3] * from[3] - SWELL);
    }
    const uint32_t row = (z % ENS_TILE * ENS_TILE + y % ENS_TILE) * ENS_TILE;
    for (int x = 0; skin_tiles && x < job->side; x++)
        if (skin_tiles[x / ENS_TILE])
            samples[x] = morph_sample(
                job, skin_tiles[x / ENS_TILE] * ENS_TILE_CELLS + row + x % ENS_TILE, samples[x]);
}

ENS_INLINE ensue_status encode_line(const refining *job, ens_arena *arena, const int32_t *at, int y,
                                    int z, const float *cells, const uint32_t *skin_tiles,
                                    ens_encoder *encoder) {
    const int detail = job->rules->detail;
    const float under_ground =
        job->stage->has_ground ? -0.5f - (float)(at[1] * job->side + y) : -BAND;
    float least = INFINITY, most = -INFINITY;
    for (int x = ENS_HALO - SUPPORT; x < ENS_HALO + ENS_TILE + SUPPORT; x++) {
        least = ens_minf(least, cells[x] - SWELL);
        most = ens_maxf(most, cells[x] - SWELL);
    }
    if (under_ground >= BAND || (!skin_tiles && least * (float)detail >= BAND))
        return ENSUE_OK;
    if (!skin_tiles && ens_maxf(most * (float)detail, under_ground) <= -BAND)
        return ens_encode_inside(arena, encoder, at[0] * job->side, job->side);
    float samples[LONGEST_LINE];
    fill_line(job, cells, skin_tiles, y, z, samples);
    for (int x = 0; x < job->side; x++)
        samples[x] = ens_maxf(samples[x], under_ground);
    return ens_encode_samples(arena, encoder, BAND, at[0] * job->side, samples, job->side);
}

ENS_VECTORIZED static ensue_status encode_tile(const refining *job, ens_arena *arena, uint32_t tile,
                                               ens_encoder *encoders) {
    ens_window window;
    ens_window_read(&window, &job->moment->grid, job->moment->phi, tile, ENS_HALO);
    const int32_t *at = job->moment->grid.tiles.places.at[tile].at;
    for (int z = 0; z < job->side; z++) {
        float plane[ENS_WINDOW * ENS_WINDOW], cells[ENS_WINDOW];
        blend_blocks(window.at, ens_window_stride(2), ENS_WINDOW * ENS_WINDOW, &job->taps[z],
                     plane);
        uint32_t skin_tiles[MOST_DETAIL];
        bool has_skin = false;
        for (int y = 0; y < job->side; y++) {
            if (y % ENS_TILE == 0)
                has_skin = find_skin_tiles(job, at, y, z, skin_tiles);
            blend_blocks(plane, ENS_WINDOW, ENS_WINDOW, &job->taps[y], cells);
            ENS_TRY(encode_line(job, arena, at, y, z, cells, has_skin ? skin_tiles : NULL,
                                &encoders[z * job->side + y]));
        }
    }
    return ENSUE_OK;
}

static ensue_status encode_rows(void *user, size_t begin, size_t end) {
    const refining *job = user;
    ENS_SCRATCH(scratch);
    const int line_count = job->side * job->side;
    ens_encoder *encoders = ENS_NEW(&scratch, ens_encoder, line_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t row = begin; row < end; row++) {
        for (int line = 0; line < line_count; line++)
            encoders[line].runs.count = encoders[line].values.count = 0;
        for (uint32_t tile = job->rows[row]; tile < job->rows[row + 1]; tile++)
            ENS_TRY(encode_tile(job, &scratch, tile, encoders));
        const int32_t *at = job->moment->grid.tiles.places.at[job->rows[row]].at;
        ENS_TRY(ens_rle_add_lines(&job->row_arenas[row], &job->row_lines[row], encoders, job->side,
                                  at[1] * job->side, at[2] * job->side));
    }
    return ENSUE_OK;
}

ensue_status ens_find_exposed(ens_arena *arena, const ens_liquid_rules *rules, const ens_soup *skin,
                              bool morphed_only, ens_soup *exposed) {
    *exposed = (ens_soup){skin->points, ens_alloc_raw(arena, skin->count, sizeof *skin->triangles)};
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t t = 0; t < skin->count; t++) {
        bool is_exposed = false;
        for (int i = 0; i < 3; i++) {
            ens_anchor corner = {skin->triangles[t]};
            corner.weight[i] = 1;
            is_exposed |= ens_anchor_value(&corner, &rules->morph) > 0 ||
                          (!morphed_only && ens_anchor_value(&corner, &rules->coat) < SAFE_COAT);
            exposed->triangles[exposed->count][i] = skin->triangles[t][i];
        }
        exposed->count += is_exposed;
    }
    return ENSUE_OK;
}

// The fine tiles on exposed skin, and those within the morph's reach that hold liquid over it.
static ensue_status find_skin_places(refining *job, ens_arena *arena, ens_place_set *places) {
    ENS_SCRATCH(scratch);
    const int detail = job->rules->detail;
    ens_soup exposed, morphed;
    ens_place_set reached = {0};
    ENS_TRY(ens_find_exposed(&scratch, job->rules, &job->skin.soup, false, &exposed));
    ENS_TRY(ens_find_exposed(&scratch, job->rules, &job->skin.soup, true, &morphed));
    job->reach =
        ens_maxf(BAND + ENS_FILM, morphed.count ? job->rules->morph_reach * (float)detail : 0);
    ENS_TRY(ens_soup_add_tiles(arena, &exposed, BAND + ENS_FILM, places));
    ENS_TRY(ens_soup_add_tiles(&scratch, &morphed, job->reach, &reached));
    for (size_t i = 0; i < reached.places.count; i++) {
        float middle[3];
        for (int axis = 0; axis < 3; axis++)
            middle[axis] =
                ens_fine_to_grid((float)reached.places.at[i].at[axis] * ENS_TILE + 3.5f, detail);
        const ens_stencil stencil =
            ens_stencil_at(&job->moment->grid, v3(middle[0], middle[1], middle[2]));
        const float radius = TILE_RADIUS / (float)detail + 1;
        if (ens_stencil_read(&stencil, job->moment->phi) < radius &&
            ens_stencil_read(&stencil, job->moment->skin_distance) > -radius)
            ENS_TRY(ens_place_add(arena, places, reached.places.at[i], NULL));
    }
    return ENSUE_OK;
}

// `places` are the skin's tiles in the slab.
static ensue_status encode_slab(ensue_context *context, ens_arena *arena, refining *job,
                                const ens_place *places, size_t place_count, size_t row_count,
                                ens_rle *rle) {
    ENS_SCRATCH(scratch);
    ENS_TRY(ens_grid_create(&scratch, places, place_count, &job->skin.grid));
    if (place_count)
        ENS_TRY(ens_mesh_distance(context, &scratch, &job->skin.grid, &job->skin.soup, job->reach,
                                  &job->skin.near));
    job->row_arenas = ENS_NEW(&scratch, ens_arena, row_count);
    job->row_lines = ENS_NEW(&scratch, ens_rle, row_count);
    ENS_TRY(ens_arena_status(&scratch));
    const ensue_status status = ens_parallel_for(context, row_count, 4, encode_rows, job);
    for (size_t row = 0; row < row_count; row++)
        ens_arena_adopt(arena, &job->row_arenas[row]);
    ENS_TRY(status);
    for (size_t row = 0; row < row_count; row++) {
        for (size_t i = 0; i < job->row_lines[row].lines.count; i++)
            ENS_TRY(ENS_PUSH(arena, rle->lines, job->row_lines[row].lines.at[i]));
        ens_release(arena, job->row_lines[row].lines.at);
    }
    return ENSUE_OK;
}

static ensue_status refine_skin(refining *job, ens_arena *arena) {
    const ens_liquid_body *body = &job->stage->bodies[ENS_SKIN];
    ens_v3 *points = ENS_NEW_RAW(arena, ens_v3, body->point_count);
    if (!points)
        return ENSUE_NO_MEMORY;
    const float detail = (float)job->rules->detail, shift = 0.5f * (detail - 1);
    for (uint32_t p = 0; p < body->point_count; p++)
        points[p] = v3_madd(v3(shift, shift, shift), job->moment->skin[p], detail);
    job->skin.soup = ens_body_soup(body, points);
    return ENSUE_OK;
}

ensue_status ens_fine_level_set(ensue_context *context, ens_arena *arena,
                                const ens_liquid_stage *stage, const ens_liquid_rules *rules,
                                const ens_moment *moment, ens_rle *rle) {
    ENS_SCRATCH(scratch);
    refining job = {stage, rules, moment, ENS_TILE * rules->detail};
    for (int sample = 0; sample < job.side; sample++)
        job.taps[sample] = tap_for(sample, rules->detail);
    ens_place_set skin_places = {0};
    ENS_TRY(refine_skin(&job, &scratch));
    ENS_TRY(find_skin_places(&job, &scratch, &skin_places));

    const ens_place *tiles = moment->grid.tiles.places.at;
    ens_indices rows = {0};
    for (uint32_t tile = 1; tile < moment->grid.tile_count; tile++)
        if (tiles[tile].at[1] != tiles[tile - 1].at[1] ||
            tiles[tile].at[2] != tiles[tile - 1].at[2])
            ENS_TRY(ENS_PUSH(&scratch, rows, tile));
    ENS_TRY(ENS_PUSH(&scratch, rows, moment->grid.tile_count));

    *rle = (ens_rle){BAND};
    ens_place *skin = skin_places.places.at;
    const size_t skin_count = skin_places.places.count;
    if (skin_count)
        qsort(skin, skin_count, sizeof *skin, ens_place_compare);
    for (size_t first = 0, end = 1, taken = 0, reached = 0; end < rows.count; end++) {
        const int32_t layer = tiles[rows.at[end - 1]].at[2];
        while (reached < skin_count && skin[reached].at[2] < (layer + 1) * rules->detail)
            reached++;
        if (end + 1 < rows.count &&
            (tiles[rows.at[end]].at[2] == layer || reached - taken < SKIN_TILES_A_SLAB))
            continue;
        job.rows = rows.at + first;
        ENS_TRY(encode_slab(context, arena, &job, skin ? skin + taken : NULL, reached - taken,
                            end - first, rle));
        first = end;
        taken = reached;
    }
    ens_rle_sort(rle);
    return ENSUE_OK;
}
