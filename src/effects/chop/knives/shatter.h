// Breaking: any object that hits the food splits it along generated surfaces.
#pragma once

#include "effects/chop/food.h"

// Appends a pass for the first time that the knife runs into the food, if it does.
ensue_status ens_find_blow(ens_arena *arena, const ens_approach *approach, const ens_winding *food,
                           ens_passes *passes);

// Breaks what is left in the hand, and sends the shards off.
ensue_status ens_shatter(ens_chop *chop, ens_food *food, const ens_pass *blow, double time);
