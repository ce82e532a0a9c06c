// Finer faces on the same surface.
#pragma once

#include "geometry/mesh.h"

// Halves edges until none is longer than `longest`. Faces that need it become triangles; the rest
// stay. The mesh's own points come first, and attributes on points, corners and faces are carried.
ensue_status ens_mesh_split_edges(ens_arena *arena, const ens_mesh *from, double longest,
                                  ens_mesh *mesh);
