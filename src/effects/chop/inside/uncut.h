// The food before any cut, which the inside's distances are measured from.
#pragma once

#include "geometry/bvh.h"
#include "geometry/triangulate.h"

typedef struct ens_uncut {
    ens_mesh mesh; // closed, and facing outwards
    ens_triangles triangles;
    ens_bvh bvh;
    bool *is_trimming; // for each face: it belongs to a small shell, such as a stalk or a leaf
    ens_d3 centroid;
    double size; // its box's diagonal
} ens_uncut;

ensue_status ens_uncut_create(ens_arena *arena, const ens_mesh *food, ens_uncut *uncut);

// The nearest place on the surface. A `bound` on its distance, if one is known, saves time.
ens_hit ens_uncut_nearest(const ens_uncut *uncut, ens_d3 point, double bound);

// At right angles to a triangle of a tree, and as long as its area.
ens_d3 ens_triangle_area_vector(const ens_bvh *bvh, uint32_t triangle);
