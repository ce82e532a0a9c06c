// Constrained Delaunay triangulation of outlines in the plane.
//
// Outlines may have holes, slits with no width and edges with no length. Whatever they are, even
// if they cross or run backwards, the triangles' border is exactly the outline, so a closed mesh
// stays closed.
#pragma once

#include "base/arena.h"
#include "base/vec.h"

#define ENS_CDT_LIMIT 0x1p29 // on coordinates, which are whole numbers, so that tests are exact
#define ENS_CDT_OUTLINE 0x80000000u // marks a twin that is the number of an outline edge

// The inside is on its left. As many edges must leave each vertex as arrive at it.
typedef struct ens_outline_edge {
    uint32_t from, to; // the caller's own numbers for the vertices
    ens_d2 at;         // of `from`
    bool is_outer;     // its loop is not a hole, whichever way it turns
} ens_outline_edge;

typedef ENS_LIST(uint64_t) ens_sort_list;

// Set `arena` and zero the rest. It can be used again, which saves allocating.
typedef struct ens_cdt {
    ens_arena *arena;
    ENS_LIST(ens_d2) points; // the start of each outline edge, then the points added inside
    // Triangle t has the half-edges 3t to 3t + 2. Each has the point it starts at, and a twin.
    ens_indices corners, twins;

    // Working memory.
    ENS_LIST(struct ens_cdt_node) nodes;
    ENS_LIST(struct ens_cdt_loop) loops;
    ens_sort_list sorted;
    ens_indices stack;
} ens_cdt;

// With a `spacing` above 0, points about that far apart are added inside, and closer near short
// outline edges. The outline's edges are never split, so should be no longer than about that.
ensue_status ens_cdt_fill(ens_cdt *cdt, const ens_outline_edge *edges, uint32_t count,
                          double spacing);

// Fills one loop of three or more points in space, as it is seen in the plane that it encloses the
// most area in. That gives `count` - 2 triangles, and outline edge i starts at point i.
ensue_status ens_cdt_fill_loop(ens_cdt *cdt, const ens_v3 *points, const uint32_t *loop,
                               uint32_t count);

// The half-edges that follow and precede one in its triangle.
static inline uint32_t ens_next_edge(uint32_t edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }
static inline uint32_t ens_previous_edge(uint32_t edge) { return edge % 3 ? edge - 1 : edge + 2; }
