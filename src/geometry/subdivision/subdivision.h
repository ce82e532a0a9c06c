// Subdivision surfaces: Loop's for a mesh of triangles alone, else Catmull and Clark's.
//
// The mesh's own points come first in the result. Attributes are carried, with seams kept, except
// that tangents are dropped and normals computed anew, unless the mesh has creases. Borders and
// non-manifold edges are sharp.
#pragma once

#include "geometry/subdivision/refinement.h"

typedef struct ens_subdivision ens_subdivision;

// Does the work that depends on the topology alone. `mesh` must have faces, and its arrays must
// last as long as the result. Messages call it `name`.
ensue_status ens_subdivision_create(ensue_context *context, ens_arena *arena, const ens_mesh *mesh,
                                    int levels, const char *name,
                                    const ens_subdivision **subdivision);

// The mesh that it was made from, subdivided.
const ens_mesh *ens_subdivision_mesh(const ens_subdivision *subdivision);
// One table a level, for other values that belong to points.
const ens_stencils *ens_subdivision_stencils(const ens_subdivision *subdivision);

// Subdivides a pose of the same topology. The result shares all that did not change.
ensue_status ens_subdivision_apply(ensue_context *context, ens_arena *arena,
                                   const ens_subdivision *subdivision, const ens_mesh *pose,
                                   ens_mesh *mesh);

// Subdivides any mesh once, keeping nothing but the result.
ensue_status ens_mesh_subdivide(ensue_context *context, ens_arena *arena, const ens_mesh *from,
                                int levels, const char *name, ens_mesh *mesh);
