// A chef's knife: a steel blade and bolster, and a riveted handle.
#include "samples/kitchen/props.h"

#define BLADE_HEIGHT 0.046
#define TIP_HEIGHT 0.03
#define SPINE_WIDTH 0.002
#define BOLSTER_LENGTH 0.016
#define HANDLE_LENGTH 0.112
#define HANDLE_AXIS 0.0365 // its height where it meets the blade
enum { BLADE_ROWS = 48, GRIP_ROWS = 40, RIVETS = 3 };

// Round the blade from the edge: shares of the half width and of the height.
static const ens_d2 BLADE_SECTION[] = {{0, 0},  {0.35, 0.045}, {0.8, 0.4},  {1, 0.75},     {1, 1},
                                       {-1, 1}, {-1, 0.75},    {-0.8, 0.4}, {-0.35, 0.045}};

double ens_knife_belly(double share) { return TIP_HEIGHT * pow(share, 3.6); }

double ens_knife_clearance(double pitch) {
    double lowest = 0;
    for (int k = 0; k <= 64; k++)
        lowest = fmin(lowest, ens_knife_belly(k / 64.0) * cos(pitch) -
                                  k / 64.0 * ENS_BLADE_LENGTH * sin(pitch));
    return -lowest;
}

// The first row closes the heel.
static ens_d3 blade_point(const void *user, double u, double v) {
    (void)user;
    const size_t corners = ENS_COUNT(BLADE_SECTION);
    const ens_d2 at = v == 0 ? d2(0, 0.5) : BLADE_SECTION[(size_t)lround(u * corners) % corners];
    const double share = fmax(v * BLADE_ROWS - 1, 0) / (BLADE_ROWS - 1);
    const double spine = ens_lerp(BLADE_HEIGHT, TIP_HEIGHT, pow(share, 3.2));
    return d3(at.x * SPINE_WIDTH / 2 * sqrt(1 - share),
              ens_lerp(ens_knife_belly(share), spine, at.y), share * ENS_BLADE_LENGTH);
}

// A loft from `from` to `to` metres behind the heel, with rounded ends.
typedef struct grip {
    double from, to;
} grip;

// The handle's middle and half height, `back` metres behind the heel: a swell for the palm and a
// beak at the end, under a straight back.
static ens_d2 handle_profile(double back) {
    const double share = back / (BOLSTER_LENGTH + HANDLE_LENGTH);
    const double half = 0.0092 + 0.0028 * sin(ENS_PI * ens_smoothstep(0.1, 0.9, share)) +
                        0.0045 * ens_smoothstep(0.72, 1, share);
    return d2(HANDLE_AXIS + 0.0098 - half - 0.003 * share * share, half);
}

static double handle_half_width(double back) {
    return ens_lerp(SPINE_WIDTH / 2, 0.0078, ens_smoothstep(-0.008, 0.012, back));
}

static ens_d3 grip_point(const void *user, double u, double v) {
    const grip *part = user;
    const double along = (1 + cos(ENS_PI * v)) / 2; // rows crowd towards the ends
    const double back = ens_lerp(part->from, part->to, along);
    const double fullness = pow(fmax(1 - pow(fabs(2 * along - 1), 24), 0), 0.3);
    const ens_d2 round = d2_scale(ens_squircle(u, 3.2), fullness), profile = handle_profile(back);
    return d3(round.x * handle_half_width(back), profile.x + round.y * profile.y, -back);
}

// A pin right through the handle, domed at both ends.
static ens_d3 rivet_point(const void *user, double u, double v) {
    const double back = *(const double *)user, along = -cos(ENS_PI * v);
    const ens_d2 round = d2_scale(ens_squircle(u, 2), 0.0028 * pow(1 - pow(along, 40), 0.25));
    return d3(along * (handle_half_width(back) + 0.0003), handle_profile(back).x + round.x,
              round.y - back);
}

ensue_status ens_prop_knife(ens_arena *arena, ens_object **knife) {
    ens_prop prop = {arena};
    if (!ens_prop_steel(&prop))
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_prop_add(&prop, blade_point, NULL, ENS_WRAP_SPHERE, ENS_COUNT(BLADE_SECTION),
                         BLADE_ROWS, 6));
    ENS_TRY(ens_prop_add(&prop, grip_point, &(grip){-0.008, BOLSTER_LENGTH + 0.001},
                         ENS_WRAP_SPHERE, 20, GRIP_ROWS / 2, 50));
    for (int k = 0; k < RIVETS; k++) {
        const double back = BOLSTER_LENGTH + HANDLE_LENGTH * (k + 0.55) / (RIVETS + 0.2);
        ENS_TRY(ens_prop_add(&prop, rivet_point, &back, ENS_WRAP_SPHERE, 12, 16, 50));
    }
    if (!ens_prop_material(&prop, "Handle", d3(0.1, 0.09, 0.09), 0.36))
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_prop_add(&prop, grip_point, &(grip){BOLSTER_LENGTH, BOLSTER_LENGTH + HANDLE_LENGTH},
                         ENS_WRAP_SPHERE, 20, GRIP_ROWS, 50));
    return ens_prop_finish(&prop, "Knife", knife);
}
