// Part of one sheet, with the outline of another.
#pragma once

#include "geometry/mesh.h"
#include "geometry/winding.h"

// Both are made of triangles, and `stencil` lies close along `surface`. Every triangle of the
// result is part of one of the surface's. Its outline is exact only near the food. `carved` may be
// `stencil` itself.
ensue_status ens_carve(ens_arena *arena, const ens_mesh *surface, const ens_mesh *stencil,
                       const ens_winding *food, ens_mesh *carved);
