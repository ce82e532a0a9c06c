// The knife as deforming food sees it.
#pragma once

#include "effects/chop/mover.h"

// The food's motion where it is nearest to the knife: for food that deforms, the affine one that
// fits that part best.
ensue_status ens_motion_near_knife(const ens_mover *food, const ens_mover *knife, double time,
                                   ens_affine *motion);
