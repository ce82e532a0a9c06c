// Sorting boxes into the tiles, or the columns of tiles, that they touch.
#pragma once

#include "geometry/topology.h"
#include "volume/grid.h"

enum { ENS_NO_AXIS = -1 };

// One group for each of `places`, with the numbers of the ranges that hold it. Along `flat_axis`,
// if there is one, the places are all at 0 and stand for whole columns.
ensue_status ens_bin_ranges(ens_arena *arena, const ens_place_set *places, int flat_axis,
                            const ens_tile_range *ranges, uint32_t count, ens_groups *bins);
