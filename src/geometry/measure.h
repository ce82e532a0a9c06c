// Sizes of meshes.
#pragma once

#include "geometry/mesh.h"

ens_box ens_mesh_box(const ens_mesh *mesh);
// The longest side of that box, which default lengths are relative to.
double ens_mesh_length(const ens_mesh *mesh);

// At right angles to the face and as long as its area.
ens_d3 ens_face_area_vector(const ens_mesh *mesh, uint32_t face);
ens_d3 ens_face_middle(const ens_mesh *mesh, uint32_t face); // the mean of its corners
double ens_mesh_area(const ens_mesh *mesh);

// Of a closed mesh filled at unit density, its faces taken as fans. Inside out, the volume is
// negative.
typedef struct ens_solid {
    double volume;
    ens_d3 centroid;
    double inertia[3][3]; // about the centroid
} ens_solid;

ens_solid ens_mesh_solid(const ens_mesh *mesh);
