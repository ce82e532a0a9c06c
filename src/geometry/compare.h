// Comparing meshes.
#pragma once

#include "geometry/mesh.h"

// Whether they have as many points and the same faces, so that one can be a pose of the other.
bool ens_same_faces(const ens_mesh *a, const ens_mesh *b);
