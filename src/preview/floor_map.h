// The floor's shadows, found once a frame on a grid, for reflections and refractions to look up.
#pragma once

#include "preview/shadows.h"

// Sets the set's floor_map, unless no material would show it.
ensue_status ens_map_floor(ensue_context *context, ens_arena *arena, ens_set *set);
// The share of the studio's brightness that a ray which hits nothing finds.
ens_v3 ens_floor_shade_along(const ens_set *set, ens_ray ray);
