// Which cells a soup of triangles encloses, by counting crossings along the grid's lines.
#include "base/pool.h"
#include "volume/bins.h"
#include "volume/mesh_distance.h"
#include <string.h>

enum { RAYS = ENS_TILE * ENS_TILE, VOTES_NEEDED = 4, COLUMNS_A_CHUNK = 4 };
// Corners are snapped to this many steps a cell, which makes the tests exact: no ray slips between
// two triangles, or hits both.
static const double SNAP = 256;
static const float JUST_INSIDE = 1e-6f; // for a cell that lies on a buried face

typedef struct casting {
    const ens_grid *grid;
    const ens_soup *soup;
    const ens_tile_range *ranges; // of each triangle
    int axis;
    ens_place_set columns;
    ens_groups tiles; // of each column, in order along the axis
    ens_groups triangles;
    // By cell, ordered by depth along the axis and then by ray: the crossings just before it.
    int8_t *crossings;
    uint8_t *votes;
} casting;

// A corner seen along the axis, from a column's first ray.
typedef struct seen {
    int64_t u, v;
    double depth;
} seen;

static seen see(const casting *job, ens_place column, ens_v3 point) {
    int64_t across[2];
    for (int i = 0; i < 2; i++) {
        const int axis = (job->axis + 1 + i) % 3;
        const double at = ens_clampf(v3_at(point, axis), -ENS_GRID_LIMIT, ENS_GRID_LIMIT);
        across[i] = llrint(at * SNAP) - (int64_t)column.at[axis] * ENS_TILE * (int64_t)SNAP;
    }
    return (seen){across[0], across[1], v3_at(point, job->axis)};
}

static int64_t twice_area(seen a, seen b, int64_t u, int64_t v) {
    return (b.u - a.u) * (v - a.v) - (b.v - a.v) * (u - a.u);
}

// A ray exactly on an edge belongs to just one of the edge's two directions.
static bool is_left(seen a, seen b, int64_t area) {
    return area > 0 || (area == 0 && (b.v > a.v || (b.v == a.v && b.u < a.u)));
}

static void record_crossing(const casting *job, uint32_t column, int ray, double depth, int turn) {
    const double cell = ceil(depth);
    for (uint32_t i = job->tiles.start[column]; i < job->tiles.start[column + 1]; i++) {
        const uint32_t tile = job->tiles.items[i];
        const double offset =
            cell - (double)job->grid->tiles.places.at[tile].at[job->axis] * ENS_TILE;
        if (offset < ENS_TILE) {
            const size_t layer = offset > 0 ? (size_t)offset : 0;
            int8_t *count = &job->crossings[(size_t)tile * ENS_TILE_CELLS + layer * RAYS + ray];
            *count = (int8_t)(*count + turn);
            return;
        }
    }
}

// The rays, 0 to 7, that lie between the least and the greatest of three coordinates.
static void rays_between(int64_t a, int64_t b, int64_t c, int *first, int *last) {
    const int64_t low = a < b ? (a < c ? a : c) : (b < c ? b : c);
    const int64_t high = a > b ? (a > c ? a : c) : (b > c ? b : c);
    const int64_t step = (int64_t)SNAP;
    *first = low <= 0 ? 0 : (int)((low + step - 1) / step);
    *last = high < 0 ? -1 : high >= ENS_TILE * step ? ENS_TILE - 1 : (int)(high / step);
}

static void cast_at_triangle(const casting *job, uint32_t column, uint32_t triangle,
                             int8_t totals[RAYS]) {
    const uint32_t *corner = job->soup->triangles[triangle];
    const ens_place place = job->columns.places.at[column];
    const seen a = see(job, place, job->soup->points[corner[0]]);
    const seen second = see(job, place, job->soup->points[corner[1]]);
    const seen third = see(job, place, job->soup->points[corner[2]]);
    const int64_t area = twice_area(a, second, third.u, third.v);
    if (area == 0)
        return;
    const int turn = area > 0 ? 1 : -1;
    const seen b = area > 0 ? second : third, c = area > 0 ? third : second;

    int u_first, u_last, v_first, v_last;
    rays_between(a.u, b.u, c.u, &u_first, &u_last);
    rays_between(a.v, b.v, c.v, &v_first, &v_last);
    for (int j = v_first; j <= v_last; j++)
        for (int i = u_first; i <= u_last; i++) {
            const int64_t u = i * (int64_t)SNAP, v = j * (int64_t)SNAP;
            const int64_t of_a = twice_area(b, c, u, v), of_b = twice_area(c, a, u, v);
            const int64_t of_c = twice_area(a, b, u, v);
            if (!is_left(b, c, of_a) || !is_left(c, a, of_b) || !is_left(a, b, of_c))
                continue;
            const double depth =
                ((double)of_a * a.depth + (double)of_b * b.depth + (double)of_c * c.depth) /
                (double)(turn * area);
            const int ray = j * ENS_TILE + i;
            totals[ray] = (int8_t)(totals[ray] + turn);
            record_crossing(job, column, ray, depth, turn);
        }
}

// Each cell gets a vote for each direction in which its crossings do not cancel. A ray whose
// crossings pair up but do not cancel has met flipped faces, so it just counts them.
static void count_votes(const casting *job, uint32_t tile, const int8_t *totals, int8_t *winding) {
    const int8_t *crossings = job->crossings + (size_t)tile * ENS_TILE_CELLS;
    uint8_t *votes = job->votes + (size_t)tile * ENS_TILE_CELLS;
    const int along = 3 * job->axis, u = 3 * ((job->axis + 1) % 3), v = 3 * ((job->axis + 2) % 3);
    for (int layer = 0; layer < ENS_TILE; layer++) {
        uint8_t given[RAYS], any = 0;
        for (int ray = 0; ray < RAYS; ray++) {
            winding[ray] = (int8_t)(winding[ray] + crossings[layer * RAYS + ray]);
            const uint8_t by_sign = (winding[ray] != 0) + (winding[ray] != totals[ray]);
            const bool is_miswound = (totals[ray] != 0) & !(totals[ray] & 1);
            given[ray] = is_miswound ? 2 * (winding[ray] & 1) : by_sign;
            any |= given[ray];
        }
        for (int ray = 0; any && ray < RAYS; ray++)
            votes[layer << along | ray % ENS_TILE << u | ray / ENS_TILE << v] += given[ray];
    }
}

static ensue_status cast_columns(void *user, size_t begin, size_t end) {
    const casting *job = user;
    for (uint32_t column = (uint32_t)begin; column < end; column++) {
        const ens_groups *tiles = &job->tiles, *triangles = &job->triangles;
        if (triangles->start[column] == triangles->start[column + 1])
            continue;
        for (uint32_t i = tiles->start[column]; i < tiles->start[column + 1]; i++)
            memset(job->crossings + (size_t)tiles->items[i] * ENS_TILE_CELLS, 0, ENS_TILE_CELLS);
        int8_t totals[RAYS] = {0}, winding[RAYS] = {0};
        for (uint32_t i = triangles->start[column]; i < triangles->start[column + 1]; i++)
            cast_at_triangle(job, column, triangles->items[i], totals);
        for (uint32_t i = tiles->start[column]; i < tiles->start[column + 1]; i++)
            count_votes(job, tiles->items[i], totals, winding);
    }
    return ENSUE_OK;
}

static ensue_status cast_along(ensue_context *context, casting job) {
    ENS_SCRATCH(scratch);
    const uint32_t tile_count = job.grid->tile_count;
    uint32_t *column_of = ens_alloc_none(&scratch, tile_count);
    if (!column_of)
        return ENSUE_NO_MEMORY;
    for (uint32_t tile = 1; tile < tile_count; tile++) {
        ens_place place = job.grid->tiles.places.at[tile];
        place.at[job.axis] = 0;
        ENS_TRY(ens_place_add(&scratch, &job.columns, place, &column_of[tile]));
    }
    const uint32_t count = (uint32_t)job.columns.places.count;
    ENS_TRY(ens_group_by(&scratch, column_of, tile_count, count, &job.tiles));
    ENS_TRY(ens_bin_ranges(&scratch, &job.columns, job.axis, job.ranges, job.soup->count,
                           &job.triangles));
    return ens_parallel_for(context, count, COLUMNS_A_CHUNK, cast_columns, &job);
}

typedef struct electing {
    const uint8_t *votes;
    float *field;
} electing;

ENS_VECTORIZED static void negate_tile(void *user, uint32_t tile) {
    const electing *job = user;
    const uint8_t *votes = job->votes + (size_t)tile * ENS_TILE_CELLS;
    float *field = job->field + (size_t)tile * ENS_TILE_CELLS;
    ENS_EACH_LANE
    for (int i = 0; i < ENS_TILE_CELLS; i++)
        field[i] = votes[i] >= VOTES_NEEDED ? ens_minf(-field[i], -JUST_INSIDE) : field[i];
}

ensue_status ens_negate_inside(ensue_context *context, const ens_grid *grid, const ens_soup *soup,
                               float *field) {
    ENS_SCRATCH(scratch);
    ens_tile_range *ranges = ENS_NEW_RAW(&scratch, ens_tile_range, soup->count);
    casting job = {.grid = grid,
                   .soup = soup,
                   .ranges = ranges,
                   .crossings = ENS_NEW_RAW(&scratch, int8_t, ens_grid_cells(grid)),
                   .votes = ENS_NEW(&scratch, uint8_t, ens_grid_cells(grid))};
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t t = 0; t < soup->count; t++) {
        ens_box box;
        const bool is_present = ens_soup_box(soup, t, &box);
        ranges[t] = ens_tiles_of_box(is_present ? box_padded(box, (float)(1 / SNAP)) : box_empty());
    }
    for (job.axis = 0; job.axis < 3; job.axis++)
        ENS_TRY(cast_along(context, job));
    return ens_for_tiles(context, grid, negate_tile, &(electing){job.votes, field});
}
