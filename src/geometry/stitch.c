#include "geometry/stitch.h"

#include "base/random.h"
#include "base/sort.h"
#include "geometry/measure.h"
#include <string.h>

// Maps each point on an open edge to the first such point in its cell, and the others to
// themselves.
static ensue_status weld(ens_arena *arena, const ens_mesh *mesh, const uint32_t *twins,
                         double tolerance, uint32_t *target, uint32_t *welded) {
    bool *is_open = ENS_NEW(arena, bool, mesh->point_count);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t f = 0; f < mesh->face_count; f++)
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++)
            if (twins[c] == ENS_NONE)
                is_open[mesh->corner_point[c]] =
                    is_open[mesh->corner_point[ens_next_corner(mesh, f, c)]] = true;
    ens_indices open = {0};
    ENS_LIST(ens_v3) cells = {0};
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        if (!is_open[p])
            continue;
        ens_d3 cell = d3_scale(to_d3(mesh->points[p]), 1 / tolerance);
        ENS_TRY(ENS_PUSH(arena, open, p));
        ENS_TRY(ENS_PUSH(arena, cells, to_v3(d3(rint(cell.x), rint(cell.y), rint(cell.z)))));
    }
    const uint32_t *first = ens_coincident_points(arena, cells.at, (uint32_t)cells.count);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t i = 0; i < open.count; i++) {
        target[open.at[i]] = open.at[first[i]];
        *welded += first[i] != i;
    }
    return ENSUE_OK;
}

// The same for every order of a face's points.
static uint64_t face_hash(const ens_mesh *mesh, const uint32_t *target, uint32_t face) {
    uint64_t hash = 0;
    for (uint32_t c = mesh->face_start[face]; c < mesh->face_start[face + 1]; c++)
        hash += ens_hash((uint64_t)target[mesh->corner_point[c]] + 1);
    return hash;
}

// Marks each face that has the same points as an earlier one.
static ensue_status find_repeats(ens_arena *arena, const ens_mesh *mesh, const uint32_t *target,
                                 bool *is_repeat) {
    size_t mask = 15;
    while (mask < 2 * (size_t)mesh->face_count)
        mask = mask * 2 + 1;
    uint64_t *slots = ENS_NEW(arena, uint64_t, mask + 1);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        const uint64_t hash = face_hash(mesh, target, f) | 1; // 0 is an empty slot
        size_t slot = hash >> 1 & mask;
        while (slots[slot] && slots[slot] != hash)
            slot = (slot + 1) & mask;
        is_repeat[f] = slots[slot] == hash;
        slots[slot] = hash;
    }
    return ENSUE_OK;
}

// Copies the faces that are no repeats, and still have three corners once welded.
static void keep_faces(const ens_mesh *from, const uint32_t *target, const bool *is_repeat,
                       ens_stitched *stitched) {
    ens_mesh *mesh = &stitched->mesh;
    mesh->face_count = mesh->corner_count = 0;
    for (uint32_t f = 0; f < from->face_count; f++) {
        uint32_t end = mesh->corner_count;
        for (uint32_t c = from->face_start[f]; c < from->face_start[f + 1]; c++) {
            mesh->corner_point[end] = target[from->corner_point[c]];
            stitched->source_corners[end] = c;
            end +=
                mesh->corner_point[end] != target[from->corner_point[ens_next_corner(from, f, c)]];
        }
        if (is_repeat[f] || end - mesh->corner_count < 3)
            continue;
        stitched->source_faces[mesh->face_count] = f;
        mesh->face_start[++mesh->face_count] = mesh->corner_count = end;
    }
    stitched->dropped_faces = from->face_count - mesh->face_count;
}

// The corners of a mesh, gathered by the edge that each runs along in either direction.
typedef struct edge_fans {
    const ens_mesh *mesh;
    const uint32_t *faces; // of the corners
    ens_groups corners;
} edge_fans;

static uint32_t edge_end(const edge_fans *fans, uint32_t corner) {
    return fans->mesh->corner_point[ens_next_corner(fans->mesh, fans->faces[corner], corner)];
}

// An edge is numbered by its first corner.
static ensue_status gather_edges(ens_arena *arena, const ens_mesh *mesh, edge_fans *fans) {
    *fans = (edge_fans){mesh, ens_corner_faces(arena, mesh)};
    uint32_t *lows = ENS_NEW_RAW(arena, uint32_t, mesh->corner_count);
    uint32_t *edges = ENS_NEW_RAW(arena, uint32_t, mesh->corner_count);
    uint32_t *edge_to = ens_alloc_none(arena, mesh->point_count); // from the point in hand
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t c = 0; c < mesh->corner_count; c++) {
        const uint32_t a = mesh->corner_point[c], b = edge_end(fans, c);
        lows[c] = a < b ? a : b;
        edges[c] = a < b ? b : a;
    }
    ens_groups by_low;
    ENS_TRY(ens_group_by(arena, lows, mesh->corner_count, mesh->point_count, &by_low));
    for (const uint32_t *c = by_low.items; c < by_low.items + mesh->corner_count; c++) {
        uint32_t *edge = &edge_to[edges[*c]];
        if (*edge == ENS_NONE || lows[*edge] != lows[*c])
            *edge = *c;
        edges[*c] = *edge;
    }
    return ens_group_by(arena, edges, mesh->corner_count, mesh->corner_count, &fans->corners);
}

// Faces that are joined by edges with exactly two faces, and which of them must turn over.
typedef struct patches {
    uint32_t *of_face;
    bool *turns;
} patches;

static bool run_opposite_ways(const edge_fans *fans, const patches *found, uint32_t a, uint32_t b) {
    bool as_given = fans->mesh->corner_point[a] != fans->mesh->corner_point[b];
    return as_given == (found->turns[fans->faces[a]] == found->turns[fans->faces[b]]);
}

// Spreads the winding of `seed` over its patch, then lets the greater area have its way.
static void grow_patch(const edge_fans *fans, const uint32_t *twins, uint32_t seed, uint32_t *queue,
                       patches *found) {
    const ens_mesh *mesh = fans->mesh;
    double turned_excess = 0;
    uint32_t count = 1;
    queue[0] = found->of_face[seed] = seed;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t face = queue[i];
        turned_excess +=
            (found->turns[face] ? 1 : -1) * d3_length(ens_face_area_vector(mesh, face));
        for (uint32_t c = mesh->face_start[face]; c < mesh->face_start[face + 1]; c++) {
            if (twins[c] == ENS_NONE || found->of_face[fans->faces[twins[c]]] != ENS_NONE)
                continue;
            uint32_t neighbour = queue[count++] = fans->faces[twins[c]];
            found->of_face[neighbour] = seed;
            found->turns[neighbour] = !run_opposite_ways(fans, found, c, twins[c]);
        }
    }
    for (uint32_t i = 0; i < count && turned_excess > 0; i++)
        found->turns[queue[i]] ^= true;
}

// Pairs the corners on one edge that belong to the same patch and will run opposite ways.
static void pair_within_patches(const edge_fans *fans, const patches *found, uint32_t edge,
                                uint32_t *twins) {
    const uint32_t *first = fans->corners.items + fans->corners.start[edge];
    const uint32_t *end = fans->corners.items + fans->corners.start[edge + 1];
    for (const uint32_t *a = first; a < end; a++)
        for (const uint32_t *b = a + 1; b < end && twins[*a] == ENS_NONE; b++)
            if (twins[*b] == ENS_NONE && run_opposite_ways(fans, found, *a, *b) &&
                found->of_face[fans->faces[*a]] == found->of_face[fans->faces[*b]]) {
                twins[*a] = *b;
                twins[*b] = *a;
            }
}

static ensue_status pair_and_orient(ens_stitched *stitched) {
    ENS_SCRATCH(scratch);
    const ens_mesh *mesh = &stitched->mesh;
    edge_fans fans;
    ENS_TRY(gather_edges(&scratch, mesh, &fans));
    patches found = {ens_alloc_none(&scratch, mesh->face_count),
                     ENS_NEW(&scratch, bool, mesh->face_count)};
    uint32_t *queue = ENS_NEW_RAW(&scratch, uint32_t, mesh->face_count);
    uint32_t *partners = ens_alloc_none(&scratch, mesh->corner_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t e = 0; e < fans.corners.count; e++) {
        const uint32_t *pair = fans.corners.items + fans.corners.start[e];
        if (fans.corners.start[e + 1] - fans.corners.start[e] == 2)
            partners[pair[0]] = pair[1], partners[pair[1]] = pair[0];
    }
    for (uint32_t f = 0; f < mesh->face_count; f++)
        if (found.of_face[f] == ENS_NONE)
            grow_patch(&fans, partners, f, queue, &found);
    memset(stitched->twins, 0xff, mesh->corner_count * sizeof *stitched->twins);
    for (uint32_t e = 0; e < fans.corners.count; e++)
        pair_within_patches(&fans, &found, e, stitched->twins);
    return ens_stitched_reverse(stitched, found.turns);
}

static void swap(uint32_t *values, uint32_t a, uint32_t b) {
    uint32_t kept = values[a];
    values[a] = values[b];
    values[b] = kept;
}

ensue_status ens_stitched_reverse(ens_stitched *stitched, const bool *chosen) {
    ENS_SCRATCH(scratch);
    ens_mesh *mesh = &stitched->mesh;
    uint32_t *moved = ens_sets_create(&scratch, mesh->corner_count); // where each edge goes
    const uint32_t *twins = ens_copy(&scratch, stitched->twins, mesh->corner_count, sizeof *twins);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        if (!chosen[f])
            continue;
        uint32_t first = mesh->face_start[f], last = mesh->face_start[f + 1] - 1;
        stitched->is_reversed[f] ^= true;
        for (uint32_t c = first; c <= last; c++)
            moved[c] = first + last - c;
        for (uint32_t a = first + 1, b = last; a < b; a++, b--) {
            swap(mesh->corner_point, a, b);
            swap(stitched->source_corners, a, b);
        }
    }
    for (uint32_t c = 0; c < mesh->corner_count; c++)
        stitched->twins[moved[c]] = twins[c] == ENS_NONE ? ENS_NONE : moved[twins[c]];
    return ENSUE_OK;
}

ensue_status ens_stitched_shells(ens_arena *arena, const ens_stitched *stitched,
                                 ens_groups *shells) {
    const ens_mesh *mesh = &stitched->mesh;
    const uint32_t *faces = ens_corner_faces(arena, mesh);
    uint32_t *sets = ens_sets_create(arena, mesh->face_count);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t c = 0; c < mesh->corner_count; c++)
        if (stitched->twins[c] < c)
            ens_sets_join(sets, faces[c], faces[stitched->twins[c]]);
    uint32_t count = ens_sets_number(sets, mesh->face_count);
    return ens_group_by(arena, sets, mesh->face_count, count, shells);
}

// Whether each edge that has no twins has just one face, so that there is nothing left to pair.
static ensue_status is_plain_border(const ens_mesh *mesh, const uint32_t *twins, bool *is_plain) {
    ENS_SCRATCH(scratch);
    ENS_LIST(uint64_t) edges = {0};
    for (uint32_t f = 0; f < mesh->face_count; f++)
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++) {
            if (twins[c] != ENS_NONE)
                continue;
            const uint32_t a = mesh->corner_point[c],
                           b = mesh->corner_point[ens_next_corner(mesh, f, c)];
            ENS_TRY(ENS_PUSH(&scratch, edges, a < b ? ens_sort_pair(a, b) : ens_sort_pair(b, a)));
        }
    ens_sort(edges.at, edges.count);
    *is_plain = true;
    for (size_t i = 1; i < edges.count; i++)
        *is_plain &= edges.at[i] != edges.at[i - 1];
    return ENSUE_OK;
}

ensue_status ens_stitch(ens_arena *arena, const ens_mesh *mesh, double tolerance,
                        ens_stitched *stitched) {
    ENS_SCRATCH(scratch);
    *stitched = (ens_stitched){.twins = ens_corner_twins(arena, mesh)};
    ENS_TRY(ens_mesh_create(arena, 0, mesh->face_count, mesh->corner_count, &stitched->mesh));
    stitched->mesh.points = mesh->points;
    stitched->mesh.point_count = mesh->point_count;
    stitched->source_corners = ENS_NEW_RAW(arena, uint32_t, mesh->corner_count);
    stitched->source_faces = ENS_NEW_RAW(arena, uint32_t, mesh->face_count);
    stitched->is_reversed = ENS_NEW(arena, bool, mesh->face_count);
    uint32_t *target = ens_sets_create(&scratch, mesh->point_count);
    bool *is_repeat = ENS_NEW(&scratch, bool, mesh->face_count);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ens_arena_status(&scratch));

    bool is_closed = true;
    for (uint32_t c = 0; c < mesh->corner_count; c++)
        is_closed &= stitched->twins[c] != ENS_NONE;
    if (!is_closed) {
        if (tolerance > 0)
            ENS_TRY(
                weld(&scratch, mesh, stitched->twins, tolerance, target, &stitched->welded_points));
        ENS_TRY(find_repeats(&scratch, mesh, target, is_repeat));
    }
    keep_faces(mesh, target, is_repeat, stitched);
    bool is_paired = is_closed;
    if (!is_closed && !stitched->welded_points && stitched->mesh.corner_count == mesh->corner_count)
        ENS_TRY(is_plain_border(mesh, stitched->twins, &is_paired));
    return is_paired ? ENSUE_OK : pair_and_orient(stitched);
}
