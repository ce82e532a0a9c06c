// Strokes that run along an earlier cut.
#pragma once

#include "effects/chop/pass.h"

// Moves the sheets of strokes that stay within `tolerance` of an earlier slit onto one surface,
// each keeping its own outline. The passes are in order of time.
ensue_status ens_follow_slits(ens_arena *arena, const ens_winding *food, double tolerance,
                              ens_passes *passes);
