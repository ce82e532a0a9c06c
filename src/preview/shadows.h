// How much of the key light and of the room reaches a point.
//
// The directions are shared out over three by three pixels (Keller and Heidrich, "Interleaved
// Sampling"), so that any such block holds one evenly spread set. The pattern is fixed to the
// screen: what does not move does not flicker.
#pragma once

#include "preview/studio.h"
#include "preview/tracer.h"

enum { ENS_PATTERN_SIDE = 3, ENS_PATTERN_CELLS = ENS_PATTERN_SIDE * ENS_PATTERN_SIDE };

typedef struct ens_light_sample {
    ens_v3 to_key;
    ens_v3 to_sky; // about a normal along z, spread by the cosine
    float reach;   // of the sky ray; they differ, so that occlusion fades with distance
} ens_light_sample;

typedef struct ens_light_pattern {
    int rays;                  // of each kind, in one cell
    ens_light_sample *samples; // cell after cell
} ens_light_pattern;

// All that rays need to know of one frame.
typedef struct ens_set {
    const ens_stage *stage;
    const ens_tracer *tracer;
    const ens_studio *studio;
    const ens_light_pattern *pattern;
} ens_set;

typedef struct ens_exposure {
    ens_v3 key, sky; // the share of each colour that arrives
} ens_exposure;

typedef struct ens_probe {
    ens_v3 origin, normal, facet_normal;
} ens_probe;

ensue_status ens_light_pattern_create(ens_arena *arena, const ens_studio *studio, int rays,
                                      ens_light_pattern *pattern);

// Up to ENS_PACKET points, each with the rays of one cell.
void ens_expose_together(const ens_set *set, int cell, const ens_probe *probes, int count,
                         ens_exposure *exposures);
// One point, with `rays` of each kind: a multiple of half a packet.
ens_exposure ens_expose_alone(const ens_set *set, const ens_probe *probe, int rays);

// Where a ray from above meets the floor; false if it does not.
bool ens_probe_floor(const ens_set *set, ens_ray ray, ens_probe *probe);
// False when no ray from this point of the floor could hit anything.
bool ens_floor_may_be_shaded(const ens_set *set, ens_v3 point);

// Two unit vectors at right angles to each other and to a unit normal. After Duff and others,
// "Building an Orthonormal Basis, Revisited", but with the seam facing down, where few see it.
static inline void ens_tangent_frame(ens_v3 normal, ens_v3 *first, ens_v3 *second) {
    const float sign = normal.y < -0.9f ? -1.0f : 1.0f;
    const float a = -1 / (sign + normal.y), b = normal.z * normal.x * a;
    *first = v3(sign * b, -sign * normal.z, 1 + sign * normal.z * normal.z * a);
    *second = v3(sign + normal.x * normal.x * a, -normal.x, b);
}
