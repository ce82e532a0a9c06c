// The part of a knife that cuts.
#pragma once

#include "geometry/mesh.h"

// As seen along the way that it cuts.
typedef enum ens_blade_shape {
    ENS_BLADE_OPEN,    // it runs from one side to the other
    ENS_BLADE_WINDING, // it turns back on itself
    ENS_BLADE_CLOSED,  // its last point is joined to its first
    ENS_BLADE_TOOTH,   // an arch on a grater's plate; its normal points through the plate
} ens_blade_shape;

// In the space of the knife's mesh.
typedef struct ens_blade {
    uint32_t count;
    ens_d3 *edge;   // a line of at least two points
    double *height; // of the blade behind each
    ens_d3 down;    // from spine to edge
    ens_d3 normal;  // of the blade's flat
    ens_blade_shape shape;
    double bulge; // of a tooth, from the plate
} ens_blade;

typedef ENS_LIST(ens_blade) ens_blades;

// `travel` is roughly the way that the knife moves when it cuts. It decides between sides that are
// about as sharp.
ensue_status ens_blade_find(ensue_context *context, ens_arena *arena, const char *name,
                            const ens_mesh *knife, ens_d3 travel, ens_blade *blade);

// A blade with a given edge, whose points it keeps.
ensue_status ens_blade_from_edge(ensue_context *context, ens_arena *arena, ens_d3 *edge,
                                 uint32_t count, ens_d3 travel, ens_blade *blade);
