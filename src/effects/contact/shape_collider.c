// Planes, ellipsoids, and rounded boxes and cylinders. All are convex, and none has triangles.
#include "effects/contact/collider.h"

typedef struct shape_collider {
    ensue_shape shape;
    ens_affine from_world, to_world; // to and from a frame that is turned but not scaled
    ens_d3 radii;
    double rounding; // the radius of a box's edges or a cylinder's rims
} shape_collider;

// Distances are negative inside, and come with the outward normal at the nearest place.

// To a box with rounded edges, in the corner where all coordinates are positive.
static double box_distance(ens_d3 point, ens_d3 radii, double rounding, ens_d3 *normal) {
    const ens_d3 out = d3_add(d3_sub(point, radii), d3(rounding, rounding, rounding));
    const ens_d3 beyond = d3_max(out, d3(0, 0, 0));
    if (d3_length(beyond) > 0) {
        *normal = d3_unit(beyond);
        return d3_length(beyond) - rounding;
    }
    const int axis = out.x >= out.y && out.x >= out.z ? 0 : out.y >= out.z ? 1 : 2;
    *normal = d3(axis == 0, axis == 1, axis == 2);
    return d3_at(out, axis) - rounding;
}

// An oval cylinder is measured as a round one of its lesser radius, which is exact on its surface.
static double cylinder_distance(const shape_collider *shape, ens_d3 point, ens_d3 *normal) {
    const double radius = fmin(shape->radii.x, shape->radii.z);
    const ens_d3 squeeze = d3(radius / shape->radii.x, 0, radius / shape->radii.z);
    const ens_d3 across = d3_mul(point, squeeze);
    ens_d3 flat;
    const double distance =
        box_distance(d3(d3_length(across), point.y, 0), d3(radius, shape->radii.y, INFINITY),
                     shape->rounding, &flat);
    const ens_d3 outwards = d3_length(across) > 0 ? d3_unit(across) : d3(1, 0, 0);
    *normal = d3_madd(d3(0, flat.y, 0), d3_mul(outwards, squeeze), flat.x);
    return distance;
}

// The nearest place is radii^2 * point / (radii^2 + t), for the t that puts it on the surface.
// Newton's steps reach that from below without overshooting (Eberly, "Distance from a Point to an
// Ellipse, an Ellipsoid, or a Hyperellipsoid").
static double ellipsoid_distance(ens_d3 point, ens_d3 radii, ens_d3 *normal) {
    const ens_d3 squared = d3_mul(radii, radii);
    const ens_d3 scaled = d3_mul(radii, d3_max(point, d3_scale(radii, 1e-6)));
    double t = fmax(scaled.x - squared.x, fmax(scaled.y - squared.y, scaled.z - squared.z));
    ens_d3 unit = {0};
    for (int i = 0; i < 64; i++) {
        const ens_d3 inverse = d3(1 / (squared.x + t), 1 / (squared.y + t), 1 / (squared.z + t));
        unit = d3_mul(scaled, inverse);
        const double length = d3_length(unit);
        if (length < 1 + 1e-8)
            break;
        t += (length - 1) * length * length / d3_dot(d3_mul(unit, unit), inverse);
    }
    *normal = d3_unit(d3(unit.x / radii.x, unit.y / radii.y, unit.z / radii.z));
    return copysign(d3_distance(point, d3_mul(unit, radii)), t);
}

// In the shape's frame. `gradient` is the normal, or shorter where the distance is too small.
static double local_distance(const shape_collider *shape, ens_d3 point, ens_d3 *gradient) {
    if (shape->shape == ENSUE_SHAPE_PLANE) {
        *gradient = d3(0, 1, 0);
        return point.y;
    }
    const ens_d3 signs = d3(copysign(1, point.x), copysign(1, point.y), copysign(1, point.z));
    point = d3_mul(point, signs);
    const double distance = shape->shape == ENSUE_SHAPE_ELLIPSOID
                                ? ellipsoid_distance(point, shape->radii, gradient)
                            : shape->shape == ENSUE_SHAPE_BOX
                                ? box_distance(point, shape->radii, shape->rounding, gradient)
                                : cylinder_distance(shape, point, gradient);
    *gradient = d3_mul(*gradient, signs);
    return distance;
}

static ens_d3 over_radii(const shape_collider *shape, ens_d3 a) {
    return d3(a.x / shape->radii.x, a.y / shape->radii.y, a.z / shape->radii.z);
}

static bool contains(const ensue_collider *collider, ens_v3 point) {
    const shape_collider *shape = collider->geometry;
    ens_d3 local = affine_point(&shape->from_world, to_d3(point)), gradient;
    return shape->shape == ENSUE_SHAPE_ELLIPSOID ? d3_length(over_radii(shape, local)) < 1
                                                 : local_distance(shape, local, &gradient) < 0;
}

static ens_v3 world_normal(const shape_collider *shape, ens_d3 gradient) {
    return to_v3(d3_unit(affine_vector(&shape->to_world, gradient)));
}

static bool nearest(const ensue_collider *collider, ens_v3 point, float limit,
                    ens_collider_hit *hit) {
    const shape_collider *shape = collider->geometry;
    ens_d3 gradient;
    double distance =
        local_distance(shape, affine_point(&shape->from_world, to_d3(point)), &gradient);
    distance /= d3_length(gradient);
    hit->normal = world_normal(shape, gradient);
    hit->point = v3_madd(point, hit->normal, (float)-distance);
    hit->distance = (float)fabs(distance);
    return hit->distance <= limit;
}

// Newton's steps from outside never pass the first crossing of a convex shape. `way` is 1 or -1.
static double approach(const shape_collider *shape, ens_d3 origin, ens_d3 direction, double along,
                       double way) {
    for (int i = 0; i < 32; i++) {
        ens_d3 gradient;
        const double distance = local_distance(shape, d3_madd(origin, direction, along), &gradient);
        const double closing = -way * d3_dot(gradient, direction);
        if (distance < 1e-9 * d3_length(shape->radii))
            break;
        if (closing <= 0)
            return NAN;
        along += way * distance / closing;
    }
    return along;
}

// Where a line enters and leaves the shape; NaN where it does not.
static void cross_line(const shape_collider *shape, ens_d3 origin, ens_d3 direction,
                       double along[2]) {
    if (shape->shape == ENSUE_SHAPE_PLANE) {
        along[0] = along[1] = direction.y != 0 ? -origin.y / direction.y : NAN;
    } else if (shape->shape == ENSUE_SHAPE_ELLIPSOID) {
        const ens_d3 start = over_radii(shape, origin), step = over_radii(shape, direction);
        const double squared = d3_dot(step, step), middle = -d3_dot(start, step) / squared;
        const double half = sqrt(middle * middle - (d3_dot(start, start) - 1) / squared);
        along[0] = middle - half;
        along[1] = middle + half;
    } else {
        const double middle = -d3_dot(origin, direction), radius = d3_length(shape->radii);
        along[0] = approach(shape, origin, direction, middle - radius, 1);
        along[1] = isnan(along[0]) ? NAN : approach(shape, origin, direction, middle + radius, -1);
    }
}

static bool cast(const ensue_collider *collider, ens_v3 origin, ens_v3 direction, float from,
                 float to, ens_collider_hit *hit) {
    const shape_collider *shape = collider->geometry;
    const ens_d3 start = affine_point(&shape->from_world, to_d3(origin));
    const ens_d3 heading = affine_vector(&shape->from_world, to_d3(direction));
    double along[2];
    cross_line(shape, start, heading, along);
    const double first = along[0] >= from ? along[0] : along[1];
    if (!(first >= from && first <= to))
        return false;
    const ens_d3 place = d3_madd(start, heading, first);
    ens_d3 gradient = over_radii(shape, over_radii(shape, place));
    if (shape->shape != ENSUE_SHAPE_ELLIPSOID)
        local_distance(shape, place, &gradient);
    *hit = (ens_collider_hit){v3_madd(origin, direction, (float)first),
                              world_normal(shape, gradient), (float)first};
    return true;
}

static ens_collider_side side(const ensue_collider *collider, ens_box box) {
    const shape_collider *shape = collider->geometry;
    ens_d3 centre = affine_point(&shape->from_world, to_d3(box_centre(box))), gradient;
    const double radius = box_diagonal(box) / 2;
    if (shape->shape != ENSUE_SHAPE_PLANE && d3_length(centre) > d3_length(shape->radii) + radius)
        return ENS_CLEAR;
    const double distance = local_distance(shape, centre, &gradient);
    return distance > radius ? ENS_CLEAR : distance < -radius ? ENS_SUNK : ENS_ASTRIDE;
}

// A sheared sphere is still an ellipsoid. Turning the sphere first, until the transform's columns
// are at right angles, finds its axes (one-sided Jacobi rotations).
static void square_up(ens_d3 axes[3]) {
    for (int i = 0; i < 18; i++) {
        ens_d3 *a = &axes[i % 3], *b = &axes[(i + 1) % 3];
        const double angle = atan2(2 * d3_dot(*a, *b), d3_dot(*a, *a) - d3_dot(*b, *b)) / 2;
        const ens_d3 turned = d3_madd(d3_scale(*a, cos(angle)), *b, sin(angle));
        *b = d3_madd(d3_scale(*b, cos(angle)), *a, -sin(angle));
        *a = turned;
    }
}

static void prepare(ensue_collider *collider, const struct ens_flesh *skin) {
    (void)skin;
    shape_collider *shape = collider->geometry;
    const ens_affine *m = &collider->to_world;
    const bool is_plane = shape->shape == ENSUE_SHAPE_PLANE;
    ens_d3 axes[3] = {m->x, m->y, m->z};
    if (shape->shape == ENSUE_SHAPE_ELLIPSOID)
        square_up(axes);
    ens_d3 up = d3_unit(d3_cross(axes[2], axes[0])), right = d3_unit(axes[0]);
    up = d3_dot(up, axes[1]) < 0 ? d3_neg(up) : up;
    shape->to_world = (ens_affine){right, up, d3_cross(right, up), m->origin};
    shape->radii =
        is_plane ? d3(1, 1, 1) : d3(d3_length(axes[0]), d3_length(axes[1]), d3_length(axes[2]));
    const double least = fmin(shape->radii.x, fmin(shape->radii.y, shape->radii.z));
    shape->rounding = collider->settings.roundness * least;

    collider->is_void = !affine_invert(&shape->to_world, &shape->from_world) || !(least > 0);
    collider->is_endless = is_plane;
    collider->is_flat = is_plane || collider->inverted;
    collider->up = is_plane ? to_v3(up) : v3(0, 0, 0);
    collider->bulk = (float)least;
    collider->breadth = 2 * ens_middle_of(to_v3(shape->radii));
}

ensue_status ensue_collider_create_shape(ensue_context *context, ensue_shape shape,
                                         ensue_collider **collider) {
    static const ens_collider_kind SHAPE = {prepare, contains, nearest, cast, side};
    *collider = NULL;
    if ((unsigned)shape > ENSUE_SHAPE_CYLINDER)
        return ens_fail(context, ENSUE_BAD_SETTING, "there is no collider shape %d", (int)shape);
    *collider = ens_collider_new(context, &SHAPE, sizeof(shape_collider));
    if (!*collider)
        return ENSUE_NO_MEMORY;
    ((shape_collider *)(*collider)->geometry)->shape = shape;
    return ENSUE_OK;
}
