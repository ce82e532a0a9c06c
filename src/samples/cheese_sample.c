// A block of cheese is rubbed down a grater that stands still, and the shreds heap up under it.
#include "samples/kitchen/props.h"
#include "samples/kitchen/stage.h"
#include "samples/sample.h"

enum { STROKES = 8, ROWS = 24 };

#define SLOPE 0.9272952 // radians: it rises 4 in 3, as --direction says
#define FEED 0.0022     // of the cheese in each stroke
#define FROM (-0.062)   // along the grater, of the cheese's middle
#define TO 0.02
static const ens_d3 BLOCK = {0.041, 0.058, 0.044};

// In seconds.
#define FIRST_STROKE 0.2
#define STROKE_TIME 0.5
#define SECONDS 5.0

// A rounded block that stands on y = 0.
static ens_d3 cheese_point(const void *user, double u, double v) {
    (void)user;
    const ens_d2 round = ens_squircle(u, 12), side = ens_squircle((v - 0.5) / 2, 16);
    return d3_mul(BLOCK, d3(side.x * round.y / 2, (1 + side.y) / 2, side.x * round.x / 2));
}

static ensue_status make_cheese(ens_arena *arena, ens_object **cheese) {
    ens_prop prop = {arena};
    if (!ens_prop_material(&prop, "Cheese", d3(0.99, 0.78, 0.33), 0.42))
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_prop_add(&prop, cheese_point, NULL, ENS_WRAP_SPHERE, 2 * ROWS, ROWS, 180));
    return ens_prop_finish(&prop, "Cheese", cheese);
}

// It slopes down along +x, with its foot on the board.
static ens_affine grater_place(void) {
    const ens_quat turn =
        quat_mul(quat_about(d3(0, 1, 0), ENS_PI / 2), quat_about(d3(1, 0, 0), SLOPE));
    return affine_rigid(turn, d3(0, ENS_GRATER_LENGTH / 2 * sin(SLOPE) + 0.002, 0));
}

// Each stroke is pressed a little further in, and lifted clear on its way back.
static ens_trs cheese_at(double time) {
    const double beat = ens_clamp((time - FIRST_STROKE) / STROKE_TIME, -0.2, STROKES - 0.2);
    const double stroke = floor(beat), phase = beat - stroke, down_share = 0.55;
    const double back = ens_smoothstep(down_share, 1, phase);
    const double along = ens_lerp(FROM, TO, ens_smoothstep(0, down_share, phase) - back);
    const double lift = 0.009 * sqrt(sin(ENS_PI * back)) - FEED * (stroke + back);
    const ens_affine grater = grater_place();
    return (ens_trs){affine_point(&grater, d3(0, lift, along)), affine_to_trs(&grater).rotation,
                     d3(1, 1, 1)};
}

static ensue_status build(ensue_context *context, ens_arena *arena, ens_scene *scene) {
    ens_object *board, *grater, *cheese;
    ENS_TRY(ens_prop_board(arena, &board));
    ENS_TRY(ens_prop_grater(arena, &grater));
    ENS_TRY(make_cheese(arena, &cheese));
    grater->to_world = grater_place();
    const ens_kitchen_role roles[] = {{board}, {grater}, {cheese, cheese_at}};
    const ens_kitchen_view view = {{0, 0.066, 0}, 0.3, 0.3, 0.43};
    return ens_kitchen_stage(context, arena, roles, ENS_COUNT(roles), view, SECONDS, scene);
}

const ens_sample ens_cheese_sample = {"cheese", "A block of cheese is grated", build};
