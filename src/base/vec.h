// Vectors, boxes, rotations and transforms. Meshes hold floats; transforms and anything that is
// summed or solved use doubles. The header also compiles as C++, for the shims.
#pragma once

#include <math.h>
#include <stdbool.h>

#define ENS_PI 3.14159265358979323846

typedef struct ens_v3 {
    float x, y, z;
} ens_v3;

typedef struct ens_d3 {
    double x, y, z;
} ens_d3;

typedef struct ens_d2 {
    double x, y;
} ens_d2;

// clang-format off
// The same operations for both precisions: v3_add, d3_add and so on. `madd` is a + b * s, `at`
// reads a component by number, and `unit` leaves a zero vector as it is.
#define ENS_VECTOR_OPS(p, V, S, root)                                                              \
    static inline V p(S x, S y, S z) { V v = {x, y, z}; return v; }                                \
    static inline V p##_add(V a, V b) { return p(a.x + b.x, a.y + b.y, a.z + b.z); }               \
    static inline V p##_sub(V a, V b) { return p(a.x - b.x, a.y - b.y, a.z - b.z); }               \
    static inline V p##_mul(V a, V b) { return p(a.x * b.x, a.y * b.y, a.z * b.z); }               \
    static inline V p##_scale(V a, S s) { return p(a.x * s, a.y * s, a.z * s); }                   \
    static inline V p##_neg(V a) { return p(-a.x, -a.y, -a.z); }                                   \
    static inline V p##_madd(V a, V b, S s) { return p##_add(a, p##_scale(b, s)); }                \
    static inline V p##_lerp(V a, V b, S t) { return p##_madd(a, p##_sub(b, a), t); }              \
    static inline S p##_dot(V a, V b) { return a.x * b.x + a.y * b.y + a.z * b.z; }                \
    static inline S p##_length(V a) { return root(p##_dot(a, a)); }                                \
    static inline S p##_distance(V a, V b) { return p##_length(p##_sub(a, b)); }                   \
    static inline S p##_at(V a, int axis) { return axis == 0 ? a.x : axis == 1 ? a.y : a.z; }      \
    static inline bool p##_equal(V a, V b) { return a.x == b.x && a.y == b.y && a.z == b.z; }      \
    static inline bool p##_finite(V a) { return isfinite(a.x) && isfinite(a.y) && isfinite(a.z); } \
    static inline V p##_cross(V a, V b) {                                                          \
        return p(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);             \
    }                                                                                              \
    static inline V p##_unit(V a) {                                                                \
        S length = p##_length(a);                                                                  \
        return length > 0 ? p(a.x / length, a.y / length, a.z / length) : a;                       \
    }                                                                                              \
    static inline V p##_min(V a, V b) {                                                            \
        return p(a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z);             \
    }                                                                                              \
    static inline V p##_max(V a, V b) {                                                            \
        return p(a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z);             \
    }
ENS_VECTOR_OPS(v3, ens_v3, float, sqrtf)
ENS_VECTOR_OPS(d3, ens_d3, double, sqrt)
// clang-format on

static inline ens_d3 to_d3(ens_v3 a) { return d3(a.x, a.y, a.z); }
static inline ens_v3 to_v3(ens_d3 a) { return v3((float)a.x, (float)a.y, (float)a.z); }

// Some unit vector at right angles to `a`.
static inline ens_d3 d3_perpendicular(ens_d3 a) {
    return d3_unit(fabs(a.x) > fabs(a.z) ? d3(-a.y, a.x, 0) : d3(0, -a.z, a.y));
}

static inline ens_d2 d2(double x, double y) {
    ens_d2 v = {x, y};
    return v;
}
static inline ens_d2 d2_add(ens_d2 a, ens_d2 b) { return d2(a.x + b.x, a.y + b.y); }
static inline ens_d2 d2_sub(ens_d2 a, ens_d2 b) { return d2(a.x - b.x, a.y - b.y); }
static inline ens_d2 d2_scale(ens_d2 a, double s) { return d2(a.x * s, a.y * s); }
static inline double d2_dot(ens_d2 a, ens_d2 b) { return a.x * b.x + a.y * b.y; }
static inline double d2_cross(ens_d2 a, ens_d2 b) { return a.x * b.y - a.y * b.x; }
static inline double d2_length(ens_d2 a) { return sqrt(d2_dot(a, a)); }

static inline double ens_clamp(double x, double low, double high) {
    return x < low ? low : x > high ? high : x;
}

static inline double ens_lerp(double a, double b, double t) { return a + (b - a) * t; }

// 0 at `from`, 1 at `to`, level at both.
static inline double ens_smoothstep(double from, double to, double x) {
    double t = ens_clamp((x - from) / (to - from), 0, 1);
    return t * t * (3 - 2 * t);
}

typedef struct ens_box {
    ens_v3 low, high;
} ens_box;

static inline ens_box box_empty(void) {
    ens_box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    return box;
}

static inline ens_box box_union(ens_box a, ens_box b) {
    ens_box box = {v3_min(a.low, b.low), v3_max(a.high, b.high)};
    return box;
}

static inline ens_box box_with(ens_box a, ens_v3 point) {
    ens_box box = {v3_min(a.low, point), v3_max(a.high, point)};
    return box;
}

static inline ens_box box_padded(ens_box a, float pad) {
    ens_box box = {v3_sub(a.low, v3(pad, pad, pad)), v3_add(a.high, v3(pad, pad, pad))};
    return box;
}

static inline bool box_is_empty(ens_box a) { return a.low.x > a.high.x; }
static inline ens_v3 box_centre(ens_box a) { return v3_lerp(a.low, a.high, 0.5f); }
static inline float box_diagonal(ens_box a) {
    return box_is_empty(a) ? 0 : v3_distance(a.low, a.high);
}

static inline bool box_overlaps(ens_box a, ens_box b) {
    return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y &&
           b.low.y <= a.high.y && a.low.z <= b.high.z && b.low.z <= a.high.z;
}
