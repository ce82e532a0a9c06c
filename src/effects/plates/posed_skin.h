// The posed skin, as the plates feel it: its points, normals and the areas of its faces.
#pragma once

#include "base/lanes.h"
#include "base/simd.h"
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

// A whole spot, which with AVX2 is one register.
typedef float ens_spot_lanes __attribute__((vector_size(32), aligned(16), may_alias));

// Blends the first `width` of three skin points. `weights` are the second's and the third's. The
// normal is a little short between points, so that layers offset along it stay parallel.
ENS_INLINE ens_spot ens_blend_spots(const ens_spot *spots, const uint32_t points[3],
                                    const float weights[2], uint32_t width) {
    const ens_spot_lanes *whole = (const ens_spot_lanes *)spots, first = whole[points[0]];
    union {
        ens_spot_lanes whole;
        ens_spot parts;
    } blend = {first};
    if (width == 2)
        blend.whole = first + (whole[points[1]] - first) * weights[0];
    if (width == 3)
        blend.whole = first + ((whole[points[1]] - first) * weights[0] +
                               (whole[points[2]] - first) * weights[1]);
    return blend.parts;
}

static inline ens_spot ens_skin_spot(const ens_posed_skin *surface, const ens_anchor *anchor) {
    return ens_blend_spots(surface->spots, anchor->point, anchor->weight + 1, 3);
}
