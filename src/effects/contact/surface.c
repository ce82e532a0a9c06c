#include "effects/contact/surface.h"

#include "geometry/orient.h"
#include "geometry/triangulate.h"

static ensue_status weld_triangles(ens_arena *arena, const ens_mesh *mesh, const uint32_t *weld,
                                   bool keep_cavities, ens_contact_surface *surface) {
    ENS_SCRATCH(scratch);
    ens_mesh welded = *mesh;
    welded.corner_point = ENS_NEW_RAW(&scratch, uint32_t, mesh->corner_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t c = 0; c < mesh->corner_count; c++)
        welded.corner_point[c] = weld[mesh->corner_point[c]];
    ens_stitched stitched;
    ens_triangles all;
    ENS_TRY(ens_orient(&scratch, &welded, keep_cavities, &stitched));
    ENS_TRY(ens_triangulate(&scratch, &stitched.mesh, &all));
    surface->triangles = ens_alloc_raw(arena, all.count, sizeof *surface->triangles);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t t = 0; t < all.count; t++) {
        uint32_t *kept = surface->triangles[surface->triangle_count];
        for (int i = 0; i < 3; i++)
            kept[i] = all.points[t][i];
        surface->triangle_count += kept[0] != kept[1] && kept[1] != kept[2] && kept[2] != kept[0];
    }
    return ENSUE_OK;
}

static bool has_point(const uint32_t corners[3], uint32_t point) {
    return corners[0] == point || corners[1] == point || corners[2] == point;
}

static uint32_t only_triangle_across(const ens_contact_surface *surface, const ens_groups *corners,
                                     uint32_t triangle, uint32_t a, uint32_t b) {
    // Searching round the point with fewer triangles keeps poles cheap.
    bool from_a =
        corners->start[a + 1] - corners->start[a] <= corners->start[b + 1] - corners->start[b];
    uint32_t hub = from_a ? a : b, found = ENS_NONE;
    for (uint32_t i = corners->start[hub]; i < corners->start[hub + 1]; i++) {
        uint32_t other = corners->items[i] / 3;
        if (other == triangle || !has_point(surface->triangles[other], from_a ? b : a))
            continue;
        if (found != ENS_NONE)
            return ENS_NONE;
        found = other;
    }
    return found;
}

static ensue_status match_edges(uint32_t point_count, ens_contact_surface *surface) {
    ENS_SCRATCH(scratch);
    ens_groups corners;
    ENS_TRY(ens_group_by(&scratch, (const uint32_t *)surface->triangles,
                         3 * surface->triangle_count, point_count, &corners));
    surface->watertight = true;
    for (uint32_t t = 0; t < surface->triangle_count; t++)
        for (int i = 0; i < 3; i++) {
            const uint32_t *own = surface->triangles[t];
            surface->across[t][i] =
                only_triangle_across(surface, &corners, t, own[i], own[(i + 1) % 3]);
            surface->watertight &= surface->across[t][i] != ENS_NONE;
        }
    return ENSUE_OK;
}

// Numbers and measures the piece that holds `seed`.
static void grow_piece(ens_contact_surface *surface, const ens_v3 *points, uint32_t seed,
                       uint32_t *queue, ens_contact_piece *piece) {
    const ens_d3 origin = to_d3(points[surface->triangles[seed][0]]);
    ens_d3 area_vector = {0}, moment = {0};
    uint32_t count = 0;
    queue[count++] = seed;
    surface->piece[seed] = surface->piece_count;
    for (uint32_t next = 0; next < count; next++) {
        const uint32_t triangle = queue[next], *corners = surface->triangles[triangle];
        ens_d3 half = d3_scale(to_d3(ens_contact_triangle_normal(points, corners)), 0.5);
        ens_d3 offset = d3_sub(to_d3(points[corners[0]]), origin);
        area_vector = d3_add(area_vector, half);
        moment = d3_madd(moment, offset, d3_length(half));
        piece->area += d3_length(half);
        piece->volume += d3_dot(offset, half) / 3;
        for (int i = 0; i < 3; i++) {
            uint32_t other = surface->across[triangle][i];
            if (other == ENS_NONE || surface->piece[other] != ENS_NONE)
                continue;
            surface->piece[other] = surface->piece_count;
            queue[count++] = other;
        }
    }
    piece->opening = d3_length(area_vector);
    if (piece->area > 0) // an open piece's volume is taken about its centroid
        piece->volume -= d3_dot(moment, area_vector) / (3 * piece->area);
}

ensue_status ens_contact_surface_create(ens_arena *arena, const ens_mesh *mesh,
                                        const uint32_t *weld, bool keep_cavities,
                                        ens_contact_surface *surface) {
    *surface = (ens_contact_surface){0};
    ENS_TRY(weld_triangles(arena, mesh, weld, keep_cavities, surface));
    const uint32_t count = surface->triangle_count;
    ENS_SCRATCH(scratch);
    surface->across = ens_alloc_raw(arena, count, sizeof *surface->across);
    surface->piece = ens_alloc_none(arena, count);
    surface->pieces = ENS_NEW(&scratch, ens_contact_piece, count);
    uint32_t *queue = ENS_NEW_RAW(&scratch, uint32_t, count);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(match_edges(mesh->point_count, surface));
    for (uint32_t t = 0; t < count; t++)
        if (surface->piece[t] == ENS_NONE) {
            grow_piece(surface, mesh->points, t, queue, &surface->pieces[surface->piece_count]);
            surface->piece_count++;
        }
    surface->pieces =
        ens_copy(arena, surface->pieces, surface->piece_count, sizeof *surface->pieces);
    return ens_arena_status(arena);
}
