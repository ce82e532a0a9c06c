// The slicing surface that a stroke sweeps out, in the food's rest space.
#pragma once

#include "effects/chop/strokes.h"
#include "geometry/winding.h"

typedef struct ens_sweep {
    bool touches;  // the food; nothing else is set otherwise
    bool through;  // the edge came out at the far side all along
    double time;   // by which the stroke has cut all that it will
    ens_d3 normal; // of the blade at that time
    ens_mesh sheet;
} ens_sweep;

// `food` is of the food's closed surface. A stroke that stops within `cut_through` of the
// far side is carried on through it.
ensue_status ens_sweep_stroke(ens_arena *arena, const ens_approach *approach,
                              const ens_blade *blade, const ens_winding *food, ens_stroke stroke,
                              double cut_through, ens_sweep *sweep);
