#include "effects/chop/motion/launch.h"

#include "base/random.h"

// Speeds are in units of sqrt(gravity * height), so that they suit a piece of any size.
#define NUDGE 0.08         // parts any piece from the blade
#define SPARE_SPIN 0.3     // beyond what just tips a slice over
#define THICKEST_SLICE 0.6 // of its height; a stubbier piece is left standing
#define UPRIGHT 0.7        // the sine of the least slope at which a slice can be said to stand
#define WEDGE_TILT 0.5     // radians through which it is kept going
#define WEDGE_STRENGTH 6.0 // in its own weights

double ens_piece_reach(const ens_piece *piece, ens_d3 direction) {
    double farthest = 0;
    for (uint32_t p = 0; p < piece->mesh.point_count; p++)
        farthest = fmax(farthest,
                        d3_dot(d3_sub(to_d3(piece->mesh.points[p]), piece->centroid), direction));
    return farthest;
}

// The same along a direction in the world.
static double reach(const ens_piece *piece, ens_d3 direction) {
    const ens_affine *placed = &piece->release;
    return ens_piece_reach(piece, d3(d3_dot(placed->x, direction), d3_dot(placed->y, direction),
                                     d3_dot(placed->z, direction)));
}

// A standing slice is tipped about its outer bottom edge, with the energy to lift its centroid
// over that edge and some to spare.
static void topple(const ens_piece *piece, ens_d3 gravity, double yaw, ens_launch *launch) {
    const ens_affine for_normals = affine_for_normals(&piece->release);
    const ens_d3 away = d3_unit(affine_vector(&for_normals, piece->away));
    const ens_d3 up = d3_unit(d3_neg(gravity)), axis = d3_cross(up, away);
    const double pull = d3_length(gravity);
    const double rise = reach(piece, d3_neg(up)), overhang = reach(piece, away);
    const double height = rise + reach(piece, up);
    const double thickness = overhang + reach(piece, d3_neg(away));
    const double speed = sqrt(pull * height);
    ens_velocity *kick = &launch->kick;
    kick->linear = d3_scale(away, NUDGE * speed);
    if (d3_length(axis) < UPRIGHT || thickness >= THICKEST_SLICE * height)
        return;

    const double arm = hypot(rise, overhang);
    const double inertia = 4.0 / 3 * arm * arm; // of a kilogram of slab, about the edge
    const double spin = sqrt(2 * pull * (arm - rise) / inertia) + SPARE_SPIN * speed / height;
    kick->linear = d3_madd(kick->linear, away, spin * rise);
    kick->angular = d3_scale(d3_madd(d3_unit(axis), up, yaw), spin);
    launch->seconds_left = WEDGE_TILT / spin;
    launch->most_acceleration = WEDGE_STRENGTH * pull;
    launch->most_turning = WEDGE_STRENGTH * pull / rise;
}

// A tooth holds its shred back from the food, and turns it out through the grater's plate.
static void drop_through(const ens_piece *piece, ens_d3 gravity, ens_random *random,
                         ens_launch *launch) {
    const double held_back = 0.75, push = 0.3, tumble = 0.5;
    const double length = 2 * ens_piece_reach(piece, piece->pass->stroke.direction);
    const double speed = sqrt(d3_length(gravity) * length);
    const ens_d3 away = d3_unit(affine_vector(&piece->release, piece->away));
    ens_d3 axis;
    axis.x = ens_random_range(random, -1, 1);
    axis.y = ens_random_range(random, -1, 1);
    axis.z = ens_random_range(random, -1, 1);
    launch->kick.linear =
        d3_madd(d3_scale(away, push * speed), launch->inherited.linear, -held_back);
    launch->kick.angular = d3_scale(axis, length > 0 ? tumble * speed / length : 0);
}

// Without a knife the axes are the world's.
static ensue_status given_kick(const ens_mover *knife, const ens_chop_settings *settings,
                               double time, ens_velocity *kick) {
    ens_affine axes = affine_identity();
    if (knife) {
        ENS_TRY(ens_mover_motion(knife, time, &axes));
        axes = affine_mul(&axes, &knife->rest_to_world);
        axes = (ens_affine){d3_unit(axes.x), d3_unit(axes.y), d3_unit(axes.z)};
    }
    if (d3_finite(settings->push))
        kick->linear = affine_vector(&axes, settings->push);
    if (d3_finite(settings->spin)) // a mirrored knife turns things the other way
        kick->angular = d3_scale(affine_vector(&axes, settings->spin),
                                 copysign(ENS_PI / 180, affine_determinant(&axes)));
    return ENSUE_OK;
}

ensue_status ens_launch_begin(const ens_chop *chop, const ens_chop_settings *settings,
                              const ens_piece *piece, double time, ens_d3 gravity,
                              ens_launch *launch) {
    if (settings->knife_action == ENS_KNIFE_COLLIDES)
        return ENSUE_OK;
    ens_random random = ens_random_stream(chop->shot->seed, (uint64_t)piece->number);
    const double strength = 1 + settings->variation * ens_random_range(&random, -1, 1);
    const double yaw = 2 * settings->variation * ens_random_range(&random, -1, 1);
    if (d3_finite(settings->push) || d3_finite(settings->spin))
        ENS_TRY(given_kick(ens_piece_knife(chop, piece), settings, time, &launch->kick));
    else if (piece->pass && piece->pass->kind == ENS_PASS_BLOW)
        launch->kick = (ens_velocity){d3_scale(piece->blow, 1 / chop->shot->time_scale),
                                      d3_scale(piece->blow_spin, 1 / chop->shot->time_scale)};
    else if (piece->pass && piece->pass->kind == ENS_PASS_SHRED)
        drop_through(piece, gravity, &random, launch);
    else
        topple(piece, gravity, yaw, launch);
    launch->kick.linear = d3_scale(launch->kick.linear, strength);
    launch->kick.angular = d3_scale(launch->kick.angular, strength);
    return ENSUE_OK;
}

ens_velocity ens_launch_velocity(const ens_launch *launch) {
    return (ens_velocity){d3_add(launch->inherited.linear, launch->kick.linear),
                          d3_add(launch->inherited.angular, launch->kick.angular)};
}

// Makes up, by no more than `most`, what `velocity` lacks of `wanted` along `way`.
static ens_d3 keep_up(ens_d3 velocity, ens_d3 wanted, ens_d3 way, double most) {
    way = d3_unit(way);
    return d3_madd(velocity, way, ens_clamp(d3_dot(d3_sub(wanted, velocity), way), 0, most));
}

void ens_launch_follow_through(ens_launch *launch, ens_world *world, uint32_t body, double step) {
    if (launch->seconds_left <= 0)
        return;
    launch->seconds_left -= step;
    const ens_velocity wanted = ens_launch_velocity(launch);
    ens_velocity now = ens_body_velocity(world, body);
    now.linear =
        keep_up(now.linear, wanted.linear, launch->kick.linear, launch->most_acceleration * step);
    now.angular =
        keep_up(now.angular, wanted.angular, launch->kick.angular, launch->most_turning * step);
    ens_body_set_velocity(world, body, now);
}
