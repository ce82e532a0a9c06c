// Making a level set a distance again.
#pragma once

#include "volume/grid.h"

// Brings `*distance` (in cells, negative inside, and held in `arena`) towards the signed distance
// to its own surface, by about one cell outwards for each of `passes`. It is clamped to its
// background, which must be positive. No cell changes sign, and values that are already nearly
// right are left exactly as they are, so calling it at every step does not wear the surface down.
ensue_status ens_redistance(ensue_context *context, ens_arena *arena, const ens_grid *grid,
                            int passes, float **distance);
