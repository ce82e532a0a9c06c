#include "effects/chop/cutter/extract.h"

#include <string.h>

// The number of triangles from this one on that are a whole, untouched face of the food, given in
// order. 0 for the rest of such a face, and 1 for a triangle that stands alone.
static uint32_t face_run(const ens_cut_solid *solid, uint32_t triangle) {
    if (triangle >= solid->food_triangles.count)
        return 1;
    const ens_mesh *food = &solid->food.mesh;
    uint32_t face = solid->food_triangles.face[triangle];
    uint32_t first = food->face_start[face] - 2 * face, count = ens_face_size(food, face) - 2;
    for (uint32_t t = first; t < first + count; t++)
        if (solid->triangles.at[t].body == ENS_NONE)
            return 1;
    return triangle == first ? count : 0;
}

// A point is a fan of half-edges, so surfaces that merely touch do not share one.
static uint32_t number_points(const ens_cut_solid *solid, const uint32_t *triangles, uint32_t count,
                              uint32_t *edge_points, uint32_t *point_edges) {
    uint32_t point_count = 0;
    for (uint32_t i = 0; i < count; i++) { // in order, which also brings the fans into the cache
        ens_prefetch_ahead(solid, triangles, i, count);
        memset(edge_points + 3 * (size_t)triangles[i], 0, 3 * sizeof *edge_points);
    }
    for (uint32_t i = 0; i < 3 * count; i++) {
        uint32_t start = 3 * triangles[i / 3] + i % 3;
        if (edge_points[start])
            continue;
        uint32_t *chosen = &point_edges[point_count++];
        *chosen = start;
        for (uint32_t edge = start; !edge_points[edge]; edge = ens_edge_around(solid, edge)) {
            edge_points[edge] = point_count;
            if (!ens_triangle_wall(solid, edge / 3))
                *chosen = edge;
        }
    }
    return point_count;
}

// Lists the half-edges that leave the corners of a run of triangles, in the face's order.
static void list_corners(const ens_cut_solid *solid, uint32_t triangle, uint32_t run,
                         uint32_t *edges) {
    const ens_triangles *whole = &solid->food_triangles;
    for (uint32_t i = 0; i < 3 * run; i++) {
        uint32_t place = run == 1 ? i
                                  : whole->corners[triangle + i / 3][i % 3] -
                                        solid->food.mesh.face_start[whole->face[triangle]];
        edges[place] = 3 * triangle + i;
    }
}

ensue_status ens_extract_shape(ens_arena *arena, const ens_cut_solid *solid,
                               const uint32_t *triangles, uint32_t count, uint32_t *edge_points,
                               ens_mesh *mesh, ens_piece_sources *sources) {
    *mesh = (ens_mesh){.face_start = ENS_NEW(arena, uint32_t, (size_t)count + 1)};
    sources->point_edges = ENS_NEW_RAW(arena, uint32_t, 3 * (size_t)count);
    sources->corner_edges = ENS_NEW_RAW(arena, uint32_t, 3 * (size_t)count);
    ENS_TRY(ens_arena_status(arena));
    mesh->point_count = number_points(solid, triangles, count, edge_points, sources->point_edges);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t run = face_run(solid, triangles[i]);
        if (!run)
            continue;
        list_corners(solid, triangles[i], run, sources->corner_edges + mesh->corner_count);
        mesh->face_start[++mesh->face_count] = mesh->corner_count += run + 2;
    }
    mesh->points = ENS_NEW_RAW(arena, ens_v3, mesh->point_count);
    mesh->corner_point = ENS_NEW_RAW(arena, uint32_t, mesh->corner_count);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t p = 0; p < mesh->point_count; p++)
        mesh->points[p] = to_v3(ens_edge_start(solid, sources->point_edges[p]));
    for (uint32_t c = 0; c < mesh->corner_count; c++)
        mesh->corner_point[c] = edge_points[sources->corner_edges[c]] - 1;
    return ENSUE_OK;
}

uint32_t *ens_extract_face_sheets(ens_arena *arena, const ens_cut_solid *solid,
                                  const ens_piece_sources *sources, const ens_mesh *mesh) {
    uint32_t *sheets = ENS_NEW_RAW(arena, uint32_t, mesh->face_count);
    for (uint32_t f = 0; sheets && f < mesh->face_count; f++) {
        const ens_wall *wall =
            ens_triangle_wall(solid, sources->corner_edges[mesh->face_start[f]] / 3);
        sheets[f] = wall ? wall->sheet : ENS_NONE;
    }
    return sheets;
}
