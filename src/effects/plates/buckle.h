// Metal buckling: sine waves through a plate along the axis that it is pressed on, and curled ends.
#pragma once

#include "effects/plates/rider.h"

typedef struct ens_buckle {
    float axis[2];  // in the plate's frame; unit
    float per_half; // 1 over half the plate's length along it
    float cycles;   // in that half
    float crest;    // half the waves' height; negative for a trough in the middle
    float curl;     // the height of the ends
    float squeeze;  // the share of its length that the waves take up
} ens_buckle;

// All zeros if the plate is flat.
ens_buckle ens_buckle_plate(const ens_plate *plate, const ens_plate_state *state,
                            const ensue_plates_settings *settings);

// The cosine and sine of numbers of turns, to 3e-3, which is enough for a dent.
static inline void lanes_turns(ens_lanes turns, ens_lanes *cosine, ens_lanes *sine) {
    const ens_lanes size = lanes_abs(turns);
    const ens_lanes cycle =
        size - __builtin_convertvector(__builtin_convertvector(size, ens_lane_mask), ens_lanes) -
        0.5f;
    const ens_lanes x = 4 * lanes_abs(cycle) - 1,
                    xx = x * x; // quarter turns from a zero of the cosine
    *cosine = x * (1.5706268f + xx * (-0.6432292f + xx * 0.0727102f));
    *sine = lanes_signed(1 + xx * (-1.2245f + xx * 0.2245f), -cycle * turns);
}

// The heights at `along` metres from the centre. Only a downward curl makes any negative.
static inline ens_lanes ens_buckle_height(const ens_buckle *buckle, ens_lanes along,
                                          ens_lanes *slope) {
    const float curled = 0.6f; // the share of each half that curls
    const ens_lanes x = along * buckle->per_half;
    ens_lanes cosine, sine;
    lanes_turns(x * buckle->cycles, &cosine, &sine);
    // 1 at the plate's end. A stray corner beyond that rises little more.
    const ens_lanes end = lanes_least(
        lanes_most(1 + (lanes_abs(x) - 1) * (1 / curled), lanes_all(0)), lanes_all(1.3f));
    *slope = lanes_signed(end, x) * (buckle->per_half * buckle->curl * (2 / curled)) -
             sine * (buckle->per_half * buckle->cycles * buckle->crest * (2 * (float)ENS_PI));
    return fabsf(buckle->crest) + cosine * buckle->crest + end * end * buckle->curl;
}
