// Automatic cracks: cells round scattered seeds.
#pragma once

#include "effects/plates/sheet.h"

typedef struct ens_scatter {
    uint32_t count;
    const float *density; // of each of the sheet's points; positive
    double irregular;
    uint64_t seed;
    bool is_first_round; // the regions will be broken up further
} ens_scatter;

// Cuts the sheet into exactly `count` regions, by distance along it. Each connected part gets at
// least one; if there are too many parts for that, the smallest join the nearest region.
ensue_status ens_scatter_plates(ensue_context *context, const ens_scatter *scatter,
                                ens_sheet *sheet);
