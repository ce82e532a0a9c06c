// The knife as deforming food sees it.
#pragma once

#include "effects/chop/pass.h"

// The food's motion where it is nearest to the knife: for food that deforms, the affine one that
// fits that part best.
ensue_status ens_motion_near_knife(const ens_mover *food, const ens_mover *knife, double time,
                                   ens_affine *motion);

// As ens_sweep_stroke, for food that deforms: each limb is cut where the edge met it. The approach
// follows the transform of the food's object alone.
ensue_status ens_sweep_tissue(ens_arena *arena, const ens_approach *approach, const ens_mover *food,
                              double cut_through, ens_pass *pass);
