// A bounding volume hierarchy over triangles or plain boxes. The same input gives the same tree,
// and any number of threads may query it at once.
#pragma once

#include "geometry/triangulate.h"

enum { ENS_BVH_MAX_DEPTH = 64 }; // a stack this long is enough for any walk down the tree

// The root is node 0, and children come after their parents.
typedef struct ens_bvh_node {
    ens_box box;
    uint32_t first; // a leaf's first place in `items`; else its children are first and first + 1
    uint32_t count; // of a leaf's items; 0 for an inner node
} ens_bvh_node;

// All zeros is an empty tree. It borrows the points, triangles or boxes that it is given.
typedef struct ens_bvh {
    uint32_t node_count, item_count;
    ens_bvh_node *nodes;
    uint32_t *items; // the triangles' or boxes' numbers, leaf by leaf
    const ens_v3 *points;
    uint32_t (*triangles)[3];
    const ens_box *boxes; // NULL in a tree of triangles
} ens_bvh;

ensue_status ens_bvh_build(ens_arena *arena, const ens_v3 *points, uint32_t (*triangles)[3],
                           uint32_t count, ens_bvh *bvh);
// Splits the mesh into `triangles`, and builds the tree over those.
ensue_status ens_bvh_build_mesh(ens_arena *arena, const ens_mesh *mesh, ens_triangles *triangles,
                                ens_bvh *bvh);
ensue_status ens_bvh_build_boxes(ens_arena *arena, const ens_box *boxes, uint32_t count,
                                 ens_bvh *bvh);

// Follows moved points, keeping the tree's shape. Queries stay exact however far they move.
void ens_bvh_refit(ens_bvh *bvh, const ens_v3 *points);

static inline ens_box ens_bvh_box(const ens_bvh *bvh) {
    return bvh->node_count ? bvh->nodes[0].box : box_empty();
}

// Visits each item whose box touches `box`, in the tree's order, until `visit` gives false.
// Gives false if it was stopped.
typedef bool (*ens_bvh_visit)(void *user, uint32_t item);
bool ens_bvh_visit_box(const ens_bvh *bvh, ens_box box, ens_bvh_visit visit, void *user);
// Appends the same items to `found`.
ensue_status ens_bvh_overlaps(const ens_bvh *bvh, ens_box box, ens_arena *arena,
                              ens_indices *found);

// A place on a triangle.
typedef struct ens_hit {
    uint32_t triangle;
    float weight[3]; // of its three points; exactly 0 for those opposite a closest edge or corner
    ens_v3 point;
    float distance; // from the query; along a ray, in lengths of its direction
} ens_hit;

// The remaining queries are for trees of triangles, and leave `hit` alone when they give false.

// At right angles to a triangle, and as long as its area.
static inline ens_d3 ens_triangle_area_vector(const ens_bvh *bvh, uint32_t triangle) {
    const uint32_t *points = bvh->triangles[triangle];
    const ens_d3 first = to_d3(bvh->points[points[0]]);
    return d3_scale(d3_cross(d3_sub(to_d3(bvh->points[points[1]]), first),
                             d3_sub(to_d3(bvh->points[points[2]]), first)),
                    0.5);
}

static inline ens_d3 ens_hit_normal(const ens_bvh *bvh, const ens_hit *hit) {
    return d3_unit(ens_triangle_area_vector(bvh, hit->triangle));
}

// The closest point no farther than `limit`, which may be INFINITY. A tight limit is much faster.
bool ens_bvh_closest(const ens_bvh *bvh, ens_v3 point, float limit, ens_hit *hit);

// The first triangle, from either side, at a distance from `from` to `to`. No ray slips between
// triangles that share an edge.
bool ens_bvh_ray(const ens_bvh *bvh, ens_v3 origin, ens_v3 direction, float from, float to,
                 ens_hit *hit);

// The point of one triangle, which may have no area, that is closest to `point`.
ens_v3 ens_closest_on_triangle(ens_v3 point, ens_v3 a, ens_v3 b, ens_v3 c, float weight[3]);
