// Shading normals.
#pragma once

#include "geometry/mesh.h"

// The angle between faces, in radians, above which an edge is shaded as a crease by default.
#define ENS_CREASE_ANGLE (40 * ENS_PI / 180)

// Fills one unit normal a point, weighting each face by its angle there.
void ens_point_normals(const ens_mesh *mesh, ens_v3 *normals);

// Adds or replaces the corner normals: smooth, except across edges sharper than `crease_angle`.
ensue_status ens_mesh_compute_normals(ens_arena *arena, ens_mesh *mesh, double crease_angle);
