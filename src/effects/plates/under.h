// The skin beneath the plates, which gives way wherever one would sink into it.
#pragma once

#include "effects/plates/statue.h"

// One frame's worth, as it is being shaped.
typedef struct ens_under {
    const ens_statue *statue;
    ens_v3 *points, *normals;
    _Atomic uint32_t *sinks; // of each point, a depth's bits; all zero before and after
} ens_under;

// Places the points just inside the plates of a whole statue.
ensue_status ens_under_place(ensue_context *context, const ens_under *under,
                             const ens_posed_skin *surface);

// Asks for the points round a place to sink below its plane. It is found by walking from the point
// `start`, and `spacing` is how far it is to the next such place. Any thread may call it.
void ens_under_press(const ens_under *under, uint32_t start, ens_spot plane, float spacing);

// Moves each point by the deepest that was asked of it.
ensue_status ens_under_sink(ensue_context *context, const ens_under *under);
