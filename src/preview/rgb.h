// Single-precision helpers for shading. Colours are ens_v3: linear red, green and blue.
#pragma once

#include "base/simd.h"
#include "base/vec.h"

static inline float ens_saturate(float x) { return ens_clampf(x, 0, 1); } // NaN gives 0
static inline float ens_mixf(float a, float b, float t) { return a + (b - a) * t; }

// 0 at `from`, 1 at `to`, level at both.
static inline float ens_ease(float from, float to, float x) {
    const float t = ens_saturate((x - from) / (to - from));
    return t * t * (3 - 2 * t);
}

static inline ens_v3 rgb_grey(float value) { return v3(value, value, value); }
static inline float rgb_mean(ens_v3 color) { return (color.x + color.y + color.z) * (1.0f / 3); }
static inline float rgb_peak(ens_v3 color) { return ens_maxf(color.x, ens_maxf(color.y, color.z)); }
