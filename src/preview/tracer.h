// Rays against the stage, on Embree 3 or 4.
#pragma once

#include "preview/surface.h"

typedef struct ens_tracer ens_tracer;

enum { ENS_PACKET = 16 };

// Rays that are traced together: the more alike, the faster.
typedef struct ens_packet {
    int count;
    float origin[3][ENS_PACKET], direction[3][ENS_PACKET], reach[ENS_PACKET];
} ens_packet;

static inline void ens_packet_add(ens_packet *packet, ens_ray ray, float reach) {
    const int lane = packet->count++;
    for (int axis = 0; axis < 3; axis++) {
        packet->origin[axis][lane] = v3_at(ray.origin, axis);
        packet->direction[axis][lane] = v3_at(ray.direction, axis);
    }
    packet->reach[lane] = reach;
}

// The tracer lasts until `arena` is freed, and `stage` must too.
ensue_status ens_tracer_create(ensue_context *context, ens_arena *arena, const ens_stage *stage,
                               ens_tracer **tracer);
// Catches up with the stage's poses.
ensue_status ens_tracer_update(ensue_context *context, ens_tracer *tracer);
// Of all that is visible now.
ens_box ens_tracer_box(const ens_tracer *tracer);

ens_ray_hit ens_trace(const ens_tracer *tracer, ens_ray ray);
void ens_trace_packet(const ens_tracer *tracer, const ens_packet *packet,
                      ens_ray_hit hits[ENS_PACKET]);
// The share of red, green and blue light that gets along each ray.
void ens_trace_light(const ens_tracer *tracer, const ens_packet *packet,
                     float passed[3][ENS_PACKET]);
