// Polygons as triangles.
#pragma once

#include "geometry/mesh.h"

typedef struct ens_triangles {
    uint32_t count;
    uint32_t (*points)[3];
    uint32_t (*corners)[3];
    uint32_t *face; // in order: a face of n corners gives n - 2 triangles in a row
} ens_triangles;

// Concave and non-planar faces are handled. How a face is split depends on its points' positions,
// and not on its winding or first corner, so two faces that lie back to back are split alike.
ensue_status ens_triangulate(ens_arena *arena, const ens_mesh *mesh, ens_triangles *triangles);
