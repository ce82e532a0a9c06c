// A shot's simulation. It moves in ticks, one for each sample of each frame, and
// with a store it keeps each tick's moment and a checkpoint, and takes up what is there.
#pragma once

#include "base/store.h"
#include "effects/liquid/cast.h"

typedef struct ens_timeline {
    ens_arena *arena;
    ens_liquid_cast cast;
    ensue_liquid *liquid;
    const ens_store *store; // or NULL
    int preroll, checkpoint_every;
    int64_t tick;            // that the simulation has reached, if it is running
    ENS_LIST(uint64_t) keys; // from the first tick on: a hash of everything up to each
} ens_timeline;

// The tick nearest to a time, but none before the start.
int64_t ens_tick_at(const ens_shot *shot, double time);
double ens_tick_time(const ens_shot *shot, int64_t tick);

// The moment lasts until the next call, and the liquid is left with that tick's settings.
ensue_status ens_timeline_moment(ens_timeline *timeline, int64_t tick, ens_arena *arena,
                                 ens_moment *moment);
