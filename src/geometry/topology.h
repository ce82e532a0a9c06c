// What is next to what.
#pragma once

#include "geometry/mesh.h"

// Group g holds items[start[g]] to items[start[g + 1] - 1].
typedef struct ens_groups {
    uint32_t count;
    uint32_t *start;
    uint32_t *items;
} ens_groups;

// Sorts the numbers 0 to item_count - 1 into groups by their keys, ascending within each group.
// Items whose key is ENS_NONE are left out. With corner_point as keys: each point's corners.
ensue_status ens_group_by(ens_arena *arena, const uint32_t *keys, uint32_t item_count,
                          uint32_t group_count, ens_groups *groups);

// Each corner's face; NULL when memory runs out.
uint32_t *ens_corner_faces(ens_arena *arena, const ens_mesh *mesh);
// The points that share an edge with each point.
ensue_status ens_point_neighbours(ens_arena *arena, const ens_mesh *mesh, ens_groups *neighbours);

// A corner stands for the edge from it to the next corner. Its twin is the corner that runs the
// same edge the other way, or ENS_NONE unless the edge has exactly one corner each way.
// NULL when memory runs out.
uint32_t *ens_corner_twins(ens_arena *arena, const ens_mesh *mesh);

// Disjoint sets. Each set's root is its smallest member. NULL when memory runs out.
uint32_t *ens_sets_create(ens_arena *arena, size_t count);

static inline uint32_t ens_sets_root(uint32_t *sets, uint32_t member) {
    while (sets[member] != member)
        member = sets[member] = sets[sets[member]];
    return member;
}

static inline void ens_sets_join(uint32_t *sets, uint32_t a, uint32_t b) {
    a = ens_sets_root(sets, a);
    b = ens_sets_root(sets, b);
    sets[a > b ? a : b] = a > b ? b : a;
}

// Replaces each entry with its set's number, counted in order of first members. Gives the count.
uint32_t ens_sets_number(uint32_t *sets, size_t count);

// Numbers the connected parts, one number a point; NULL when memory runs out.
uint32_t *ens_point_shells(ens_arena *arena, const ens_mesh *mesh, uint32_t *shell_count);

// For each point, the first point at exactly the same position; NULL when memory runs out.
uint32_t *ens_coincident_points(ens_arena *arena, const ens_v3 *points, uint32_t count);
