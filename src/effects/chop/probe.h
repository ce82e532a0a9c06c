// Small geometric questions that the knives' parts share.
#pragma once

#include "geometry/mesh.h"
#include "geometry/winding.h"

// The part of a vector that is at right angles to a unit one.
static inline ens_d3 ens_square_to(ens_d3 vector, ens_d3 unit) {
    return d3_madd(vector, unit, -d3_dot(vector, unit));
}

// From the first of a mesh's points to the last, along a unit axis.
static inline double ens_extent_along(const ens_mesh *mesh, ens_d3 axis) {
    double low = INFINITY, high = -INFINITY;
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        low = fmin(low, d3_dot(to_d3(mesh->points[p]), axis));
        high = fmax(high, d3_dot(to_d3(mesh->points[p]), axis));
    }
    return high - low;
}

static inline bool ens_is_inside(const ens_winding *solid, ens_d3 point) {
    const ens_v3 at = to_v3(point);
    return box_overlaps(ens_bvh_box(solid->bvh), (ens_box){at, at}) &&
           ens_winding_at(solid, at) > 0.5f;
}

// The first triangle on the way from one point to another; its distance is a share of the way.
static inline bool ens_hit_between(const ens_bvh *bvh, ens_d3 from, ens_d3 to, ens_hit *hit) {
    return !d3_equal(from, to) && ens_bvh_ray(bvh, to_v3(from), to_v3(d3_sub(to, from)), 0, 1, hit);
}
