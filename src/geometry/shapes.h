// Generated shapes, closed unless said otherwise and centred on the origin.
#pragma once

#include "geometry/mesh.h"

// Gives the surface's point for u and v from 0 to 1. The outside is where d/du x d/dv points.
typedef ens_d3 (*ens_surface_fn)(const void *user, double u, double v);

typedef enum ens_wrap {
    ENS_WRAP_SHEET,  // open on all four sides
    ENS_WRAP_TUBE,   // joined in u
    ENS_WRAP_SPHERE, // joined in u, with a single point at v = 0 and at v = 1
    ENS_WRAP_TORUS,  // joined in both
} ens_wrap;

// Quads, with triangles at poles, and u and v as the UVs.
ensue_status ens_shape_surface(ens_arena *arena, ens_surface_fn surface, const void *user,
                               ens_wrap wrap, uint32_t columns, uint32_t rows, ens_mesh *mesh);

// Poles on the y axis; twice as many columns as rows.
ensue_status ens_shape_sphere(ens_arena *arena, double radius, uint32_t rows, ens_mesh *mesh);
// Six quads, each with the whole UV square.
ensue_status ens_shape_box(ens_arena *arena, ens_d3 size, ens_mesh *mesh);
