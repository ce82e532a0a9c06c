// Meshes made from other meshes, attributes included.
#pragma once

#include "geometry/mesh.h"

// Moves points, normals, tangents and vectors. Under a mirror the faces are reversed, so that they
// still face outwards. The result shares the arrays that do not change; it may be `from` itself.
ensue_status ens_mesh_transform(ens_arena *arena, const ens_mesh *from, const ens_affine *transform,
                                ens_mesh *mesh);

// Puts meshes one after another, welding nothing. The result has every attribute of any of them:
// on corners where their domains differ, and filled in where a mesh lacks it, with computed
// normals, white, or zeros. Material labels are copied as they are.
ensue_status ens_mesh_merge(ens_arena *arena, const ens_mesh *meshes, size_t count, ens_mesh *mesh);

// A place on a source mesh, as a blend of three corners of one face.
typedef struct ens_blend {
    uint32_t corner[3];
    float weight[3];
} ens_blend;

// Where each part of a new mesh lies on the mesh that it was made from. An element whose face or
// first corner is ENS_NONE has no origin, and gets white or zeros.
typedef struct ens_origins {
    const ens_blend *points, *corners;
    const uint32_t *faces;
} ens_origins;

// Gives `mesh` each point, corner and face attribute of `from`. Labels take the heaviest corner's.
ensue_status ens_mesh_carry(ens_arena *arena, const ens_mesh *from, const ens_origins *origins,
                            ens_mesh *mesh);
