// A red onion is slit, rolled over, slit again, and then cut across, which sets the dice free.
#include "base/random.h"
#include "samples/kitchen/props.h"
#include "samples/kitchen/stage.h"
#include "samples/sample.h"

enum { SLITS = 6, CROSS_CUTS = 4 };

#define RADIUS 0.034
#define HALF_LENGTH 0.032
#define DIE 0.009
#define SLIT_END (-0.015) // along the onion; the root holds the rest together
#define SLIT_PITCH 0.27   // radians that the tip is lowered
#define LIFT 0.076
#define BITE 0.001 // into the board

// In seconds.
#define SLIT_TIME (5 / 24.0)
#define CROSS_TIME (10 / 24.0)
#define PAUSE (8 / 24.0)
#define FIRST_SLITS (2 / 24.0)
#define SECOND_SLITS (FIRST_SLITS + SLITS * SLIT_TIME + PAUSE)
#define FIRST_CROSS (SECOND_SLITS + SLITS * SLIT_TIME + PAUSE)
#define SECONDS 6.0

// ---- The onion, with its root at -y

static double scale_noise(uint64_t seed, double u, double v, double around, double along) {
    return ens_noise(seed,
                     d3(around * cos(2 * ENS_PI * u), along * v, around * sin(2 * ENS_PI * u)));
}

static ens_d3 onion_point(const void *user, double u, double v) {
    (void)user;
    const double out = pow(sin(ENS_PI * v), 0.92);
    const double radius = RADIUS * out * (1 + 0.012 * scale_noise(1, u, v, 1.5, 1));
    const double neck = 0.011 * pow(ens_smoothstep(0.72, 1, v), 2);
    return d3(radius * sin(2 * ENS_PI * u), neck - HALF_LENGTH * cos(ENS_PI * v),
              radius * cos(2 * ENS_PI * u));
}

static ens_d3 onion_color(const void *user, double u, double v) {
    (void)user;
    ens_d3 color = d3_lerp(d3(0.36, 0.08, 0.2), d3(0.58, 0.18, 0.33),
                           0.5 + 0.6 * scale_noise(2, u, v, 2.5, 1.5));
    const double vein = pow(fabs(cos(ENS_PI * (44 * u + 0.5 * scale_noise(3, u, v, 3, 2)))), 14);
    color = d3_lerp(color, d3(0.78, 0.42, 0.6), 0.4 * vein);
    color = d3_lerp(color, d3(0.3, 0.04, 0.19), 0.25 + 0.25 * scale_noise(4, u, v, 30, 2));
    const double dry = ens_smoothstep(0.09, 0.05, v) + ens_smoothstep(0.92, 1, v);
    return d3_lerp(color, d3(0.74, 0.62, 0.46), dry);
}

static ensue_status make_onion(ens_arena *arena, ens_object **onion) {
    ens_prop prop = {arena};
    ens_material *skin = ens_prop_material(&prop, "Onion", d3(1, 1, 1), 0.27);
    ENS_TRY(ens_prop_paint(&prop, skin, onion_color, NULL, 768, 256));
    ENS_TRY(ens_prop_add(&prop, onion_point, NULL, ENS_WRAP_SPHERE, 44, 30, 180));
    return ens_prop_finish(&prop, "Onion", onion);
}

// ---- The performance

static double rolled(double time) {
    return ens_smoothstep(SECOND_SLITS - PAUSE, SECOND_SLITS, time);
}

// It lies with its root at -x, and rolls towards the camera.
static ens_trs onion_at(double time) {
    const double angle = ENS_PI / 2 * rolled(time);
    return (ens_trs){d3(0, RADIUS, RADIUS * (angle - ENS_PI / 2)),
                     quat_mul(quat_about(d3(1, 0, 0), angle), quat_about(d3(0, 0, 1), -ENS_PI / 2)),
                     d3(1, 1, 1)};
}

// How high the knife is, from 0 to 1, and which stroke it is aimed for.
typedef struct beat {
    double lift, stroke;
} beat;

static beat beat_at(double time, double start, double period, int count) {
    const double passed = ens_clamp((time - start) / period, 0, count);
    const double nearest_top = round(passed);
    const double stroke = nearest_top - 1 + ens_smoothstep(-0.1, 0.1, passed - nearest_top);
    return (beat){(1 + cos(2 * ENS_PI * passed)) / 2, ens_clamp(stroke, 0, count - 1)};
}

// The tip points at the root. The first slits go away from the camera, and the second come back.
static ens_trs slitting(double time) {
    const bool second = time > SECOND_SLITS;
    const beat now = beat_at(time, second ? SECOND_SLITS : FIRST_SLITS, SLIT_TIME, SLITS);
    const double across = (second ? 1 : -1) * DIE * (now.stroke - (SLITS - 1) / 2.0);
    const ens_quat turn =
        quat_mul(quat_about(d3(0, 1, 0), -ENS_PI / 2), quat_about(d3(1, 0, 0), SLIT_PITCH));
    const ens_d3 tip = quat_rotate(turn, d3(0, ens_knife_belly(1), ENS_BLADE_LENGTH));
    return (ens_trs){d3(SLIT_END - tip.x, ens_knife_clearance(SLIT_PITCH) - BITE + LIFT * now.lift,
                        onion_at(time).translation.z + across),
                     turn, d3(1, 1, 1)};
}

// From the far side, so that the handle hides nothing.
static ens_trs crossing(double time) {
    const beat now = beat_at(time, FIRST_CROSS, CROSS_TIME, CROSS_CUTS);
    const double away = ens_smoothstep(FIRST_CROSS + CROSS_CUTS * CROSS_TIME - 0.1, SECONDS, time);
    const double pitch = 0.02 + 0.1 * now.lift - 0.2 * away;
    const double along = SLIT_END + DIE * (CROSS_CUTS - now.stroke);
    return (ens_trs){d3(along - 0.03 * away, ens_knife_clearance(pitch) - BITE + LIFT * now.lift,
                        -0.055 - 0.015 * now.lift - 0.03 * away),
                     quat_about(d3(1, 0, 0), pitch), d3(1, 1, 1)};
}

static ens_trs knife_at(double time) {
    const double share = ens_smoothstep(FIRST_CROSS - PAUSE, FIRST_CROSS, time);
    const ens_trs from = slitting(time), to = crossing(time);
    return (ens_trs){d3_lerp(from.translation, to.translation, share),
                     quat_slerp(from.rotation, to.rotation, share), d3(1, 1, 1)};
}

static ensue_status build(ensue_context *context, ens_arena *arena, ens_scene *scene) {
    ens_object *board, *knife, *onion;
    ENS_TRY(ens_prop_board(arena, &board));
    ENS_TRY(ens_prop_knife(arena, &knife));
    ENS_TRY(make_onion(arena, &onion));
    const ens_kitchen_role roles[] = {{board}, {knife, knife_at}, {onion, onion_at}};
    const ens_kitchen_view view = {{0.022, 0.03, -0.008}, 0.8, 0.46, 0.46};
    return ens_kitchen_stage(context, arena, roles, ENS_COUNT(roles), view, SECONDS, scene);
}

const ens_sample ens_onion_sample = {"onion", "A red onion is slit both ways and diced", build};
