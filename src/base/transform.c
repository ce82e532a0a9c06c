#include "base/transform.h"

ens_quat quat_identity(void) { return (ens_quat){0, 0, 0, 1}; }

ens_quat quat_about(ens_d3 axis, double radians) {
    ens_d3 v = d3_scale(d3_unit(axis), sin(radians / 2));
    return quat_unit((ens_quat){v.x, v.y, v.z, cos(radians / 2)});
}

ens_quat quat_mul(ens_quat a, ens_quat b) {
    return (ens_quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                      a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                      a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                      a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

ens_quat quat_inverse(ens_quat a) { return (ens_quat){-a.x, -a.y, -a.z, a.w}; }

double quat_dot(ens_quat a, ens_quat b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }

ens_quat quat_unit(ens_quat a) {
    double length = sqrt(quat_dot(a, a));
    if (!(length > 0))
        return quat_identity();
    return (ens_quat){a.x / length, a.y / length, a.z / length, a.w / length};
}

ens_quat quat_slerp(ens_quat a, ens_quat b, double t) {
    double cosine = quat_dot(a, b), of_a = 1 - t, of_b = t;
    if (fabs(cosine) < 1 - 1e-9) { // any closer, and a straight blend is exact to rounding
        double angle = acos(fabs(cosine));
        of_a = sin(of_a * angle);
        of_b = sin(of_b * angle);
    }
    of_b = cosine < 0 ? -of_b : of_b;
    return quat_unit((ens_quat){a.x * of_a + b.x * of_b, a.y * of_a + b.y * of_b,
                                a.z * of_a + b.z * of_b, a.w * of_a + b.w * of_b});
}

ens_d3 quat_rotate(ens_quat a, ens_d3 vector) {
    ens_d3 axis = d3(a.x, a.y, a.z);
    ens_d3 twice = d3_scale(d3_cross(axis, vector), 2);
    return d3_add(d3_madd(vector, twice, a.w), d3_cross(axis, twice));
}

// From three unit columns at right angles, dividing by the largest component (Shepperd 1978).
static ens_quat quat_from_axes(ens_d3 x, ens_d3 y, ens_d3 z) {
    if (x.x + y.y + z.z > 0)
        return quat_unit((ens_quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z});
    if (x.x >= y.y && x.x >= z.z)
        return quat_unit((ens_quat){1 + x.x - y.y - z.z, y.x + x.y, z.x + x.z, y.z - z.y});
    if (y.y >= z.z)
        return quat_unit((ens_quat){y.x + x.y, 1 - x.x + y.y - z.z, z.y + y.z, z.x - x.z});
    return quat_unit((ens_quat){z.x + x.z, z.y + y.z, 1 - x.x - y.y + z.z, x.y - y.x});
}

ens_affine affine_identity(void) {
    return (ens_affine){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}};
}

bool affine_equal(const ens_affine *a, const ens_affine *b) {
    return d3_equal(a->x, b->x) && d3_equal(a->y, b->y) && d3_equal(a->z, b->z) &&
           d3_equal(a->origin, b->origin);
}

ens_affine affine_mul(const ens_affine *a, const ens_affine *b) {
    return (ens_affine){affine_vector(a, b->x), affine_vector(a, b->y), affine_vector(a, b->z),
                        affine_point(a, b->origin)};
}

double affine_determinant(const ens_affine *m) { return d3_dot(m->x, d3_cross(m->y, m->z)); }

static ens_affine cofactors_times(const ens_affine *m, double factor) {
    return (ens_affine){.x = d3_scale(d3_cross(m->y, m->z), factor),
                        .y = d3_scale(d3_cross(m->z, m->x), factor),
                        .z = d3_scale(d3_cross(m->x, m->y), factor)};
}

bool affine_invert(const ens_affine *m, ens_affine *inverse) {
    double reciprocal = 1 / affine_determinant(m);
    if (!isfinite(reciprocal)) {
        *inverse = affine_identity();
        return false;
    }
    ens_affine rows = cofactors_times(m, reciprocal);
    ens_affine result = {.x = {rows.x.x, rows.y.x, rows.z.x},
                         .y = {rows.x.y, rows.y.y, rows.z.y},
                         .z = {rows.x.z, rows.y.z, rows.z.z}};
    result.origin = d3_neg(affine_vector(&result, m->origin));
    *inverse = result;
    return true;
}

ens_affine affine_for_normals(const ens_affine *m) {
    return cofactors_times(m, affine_determinant(m) < 0 ? -1 : 1);
}

ens_box affine_box(const ens_affine *m, ens_box box) {
    ens_box moved = box_empty();
    for (int corner = 0; corner < 8 && !box_is_empty(box); corner++) {
        ens_d3 p = d3(corner & 1 ? box.high.x : box.low.x, corner & 2 ? box.high.y : box.low.y,
                      corner & 4 ? box.high.z : box.low.z);
        moved = box_with(moved, to_v3(affine_point(m, p)));
    }
    return moved;
}

ens_affine affine_from_trs(ens_trs trs) {
    return (ens_affine){quat_rotate(trs.rotation, d3(trs.scale.x, 0, 0)),
                        quat_rotate(trs.rotation, d3(0, trs.scale.y, 0)),
                        quat_rotate(trs.rotation, d3(0, 0, trs.scale.z)), trs.translation};
}

ens_affine affine_rigid(ens_quat rotation, ens_d3 translation) {
    return affine_from_trs((ens_trs){translation, rotation, {1, 1, 1}});
}

// Makes the axes unit and perpendicular, starting from the longest, so that axes which a zero
// scale has wiped out are rebuilt from the others.
static void straighten(ens_d3 axes[3]) {
    int first = 0;
    for (int i = 1; i < 3; i++)
        if (d3_length(axes[i]) > d3_length(axes[first]))
            first = i;
    ens_d3 *a = &axes[first], *b = &axes[(first + 1) % 3], *c = &axes[(first + 2) % 3];
    if (!(d3_length(*a) > 0)) {
        axes[0] = d3(1, 0, 0), axes[1] = d3(0, 1, 0), axes[2] = d3(0, 0, 1);
        return;
    }
    *a = d3_unit(*a);
    ens_d3 normal = d3_cross(*a, *b);
    *b = d3_unit(d3_cross(d3_length(normal) > 0 ? normal : *c, *a));
    if (!(d3_length(*b) > 0))
        *b = d3_perpendicular(*a);
    *c = d3_cross(*a, *b);
}

ens_trs affine_to_trs(const ens_affine *m) {
    double mirror = affine_determinant(m) < 0 ? -1 : 1;
    ens_d3 axes[3] = {d3_scale(m->x, mirror), m->y, m->z};
    ens_d3 scale = d3(mirror * d3_length(m->x), d3_length(m->y), d3_length(m->z));
    straighten(axes);
    return (ens_trs){m->origin, quat_from_axes(axes[0], axes[1], axes[2]), scale};
}

ens_affine affine_blend(const ens_affine *a, const ens_affine *b, double t) {
    if (t == 0 || affine_equal(a, b))
        return *a;
    if (t == 1)
        return *b;
    ens_quat from = affine_to_trs(a).rotation, to = affine_to_trs(b).rotation;
    ens_quat turn = quat_slerp(from, to, t);
    ens_quat carry_a = quat_mul(turn, quat_inverse(from)),
             carry_b = quat_mul(turn, quat_inverse(to));
    return (ens_affine){d3_lerp(quat_rotate(carry_a, a->x), quat_rotate(carry_b, b->x), t),
                        d3_lerp(quat_rotate(carry_a, a->y), quat_rotate(carry_b, b->y), t),
                        d3_lerp(quat_rotate(carry_a, a->z), quat_rotate(carry_b, b->z), t),
                        d3_lerp(a->origin, b->origin, t)};
}
