// Checks on chop's pieces as they change shape.
#pragma once

#include "support/kitchen.h"

ens_d3 test_rest_point(const ens_mesh *piece, uint32_t point);
// Where the point now is that lay nearest to `rest`.
ens_d3 test_point_from(const ens_mesh *piece, ens_d3 rest);

// There are `count` closed pieces, which hold `volume` to within a share of it.
test_pieces test_check_solid(const ens_scene *result, double time, size_t count, double volume,
                             double tolerance);
// The greatest angle, in radians, between a face and the normal at one of its corners.
double test_normal_error(const ens_mesh *mesh);
// The greatest speed of any part of a numbered piece, over steps of a millisecond. Where it is
// replaced, its box is compared.
double test_top_speed(const ens_scene *result, size_t number, double from, double to);
