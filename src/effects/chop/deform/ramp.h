// Just behind the edge a ribbon is not limp: it climbs the face of the blade.
#pragma once

#include "effects/chop/deform/spine.h"

// At one time, in the food's rest space.
typedef struct ens_ramp {
    double place; // of the edge along the spine
    ens_station edge;
    double slope, length, rounding;
} ens_ramp;

ensue_status ens_ramp_at(const ens_food *food, const ens_pass *pass, const ens_spine *spine,
                         double food_width, double time, ens_ramp *ramp);

// The identity for a station that the edge has not reached.
ens_affine ens_ramp_motion(const ens_ramp *ramp, const ens_spine *spine, uint32_t station);
