// Small chop shots, built in memory.
#pragma once

#include "effects/effect.h"

// An object's transform at a time.
typedef ens_affine (*test_path)(double time);

ens_mesh test_moved(ens_mesh mesh, ens_affine by);
ens_affine test_shift(double x, double y, double z);
ens_mesh test_box(ens_d3 size, ens_d3 centre);
// A quad in the plane x = 0, with its edge along z at y = 0.
ens_mesh test_sheet_blade(double length, double height);

// Adds an object that is still if `path` is NULL, and else animated for `seconds`.
void test_add(ens_scene *scene, const char *name, ens_mesh mesh, test_path path, double seconds);

// Runs chop over the scene's clip, with `flags` as pairs of name and value and then NULL. `shot`
// may be NULL.
ensue_status test_chop(const ens_scene *scene, const ens_shot *shot, const char *const *flags,
                       ens_scene *result);
#define FLAGS(...) ((const char *const[]){__VA_ARGS__, NULL})

// The pieces that exist at a time, in world space and in order of number.
typedef ENS_LIST(ens_mesh) test_pieces;
test_pieces test_pieces_at(const ens_scene *result, double time);

size_t test_stroke_count(void);
double test_stroke_cell(size_t stroke, const char *name);
