// How a plate rides the skin: its best rigid fit, and where its own state moves it from there.
#pragma once

#include "effects/plates/statue.h"

// What a pose of the skin does to a plate. It has no history, so a plate cannot swim or flip.
typedef struct ens_plate_fit {
    ens_frame frame;
    float stretch;     // the change of area, as a share
    float misfit;      // how far its outline is from the skin's, in widths
    float life;        // 0 frozen, 1 alive
    float curve[2][2]; // how the skin's normal leans for each step along the frame's x and y
} ens_plate_fit;

// What a plate has come to over time. It can be blended between steps.
typedef struct ens_plate_state {
    ens_lanes offset; // along the frame's x and y, and its turn times its radius of gyration
    float separation; // 0 joined, 1 apart
    float firmness;   // 0 takes the skin's shape, 1 keeps its own
    float pressure;   // the overlap that is left, in widths
    float axis[2];    // of the pressure, at twice its angle, so that opposite pushes agree
} ens_plate_state;

// A plate's point is `own` applied to its rest position, plus `give` times its place on the skin.
typedef struct ens_placing {
    ens_frame moved; // the fit, with the state's offset
    ens_frame own;
    float give;
} ens_placing;

// Starts to load what an array holds for the next plate or so. The processor's own look-ahead gives
// up when the reading pauses between plates.
static inline void ens_prefetch_ahead(const void *element) {
    enum { BYTES = 2048 };
    __builtin_prefetch(
        (const void *)((uintptr_t)element + BYTES)); // NOLINT: it may be past the end
}

// Starts to load the skin under a plate, which lies scattered in memory.
static inline void ens_prefetch_spots(const ens_statue *statue, const ens_posed_skin *surface,
                                      uint32_t plate) {
    const ens_range terms = statue->plates[plate].fit_terms;
    for (uint32_t i = terms.first; i < terms.end; i++)
        __builtin_prefetch(&surface->spots[statue->fit_points[i]]);
}

// Fills the frame and the stretch.
void ens_fit_plate(const ens_statue *statue, const ens_posed_skin *surface, uint32_t number,
                   ens_plate_fit *fit);

// `tilt` is the greatest, in radians, that a parted plate comes loose by.
ens_placing ens_place_plate(const ens_plate *plate, const ens_plate_fit *fit,
                            const ens_plate_state *state, float tilt);

static inline ens_spot ens_place_point(const ens_placing *placing, const ens_plate_point *point,
                                       ens_spot on_skin) {
    return (ens_spot){frame_vector(&placing->own, point->rest) + on_skin.at * placing->give +
                          placing->own.origin,
                      frame_vector(&placing->own, point->normal) + on_skin.normal * placing->give};
}

ens_plate_state ens_plate_state_blend(const ens_plate_state *a, const ens_plate_state *b, float t);
