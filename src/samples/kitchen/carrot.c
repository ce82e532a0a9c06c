// A plump carrot with its feathery leaves.
#include "base/random.h"
#include "samples/kitchen/props.h"

#define CROWN_RADIUS 0.0215
#define TIP_RADIUS 0.015 // before the tip rounds off
#define GROOVE_DEPTH 0.0006
enum { FRONDS = 7, BRANCH_PAIRS = 6, LEAFLET_PAIRS = 3 };

// ---- The root

// Rows crowd towards the rounded ends.
static double share_of_length(double v) { return ens_lerp(v, ens_smoothstep(0, 1, v), 0.8); }

// Noise that joins up round the root.
static double skin_noise(uint64_t seed, double u, double share, double around, double along) {
    return ens_noise(seed, d3_add(d3_scale(d3(0, cos(2 * ENS_PI * u), sin(2 * ENS_PI * u)), around),
                                  d3(along * share, 0, 0)));
}

// 0 to 1: the creases that run part of the way round.
static double groove(uint64_t seed, double u, double share) {
    return ens_smoothstep(0.3, 0.75, skin_noise(seed, u, share, 0.8, 46));
}

static ens_d3 root_point(const void *user, double u, double v) {
    const uint64_t seed = *(const uint64_t *)user;
    const double share = share_of_length(v), taper = ens_lerp(CROWN_RADIUS, TIP_RADIUS, share);
    const double shoulder = fmax(1 - share / 0.085, 0), tip = fmax(share - 0.84, 0) / 0.16;
    const double fullness =
        sqrt(fmax(1 - shoulder * shoulder, 0)) * pow(fmax(1 - tip * tip, 0), 0.62);
    const double radius = fullness * (taper * (1 + 0.035 * skin_noise(seed + 1, u, share, 0.7, 7)) -
                                      GROOVE_DEPTH * groove(seed, u, share));
    return d3(share * ENS_CARROT_LENGTH, 1.02 * taper + radius * cos(2 * ENS_PI * u),
              radius * sin(2 * ENS_PI * u) + 0.003 * sin(4 * share));
}

static ens_d3 skin_color(const void *user, double u, double v) {
    const uint64_t seed = *(const uint64_t *)user;
    const double share = share_of_length(v);
    ens_d3 color = d3_lerp(d3(0.9, 0.37, 0.05), d3(0.97, 0.48, 0.09),
                           0.5 + 0.5 * skin_noise(seed + 2, u, share, 1.6, 22));
    color = d3_lerp(color, d3(0.72, 0.27, 0.05), 0.55 * groove(seed, u, share));
    const double scar = ens_smoothstep(0.42, 0.7, skin_noise(seed + 3, u, share, 1.5, 130));
    color = d3_lerp(color, d3(1, 0.72, 0.45), 0.5 * scar);
    return d3_lerp(color, d3(0.4, 0.42, 0.12), ens_smoothstep(0.014, 0.002, share));
}

// ---- The leaves

// A quadratic curve that is thickened into a stalk or widened into a leaflet.
typedef struct sprig {
    ens_d3 base, bend, end;
    double width;
} sprig;

static ens_d3 sprig_at(const sprig *s, double share) {
    return d3_lerp(d3_lerp(s->base, s->bend, share), d3_lerp(s->bend, s->end, share), share);
}

static ens_d3 sprig_heading(const sprig *s, double share) {
    return d3_unit(d3_lerp(d3_sub(s->bend, s->base), d3_sub(s->end, s->bend), share));
}

static ens_d3 sprig_side(const sprig *s, double share) {
    return d3_unit(d3_cross(sprig_heading(s, share), d3(0, 1, 0)));
}

static ens_d3 stalk_point(const void *user, double u, double v) {
    const sprig *s = user;
    const ens_d3 side = sprig_side(s, v), up = d3_cross(sprig_heading(s, v), side);
    const ens_d2 round = d2_scale(ens_squircle(u, 2), s->width * (1 - 0.8 * v));
    return d3_madd(d3_madd(sprig_at(s, v), side, round.x), up, round.y);
}

// Pointed, and folded along its middle.
static ens_d3 leaflet_point(const void *user, double u, double v) {
    const sprig *s = user;
    const double out = (2 * u - 1) * s->width * (0.04 + sin(ENS_PI * pow(v, 1.2)));
    return d3_add(d3_madd(sprig_at(s, v), sprig_side(s, v), out), d3(0, 0.4 * fabs(out), 0));
}

// A shoot that leaves its parent to one `side` (-1 or 1), or carries it on (0).
static sprig shoot(const sprig *parent, double share, int side, double length, double width,
                   ens_random *random) {
    ens_d3 way = d3_madd(sprig_heading(parent, share), sprig_side(parent, share),
                         side * ens_random_range(random, 0.7, 1.15));
    way.y += ens_random_range(random, -0.1, 0.5);
    way = d3_scale(d3_unit(way), length * ens_random_range(random, 0.85, 1.15));
    const ens_d3 base = sprig_at(parent, share);
    ens_d3 end = d3_add(base, way);
    end.y = fmax(end.y - 0.2 * length, 0.001);
    return (sprig){base, d3_madd(base, way, 0.5), end, width};
}

static ensue_status add_branch(ens_prop *prop, const sprig *branch, ens_random *random) {
    ENS_TRY(ens_prop_add(prop, stalk_point, branch, ENS_WRAP_TUBE, 3, 3, 180));
    const double length = d3_distance(branch->base, branch->end);
    for (int k = 0; k <= 2 * LEAFLET_PAIRS; k++) {
        const int pair = k / 2, side = pair == LEAFLET_PAIRS ? 0 : 2 * (k % 2) - 1;
        const double share = 0.25 + 0.7 * pair / LEAFLET_PAIRS;
        const double size = (0.005 + 0.3 * length) * (1.15 - 0.45 * share);
        const sprig leaflet = shoot(branch, share, side, size, 0.16 * size, random);
        ENS_TRY(ens_prop_add(prop, leaflet_point, &leaflet, ENS_WRAP_SHEET, 2, 3, 180));
    }
    return ENSUE_OK;
}

static sprig frond_stalk(uint64_t seed, int index) {
    ens_random random = ens_random_stream(seed, (uint64_t)index);
    const double fan = 2.0 * index / (FRONDS - 1) - 1, lift = index % 2;
    const double length = ens_random_range(&random, 0.095, 0.135);
    const ens_d3 base = d3(0.003, CROWN_RADIUS + 0.004 * lift - 0.001, 0.004 * fan);
    return (sprig){base, d3_add(base, d3(-0.5 * length, 0.002 + 0.014 * lift, 0.008 * fan)),
                   d3(-length, 0.006 + lift * ens_random_range(&random, 0.015, 0.035), 0.05 * fan),
                   0.0021};
}

static ensue_status make_leaves(ens_arena *arena, uint64_t seed, ens_object **leaves) {
    ens_prop prop = {arena};
    sprig stalks[FRONDS];
    if (!ens_prop_material(&prop, "Stalk", d3(0.52, 0.68, 0.22), 0.45))
        return ENSUE_NO_MEMORY;
    for (int f = 0; f < FRONDS; f++) {
        stalks[f] = frond_stalk(seed, f);
        ENS_TRY(ens_prop_add(&prop, stalk_point, &stalks[f], ENS_WRAP_TUBE, 7, 12, 180));
    }
    ens_material *green = ens_prop_material(&prop, "Leaf", d3(0.25, 0.5, 0.12), 0.5);
    if (!green)
        return ENSUE_NO_MEMORY;
    green->double_sided = true;
    ens_random random = ens_random_stream(seed, FRONDS);
    for (int f = 0; f < FRONDS; f++)
        for (int k = 0; k <= 2 * BRANCH_PAIRS; k++) {
            const int pair = k / 2, side = pair == BRANCH_PAIRS ? 0 : 2 * (k % 2) - 1;
            const double rank = (double)pair / BRANCH_PAIRS;
            const sprig branch = shoot(&stalks[f], ens_lerp(0.45, 1, rank), side,
                                       ens_lerp(0.03, 0.011, rank), 0.0005, &random);
            ENS_TRY(add_branch(&prop, &branch, &random));
        }
    return ens_prop_finish(&prop, "Leaves", leaves);
}

ensue_status ens_prop_carrot(ens_arena *arena, uint64_t seed, ens_object **root,
                             ens_object **leaves) {
    ens_prop prop = {arena};
    ens_material *skin = ens_prop_material(&prop, "Carrot", d3(1, 1, 1), 0.48);
    ENS_TRY(ens_prop_paint(&prop, skin, skin_color, &seed, 256, 768));
    ENS_TRY(ens_prop_add(&prop, root_point, &seed, ENS_WRAP_SPHERE, 40, 150, 180));
    ENS_TRY(ens_prop_finish(&prop, "Carrot", root));
    return make_leaves(arena, seed, leaves);
}
