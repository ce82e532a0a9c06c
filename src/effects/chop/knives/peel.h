// Peeling: a blade that is followed round the food for as long as it stays in it.
#pragma once

#include "effects/chop/pass.h"

// Gives the way that the knife goes through the food while it turns round it by more than
// `least_turn` radians, as its rest pose sees it; zero if it never does.
ensue_status ens_peel_travel(const ens_approach *approach, const ens_winding *food,
                             double least_turn, ens_d3 *travel);

// Appends a pass for each time that the blade is in the food.
ensue_status ens_find_peels(ens_arena *arena, const ens_approach *approach, const ens_blade *blade,
                            const ens_winding *food, ens_passes *passes);
