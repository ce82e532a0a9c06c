// Vectors that fill one SIMD register, for the loops that run over every point of every frame. The
// compiler gives them + - * and [], and plain code where the processor has no such registers.
#pragma once

#include "base/vec.h"
#include <string.h>

typedef float ens_lanes __attribute__((vector_size(16))); // x, y, z and 0

static inline ens_lanes lanes(ens_v3 v) { return (ens_lanes){v.x, v.y, v.z, 0}; }

static inline ens_v3 lanes_v3(ens_lanes a) {
    ens_v3 v;
    memcpy(&v, &a, sizeof v);
    return v;
}

static inline float lanes_dot(ens_lanes a, ens_lanes b) {
    const ens_lanes product = a * b;
    return product[0] + product[1] + product[2];
}

static inline ens_lanes lanes_turned(ens_lanes a) {
    return __builtin_shufflevector(a, a, 1, 2, 0, 3);
}

static inline ens_lanes lanes_cross(ens_lanes a, ens_lanes b) {
    return lanes_turned(a * lanes_turned(b) - lanes_turned(a) * b);
}

static inline float lanes_length(ens_lanes a) { return sqrtf(lanes_dot(a, a)); }

// Gives `otherwise` for a vector with no length.
static inline ens_lanes lanes_unit(ens_lanes a, ens_lanes otherwise) {
    const float length = lanes_length(a);
    return length > 0 ? a / length : otherwise;
}

// Unlike fminf and fmaxf, these are single instructions.
static inline float least(float a, float b) { return a < b ? a : b; }
static inline float most(float a, float b) { return a > b ? a : b; }

// Takes p to x * p.x + y * p.y + z * p.z + origin.
typedef struct ens_frame {
    ens_lanes x, y, z, origin;
} ens_frame;

static inline ens_lanes frame_vector(const ens_frame *frame, ens_v3 v) {
    return frame->x * v.x + frame->y * v.y + frame->z * v.z;
}

static inline ens_lanes frame_point(const ens_frame *frame, ens_v3 p) {
    return frame_vector(frame, p) + frame->origin;
}

// The inverse of frame_vector, for a frame that is rigid.
static inline ens_v3 frame_local(const ens_frame *frame, ens_lanes v) {
    return v3(lanes_dot(frame->x, v), lanes_dot(frame->y, v), lanes_dot(frame->z, v));
}
