// How thick a body is under each point of its skin, so that nothing is sunk through a thin part.
#pragma once

#include "geometry/triangulate.h"

// One distance a point, up to `limit`. Only the point's own connected part counts.
ensue_status ens_measure_room(ensue_context *context, ens_arena *arena, const ens_mesh *skin,
                              const ens_triangles *triangles, float limit, float **room);
