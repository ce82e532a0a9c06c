// Objects that show what chop found, for checking a shot.
#pragma once

#include "effects/chop/food.h"

// Adds KNIFE_edge, a wire along each knife's edges, and FOOD_cuts, the surfaces that they sweep
// through each food. Both follow their objects, and are in the group "cuts".
ensue_status ens_chop_show_cuts(const ens_chop *chop, ens_scene *result);
