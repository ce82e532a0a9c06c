// Keyed values over time.
#pragma once

#include "base/transform.h"
#include <stdint.h>

typedef enum ens_interpolation {
    ENS_KEYS_LINEAR,
    ENS_KEYS_STEP,
    ENS_KEYS_CUBIC, // Hermite: each key holds its slope in, its value and its slope out, per second
} ens_interpolation;

// All zeros has no keys. Before the first key and after the last, the nearest holds.
typedef struct ens_track {
    uint32_t key_count;
    const float *times;  // seconds, never decreasing
    const float *values; // each key's in turn
    ens_interpolation interpolation;
} ens_track;

// Each leaves its last argument as it is when the track has no keys.
void ens_track_sample(const ens_track *track, uint32_t width, double time, double *values);
void ens_track_vector(const ens_track *track, double time, ens_d3 *vector);
// The keys are quaternions: x, y, z, w.
void ens_track_rotation(const ens_track *track, double time, ens_quat *rotation);

// Whether it has different values at different times.
bool ens_track_moves(const ens_track *track, uint32_t width);
