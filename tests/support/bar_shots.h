// Two-second chop shots, with nothing simulated unless a test says so. The usual food is a bar
// 10 cm long in x, with a section 4 cm square, lying on y = 0.
#pragma once

#include "geometry/measure.h"
#include "geometry/shapes.h"
#include "support/cutting.h"
#include "support/kitchen.h"

#define SIDE 0.04
#define SECTION (SIDE * SIDE)
#define CUT_ONLY "knife", "Knife*", "until", "cut", "inside", "plain"

ens_mesh bar(void);
ens_mesh long_blade(void);
ens_mesh surface_mesh(ens_surface_fn surface, const void *user, ens_wrap wrap, uint32_t columns,
                      uint32_t rows);
static inline double volume(const ens_mesh *mesh) { return ens_mesh_solid(mesh).volume; }

// Down to `bottom` and up again, once in each unit of `beat`.
double dip(double beat, double bottom);
// One stroke through the bar's middle.
ens_affine press(double t);

ens_scene shot_of(ens_mesh food, test_path food_path, ens_mesh knife, test_path knife_path);
// The pieces at the end, which must be closed and add up to the food less `lost`.
test_pieces cut_losing(const ens_scene *scene, const char *const *flags, double lost);
test_pieces cut(const ens_scene *scene, const char *const *flags);
test_pieces cut_bar(ens_mesh knife, test_path path);
