// A mesh with its points moved, and its own normals and tangents turned to match.
#pragma once

#include "geometry/mesh.h"

// Each normal turns as the faces round it do, so sculpted normals and hard edges are kept, and one
// whose faces have not moved stays exactly as it was. `points` is borrowed.
ensue_status ens_mesh_reshape(ens_arena *arena, ens_v3 *points, ens_mesh *mesh);
