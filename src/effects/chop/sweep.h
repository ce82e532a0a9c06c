// The slicing surface that a stroke sweeps out, in the food's rest space.
#pragma once

#include "effects/chop/pass.h"

// Completes a pass whose blade and stroke are set. `food` is of the food's closed surface. A stroke
// that stops within `cut_through` of the far side is carried on through it.
ensue_status ens_sweep_stroke(ens_arena *arena, const ens_approach *approach,
                              const ens_winding *food, double cut_through, ens_pass *pass);
