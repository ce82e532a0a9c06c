// The rims of thin sheets, and the tips of strands.
#pragma once

#include "effects/liquid/simulation.h"

// Fills `level` with the level set as it is shown. A sheet that tapered to nothing would slip
// between the fine samples and end in teeth, so it is kept thick until it ends in a round rim.
ensue_status ens_round_rims(const ens_simulation *sim, float *level);
