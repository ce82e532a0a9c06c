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

// False if the plate is flat.
bool ens_buckle_plate(const ens_plate *plate, const ens_plate_state *state,
                      const ensue_plates_settings *settings, ens_buckle *buckle);

// The cosine and sine of a number of turns, to 3e-3: enough for a dent, and the same everywhere.
static inline void ens_turns(float turns, float *cosine, float *sine) {
    const float size = fabsf(turns), cycle = size - (float)(int)size - 0.5f;
    const float x = 4 * fabsf(cycle) - 1, xx = x * x; // quarter turns from a zero of the cosine
    *cosine = x * (1.5706268f + xx * (-0.6432292f + xx * 0.0727102f));
    *sine = copysignf(1 + xx * (-1.2245f + xx * 0.2245f), -cycle * turns);
}

// The height at `along` metres from the centre, which is never negative but for a downward curl.
static inline float ens_buckle_height(const ens_buckle *buckle, float along, float *slope) {
    const float x = along * buckle->per_half;
    float cosine, sine;
    ens_turns(x * buckle->cycles, &cosine, &sine);
    const float end = least(most(fabsf(x) - 0.4f, 0) / 0.6f, 1.3f); // 1 at the nominal end
    *slope = buckle->per_half * (copysignf(end, x) * (2 / 0.6f) * buckle->curl -
                                 sine * (2 * (float)ENS_PI) * buckle->cycles * buckle->crest);
    return fabsf(buckle->crest) + cosine * buckle->crest + end * end * buckle->curl;
}
