// Generated kitchen props, each an object at life size and at the origin.
#pragma once

#include "geometry/shapes.h"
#include "scene/scene.h"

// Its top is at y = 0.
ensue_status ens_prop_board(ens_arena *arena, ens_object **board);

// The edge's heel is at the origin, the tip is along +z and the spine is up.
ensue_status ens_prop_knife(ens_arena *arena, ens_object **knife);
#define ENS_BLADE_LENGTH 0.2
// The edge's height at a share of that length.
double ens_knife_belly(double share);
// How far the knife must rise for its edge to stay on the board when it is tipped forward.
double ens_knife_clearance(double pitch);

// It lies on y = 0, with its crown at x = 0 and its tip along +x. The leaves spread along -x.
ensue_status ens_prop_carrot(ens_arena *arena, uint64_t seed, ens_object **root,
                             ens_object **leaves);
#define ENS_CARROT_LENGTH 0.175

// Its plate lies about the origin in y = 0. The teeth stand on top and face -z, as does the handle.
ensue_status ens_prop_grater(ens_arena *arena, ens_object **grater);
#define ENS_GRATER_LENGTH 0.19
#define ENS_TOOTH_HEIGHT 0.0024

// ---- For making props

// A prop as it is put together. All zeros but the arena is an empty one.
typedef struct ens_prop {
    ens_arena *arena;
    ENS_LIST(ens_mesh) parts;
    ens_materials materials;
} ens_prop;

// Gives the sRGB colour at (u, v).
typedef ens_d3 (*ens_paint_fn)(const void *user, double u, double v);

// Starts a material, which the parts added after it get. `color` is sRGB. NULL when memory runs
// out.
ens_material *ens_prop_material(ens_prop *prop, const char *name, ens_d3 color, double roughness);
ens_material *ens_prop_steel(ens_prop *prop);
ensue_status ens_prop_paint(ens_prop *prop, ens_material *material, ens_paint_fn paint,
                            const void *user, uint32_t width, uint32_t height);
// Adds a surface, shaded smooth except across edges sharper than `crease_degrees`.
ensue_status ens_prop_add(ens_prop *prop, ens_surface_fn surface, const void *user, ens_wrap wrap,
                          uint32_t columns, uint32_t rows, double crease_degrees);
ensue_status ens_prop_finish(const ens_prop *prop, const char *name, ens_object **object);

// A point of a closed curve between a circle (`squareness` 2) and a square, counter-clockwise.
ens_d2 ens_squircle(double turns, double squareness);
