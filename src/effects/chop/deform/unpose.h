// A stroke through deforming food, taken back to its rest pose.
#pragma once

#include "effects/chop/pass.h"

// As ens_sweep_stroke, for food that deforms: each limb is cut where the edge met it. The approach
// follows the transform of the food's object alone.
ensue_status ens_sweep_tissue(ens_arena *arena, const ens_approach *approach, const ens_mover *food,
                              double cut_through, ens_pass *pass);
