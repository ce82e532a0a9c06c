#include "geometry/triangulate.h"

#include "geometry/cdt.h"
#include "geometry/measure.h"

// Clipping the best ear each time is quickest for a small face, but takes quadratic time.
enum { MOST_CLIPPED = 256 };

// A face's corner while its ears are being clipped, in the face's own plane.
typedef struct ring_node {
    ens_d2 at;
    uint32_t corner, before, after;
    double cost; // of clipping it; infinite when it is no ear
} ring_node;

static void emit(const ens_mesh *mesh, uint32_t face, uint32_t a, uint32_t b, uint32_t c,
                 ens_triangles *out) {
    const uint32_t corners[3] = {a, b, c};
    for (int i = 0; i < 3; i++) {
        out->corners[out->count][i] = corners[i];
        out->points[out->count][i] = mesh->corner_point[corners[i]];
    }
    out->face[out->count++] = face;
}

static ens_d3 position(const ens_mesh *mesh, uint32_t corner) {
    return to_d3(mesh->points[mesh->corner_point[corner]]);
}

// Whether every triangle of the fan about the first corner faces the same way as the whole face.
static bool fan_is_sound(const ens_mesh *mesh, uint32_t face) {
    uint32_t hub = mesh->face_start[face];
    ens_d3 normal = ens_face_area_vector(mesh, face), origin = position(mesh, hub);
    for (uint32_t c = hub + 2; c < mesh->face_start[face + 1]; c++) {
        ens_d3 a = d3_sub(position(mesh, c - 1), origin), b = d3_sub(position(mesh, c), origin);
        if (d3_dot(d3_cross(a, b), normal) <= 1e-6 * d3_dot(normal, normal))
            return false;
    }
    return true;
}

static double turn(ens_d2 a, ens_d2 b, ens_d2 c) { return d2_cross(d2_sub(b, a), d2_sub(c, a)); }

static bool same_place(ens_d2 a, ens_d2 b) { return a.x == b.x && a.y == b.y; }

// Short diagonals first, which keeps triangles well shaped.
static double ear_cost(const ring_node *ring, uint32_t tip) {
    ens_d2 a = ring[ring[tip].before].at, b = ring[tip].at, c = ring[ring[tip].after].at;
    if (turn(a, b, c) <= 0)
        return INFINITY;
    for (uint32_t i = ring[ring[tip].after].after; i != ring[tip].before; i = ring[i].after) {
        ens_d2 p = ring[i].at;
        if (turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0 && !same_place(p, a) &&
            !same_place(p, b) && !same_place(p, c))
            return INFINITY;
    }
    return d2_length(d2_sub(a, c));
}

// Lays the face flat, counter-clockwise.
static void flatten(const ens_mesh *mesh, uint32_t face, ring_node *ring) {
    uint32_t first = mesh->face_start[face], size = ens_face_size(mesh, face);
    ens_d3 normal = d3_unit(ens_face_area_vector(mesh, face));
    ens_d3 u = d3_perpendicular(normal), v = d3_cross(normal, u);
    for (uint32_t i = 0; i < size; i++) {
        ens_d3 offset = d3_sub(position(mesh, first + i), position(mesh, first));
        ring[i] = (ring_node){d2(d3_dot(offset, u), d3_dot(offset, v)), first + i,
                              (i + size - 1) % size, (i + 1) % size};
    }
}

static uint32_t cheapest_ear(const ring_node *ring, uint32_t start) {
    uint32_t best = start;
    for (uint32_t i = ring[start].after; i != start; i = ring[i].after)
        if (ring[i].cost < ring[best].cost)
            best = i;
    return best;
}

// A face that crosses itself can run out of ears; any corner then goes, so the count still holds.
static void clip_ears(const ens_mesh *mesh, uint32_t face, ens_triangles *out) {
    ring_node ring[MOST_CLIPPED];
    uint32_t size = ens_face_size(mesh, face), start = 0;
    flatten(mesh, face, ring);
    for (uint32_t i = 0; i < size; i++)
        ring[i].cost = ear_cost(ring, i);
    for (; size >= 3; size--) {
        uint32_t tip = cheapest_ear(ring, start), before = ring[tip].before,
                 after = ring[tip].after;
        emit(mesh, face, ring[before].corner, ring[tip].corner, ring[after].corner, out);
        ring[before].after = after;
        ring[after].before = before;
        start = after;
        if (size > 3) {
            ring[before].cost = ear_cost(ring, before);
            ring[after].cost = ear_cost(ring, after);
        }
    }
}

static ensue_status fill_large_face(const ens_mesh *mesh, uint32_t face, ens_triangles *out) {
    ENS_SCRATCH(scratch);
    ens_cdt cdt = {&scratch};
    const uint32_t first = mesh->face_start[face];
    ENS_TRY(ens_cdt_fill_loop(&cdt, mesh->points, mesh->corner_point + first,
                              ens_face_size(mesh, face)));
    for (const uint32_t *at = cdt.corners.at; at < cdt.corners.at + cdt.corners.count; at += 3)
        emit(mesh, face, first + at[0], first + at[1], first + at[2], out);
    return ENSUE_OK;
}

ensue_status ens_triangulate(ens_arena *arena, const ens_mesh *mesh, ens_triangles *triangles) {
    size_t count = mesh->corner_count - 2 * (size_t)mesh->face_count;
    *triangles = (ens_triangles){0};
    triangles->points = ens_alloc_raw(arena, count, sizeof *triangles->points);
    triangles->corners = ens_alloc_raw(arena, count, sizeof *triangles->corners);
    triangles->face = ENS_NEW_RAW(arena, uint32_t, count);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        uint32_t first = mesh->face_start[f], size = ens_face_size(mesh, f);
        if (size == 3 || fan_is_sound(mesh, f)) {
            for (uint32_t c = first + 2; c < first + size; c++)
                emit(mesh, f, first, c - 1, c, triangles);
        } else if (size > MOST_CLIPPED) {
            ENS_TRY(fill_large_face(mesh, f, triangles));
        } else if (size > 3) {
            clip_ears(mesh, f, triangles);
        }
    }
    return ENSUE_OK;
}
