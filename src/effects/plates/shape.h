// The result's points and normals: the plates placed, lifted clear and buckled, and the skin
// beneath pressed out of their way.
#pragma once

#include "effects/plates/simulation.h"

// Arrays to fill, sized for the statue's result.
typedef struct ens_plates_shape {
    ens_v3 *points, *point_normals;
    ens_v3 *corner_normals; // or NULL
    float *separation, *buckle;
    int32_t *pieces; // of each face, or NULL
} ens_plates_shape;

// On the latest pose, with the plates' states at this share of the last step.
ensue_status ens_shape_plates(ens_plates *plates, float share, const ens_plates_shape *shape);
