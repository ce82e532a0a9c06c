// The slicing surface of an edge that no row of columns can follow: a ring, a hook or a tooth.
#pragma once

#include "effects/chop/pass.h"

// As ens_sweep_stroke.
ensue_status ens_trace_stroke(ens_arena *arena, const ens_approach *approach,
                              const ens_winding *food, double cut_through, ens_pass *pass);

// Whether a tooth gets deep enough into what is left of the food to take a shred off it.
ensue_status ens_tooth_bites(const ens_pass *pass, const ens_mesh *left, bool *bites);
