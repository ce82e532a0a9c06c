// Which cells a soup of triangles encloses, by counting crossings along the grid's lines.
#include "base/pool.h"
#include "volume/bins.h"
#include "volume/mesh_distance.h"
#include <string.h>

enum {
    RAYS = ENS_TILE * ENS_TILE,
    VOTES_NEEDED = 4,
    COLUMNS_A_CHUNK = 4,
    TRIANGLES_A_CHUNK = 4096
};
// Corners are snapped to this many steps a cell, which makes the tests exact: no ray slips between
// two triangles, or hits both.
static const double SNAP = 256;
static const float JUST_INSIDE = 1e-6f; // for a cell that lies on a buried face

typedef struct casting {
    ensue_context *context;
    const ens_grid *grid;
    const ens_soup *soup;
    ens_tile_range *ranges; // of each triangle
    int axis;
    ens_place_set columns;
    ens_groups tiles; // of each column, in order along the axis
    ens_groups triangles;
    // For each axis and cell: the crossings just before it, and later its votes. A tile's cells are
    // ordered by depth along the axis and then by ray.
    int8_t *tallies[3];
} casting;

// A corner seen along the axis, from a column's first ray.
typedef struct seen {
    int64_t u, v;
    double depth;
} seen;

static seen see(const casting *job, ens_place column, ens_v3 point) {
    int64_t across[2];
    for (int i = 0; i < 2; i++) {
        const int axis = i + (i >= job->axis);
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
            int8_t *count =
                &job->tallies[job->axis][(size_t)tile * ENS_TILE_CELLS + layer * RAYS + ray];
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
ENS_VECTORIZED static void count_votes(int8_t *restrict tally, const int8_t *restrict totals,
                                       int8_t *restrict winding) {
    for (int layer = 0; layer < ENS_TILE; layer++, tally += RAYS) {
        ENS_EACH_LANE
        for (int ray = 0; ray < RAYS; ray++) {
            const int8_t here = winding[ray] = (int8_t)(winding[ray] + tally[ray]);
            const int8_t by_sign = (int8_t)((here != 0) + (here != totals[ray]));
            const int8_t by_count = (int8_t)(2 * (here & 1));
            tally[ray] = ((totals[ray] != 0) & !(totals[ray] & 1)) ? by_count : by_sign;
        }
    }
}

static ensue_status cast_columns(void *user, size_t begin, size_t end) {
    const casting *job = user;
    for (uint32_t column = (uint32_t)begin; column < end; column++) {
        const ens_groups *tiles = &job->tiles, *triangles = &job->triangles;
        int8_t *tallies = job->tallies[job->axis];
        for (uint32_t i = tiles->start[column]; i < tiles->start[column + 1]; i++)
            memset(tallies + (size_t)tiles->items[i] * ENS_TILE_CELLS, 0, ENS_TILE_CELLS);
        int8_t totals[RAYS] = {0}, winding[RAYS] = {0};
        for (uint32_t i = triangles->start[column]; i < triangles->start[column + 1]; i++)
            cast_at_triangle(job, column, triangles->items[i], totals);
        for (uint32_t i = tiles->start[column]; i < tiles->start[column + 1]; i++)
            count_votes(tallies + (size_t)tiles->items[i] * ENS_TILE_CELLS, totals, winding);
    }
    return ENSUE_OK;
}

static ensue_status cast_along(void *user, size_t axis, size_t end) {
    (void)end;
    ENS_SCRATCH(scratch);
    casting job = *(const casting *)user;
    job.axis = (int)axis;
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
    return ens_parallel_for(job.context, count, COLUMNS_A_CHUNK, cast_columns, &job);
}

typedef struct electing {
    int8_t *const *tallies;
    float *field;
} electing;

ENS_VECTORIZED static void negate_tile(void *user, uint32_t tile) {
    const electing *job = user;
    const size_t first = (size_t)tile * ENS_TILE_CELLS;
    const int8_t *of_x = job->tallies[0] + first, *of_y = job->tallies[1] + first;
    const int8_t *of_z = job->tallies[2] + first;
    int8_t votes[ENS_TILE_CELLS];
    for (int row = 0; row < RAYS; row++)
        memcpy(votes + row * ENS_TILE, of_y + row % ENS_TILE * RAYS + row / ENS_TILE * ENS_TILE,
               ENS_TILE);
    for (int row = 0; row < RAYS; row++)
        for (int x = 0; x < ENS_TILE; x++)
            votes[row * ENS_TILE + x] = (int8_t)(votes[row * ENS_TILE + x] + of_x[x * RAYS + row]);
    float *field = job->field + first;
    ENS_EACH_LANE
    for (int i = 0; i < ENS_TILE_CELLS; i++) {
        const float inside = ens_minf(-field[i], -JUST_INSIDE);
        field[i] = votes[i] + of_z[i] >= VOTES_NEEDED ? inside : field[i];
    }
}

static ensue_status find_ranges(void *user, size_t begin, size_t end) {
    const casting *job = user;
    for (uint32_t t = (uint32_t)begin; t < end; t++) {
        ens_box box;
        const bool is_present = ens_soup_box(job->soup, t, &box);
        job->ranges[t] =
            ens_tiles_of_box(is_present ? box_padded(box, (float)(1 / SNAP)) : box_empty());
    }
    return ENSUE_OK;
}

ensue_status ens_negate_inside(ensue_context *context, const ens_grid *grid, const ens_soup *soup,
                               float *field) {
    ENS_SCRATCH(scratch);
    casting job = {context, grid, soup, ENS_NEW_RAW(&scratch, ens_tile_range, soup->count)};
    for (int axis = 0; axis < 3; axis++)
        job.tallies[axis] = ENS_NEW_RAW(&scratch, int8_t, ens_grid_cells(grid));
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_parallel_for(context, soup->count, TRIANGLES_A_CHUNK, find_ranges, &job));
    ENS_TRY(ens_parallel_for(context, 3, 1, cast_along, &job));
    return ens_for_tiles(context, grid, negate_tile, &(electing){job.tallies, field});
}
