// Cutting by many sheets. Sheets in a row that keep clear of each other form a wave, and are worked
// out side by side; the waves depend on the sheets alone, never on the number of threads.
#pragma once

#include "effects/chop/cutter.h"
#include "effects/chop/cutter/solid.h"

// `first_number` is the number of the sheets before these. Appends each body that is cut to
// `bodies`, which is in `arena`, once or more.
ensue_status ens_cut_in_waves(ens_arena *arena, ens_cut_solid *solid, const ens_mesh *sheets,
                              size_t count, uint32_t first_number, ens_cut *cuts,
                              ens_indices *bodies);
