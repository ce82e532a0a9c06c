#include "geometry/triangulate.h"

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

static bool comes_before(ens_d3 a, ens_d3 b) {
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
}

// The face's corner that is first in order of position, which is the same from either side.
static uint32_t anchor_corner(const ens_mesh *mesh, uint32_t face) {
    uint32_t anchor = mesh->face_start[face];
    for (uint32_t c = anchor + 1; c < mesh->face_start[face + 1]; c++)
        if (comes_before(position(mesh, c), position(mesh, anchor)))
            anchor = c;
    return anchor;
}

// Whether splitting a quad along a-c leaves its halves facing apart, or one of them empty.
static bool folds(ens_d3 a, ens_d3 b, ens_d3 c, ens_d3 d) {
    ens_d3 diagonal = d3_sub(c, a);
    return d3_dot(d3_cross(d3_sub(b, a), diagonal), d3_cross(diagonal, d3_sub(d, a))) <= 0;
}

static void split_quad(const ens_mesh *mesh, uint32_t face, ens_triangles *out) {
    uint32_t first = mesh->face_start[face], anchor = anchor_corner(mesh, face) - first;
    ens_d3 p[4];
    for (uint32_t i = 0; i < 4; i++)
        p[i] = position(mesh, first + (anchor + i) % 4);
    bool bad = folds(p[0], p[1], p[2], p[3]), other_bad = folds(p[1], p[2], p[3], p[0]);
    bool other = bad != other_bad ? bad : d3_distance(p[1], p[3]) < d3_distance(p[0], p[2]);
    uint32_t from = first + (anchor + other) % 2;
    emit(mesh, face, from, from + 1, from + 2, out);
    emit(mesh, face, from, from + 2, from == first ? first + 3 : first, out);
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

// Lays the face flat, counter-clockwise, in an order that its winding and first corner do not
// affect. True when that order runs against the face's own.
static bool flatten(const ens_mesh *mesh, uint32_t face, ring_node *ring) {
    uint32_t first = mesh->face_start[face], size = ens_face_size(mesh, face);
    uint32_t anchor = anchor_corner(mesh, face) - first;
    bool reversed = comes_before(position(mesh, first + (anchor + size - 1) % size),
                                 position(mesh, first + (anchor + 1) % size));
    ens_d3 origin = position(mesh, first + anchor), normal = {0, 0, 0}, last = {0, 0, 0};
    for (uint32_t i = 0; i < size; i++) {
        ring[i] = (ring_node){.corner = first + (anchor + (reversed ? size - i : i)) % size,
                              .before = (i + size - 1) % size,
                              .after = (i + 1) % size};
        ens_d3 offset = d3_sub(position(mesh, ring[i].corner), origin);
        normal = d3_add(normal, d3_cross(last, offset));
        last = offset;
    }
    ens_d3 u = d3_perpendicular(normal), v = d3_cross(d3_unit(normal), u);
    for (uint32_t i = 0; i < size; i++) {
        ens_d3 offset = d3_sub(position(mesh, ring[i].corner), origin);
        ring[i].at = d2(d3_dot(offset, u), d3_dot(offset, v));
    }
    return reversed;
}

static uint32_t cheapest_ear(const ring_node *ring, uint32_t start) {
    uint32_t best = start;
    for (uint32_t i = ring[start].after; i != start; i = ring[i].after)
        if (ring[i].cost < ring[best].cost)
            best = i;
    return best;
}

// A face that crosses itself can run out of ears; any corner then goes, so the count still holds.
static void clip_ears(const ens_mesh *mesh, uint32_t face, ring_node *ring, ens_triangles *out) {
    uint32_t size = ens_face_size(mesh, face), start = 0;
    bool reversed = flatten(mesh, face, ring);
    for (uint32_t i = 0; i < size; i++)
        ring[i].cost = ear_cost(ring, i);
    for (; size >= 3; size--) {
        uint32_t tip = cheapest_ear(ring, start), before = ring[tip].before,
                 after = ring[tip].after;
        emit(mesh, face, ring[reversed ? after : before].corner, ring[tip].corner,
             ring[reversed ? before : after].corner, out);
        ring[before].after = after;
        ring[after].before = before;
        start = after;
        if (size > 3) {
            ring[before].cost = ear_cost(ring, before);
            ring[after].cost = ear_cost(ring, after);
        }
    }
}

ensue_status ens_triangulate(ens_arena *arena, const ens_mesh *mesh, ens_triangles *triangles) {
    ENS_SCRATCH(scratch);
    ENS_LIST(ring_node) ring = {0};
    size_t count = mesh->corner_count - 2 * (size_t)mesh->face_count;
    *triangles = (ens_triangles){0};
    triangles->points = ens_alloc_raw(arena, count, sizeof *triangles->points);
    triangles->corners = ens_alloc_raw(arena, count, sizeof *triangles->corners);
    triangles->face = ENS_NEW_RAW(arena, uint32_t, count);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        uint32_t first = mesh->face_start[f], size = ens_face_size(mesh, f);
        if (size == 3) {
            emit(mesh, f, first, first + 1, first + 2, triangles);
        } else if (size == 4) {
            split_quad(mesh, f, triangles);
        } else if (size > 4) {
            ENS_TRY(ENS_RESERVE(&scratch, ring, size));
            clip_ears(mesh, f, ring.at, triangles);
        }
    }
    return ENSUE_OK;
}
