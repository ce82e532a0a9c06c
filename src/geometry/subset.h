// Parts of meshes.
#pragma once

#include "geometry/mesh.h"

// Some faces and the points that they use, without attributes. `sources`, which may be NULL,
// receives each point's number in `from`.
ensue_status ens_mesh_take_faces(ens_arena *arena, const ens_mesh *from, const uint32_t *faces,
                                 uint32_t count, ens_mesh *mesh, uint32_t **sources);
// The same with their point, corner and face attributes.
ensue_status ens_mesh_take_dressed_faces(ens_arena *arena, const ens_mesh *from,
                                         const uint32_t *faces, uint32_t count, ens_mesh *mesh);
// The same with all of the points and edges, which keep their numbers.
ensue_status ens_mesh_keep_faces(ens_arena *arena, const ens_mesh *from, const uint32_t *faces,
                                 uint32_t count, ens_mesh *mesh);
