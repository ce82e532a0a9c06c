// Rotations and affine transforms.
#pragma once

#include "base/vec.h"

typedef struct ens_quat {
    double x, y, z, w;
} ens_quat;

// Takes p to x * p.x + y * p.y + z * p.z + origin.
typedef struct ens_affine {
    ens_d3 x, y, z, origin;
} ens_affine;

// Scale first, then rotate, then translate.
typedef struct ens_trs {
    ens_d3 translation;
    ens_quat rotation;
    ens_d3 scale;
} ens_trs;

ens_quat quat_identity(void);
ens_quat quat_about(ens_d3 axis, double radians);
ens_quat quat_mul(ens_quat a, ens_quat b); // b, then a
ens_quat quat_inverse(ens_quat a);
ens_quat quat_unit(ens_quat a); // the identity for a zero quaternion
double quat_dot(ens_quat a, ens_quat b);
ens_quat quat_slerp(ens_quat a, ens_quat b, double t); // the short way round
ens_d3 quat_rotate(ens_quat a, ens_d3 vector);

static inline ens_d3 affine_vector(const ens_affine *m, ens_d3 v) {
    return d3_madd(d3_madd(d3_scale(m->x, v.x), m->y, v.y), m->z, v.z);
}

static inline ens_d3 affine_point(const ens_affine *m, ens_d3 p) {
    return d3_add(affine_vector(m, p), m->origin);
}

ens_affine affine_identity(void);
bool affine_equal(const ens_affine *a, const ens_affine *b);
ens_affine affine_mul(const ens_affine *a, const ens_affine *b); // b, then a
double affine_determinant(const ens_affine *m);
// False, with the identity, when `m` flattens space.
bool affine_invert(const ens_affine *m, ens_affine *inverse);
// The transform for normals. Its results point outwards even under a mirror, but are not unit.
ens_affine affine_for_normals(const ens_affine *m);
ens_box affine_box(const ens_affine *m, ens_box box);

ens_affine affine_from_trs(ens_trs trs);
ens_affine affine_rigid(ens_quat rotation, ens_d3 translation);
// Drops any shear. A mirror becomes a negative x scale.
ens_trs affine_to_trs(const ens_affine *m);
// Turns rather than shrinks between two poses; scale and shear change linearly.
ens_affine affine_blend(const ens_affine *a, const ens_affine *b, double t);
