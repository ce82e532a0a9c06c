// One ray against one triangle, for the trees that cast rays.
#pragma once

#include "geometry/bvh.h"

typedef struct ens_ray {
    // The fourth lane of each is spare.
    _Alignas(16) float origin[4], inverse[4]; // one over each component of the direction
    int axes[3];                              // the direction is longest along the last
    float shear[2];                           // of the other two, to look straight down the ray
    ens_d3 along;                             // takes an offset from the origin to its distance
    float from, to;
} ens_ray;

// False for a direction with no length.
static inline bool ens_ray_aim(ens_v3 origin, ens_v3 direction, float from, float to, ens_ray *r) {
    const double squared_length = d3_dot(to_d3(direction), to_d3(direction));
    const ens_v3 size = v3_max(direction, v3_neg(direction));
    const int z = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    *r = (ens_ray){.origin = {origin.x, origin.y, origin.z},
                   .inverse = {1 / direction.x, 1 / direction.y, 1 / direction.z},
                   .axes = {(z + 1) % 3, (z + 2) % 3, z},
                   .along = d3_scale(to_d3(direction), 1 / squared_length),
                   .from = from,
                   .to = to};
    const float parts[3] = {direction.x, direction.y, direction.z};
    for (int i = 0; i < 2; i++)
        r->shear[i] = parts[r->axes[i]] * r->inverse[z];
    return squared_length > 0;
}

// After Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection": seen down the ray, two
// triangles compute the same area for their shared edge, so one of them is always hit.
static inline bool ens_ray_hits(const ens_ray *r, const ens_bvh *bvh, uint32_t triangle,
                                ens_hit *hit) {
    const uint32_t *corners = bvh->triangles[triangle];
    const int x = r->axes[0], y = r->axes[1], z = r->axes[2];
    ens_d2 seen[3];
    for (int i = 0; i < 3; i++) {
        const float *at = (const float *)&bvh->points[corners[i]], depth = at[z] - r->origin[z];
        seen[i] = d2(at[x] - r->origin[x] - r->shear[0] * depth,
                     at[y] - r->origin[y] - r->shear[1] * depth);
    }
    double u = d2_cross(seen[1], seen[2]), v = d2_cross(seen[2], seen[0]);
    double w = d2_cross(seen[0], seen[1]), whole = u + v + w;
    if ((u * v < 0) | (v * w < 0) | (w * u < 0) | (whole == 0))
        return false;
    v /= whole, w /= whole, u = 1 - v - w;
    const ens_d3 place = d3_madd(
        d3_madd(d3_scale(to_d3(bvh->points[corners[0]]), u), to_d3(bvh->points[corners[1]]), v),
        to_d3(bvh->points[corners[2]]), w);
    const float distance =
        (float)d3_dot(d3_sub(place, d3(r->origin[0], r->origin[1], r->origin[2])), r->along);
    if (!(distance >= r->from && distance <= r->to))
        return false;
    *hit = (ens_hit){triangle, {u > 0 ? (float)u : 0, (float)v, (float)w}, to_v3(place), distance};
    return true;
}
