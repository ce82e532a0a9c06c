// The line that a food has grown round, and places inside the food as measured from it. Nothing
// here depends on the cuts, or on how the food is placed, turned or scaled.
#pragma once

#include "effects/chop/inside/uncut.h"

enum { ENS_CORE_STATIONS = 24 };

typedef struct ens_core {
    ens_d3 centre, axis, side, front; // side x front = axis
    double low, high;                 // the food's extent along the axis, from the centre
    double radius;                    // of a disc as large as the largest cross-section
    ens_d2 spine[ENS_CORE_STATIONS];  // how far a long, bent food strays along side and front
} ens_core;

// `own` holds the object's own axes. `axis` is in the same space as the food; when it is not
// finite, the food's axis of revolution is taken, or its own y if it is too round to have one.
void ens_core_find(const ens_uncut *uncut, const ens_affine *own, ens_d3 axis, ens_core *core);

// Lengths are in the core's radii.
typedef struct ens_spot {
    ens_d3 place; // from the spine, with z along it from the centre
    ens_d2 way;   // the unit direction from the spine
    double depth; // under the skin
    double out;   // from 0 on the spine to 1 at the skin
    double layer; // from 0 at the centroid to 1 at the skin
} ens_spot;

ens_spot ens_core_spot(const ens_core *core, ens_d3 point, double depth);
