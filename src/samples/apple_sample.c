// An apple turns on a spit while a paring knife works along it and takes off one long peel.
#include "base/random.h"
#include "geometry/combine.h"
#include "samples/kitchen/props.h"
#include "samples/kitchen/stage.h"
#include "samples/sample.h"

#define RADIUS 0.038
#define AXLE_HEIGHT 0.125
#define POST_AT (-0.1)
#define PEEL 0.0014
#define TURNS 4.5
#define FIRST_LATITUDE 0.86 // radians from the apple's equator; the knife works from the stalk
#define LAST_LATITUDE (-0.72)
#define KNIFE_SCALE 0.5
#define WORKING_SHARE 0.5 // of the blade's length: where it touches
#define KNIFE_BEARING 0.7 // radians from the top of the apple towards the camera

// In seconds.
#define FIRST_TOUCH 0.35
#define LAST_TOUCH 4.6
#define SECONDS 6.0

// ---- The apple, with its stalk at +y

// The distance from the core and the height: broad shoulders, and a dimple at each end.
static ens_d2 profile(double latitude) {
    const double dimple = pow(ens_smoothstep(0.9, ENS_PI / 2, fabs(latitude)), 2);
    const double height = sin(latitude) * (0.97 - (latitude > 0 ? 0.36 : 0.22) * dimple);
    return d2_scale(
        d2(cos(latitude) * (1 + 0.13 * sin(latitude) + 0.08 * pow(sin(latitude), 2)), height),
        RADIUS);
}

static ens_d3 apple_point(const void *user, double u, double v) {
    (void)user;
    const ens_d2 at = profile(ENS_PI * (v - 0.5));
    return d3(at.x * sin(2 * ENS_PI * u), at.y, at.x * cos(2 * ENS_PI * u));
}

// Red streaks over yellow, with pale specks.
static ens_d3 apple_color(const void *user, double u, double v) {
    const ens_d3 at = d3_scale(apple_point(user, u, v), 1 / RADIUS);
    const ens_d3 round = d3(sin(2 * ENS_PI * u), 0.08 * v, cos(2 * ENS_PI * u));
    const double streaks =
        0.2 * ens_noise(1, d3_scale(round, 9)) + 0.14 * ens_noise(2, d3_scale(round, 32));
    const double ripeness = 0.78 + streaks + 0.36 * ens_noise(3, d3_scale(at, 1.1)) +
                            0.08 * ens_noise(4, d3_scale(at, 20)) -
                            0.8 * ens_smoothstep(0.38, 0.5, fabs(v - 0.5));
    ens_d3 color =
        d3_lerp(d3(0.82, 0.74, 0.22), d3(0.82, 0.17, 0.1), ens_smoothstep(0.1, 0.7, ripeness));
    color = d3_lerp(color, d3(0.58, 0.04, 0.07), ens_smoothstep(0.6, 1.1, ripeness));
    return d3_lerp(color, d3(0.95, 0.75, 0.5),
                   0.6 * ens_smoothstep(0.68, 0.85, ens_noise(5, d3_scale(at, 42))));
}

// A turned part with rounded ends.
typedef struct rod {
    ens_d3 from, to;
    double radius;
} rod;

static ens_d3 rod_point(const void *user, double u, double v) {
    const rod *r = user;
    const ens_d3 way = d3_unit(d3_sub(r->to, r->from)), side = d3_perpendicular(way);
    const double along = -cos(ENS_PI * v);
    const ens_d2 round = d2_scale(ens_squircle(u, 2), r->radius * pow(1 - pow(along, 24), 0.25));
    return d3_madd(d3_madd(d3_lerp(r->from, r->to, (1 + along) / 2), side, round.x),
                   d3_cross(way, side), round.y);
}

static ensue_status add_rods(ens_prop *prop, const ens_material *material, const rod *rods,
                             size_t count) {
    for (size_t k = 0; k < count && material; k++)
        ENS_TRY(ens_prop_add(prop, rod_point, &rods[k], ENS_WRAP_SPHERE, 20, 20, 50));
    return material ? ENSUE_OK : ENSUE_NO_MEMORY;
}

static ensue_status make_apple(ens_arena *arena, ens_object **apple) {
    ens_prop prop = {arena};
    ens_material *skin = ens_prop_material(&prop, "Apple", d3(1, 1, 1), 0.28);
    ENS_TRY(ens_prop_paint(&prop, skin, apple_color, NULL, 1024, 512));
    ENS_TRY(ens_prop_add(&prop, apple_point, NULL, ENS_WRAP_SPHERE, 72, 48, 180));
    return ens_prop_finish(&prop, "Apple", apple);
}

// The axle and its crank, in the apple's space. The stalk turns with them.
static ensue_status make_spit(ens_arena *arena, ens_object **spit) {
    const double end = POST_AT - 0.022, arm = 0.03;
    const rod steel[] = {{{0, -0.02, 0}, {0, end - 0.003, 0}, 0.003},
                         {{0, -0.04, 0}, {0, -0.048, 0}, 0.008},
                         {{-0.005, end, 0}, {arm + 0.004, end, 0}, 0.003}};
    const rod grip = {{arm, end, 0}, {arm, end - 0.035, 0}, 0.007};
    const rod stalk = {{0, 0.02, 0}, {0.004, 0.046, 0}, 0.0012};
    ens_prop prop = {arena};
    ENS_TRY(add_rods(&prop, ens_prop_steel(&prop), steel, ENS_COUNT(steel)));
    ENS_TRY(add_rods(&prop, ens_prop_material(&prop, "Grip", d3(0.1, 0.09, 0.09), 0.36), &grip, 1));
    ENS_TRY(
        add_rods(&prop, ens_prop_material(&prop, "Stalk", d3(0.33, 0.22, 0.1), 0.7), &stalk, 1));
    return ens_prop_finish(&prop, "Spit", spit);
}

static ensue_status make_stand(ens_arena *arena, ens_object **stand) {
    const rod parts[] = {
        {{POST_AT, 0, 0}, {POST_AT, 0.009, 0}, 0.03},
        {{POST_AT, 0, 0}, {POST_AT, AXLE_HEIGHT, 0}, 0.008},
        {{POST_AT - 0.014, AXLE_HEIGHT, 0}, {POST_AT + 0.014, AXLE_HEIGHT, 0}, 0.011}};
    ens_prop prop = {arena};
    ENS_TRY(add_rods(&prop, ens_prop_material(&prop, "Enamel", d3(0.16, 0.42, 0.36), 0.25), parts,
                     ENS_COUNT(parts)));
    return ens_prop_finish(&prop, "Stand", stand);
}

// ---- The performance

// Its stalk points along +x, and its top comes towards the camera. It slows to a stop at the end.
static ens_trs apple_at(double time) {
    const double braking = ens_clamp(time - LAST_TOUCH, 0, 1);
    const double running = fmin(time, LAST_TOUCH) + braking - braking * braking / 2;
    const double angle = 2 * ENS_PI * TURNS * running / (LAST_TOUCH - FIRST_TOUCH);
    return (ens_trs){d3(0, AXLE_HEIGHT, 0),
                     quat_mul(quat_about(d3(1, 0, 0), angle), quat_about(d3(0, 0, 1), -ENS_PI / 2)),
                     d3(1, 1, 1)};
}

// The blade is a tangent to the apple's profile, just under the skin, with its handle towards +x.
static ens_trs knife_at(double time) {
    const double done = ens_clamp((time - FIRST_TOUCH) / (LAST_TOUCH - FIRST_TOUCH), 0, 1);
    const double latitude = ens_lerp(FIRST_LATITUDE, LAST_LATITUDE, done);
    const ens_d2 skin = profile(latitude), slope = d2_sub(profile(latitude + 1e-3), skin);
    const double lift = 0.02 * pow(ens_smoothstep(FIRST_TOUCH + 0.15, 0, time), 2);
    const double leave = 0.022 * pow(ens_smoothstep(LAST_TOUCH - 0.15, LAST_TOUCH + 0.8, time), 2);
    const ens_d3 up = d3(0, cos(KNIFE_BEARING), sin(KNIFE_BEARING));
    ens_affine axes = {.y = d3(0, -up.z, up.y),
                       .z = d3_neg(d3_unit(d3_madd(d3(slope.y, 0, 0), up, slope.x)))};
    axes.x = d3_cross(axes.y, axes.z);
    const ens_d3 outward = d3_dot(axes.x, up) > 0 ? axes.x : d3_neg(axes.x);
    const ens_d3 touch =
        d3_madd(d3_madd(d3(skin.y, AXLE_HEIGHT, 0), up, skin.x + leave), outward, lift - PEEL);
    const ens_d3 working = d3(0, ens_knife_belly(WORKING_SHARE), WORKING_SHARE * ENS_BLADE_LENGTH);
    axes.origin = d3_madd(touch, affine_vector(&axes, working), -KNIFE_SCALE);
    return affine_to_trs(&axes);
}

static ensue_status build(ensue_context *context, ens_arena *arena, ens_scene *scene) {
    ens_object *board, *knife, *apple, *spit, *stand;
    ENS_TRY(ens_prop_board(arena, &board));
    ENS_TRY(ens_prop_knife(arena, &knife));
    ENS_TRY(make_apple(arena, &apple));
    ENS_TRY(make_spit(arena, &spit));
    ENS_TRY(make_stand(arena, &stand));
    // A paring knife is narrow for its length.
    const ens_affine smaller = {
        {KNIFE_SCALE, 0, 0}, {0, 0.7 * KNIFE_SCALE, 0}, {0, 0, KNIFE_SCALE}};
    ENS_TRY(ens_mesh_transform(arena, &knife->mesh, &smaller, &knife->mesh));
    const ens_kitchen_role roles[] = {
        {board}, {stand}, {spit, apple_at}, {knife, knife_at}, {apple, apple_at}};
    const ens_kitchen_view view = {{-0.005, 0.072, 0.03}, 0.3, 0.3, 0.62};
    return ens_kitchen_stage(context, arena, roles, ENS_COUNT(roles), view, SECONDS, scene);
}

const ens_sample ens_apple_sample = {"apple", "An apple on a spit is peeled in one ribbon", build};
