// Fewer triangles where a surface is smooth.
#pragma once

#include "volume/surfacing.h"

// A point goes if the triangles that replace its own give back its place, normal and texture.
typedef struct ens_decimation {
    const ens_v3 *normals;
    const bool *is_fixed; // points that must stay; may be NULL
    float most_turn;      // of the normal, in radians
    float most_shift;     // of the surface
    float spacing;        // of the samples that the surface was made from
    float longest_edge;
    const ens_v3 *textures[2]; // coordinates; the second or both may be NULL
    float most_slip;           // of those
} ens_decimation;

// The points that stay do not move, and the surface stays closed, with the same shells and handles.
// `rings` are its own. `*sources` gets each remaining point's old number, in ascending order.
ensue_status ens_decimate(ensue_context *context, ens_arena *arena, const ens_decimation *limits,
                          const ens_rings *rings, ens_surface *surface, uint32_t **sources);
