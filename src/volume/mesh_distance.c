#include "volume/mesh_distance.h"

#include "geometry/bvh.h"
#include "volume/bins.h"
#include "volume/territory.h"
#include <string.h>

static const float TILE_MIDDLE = 3.5f;
static const float TILE_RADIUS = 6.07f; // from the middle to a corner cell

static float distance_to_tile(const ens_soup *soup, uint32_t triangle, ens_place place) {
    const ens_v3 middle =
        v3_madd(v3(TILE_MIDDLE, TILE_MIDDLE, TILE_MIDDLE),
                v3((float)place.at[0], (float)place.at[1], (float)place.at[2]), ENS_TILE);
    const uint32_t *corner = soup->triangles[triangle];
    float weight[3];
    const ens_v3 closest = ens_closest_on_triangle(
        middle, soup->points[corner[0]], soup->points[corner[1]], soup->points[corner[2]], weight);
    return v3_distance(middle, closest) - TILE_RADIUS;
}

ensue_status ens_soup_add_tiles(ens_arena *arena, const ens_soup *soup, float reach,
                                ens_place_set *tiles) {
    ens_tile_range done = ens_tiles_of_box(box_empty()); // the next triangle often repeats it
    for (uint32_t triangle = 0; triangle < soup->count; triangle++) {
        ens_box box;
        if (!ens_soup_box(soup, triangle, &box))
            continue;
        const ens_tile_range range = ens_tiles_of_box(box_padded(box, reach));
        if (memcmp(&range, &done, sizeof range) == 0)
            continue;
        // Most of a large triangle's box is far from it.
        const bool is_small = box_diagonal(box) < ENS_TILE;
        done = is_small ? range : done;
        for (int32_t z = range.low.at[2]; z <= range.high.at[2]; z++)
            for (int32_t y = range.low.at[1]; y <= range.high.at[1]; y++)
                for (int32_t x = range.low.at[0]; x <= range.high.at[0]; x++) {
                    const ens_place place = {{x, y, z}};
                    if (is_small || distance_to_tile(soup, triangle, place) <= reach)
                        ENS_TRY(ens_place_add(arena, tiles, place, NULL));
                }
    }
    return ENSUE_OK;
}

// A triangle in a tile's own coordinates, with a frame in which it lies flat: its longest side
// runs from (0, 0) to (length, 0), and its apex is above that side.
typedef struct flat_triangle {
    ens_v3 origin, along, up, normal;
    float length, apex_x, apex_y;
    float left_inverse, right_inverse; // 1 over the other sides' squared lengths
} flat_triangle;

ENS_INLINE float inverse_or_zero(float x) { return x > 1e-12f ? 1 / x : 0; }

ENS_INLINE flat_triangle flatten(const ens_v3 corner[3]) {
    float squares[3];
    for (int i = 0; i < 3; i++) {
        const ens_v3 side = v3_sub(corner[(i + 1) % 3], corner[i]);
        squares[i] = v3_dot(side, side);
    }
    const int most = squares[0] >= squares[1] ? 0 : 1;
    const int first = squares[most] >= squares[2] ? most : 2;
    flat_triangle flat = {.origin = corner[first], .length = sqrtf(squares[first])};

    const ens_v3 base = v3_sub(corner[(first + 1) % 3], flat.origin);
    const ens_v3 apex = v3_sub(corner[(first + 2) % 3], flat.origin);
    flat.along = flat.length > 1e-6f ? v3_scale(base, 1 / flat.length) : v3(1, 0, 0);
    // Rounding could put a needle's apex past its base, which would leave that end open.
    flat.apex_x = ens_clampf(v3_dot(apex, flat.along), 0, flat.length);
    const ens_v3 normal = v3_cross(flat.along, apex);
    flat.apex_y = v3_length(normal);
    const bool is_sliver = flat.apex_y <= 1e-4f * ens_maxf(flat.length, 1);
    flat.normal =
        is_sliver ? to_v3(d3_perpendicular(to_d3(flat.along))) : v3_scale(normal, 1 / flat.apex_y);
    flat.up = v3_cross(flat.normal, flat.along);
    flat.left_inverse = inverse_or_zero(squares[(first + 2) % 3]);
    flat.right_inverse = inverse_or_zero(squares[(first + 1) % 3]);
    return flat;
}

// From a point in the triangle's own frame. As the base is the longest side, the closest point is
// on it for a point below it, and otherwise on the side that lies on the point's side of the apex.
ENS_INLINE float squared_distance(const flat_triangle *flat, float x, float y, float height) {
    const bool is_right = x > flat->apex_x;
    const float run = is_right ? flat->length - flat->apex_x : flat->apex_x;
    const float from_foot = is_right ? flat->length - x : x;
    const float inverse = is_right ? flat->right_inverse : flat->left_inverse;
    const float t = ens_clampf((from_foot * run + y * flat->apex_y) * inverse, 0, 1);
    const float dx = from_foot - t * run, dy = y - t * flat->apex_y;
    const float to_side = y * run >= from_foot * flat->apex_y ? dx * dx + dy * dy : 0;
    const float past_base = ens_minf(from_foot, 0);
    return height * height + (y <= 0 ? past_base * past_base + y * y : to_side);
}

// Lowers one row's squared distances where this triangle is nearer.
ENS_INLINE void measure_row(const flat_triangle *flat, uint32_t triangle, int y, int z, float *best,
                            uint32_t *nearest) {
    const ens_v3 start = v3_sub(v3(0, (float)y, (float)z), flat->origin);
    const float along = v3_dot(start, flat->along), up = v3_dot(start, flat->up);
    const float height = v3_dot(start, flat->normal);
    ENS_EACH_LANE
    for (int x = 0; x < ENS_TILE; x++) {
        const float square =
            squared_distance(flat, along + (float)x * flat->along.x, up + (float)x * flat->up.x,
                             height + (float)x * flat->normal.x);
        const uint32_t is_nearer = -(uint32_t)(square < best[x]);
        nearest[x] = (triangle & is_nearer) | (nearest[x] & ~is_nearer);
        best[x] = ens_minf(square, best[x]);
    }
}

// A bit for each of a tile's rows that passes through the territory, numbered as z * 8 + y.
ENS_INLINE uint64_t rows_through(const ens_territory *territory, ens_v3 origin) {
    const ens_v3 low = v3_sub(territory->box.low, origin),
                 high = v3_sub(territory->box.high, origin);
    const ens_v3 centre = v3_sub(territory->centre, origin), axis = territory->axis;
    // Seen along x the rod is a strip, unless it points nearly that way.
    const bool is_strip = fabsf(axis.z) > 0.05f && territory->radius < INFINITY;
    const float inverse = is_strip ? 1 / axis.z : 0, slope = axis.y * inverse;
    const float half = is_strip ? territory->radius * sqrtf(1 + slope * slope) : INFINITY;
    uint32_t slices[ENS_TILE];
    ENS_EACH_LANE
    for (int z = 0; z < ENS_TILE; z++) {
        const float middle = centre.y + slope * ((float)z - centre.z);
        const float from = ens_clampf(ens_maxf(low.y, middle - half), 0, ENS_TILE);
        const float to = ens_clampf(ens_minf(high.y, middle + half) + 1, 0, ENS_TILE);
        const uint32_t bits =
            (0xffu << (ENS_TILE - (int)(ENS_TILE - from))) & ((1u << (int)to) - 1);
        slices[z] = (((float)z >= low.z) & ((float)z <= high.z)) ? bits : 0;
    }
    uint64_t rows = 0;
    for (int z = 0; z < ENS_TILE; z++)
        rows |= (uint64_t)slices[z] << ENS_TILE * z;
    return rows;
}

typedef struct measuring {
    const ens_grid *grid;
    const ens_soup *soup;
    ens_territory *territories;
    ens_groups bins;
    float reach;
    ens_distances *out;
} measuring;

ENS_INLINE bool rod_misses(const ens_territory *territory, ens_v3 middle) {
    const ens_v3 aside = v3_cross(v3_sub(middle, territory->centre), territory->axis);
    return v3_dot(aside, aside) >
           (territory->radius + TILE_RADIUS) * (territory->radius + TILE_RADIUS);
}

ENS_VECTORIZED static void measure_tile(void *user, uint32_t tile) {
    const measuring *job = user;
    _Alignas(32) float best[ENS_TILE_CELLS];
    _Alignas(32) uint32_t nearest[ENS_TILE_CELLS];
    const float reach = job->reach;
    for (int i = 0; i < ENS_TILE_CELLS; i++) {
        best[i] = reach * reach;
        nearest[i] = ENS_NONE;
    }
    const ens_v3 origin = ens_tile_origin(job->grid, tile);
    const ens_v3 middle = v3_add(origin, v3(TILE_MIDDLE, TILE_MIDDLE, TILE_MIDDLE));
    for (uint32_t i = job->bins.start[tile]; i < job->bins.start[tile + 1]; i++) {
        const uint32_t triangle = job->bins.items[i];
        const ens_territory *territory = &job->territories[triangle];
        uint64_t rows = rod_misses(territory, middle) ? 0 : rows_through(territory, origin);
        if (!rows)
            continue;
        ens_v3 corner[3];
        for (int k = 0; k < 3; k++)
            corner[k] = v3_sub(job->soup->points[job->soup->triangles[triangle][k]], origin);
        for (const flat_triangle flat = flatten(corner); rows; rows &= rows - 1) {
            const int row = __builtin_ctzll(rows);
            measure_row(&flat, triangle, row % ENS_TILE, row / ENS_TILE, best + row * ENS_TILE,
                        nearest + row * ENS_TILE);
        }
    }
    float *distance = job->out->distance + (size_t)tile * ENS_TILE_CELLS;
    ENS_EACH_LANE
    for (int i = 0; i < ENS_TILE_CELLS; i++)
        distance[i] = nearest[i] == ENS_NONE ? reach : sqrtf(best[i]);
    memcpy(job->out->nearest + (size_t)tile * ENS_TILE_CELLS, nearest, sizeof nearest);
}

ensue_status ens_mesh_distance(ensue_context *context, ens_arena *arena, const ens_grid *grid,
                               const ens_soup *soup, float reach, ens_distances *distances) {
    distances->distance = ens_field_raw(arena, grid, reach);
    distances->nearest = ENS_NEW_RAW(arena, uint32_t, ens_grid_cells(grid));
    if (!distances->distance || !distances->nearest)
        return ENSUE_NO_MEMORY;
    for (int i = 0; i < ENS_TILE_CELLS; i++)
        distances->nearest[i] = ENS_NONE;

    ENS_SCRATCH(scratch);
    measuring job = {.grid = grid, .soup = soup, .reach = reach, .out = distances};
    ENS_TRY(ens_find_territories(context, &scratch, soup, reach, &job.territories));
    ens_tile_range *ranges = ENS_NEW_RAW(&scratch, ens_tile_range, soup->count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t t = 0; t < soup->count; t++)
        ranges[t] = ens_tiles_of_box(job.territories[t].box);
    ENS_TRY(ens_bin_ranges(&scratch, &grid->tiles, ENS_NO_AXIS, ranges, soup->count, &job.bins));
    ENS_TRY(ens_for_tiles(context, grid, measure_tile, &job));
    ens_arena_free(&scratch);
    return ens_negate_inside(context, grid, soup, distances->distance);
}
