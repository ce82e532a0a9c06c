// A carrot is cut into coins by a rocking chef's knife.
#include "samples/kitchen/props.h"
#include "samples/kitchen/stage.h"
#include "samples/sample.h"

enum { STROKES = 12 };

#define SECONDS 4.0
#define FIRST_CUT 0.42   // seconds
#define STROKE_TIME 0.25 // seconds
#define CARROT_CROWN (-0.105)
#define FIRST_SLICE 0.017 // the tip
#define SLICE 0.0052
#define BIAS (-0.16)  // radians that the knife is turned from square
#define HEEL_GAP 0.05 // from the heel to the carrot's middle

// The knife rolls on its belly, sliding forward as it comes down, and steps along the carrot at the
// top of each stroke. At the end it is lifted away.
static ens_trs knife_at(double time) {
    const double beat = ens_clamp((time - FIRST_CUT) / STROKE_TIME, -0.5, STROKES - 0.5);
    const double phase = beat - floor(beat), lift = (1 - cos(2 * ENS_PI * phase)) / 2;
    const double slices = fmax(floor(beat) + ens_smoothstep(0.38, 0.62, phase), 0);
    const double last_cut = FIRST_CUT + (STROKES - 1) * STROKE_TIME;
    const double aloft = ens_smoothstep(FIRST_CUT - 0.08, 0, time) +
                         ens_smoothstep(last_cut + 0.08, last_cut + 0.7, time);
    const double pitch = 0.3 * lift - 0.14 * aloft;
    const ens_quat turn = quat_about(d3(0, 1, 0), BIAS + 0.03 * sin(1.7 * beat));
    const ens_d3 cut = d3(CARROT_CROWN + ENS_CARROT_LENGTH - FIRST_SLICE - SLICE * slices, 0, 0);
    const ens_d3 heel = d3(0, ens_knife_clearance(pitch) + 0.03 * lift + 0.016 * aloft,
                           -HEEL_GAP - 0.014 * lift - 0.02 * aloft);
    return (ens_trs){d3_add(cut, quat_rotate(turn, heel)),
                     quat_mul(turn, quat_about(d3(1, 0, 0), pitch)), d3(1, 1, 1)};
}

static ensue_status build(ensue_context *context, ens_arena *arena, ens_scene *scene) {
    ens_object *board, *knife, *carrot, *leaves;
    ENS_TRY(ens_prop_board(arena, &board));
    ENS_TRY(ens_prop_knife(arena, &knife));
    ENS_TRY(ens_prop_carrot(arena, 1, &carrot, &leaves));
    carrot->to_world.origin = leaves->to_world.origin = d3(CARROT_CROWN, 0, 0);
    const ens_kitchen_role roles[] = {{board}, {knife, knife_at}, {carrot}, {leaves}};
    const ens_kitchen_view view = {{-0.008, 0.026, 0.002}, 0.42, 0.58, 0.48};
    return ens_kitchen_stage(context, arena, roles, ENS_COUNT(roles), view, SECONDS, scene);
}

const ens_sample ens_chop_sample = {"chop", "A chef's knife rocks through a carrot", build};
