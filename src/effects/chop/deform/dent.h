// The food giving under a blade. It is one smooth field for all pieces, so it opens no gaps.
#pragma once

#include "effects/chop/deform/spine.h"

typedef struct ens_dent {
    ens_spine spine; // down the middle of the cut
    double depth;    // of the food under the cut, which is more than the spine's length in a slit
    double reach;    // to either side of the blade
} ens_dent;

// How far the top of the cut is pressed in. It yields until the skin breaks at about `give`, and
// is back by the time the edge stops or leaves.
double ens_dent_press(const ens_dent *dent, double give, double time);
ens_d3 ens_dent_offset(const ens_dent *dent, double press, ens_d3 point);
