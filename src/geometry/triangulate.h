// Polygons as triangles.
#pragma once

#include "geometry/mesh.h"

typedef struct ens_triangles {
    uint32_t count;
    uint32_t (*points)[3];
    uint32_t (*corners)[3];
    uint32_t *face; // in order: a face of n corners gives n - 2 triangles in a row
} ens_triangles;

// A face is split as a fan from its first corner, as other programs do, unless that would fold it.
ensue_status ens_triangulate(ens_arena *arena, const ens_mesh *mesh, ens_triangles *triangles);
