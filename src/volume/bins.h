// Sorting triangles into the tiles, or the columns of tiles, that they come near.
#pragma once

#include "geometry/topology.h"
#include "volume/mesh_distance.h"

enum { ENS_NO_AXIS = -1 };

// One group for each of `places`, with the triangles whose box comes within `reach` of its cells.
// Along `flat_axis`, if there is one, the places are all at 0 and stand for whole columns.
ensue_status ens_bin_triangles(ens_arena *arena, const ens_place_set *places, int flat_axis,
                               const ens_soup *soup, float reach, ens_groups *bins);
