// Where each triangle can be the closest one. Inside a smooth surface that is only a narrow rod
// along its normal, as Mauch 2000 observed, which spares most of the cells within reach of it.
#pragma once

#include "volume/mesh_distance.h"

// Every point within the reach whose closest point is on the triangle lies in the box, and within
// `radius` of the line through `centre` along `axis`. An absent triangle has an empty box.
typedef struct ens_territory {
    ens_box box;
    ens_v3 centre, axis;
    float radius; // INFINITY where the surface has a rim or a sharp corner
} ens_territory;

// One for each triangle.
ensue_status ens_find_territories(ensue_context *context, ens_arena *arena, const ens_soup *soup,
                                  float reach, ens_territory **territories);
