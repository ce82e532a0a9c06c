// The edges of cutters that are no plain knife: graters, wires, cookie cutters, crinkle blades.
#pragma once

#include "effects/chop/blade.h"

// Every thin edge of `knife` that leads when it moves along `travel`, the longest first. There may
// be none.
ensue_status ens_edges_find(ens_arena *arena, const ens_mesh *knife, ens_d3 travel,
                            ens_blades *blades);

// Whether they are only the parts of one knife's edge, which ens_blade_find does better.
bool ens_edges_are_plain(const ens_blades *blades);
