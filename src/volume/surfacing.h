// From a level set to triangles.
#pragma once

#include "geometry/rings.h"
#include "volume/rle.h"

typedef struct ens_surface {
    uint32_t point_count, triangle_count;
    ens_v3 *points; // in samples
    uint32_t (*triangles)[3];
} ens_surface;

// Marching cubes (Lorensen and Cline 1987). Whatever the values, the surface is closed and faces
// outwards, and every edge has exactly two triangles.
ensue_status ens_surface_of(ensue_context *context, ens_arena *arena, const ens_rle *rle,
                            ens_surface *surface);

ensue_status ens_surface_rings(ens_arena *arena, const ens_surface *surface, ens_rings *rings);
// Fills one smooth unit normal a point.
ensue_status ens_surface_normals(ensue_context *context, const ens_rings *rings,
                                 const ens_v3 *points, ens_v3 *normals);
// Evens out the triangles by sliding the points at right angles to their normals.
ensue_status ens_surface_relax(ensue_context *context, const ens_rings *rings,
                               const ens_v3 *normals, ens_v3 *points);
// Averages each point's value with its neighbours', twice.
ensue_status ens_surface_blur(ensue_context *context, const ens_rings *rings, float *values);
