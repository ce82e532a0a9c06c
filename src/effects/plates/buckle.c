#include "effects/plates/buckle.h"

// At a setting of 1 and full pressure, in plate widths:
static const float WAVE_HEIGHT = 0.1f, CURL_HEIGHT = 0.2f;
static const float HALF_PRESSURE = 0.08f; // the overlap, in widths, that buckling levels off from
static const float LEAST_PRESSURE = 1e-4f, MOST_SQUEEZE = 0.25f;

ens_buckle ens_buckle_plate(const ens_plate *plate, const ens_plate_state *state,
                            const ensue_plates_settings *settings) {
    const float pressure = state->pressure - LEAST_PRESSURE;
    if (pressure <= 0 || state->separation == 0 || settings->buckle == 0)
        return (ens_buckle){0};
    // A strip that is shortened rises by the square root of what it loses.
    const float depth = (float)settings->buckle * state->separation * plate->span *
                        sqrtf(pressure / (pressure + HALF_PRESSURE));
    const float angle = atan2f(state->axis[1], state->axis[0]) / 2, x = cosf(angle),
                y = sinf(angle);
    const float spread =
        plate->spread[0] * x * x + 2 * plate->spread[1] * x * y + plate->spread[2] * y * y;
    const float half =
        most(sqrtf(3.5f * most(spread, 0)), plate->width / 8); // between a square's and a disc's
    return (ens_buckle){.axis = {x, y},
                        .per_half = 1 / half,
                        .cycles = (float)settings->waves / 2,
                        .crest = least((float)settings->waves, 1) * plate->crest * depth *
                                 WAVE_HEIGHT / 2,
                        .curl = (float)settings->curl * depth * CURL_HEIGHT,
                        .squeeze = least((float)settings->buckle, 1) * state->separation *
                                   least(pressure * plate->span / (2 * half), MOST_SQUEEZE)};
}
