// Mint is minced by a knife that goes back and forth over the heap, and sticks to it.
#include "base/random.h"
#include "samples/kitchen/mint.h"
#include "samples/kitchen/stage.h"
#include "samples/sample.h"

enum { PASSES = 3, STROKES = 9, PAUSE = 2, LEAVES = 6 }; // strokes a pass, and beats between

#define START 0.25             // seconds
#define STROKE_TIME (4 / 24.0) // so that the strokes end on frames
#define SECONDS 6.5
#define HEEL_GAP 0.056 // from the heel to the heap's middle
#define HEAP_RADIUS 0.017
#define SWEEP 0.031 // to either side of the middle
#define BITE 0.0012 // into the board

// The knife's angle in each pass over the heap, in radians.
static const double BIASES[PASSES] = {-0.75, 0.5, -0.2};

// Where a stroke lands: how far across the heap, and at what angle.
static ens_d2 aim_of(int pass, double stroke) {
    const double share = ens_clamp(stroke / (STROKES - 1), 0, 1);
    return d2(SWEEP * (pass % 2 ? 2 * share - 1 : 1 - 2 * share) * (1 - 0.1 * pass),
              BIASES[pass] + 0.06 * sin(18 * share + pass));
}

// The knife steps across at the top of each stroke, is turned between passes, and ends held up.
static ens_trs knife_at(double time) {
    const double beats = fmax((time - START) / STROKE_TIME, 0);
    const int pass = (int)fmin(beats / (STROKES + PAUSE), PASSES - 1);
    const double beat = beats - pass * (STROKES + PAUSE), stroke = fmin(beat, STROKES);
    const double lift = (1 + cos(2 * ENS_PI * stroke)) / 2, top = round(stroke);
    ens_d2 aim = aim_of(pass, top - 1 + ens_smoothstep(-0.14, 0.12, stroke - top));
    const double resting = ens_smoothstep(STROKES, STROKES + PAUSE, beat);
    if (pass + 1 < PASSES)
        aim = d2_add(aim, d2_scale(d2_sub(aim_of(pass + 1, 0), aim), resting));
    const double aloft = ens_smoothstep(START, 0, time) + (pass + 1 < PASSES ? 0 : resting);
    const ens_quat turn = quat_about(d3(0, 1, 0), aim.y);
    const ens_d3 heel = d3(aim.x, 0.034 * lift + 0.002 * aloft - BITE, -HEEL_GAP);
    const double pitch = 0.015 + 0.11 * lift - 0.07 * aloft;
    return (ens_trs){quat_rotate(turn, heel), quat_mul(turn, quat_about(d3(1, 0, 0), pitch)),
                     d3(1, 1, 1)};
}

// Each leaf is a food of its own: shells of one object that lie this close would stay together.
static ensue_status make_leaf(ens_arena *arena, const ens_material *green, int number,
                              ens_object **object) {
    ens_random random = ens_random_stream(3, (uint64_t)number);
    const double turn = 2.4 * number; // the golden angle, so that no leaf hides another
    const double out = HEAP_RADIUS * (1 - 0.6 * number / LEAVES);
    const ens_leaf leaf = {d3(out * sin(turn), number * ENS_LEAF_HEIGHT, out * cos(turn)),
                           turn + ens_random_range(&random, 0.3, 0.9),
                           ens_random_range(&random, 0.043, 0.05)};
    const char *name = ens_format(arena, "Mint%d", number + 1);
    return name ? ens_prop_mint(arena, name, green, &leaf, 1, object) : ENSUE_NO_MEMORY;
}

// Whole leaves that wait their turn.
static const ens_leaf SPARE[] = {{{0.072, 0, -0.032}, 1.0, 0.046},
                                 {{0.077, ENS_LEAF_HEIGHT, -0.053}, 2.0, 0.04},
                                 {{0.058, 2 * ENS_LEAF_HEIGHT, -0.066}, 3.2, 0.043}};

static ensue_status build(ensue_context *context, ens_arena *arena, ens_scene *scene) {
    enum { BOARD, KNIFE, SPRIG, FIRST_LEAF };
    ens_kitchen_role roles[FIRST_LEAF + LEAVES] = {[KNIFE] = {.move = knife_at}};
    const ens_material *green;
    ENS_TRY(ens_prop_board(arena, &roles[BOARD].object));
    roles[BOARD].object->to_world.origin = d3(-0.06, 0, 0);
    ENS_TRY(ens_prop_knife(arena, &roles[KNIFE].object));
    ENS_TRY(ens_mint_material(arena, &green));
    ENS_TRY(ens_prop_mint(arena, "Sprig", green, SPARE, ENS_COUNT(SPARE), &roles[SPRIG].object));
    for (int k = 0; k < LEAVES; k++)
        ENS_TRY(make_leaf(arena, green, k, &roles[FIRST_LEAF + k].object));
    const ens_kitchen_view view = {{0.004, 0.027, 0.006}, 1.2, 0.46, 0.34};
    return ens_kitchen_stage(context, arena, roles, ENS_COUNT(roles), view, SECONDS, scene);
}

const ens_sample ens_herbs_sample = {"herbs", "Mint is minced, and sticks to the knife", build};
