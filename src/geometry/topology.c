#include "geometry/topology.h"

#include "base/random.h"
#include <string.h>

ensue_status ens_group_by(ens_arena *arena, const uint32_t *keys, uint32_t item_count,
                          uint32_t group_count, ens_groups *groups) {
    uint32_t *start = ENS_NEW(arena, uint32_t, (size_t)group_count + 2);
    uint32_t *items = ENS_NEW_RAW(arena, uint32_t, item_count);
    ENS_TRY(ens_arena_status(arena));
    // Counting two places ahead leaves each start right once the items have been dealt out.
    for (uint32_t i = 0; i < item_count; i++)
        if (keys[i] != ENS_NONE)
            start[keys[i] + 2]++;
    for (uint32_t g = 0; g < group_count; g++)
        start[g + 2] += start[g + 1];
    for (uint32_t i = 0; i < item_count; i++)
        if (keys[i] != ENS_NONE)
            items[start[keys[i] + 1]++] = i;
    *groups = (ens_groups){group_count, start, items};
    return ENSUE_OK;
}

uint32_t *ens_corner_faces(ens_arena *arena, const ens_mesh *mesh) {
    uint32_t *faces = ENS_NEW_RAW(arena, uint32_t, mesh->corner_count);
    for (uint32_t f = 0; faces && f < mesh->face_count; f++)
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++)
            faces[c] = f;
    return faces;
}

// The point at which each corner's edge ends.
static uint32_t *edge_ends(ens_arena *arena, const ens_mesh *mesh) {
    uint32_t *ends = ENS_NEW_RAW(arena, uint32_t, mesh->corner_count);
    for (uint32_t f = 0; ends && f < mesh->face_count; f++)
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++)
            ends[c] = mesh->corner_point[ens_next_corner(mesh, f, c)];
    return ends;
}

ensue_status ens_point_neighbours(ens_arena *arena, const ens_mesh *mesh, ens_groups *neighbours) {
    ENS_SCRATCH(scratch);
    const uint32_t *ends = edge_ends(&scratch, mesh);
    uint32_t *listed_for = ens_alloc_none(&scratch, mesh->point_count);
    ENS_TRY(ens_arena_status(&scratch));
    ens_groups sides[2]; // the edges that leave each point, and those that arrive
    const uint32_t *far_points[2] = {ends, mesh->corner_point};
    for (int side = 0; side < 2; side++)
        ENS_TRY(ens_group_by(&scratch, far_points[!side], mesh->corner_count, mesh->point_count,
                             &sides[side]));
    uint32_t *start = ENS_NEW(arena, uint32_t, (size_t)mesh->point_count + 1);
    ens_indices items = {0};
    ENS_TRY(ENS_RESERVE(arena, items, (size_t)mesh->corner_count + 1));
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        listed_for[p] = p;
        for (int side = 0; side < 2; side++)
            for (uint32_t i = sides[side].start[p]; i < sides[side].start[p + 1]; i++) {
                uint32_t other = far_points[side][sides[side].items[i]];
                if (listed_for[other] != p)
                    ENS_TRY(ENS_PUSH(arena, items, other));
                listed_for[other] = p;
            }
        start[p + 1] = (uint32_t)items.count;
    }
    *neighbours = (ens_groups){mesh->point_count, start, items.at};
    return ENSUE_OK;
}

// Pairs the corners listed, whose edges all have `point` as their lower end. `seen` has two
// entries a point, all ENS_NONE before and after.
static void pair_edges(const ens_mesh *mesh, const uint32_t *ends, uint32_t point,
                       const uint32_t *corners, uint32_t count, uint32_t *seen, uint32_t *twins) {
    const uint32_t several = ENS_NONE - 1;
    for (int pass = 0; pass < 3; pass++)
        for (uint32_t i = 0; i < count; i++) {
            uint32_t c = corners[i];
            bool arrives = ends[c] == point;
            uint32_t *ways = &seen[2 * (size_t)(arrives ? mesh->corner_point[c] : ends[c])];
            if (pass == 0)
                ways[arrives] = ways[arrives] == ENS_NONE ? c : several;
            else if (pass == 1)
                twins[c] = ways[0] < several && ways[1] < several ? ways[!arrives] : ENS_NONE;
            else
                ways[arrives] = ENS_NONE;
        }
}

uint32_t *ens_corner_twins(ens_arena *arena, const ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    const uint32_t *ends = edge_ends(&scratch, mesh);
    uint32_t *seen = ens_alloc_none(&scratch, 2 * (size_t)mesh->point_count);
    uint32_t *twins = ENS_NEW_RAW(arena, uint32_t, mesh->corner_count);
    ens_groups edges;
    if (twins && !scratch.failed) {
        uint32_t *lower_ends = twins; // not needed once grouped
        for (uint32_t c = 0; c < mesh->corner_count; c++)
            lower_ends[c] = ends[c] < mesh->corner_point[c] ? ends[c] : mesh->corner_point[c];
        if (ens_group_by(&scratch, lower_ends, mesh->corner_count, mesh->point_count, &edges) ==
            ENSUE_OK) {
            for (uint32_t p = 0; p < mesh->point_count; p++)
                pair_edges(mesh, ends, p, edges.items + edges.start[p],
                           edges.start[p + 1] - edges.start[p], seen, twins);
            return twins;
        }
    }
    arena->failed = true;
    return NULL;
}

uint32_t *ens_sets_create(ens_arena *arena, size_t count) {
    uint32_t *sets = ENS_NEW_RAW(arena, uint32_t, count);
    for (size_t i = 0; sets && i < count; i++)
        sets[i] = (uint32_t)i;
    return sets;
}

uint32_t ens_sets_number(uint32_t *sets, size_t count) {
    uint32_t set_count = 0;
    for (size_t i = 0; i < count; i++) // a parent comes first, so it has its number already
        sets[i] = sets[i] == i ? set_count++ : sets[sets[i]];
    return set_count;
}

uint32_t *ens_point_shells(ens_arena *arena, const ens_mesh *mesh, uint32_t *shell_count) {
    uint32_t *sets = ens_sets_create(arena, mesh->point_count);
    if (!sets)
        return NULL;
    for (uint32_t f = 0; f < mesh->face_count; f++)
        for (uint32_t c = mesh->face_start[f] + 1; c < mesh->face_start[f + 1]; c++)
            ens_sets_join(sets, mesh->corner_point[c - 1], mesh->corner_point[c]);
    *shell_count = ens_sets_number(sets, mesh->point_count);
    return sets;
}

static uint64_t hash_position(ens_v3 point) {
    point = v3_add(point, v3(0, 0, 0)); // -0 becomes 0
    uint32_t bits[3];
    memcpy(bits, &point, sizeof bits);
    return ens_hash(ens_hash(bits[0] | (uint64_t)bits[1] << 32) + bits[2]);
}

uint32_t *ens_coincident_points(ens_arena *arena, const ens_v3 *points, uint32_t count) {
    size_t mask = 15;
    while (mask < 2 * (size_t)count)
        mask = mask * 2 + 1;
    uint32_t *first = ENS_NEW_RAW(arena, uint32_t, count);
    uint32_t *slots = ens_alloc_none(arena, mask + 1);
    if (!first || !slots)
        return NULL;
    for (uint32_t p = 0; p < count; p++) {
        size_t slot = hash_position(points[p]) & mask;
        while (slots[slot] != ENS_NONE && !v3_equal(points[slots[slot]], points[p]))
            slot = (slot + 1) & mask;
        if (slots[slot] == ENS_NONE)
            slots[slot] = p;
        first[p] = slots[slot];
    }
    ens_release(arena, slots);
    return first;
}
