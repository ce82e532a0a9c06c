// Axes and motions that best fit sets of points.
#pragma once

#include "base/transform.h"
#include <stddef.h>

// A symmetric matrix, summed from outer products. All zeros is an empty sum.
typedef struct ens_spread {
    double sum[3][3];
} ens_spread;

void ens_spread_add(ens_spread *spread, ens_d3 vector, double weight);
// Its unit eigenvectors, the one of greatest spread first.
void ens_spread_axes(const ens_spread *spread, ens_d3 axes[3]);

ens_d3 ens_points_mean(const ens_v3 *points, size_t count);
// The principal axes of points about their mean, longest first.
void ens_points_axes(const ens_v3 *points, size_t count, ens_d3 axes[3]);

// The rotation and translation that take `from` nearest to `to`, by least squares.
ens_affine ens_fit_rigid(const ens_v3 *from, const ens_v3 *to, size_t count);
