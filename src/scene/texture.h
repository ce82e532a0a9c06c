// Reading a material's texture at a place on a mesh, for effects that take on a surface's colour.
#pragma once

#include "geometry/mesh.h"
#include "scene/material.h"

// The UV set that the texture is read through; NULL if the mesh lacks it.
const ens_attribute *ens_texture_uvs(const ens_texture *texture, const ens_mesh *mesh);
// Red, green and blue as the file has them, after the texture's transform and wrapping. `pixels` is
// its decoded image.
ens_v3 ens_texture_color(const ens_texture *texture, const ens_pixels *pixels, double u, double v);
