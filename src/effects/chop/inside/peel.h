// The colour of a food's outside. All colours are sRGB.
#pragma once

#include "geometry/bvh.h"
#include "geometry/triangulate.h"
#include "scene/scene.h"

typedef struct ens_peel {
    const ens_mesh *mesh;
    const ens_attribute *labels, *tints;
    size_t paint_count;
    struct ens_peel_paint *paints; // one a material
} ens_peel;

// Decodes the colour textures of the materials that `mesh` uses.
ensue_status ens_peel_create(ensue_context *context, ens_arena *arena, const ens_mesh *mesh,
                             const ens_materials *materials, ens_peel *peel);

// At a place on one of the mesh's `triangles`. Thread-safe.
ens_d3 ens_peel_color(const ens_peel *peel, const ens_triangles *triangles, const ens_hit *place);

// The colour of most of the surface.
ensue_status ens_peel_main_color(const ens_peel *peel, ens_d3 *color);

ens_d3 ens_color_to_linear(ens_d3 srgb);
