// Vectors that fill one SIMD register, for the loops that run over every point of every frame. The
// compiler gives them + - * and [], and plain code where the processor has no such registers.
#pragma once

#include "base/vec.h"
#include <stdint.h>
#include <string.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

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

// The same register as four separate numbers.

typedef int32_t ens_lane_mask __attribute__((vector_size(16))); // what comparing lanes gives

static inline ens_lanes lanes_all(float value) { return (ens_lanes){value, value, value, value}; }

static inline ens_lanes lanes_choose(ens_lane_mask mask, ens_lanes a, ens_lanes otherwise) {
    return (ens_lanes)((mask & (ens_lane_mask)a) | (~mask & (ens_lane_mask)otherwise));
}

static inline ens_lanes lanes_abs(ens_lanes a) { return (ens_lanes)((ens_lane_mask)a & INT32_MAX); }

// `size`, which is positive, with the sign of `sign`.
static inline ens_lanes lanes_signed(ens_lanes size, ens_lanes sign) {
    return (ens_lanes)((ens_lane_mask)size ^ ((ens_lane_mask)sign & INT32_MIN));
}

// Both paths give the same bits.
#ifdef __SSE__
static inline ens_lanes lanes_least(ens_lanes a, ens_lanes b) { return _mm_min_ps(a, b); }
static inline ens_lanes lanes_most(ens_lanes a, ens_lanes b) { return _mm_max_ps(a, b); }
static inline ens_lanes lanes_root(ens_lanes a) { return _mm_sqrt_ps(a); }
// One bit a lane, the first lane's lowest.
static inline unsigned lanes_bits(ens_lane_mask a) { return (unsigned)_mm_movemask_ps((__m128)a); }
#else
static inline ens_lanes lanes_least(ens_lanes a, ens_lanes b) { return lanes_choose(a < b, a, b); }
static inline ens_lanes lanes_most(ens_lanes a, ens_lanes b) { return lanes_choose(a > b, a, b); }
static inline ens_lanes lanes_root(ens_lanes a) {
    return (ens_lanes){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
}
static inline unsigned lanes_bits(ens_lane_mask a) {
    return (unsigned)((a[0] & 1) | (a[1] & 2) | (a[2] & 4) | (a[3] & 8));
}
#endif

static inline float lanes_greatest(ens_lanes a) { return most(most(a[0], a[1]), most(a[2], a[3])); }

// Four vectors, one to a lane.
typedef struct ens_quartet {
    ens_lanes x, y, z;
} ens_quartet;

static inline ens_quartet quartet(ens_lanes a, ens_lanes b, ens_lanes c, ens_lanes d) {
    const ens_lanes low_ab = __builtin_shufflevector(a, b, 0, 4, 1, 5),
                    low_cd = __builtin_shufflevector(c, d, 0, 4, 1, 5);
    const ens_lanes high_ab = __builtin_shufflevector(a, b, 2, 6, 3, 7),
                    high_cd = __builtin_shufflevector(c, d, 2, 6, 3, 7);
    return (ens_quartet){__builtin_shufflevector(low_ab, low_cd, 0, 1, 4, 5),
                         __builtin_shufflevector(low_ab, low_cd, 2, 3, 6, 7),
                         __builtin_shufflevector(high_ab, high_cd, 0, 1, 4, 5)};
}

static inline ens_quartet quartet_all(ens_lanes v) {
    return (ens_quartet){lanes_all(v[0]), lanes_all(v[1]), lanes_all(v[2])};
}

static inline ens_lanes quartet_at(ens_quartet a, int lane) {
    return (ens_lanes){a.x[lane], a.y[lane], a.z[lane]};
}

static inline ens_quartet quartet_add(ens_quartet a, ens_quartet b) {
    return (ens_quartet){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline ens_quartet quartet_sub(ens_quartet a, ens_quartet b) {
    return (ens_quartet){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline ens_quartet quartet_scale(ens_quartet a, ens_lanes s) {
    return (ens_quartet){a.x * s, a.y * s, a.z * s};
}

static inline ens_quartet quartet_madd(ens_quartet a, ens_quartet b, ens_lanes s) {
    return quartet_add(a, quartet_scale(b, s));
}

static inline ens_lanes quartet_dot(ens_quartet a, ens_quartet b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline ens_quartet quartet_cross(ens_quartet a, ens_quartet b) {
    return (ens_quartet){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// A vector with no length comes out pointing up.
static inline ens_quartet quartet_unit(ens_quartet a) {
    a.y += 1e-12f;
    return quartet_scale(a, 1 / lanes_root(lanes_most(quartet_dot(a, a), lanes_all(1e-30f))));
}

// The sum of the four.
static inline ens_lanes quartet_sum(ens_quartet a) {
    const ens_lanes zero = {0};
    const ens_lanes xy = __builtin_shufflevector(a.x, a.y, 0, 4, 1, 5) +
                         __builtin_shufflevector(a.x, a.y, 2, 6, 3, 7);
    const ens_lanes z = __builtin_shufflevector(a.z, zero, 0, 4, 1, 5) +
                        __builtin_shufflevector(a.z, zero, 2, 6, 3, 7);
    return __builtin_shufflevector(xy, z, 0, 1, 4, 5) + __builtin_shufflevector(xy, z, 2, 3, 6, 7);
}

// Writes the first `count` lanes.
static inline void lanes_store(float *to, ens_lanes a, uint32_t count) {
    if (count >= 4)
        memcpy(to, &a, sizeof a);
    else
        for (uint32_t i = 0; i < count; i++)
            to[i] = a[i];
}

static inline void quartet_store(ens_v3 *to, ens_quartet a, uint32_t count) {
    if (count < 4) {
        for (uint32_t i = 0; i < count; i++)
            to[i] = v3(a.x[i], a.y[i], a.z[i]);
        return;
    }
    const ens_lanes xy = __builtin_shufflevector(a.x, a.y, 0, 2, 4, 6),
                    yz = __builtin_shufflevector(a.y, a.z, 1, 3, 5, 7);
    const ens_lanes zx = __builtin_shufflevector(a.z, a.x, 0, 2, 5, 7);
    lanes_store((float *)to, __builtin_shufflevector(xy, zx, 0, 2, 4, 6), 4);
    lanes_store((float *)to + 4, __builtin_shufflevector(yz, xy, 0, 2, 5, 7), 4);
    lanes_store((float *)to + 8, __builtin_shufflevector(zx, yz, 1, 3, 5, 7), 4);
}
