// Reflection and refraction: the rays that go on from what the camera sees.
#pragma once

#include "preview/shading.h"

// The light where the last bounced ray landed, which serves for the next if it lands close by.
typedef struct ens_last_light {
    ens_probe probe; // all zeros at first
    ens_exposure exposure;
} ens_last_light;

// A surface that the camera sees, and which of the pattern's rays it traces.
typedef struct ens_sighting {
    const ens_part *part;
    const ens_surface *surface;
    ens_v3 direction;
    float width;     // of the pixel there
    int cell, place; // its pixel's cell, and its own number within the pixel
    ens_v3 backdrop; // behind the pixel
    ens_last_light *last_reflected, *last_behind;
} ens_sighting;

// Fills the lighting's `open` and `reflected`, with up to `rays` rays for a rough surface.
void ens_trace_reflection(const ens_set *set, const ens_sighting *seen, int rays,
                          ens_lighting *lighting);
// The light that comes through a clear or partly absent surface.
ens_v3 ens_trace_behind(const ens_set *set, const ens_sighting *seen);

// How much a surface's reflection, and what is behind it, is averaged with its neighbours', 0 to 1.
float ens_reflection_pooling(const ens_surface *surface);
float ens_refraction_pooling(const ens_surface *surface);
