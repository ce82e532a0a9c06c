// Whether an edge is halved depends on its length alone, so the faces on its two sides agree.
#include "geometry/split_edges.h"

#include "geometry/combine.h"
#include "geometry/triangulate.h"

typedef struct vertex {
    uint32_t point;
    ens_blend blend;
} vertex;

// The edges that have been halved are chained from their lower points.
typedef struct halved_edge {
    uint32_t other, middle, next;
} halved_edge;

typedef struct splitter {
    ens_arena *scratch;
    double longest;
    ENS_LIST(ens_v3) points;
    ENS_LIST(ens_blend) point_origins, corner_origins;
    ens_indices first_halved, corner_points, face_ends, face_origins;
    ENS_LIST(halved_edge) halved;
} splitter;

static ensue_status add_point(splitter *s, ens_v3 at, ens_blend origin) {
    ENS_TRY(ENS_PUSH(s->scratch, s->points, at));
    ENS_TRY(ENS_PUSH(s->scratch, s->first_halved, ENS_NONE));
    return ENS_PUSH(s->scratch, s->point_origins, origin);
}

static ensue_status add_corner(splitter *s, vertex corner) {
    ENS_TRY(ENS_PUSH(s->scratch, s->corner_points, corner.point));
    return ENS_PUSH(s->scratch, s->corner_origins, corner.blend);
}

static ensue_status end_face(splitter *s, uint32_t origin) {
    ENS_TRY(ENS_PUSH(s->scratch, s->face_ends, (uint32_t)s->corner_points.count));
    return ENS_PUSH(s->scratch, s->face_origins, origin);
}

static ensue_status halve(splitter *s, vertex a, vertex b, vertex *middle) {
    *middle = a;
    for (int k = 0; k < 3; k++)
        middle->blend.weight[k] = (a.blend.weight[k] + b.blend.weight[k]) / 2;
    const uint32_t low = a.point < b.point ? a.point : b.point, high = a.point + b.point - low;
    for (uint32_t e = s->first_halved.at[low]; e != ENS_NONE; e = s->halved.at[e].next)
        if (s->halved.at[e].other == high) {
            middle->point = s->halved.at[e].middle;
            return ENSUE_OK;
        }
    middle->point = (uint32_t)s->points.count;
    ENS_TRY(ENS_PUSH(s->scratch, s->halved,
                     (halved_edge){high, middle->point, s->first_halved.at[low]}));
    s->first_halved.at[low] = (uint32_t)s->halved.count - 1;
    return add_point(s, v3_lerp(s->points.at[low], s->points.at[high], 0.5f), middle->blend);
}

// The corner that starts the longest edge, or -1 if even that is short enough.
static int edge_to_halve(const splitter *s, const uint32_t points[3]) {
    int chosen = -1;
    double longest = s->longest;
    for (int k = 0; k < 3; k++) {
        const double length =
            v3_distance(s->points.at[points[k]], s->points.at[points[(k + 1) % 3]]);
        if (length > longest) {
            longest = length;
            chosen = k;
        }
    }
    return chosen;
}

static ensue_status add_triangle(splitter *s, const vertex corners[3], uint32_t face) {
    const int k =
        edge_to_halve(s, (uint32_t[]){corners[0].point, corners[1].point, corners[2].point});
    if (k < 0) {
        for (int c = 0; c < 3; c++)
            ENS_TRY(add_corner(s, corners[c]));
        return end_face(s, face);
    }
    const vertex a = corners[k], b = corners[(k + 1) % 3], apex = corners[(k + 2) % 3];
    vertex middle;
    ENS_TRY(halve(s, a, b, &middle));
    ENS_TRY(add_triangle(s, (vertex[]){a, middle, apex}, face));
    return add_triangle(s, (vertex[]){middle, b, apex}, face);
}

static ensue_status add_face(splitter *s, const ens_mesh *from, const ens_triangles *triangles,
                             uint32_t face) {
    const uint32_t first = from->face_start[face] - 2 * face;
    const uint32_t end = first + ens_face_size(from, face) - 2;
    bool fine = true;
    for (uint32_t t = first; t < end; t++)
        fine &= edge_to_halve(s, triangles->points[t]) < 0;
    if (fine) {
        for (uint32_t c = from->face_start[face]; c < from->face_start[face + 1]; c++)
            ENS_TRY(add_corner(s, (vertex){from->corner_point[c], {{c, c, c}, {1}}}));
        return end_face(s, face);
    }
    for (uint32_t t = first; t < end; t++) {
        const uint32_t *at = triangles->corners[t];
        vertex corners[3];
        for (int k = 0; k < 3; k++) {
            corners[k] = (vertex){triangles->points[t][k], {{at[0], at[1], at[2]}}};
            corners[k].blend.weight[k] = 1;
        }
        ENS_TRY(add_triangle(s, corners, face));
    }
    return ENSUE_OK;
}

ensue_status ens_mesh_split_edges(ens_arena *arena, const ens_mesh *from, double longest,
                                  ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    const ens_mesh source = *from;
    splitter s = {&scratch, longest};
    ens_triangles triangles;
    ENS_TRY(ens_triangulate(&scratch, &source, &triangles));
    for (uint32_t p = 0; p < source.point_count; p++)
        ENS_TRY(add_point(&s, source.points[p], (ens_blend){{ENS_NONE}}));
    for (uint32_t c = 0; c < source.corner_count && s.point_origins.at; c++)
        s.point_origins.at[source.corner_point[c]] = (ens_blend){{c, c, c}, {1}};
    ENS_TRY(ENS_PUSH(&scratch, s.face_ends, 0));
    for (uint32_t f = 0; f < source.face_count; f++)
        ENS_TRY(add_face(&s, &source, &triangles, f));
    *mesh = source;
    if (s.points.count == source.point_count)
        return ENSUE_OK;
    *mesh =
        (ens_mesh){(uint32_t)s.points.count,
                   (uint32_t)s.face_origins.count,
                   (uint32_t)s.corner_points.count,
                   ens_copy(arena, s.points.at, s.points.count, sizeof(ens_v3)),
                   ens_copy(arena, s.face_ends.at, s.face_ends.count, sizeof(uint32_t)),
                   ens_copy(arena, s.corner_points.at, s.corner_points.count, sizeof(uint32_t))};
    ENS_TRY(ens_arena_status(arena));
    const ens_origins origins = {s.point_origins.at, s.corner_origins.at, s.face_origins.at};
    return ens_mesh_carry(arena, &source, &origins, mesh);
}
