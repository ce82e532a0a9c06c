#include "volume/mesh_distance.h"

#include "geometry/bvh.h"
#include "volume/bins.h"
#include "volume/simd.h"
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
    ens_place done[2] = {{{1}}, {{0}}}; // the last range, which the next triangle often repeats
    for (uint32_t triangle = 0; triangle < soup->count; triangle++) {
        ens_box box;
        if (!ens_soup_box(soup, triangle, &box))
            continue;
        ens_place range[2];
        ens_places_of_box(box_padded(box, reach), &range[0], &range[1]);
        if (memcmp(range, done, sizeof range) == 0)
            continue;
        // Most of a large triangle's box is far from it.
        const bool is_small = box_diagonal(box) < ENS_TILE;
        if (is_small)
            memcpy(done, range, sizeof range);
        for (int32_t z = range[0].at[2]; z <= range[1].at[2]; z++)
            for (int32_t y = range[0].at[1]; y <= range[1].at[1]; y++)
                for (int32_t x = range[0].at[0]; x <= range[1].at[0]; x++) {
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
    ens_box box;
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
    flat.box = box_with(box_with((ens_box){corner[0], corner[0]}, corner[1]), corner[2]);

    const ens_v3 base = v3_sub(corner[(first + 1) % 3], flat.origin);
    const ens_v3 apex = v3_sub(corner[(first + 2) % 3], flat.origin);
    flat.along = flat.length > 1e-6f ? v3_scale(base, 1 / flat.length) : v3(1, 0, 0);
    flat.apex_x = v3_dot(apex, flat.along);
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

ENS_INLINE float gap(float at, float low, float high) {
    return ens_maxf(ens_maxf(low - at, at - high), 0);
}

// Lowers the tile's squared distances where this triangle is nearer.
ENS_INLINE void measure_triangle(const flat_triangle *given, uint32_t triangle, float reach,
                                 float *best, uint32_t *nearest) {
    const flat_triangle flat = *given;
    const int z_first = (int)ceilf(ens_maxf(flat.box.low.z - reach, 0));
    const int z_last = (int)ens_minf(flat.box.high.z + reach, ENS_TILE - 1);
    const float gap_x = ens_maxf(ens_maxf(flat.box.low.x - (ENS_TILE - 1), -flat.box.high.x), 0);
    for (int z = z_first; z <= z_last; z++) {
        const float gap_z = gap((float)z, flat.box.low.z, flat.box.high.z);
        const float spare = reach * reach - gap_z * gap_z - gap_x * gap_x;
        if (spare < 0)
            continue;
        const int y_first = (int)ceilf(ens_maxf(flat.box.low.y - sqrtf(spare), 0));
        const int y_last = (int)ens_minf(flat.box.high.y + sqrtf(spare), ENS_TILE - 1);
        for (int y = y_first; y <= y_last; y++) {
            const ens_v3 start = v3_sub(v3(0, (float)y, (float)z), flat.origin);
            const float along = v3_dot(start, flat.along), up = v3_dot(start, flat.up);
            const float height = v3_dot(start, flat.normal);
            const int row = (z * ENS_TILE + y) * ENS_TILE;
            ENS_EACH_LANE
            for (int x = 0; x < ENS_TILE; x++) {
                const float square =
                    squared_distance(&flat, along + (float)x * flat.along.x,
                                     up + (float)x * flat.up.x, height + (float)x * flat.normal.x);
                const uint32_t is_nearer = -(uint32_t)(square < best[row + x]);
                nearest[row + x] = (triangle & is_nearer) | (nearest[row + x] & ~is_nearer);
                best[row + x] = ens_minf(square, best[row + x]);
            }
        }
    }
}

typedef struct measuring {
    const ens_grid *grid;
    const ens_soup *soup;
    ens_groups bins;
    float reach;
    ens_distances *out;
} measuring;

ENS_INLINE flat_triangle flatten_in_tile(const measuring *job, uint32_t tile, uint32_t triangle) {
    const ens_v3 origin = ens_tile_origin(job->grid, tile);
    ens_v3 corner[3];
    for (int i = 0; i < 3; i++)
        corner[i] = v3_sub(job->soup->points[job->soup->triangles[triangle][i]], origin);
    return flatten(corner);
}

// With a long reach most triangles in a tile's bin are too far to matter: no cell is farther from
// the mesh than this.
static float tile_reach(const measuring *job, uint32_t tile) {
    if (job->reach <= TILE_RADIUS)
        return job->reach;
    const ens_v3 middle =
        v3_add(ens_tile_origin(job->grid, tile), v3(TILE_MIDDLE, TILE_MIDDLE, TILE_MIDDLE));
    float least = INFINITY;
    for (uint32_t i = job->bins.start[tile]; i < job->bins.start[tile + 1]; i++) {
        const ens_v3 corner = job->soup->points[job->soup->triangles[job->bins.items[i]][0]];
        least = ens_minf(least, v3_distance(middle, corner));
    }
    return ens_minf(job->reach, least + TILE_RADIUS);
}

ENS_VECTORIZED static void measure_tile(void *user, uint32_t tile) {
    const measuring *job = user;
    float *best = job->out->distance + (size_t)tile * ENS_TILE_CELLS;
    uint32_t *nearest = job->out->nearest + (size_t)tile * ENS_TILE_CELLS;
    const float limit = job->reach;
    for (int i = 0; i < ENS_TILE_CELLS; i++) {
        best[i] = limit * limit;
        nearest[i] = ENS_NONE;
    }
    const float reach = tile_reach(job, tile);
    for (uint32_t i = job->bins.start[tile]; i < job->bins.start[tile + 1]; i++) {
        const flat_triangle flat = flatten_in_tile(job, tile, job->bins.items[i]);
        measure_triangle(&flat, job->bins.items[i], reach, best, nearest);
    }
    ENS_EACH_LANE
    for (int i = 0; i < ENS_TILE_CELLS; i++)
        best[i] = nearest[i] == ENS_NONE ? limit : sqrtf(best[i]);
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
    ENS_TRY(ens_bin_triangles(&scratch, &grid->tiles, ENS_NO_AXIS, soup, reach, &job.bins));
    ENS_TRY(ens_for_tiles(context, grid, measure_tile, &job));
    ens_arena_free(&scratch);
    return ens_negate_inside(context, grid, soup, distances->distance);
}
