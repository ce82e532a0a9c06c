// The front between statue and creature. It blends the skin between a held pose and the animated
// one, before the plates feel it.
#pragma once

#include "effects/plates/pattern.h"

typedef struct ens_front {
    uint32_t point_count;
    float *order; // when the front reaches each point, 0 to 1
    ens_v3 *held; // the last pose that was wholly alive, or the first of all
    bool has_held, freezing;

    float *life; // of each point, 0 to 1; only while the front is under way
    ens_v3 *blended;
} ens_front;

ensue_status ens_front_create(ens_arena *arena, const ens_pattern *pattern,
                              const ensue_plates_settings *settings, ens_front *front);
// Notes a step of the simulation, in order of time, and says whether its pose is to be held.
bool ens_front_follow(ens_front *front, double alive);
ensue_status ens_front_hold(ensue_context *context, ens_front *front, const ens_v3 *points);
// The pose to show for the animated `points`. It lasts until the next call.
const ens_v3 *ens_front_blend(ens_front *front, const ens_v3 *points, double alive, double width);
