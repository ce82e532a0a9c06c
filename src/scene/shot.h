// The frames to compute, and the settings that all effects share.
#pragma once

#include "base/vec.h"
#include <stddef.h>
#include <stdint.h>

typedef struct ens_shot {
    double fps;
    int first, last; // the frames that get written
    int samples;     // a frame, in formats that hold times
    double start;    // seconds; where an effect with history begins
    double rest;     // seconds, or ENS_BIND_TIME
    int subdivide;   // levels for an effect to apply to its subject
    uint64_t seed;
    ens_d3 gravity;                // m/s^2
    ens_d3 wind;                   // m/s
    double time_scale;             // simulated seconds to one second of the shot
    const struct ens_store *store; // keeps a simulation between runs, or NULL
    bool skips_textures;           // no output holds any, so an effect need not paint its own
} ens_shot;

// Frames `first` to `last` at 24 a second, starting and resting at the first, on Earth.
static inline ens_shot ens_shot_default(int first, int last) {
    return (ens_shot){.fps = 24,
                      .first = first,
                      .last = last,
                      .samples = 1,
                      .start = first / 24.0,
                      .rest = first / 24.0,
                      .gravity = {0, -9.81, 0},
                      .time_scale = 1};
}

static inline size_t ens_shot_frame_count(const ens_shot *shot) {
    return (size_t)(shot->last - shot->first) + 1;
}

static inline double ens_frame_time(const ens_shot *shot, double frame) {
    return frame / shot->fps;
}

// Samples run from the first frame to the last, both included.
static inline size_t ens_shot_sample_count(const ens_shot *shot) {
    return (ens_shot_frame_count(shot) - 1) * (size_t)shot->samples + 1;
}

static inline double ens_sample_time(const ens_shot *shot, size_t sample) {
    return ens_frame_time(shot, shot->first + (double)sample / shot->samples);
}
