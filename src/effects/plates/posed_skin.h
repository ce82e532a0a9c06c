// The posed skin, as the plates feel it: its points, normals and the areas of its faces.
#pragma once

#include "base/lanes.h"
#include "effects/plates/sheet.h"

typedef struct ens_spot {
    ens_lanes at, normal;
} ens_spot;

typedef struct ens_fan_face {
    uint32_t face;
    float weight; // by its angle at the point, so that the fan sums to a unit normal at rest
} ens_fan_face;

typedef struct ens_posed_skin {
    ens_mesh mesh;
    uint32_t *fan_start; // the faces round each point
    ens_fan_face *fans;
    const float *raise; // of each point along its normal, for a shell outside the skin; or NULL

    // The latest pose:
    ens_spot *spots;
    ens_lanes *faces; // each one's area vector, with its area in the fourth lane
} ens_posed_skin;

// Starts in the pose of `mesh`. Its faces and `raise` are borrowed.
ensue_status ens_posed_skin_create(ensue_context *context, ens_arena *arena, const ens_mesh *mesh,
                                   const float *raise, ens_posed_skin *surface);
// ENSUE_BAD_INPUT, with no message, if a face is not finite.
ensue_status ens_posed_skin_move(ensue_context *context, ens_posed_skin *surface,
                                 const ens_v3 *points);

// The normal is a little short between points, so that layers offset along it stay parallel.
static inline ens_spot ens_skin_spot(const ens_posed_skin *surface, const ens_anchor *anchor) {
    const ens_spot *a = &surface->spots[anchor->point[0]], *b = &surface->spots[anchor->point[1]];
    const ens_spot *c = &surface->spots[anchor->point[2]];
    const float u = anchor->weight[1], v = anchor->weight[2];
    return (ens_spot){a->at + ((b->at - a->at) * u + (c->at - a->at) * v),
                      a->normal * anchor->weight[0] + b->normal * u + c->normal * v};
}
