// The simulation. The food is a bar 10 cm long in x, with a section 4 cm square, on a board at y =
// 0.
#include "geometry/measure.h"
#include "support/check.h"
#include "support/kitchen.h"
#include <string.h>

#define SIDE 0.04
#define SLICE 0.005
#define SECONDS 2.5
#define KNIFE "knife", "Knife"
enum { SLICES = 5 };

static double scale; // of the whole set

static ens_affine scaled(ens_affine transform) {
    const ens_affine by = {{scale, 0, 0}, {0, scale, 0}, {0, 0, scale}};
    return affine_mul(&by, &transform);
}

static ens_affine chop_to(double time, int strokes, double bottom) {
    const double beat = fmin(time / 0.25, strokes), phase = beat - floor(beat);
    const double steps = floor(beat) + ens_smoothstep(0.88, 1, phase);
    return scaled(test_shift(0.05 - SLICE * (1 + steps),
                             ens_lerp(bottom, 0.07, (1 + cos(2 * ENS_PI * phase)) / 2), 0));
}

static ens_affine chopping(double t) { return chop_to(t, SLICES, 0); }
static ens_affine one_cut(double t) { return chop_to(t, 1, -0.001); }

// Deep into the board, and then twice more through the fallen slices.
static ens_affine hacking(double t) {
    ens_affine pose = chop_to(t, SLICES + 2, -0.03);
    pose.origin.x += 0.05 * ens_smoothstep(0.25 * SLICES - 0.02, 0.25 * SLICES + 0.02, t);
    return pose;
}

static ens_scene kitchen_at(double size, test_path knife, test_path food, bool with_board) {
    scale = size;
    ens_scene scene = {0};
    const ens_mesh bar = test_box(d3(0.1, SIDE, SIDE), d3(0, SIDE / 2, 0));
    const ens_mesh board = test_box(d3(1, 0.02, 1), d3(0, -0.01, 0));
    test_add(&scene, "Food", test_moved(bar, scaled(affine_identity())), food, SECONDS);
    test_add(&scene, "Knife", test_box(d3(0.002, 0.05, 0.2), d3(0, 0.025, 0)), knife, SECONDS);
    if (with_board)
        test_add(&scene, "Board", test_moved(board, scaled(affine_identity())), NULL, 0);
    return scene;
}

static ens_scene kitchen(test_path knife, test_path food, bool with_board) {
    return kitchen_at(1, knife, food, with_board);
}

static ens_d3 centroid_at(const ens_scene *result, double time, size_t number) {
    const test_pieces pieces = test_pieces_at(result, time);
    CHECK(number < pieces.count);
    return ens_mesh_solid(&pieces.at[number]).centroid;
}

// At every quarter frame no piece is in the board or flying off; at the end all lie quite still.
static void check_calm(const ens_scene *result, double fastest) {
    const double interval = 1.0 / 96;
    for (size_t k = 0; k < result->objects.count; k++) {
        ens_d3 before = {0};
        for (int sample = 0; sample <= SECONDS * 96 && result->objects.at[k]->is_result; sample++) {
            ENS_SCRATCH(scratch);
            ens_pose pose;
            CHECK_OK(ens_object_world_pose(context, result->objects.at[k], sample * interval,
                                           &scratch, &pose));
            const ens_d3 centroid = ens_mesh_solid(&pose.mesh).centroid;
            const double speed = sample ? d3_distance(centroid, before) / interval : 0;
            CHECK_BETWEEN(ens_mesh_box(&pose.mesh).low.y / scale, -5e-4, SIDE);
            CHECK_BETWEEN(speed / scale, 0, sample * interval < SECONDS - 0.1 ? fastest : 0);
            before = centroid;
        }
    }
}

static ens_shot finely_sampled(void) {
    ens_shot shot = ens_shot_default(0, (int)(24 * SECONDS));
    shot.samples = 4;
    return shot;
}

TEST(slices_topple_and_rest_at_any_scale) {
    const double scales[] = {0.002, 1000, 5, 1};
    for (size_t k = 0; k < ENS_COUNT(scales); k++) {
        const ens_scene scene = kitchen_at(scales[k], chopping, NULL, true);
        const ens_shot shot = finely_sampled();
        ens_scene result;
        CHECK_OK(test_chop(&scene, &shot, FLAGS(KNIFE, "detail", "0"), &result));
        check_calm(&result, 1.2);
        const test_pieces pieces = test_pieces_at(&result, SECONDS);
        CHECK(pieces.count == SLICES + 1);
        for (size_t p = 1; p < pieces.count; p++) // leaning by 30 degrees or more
            CHECK_BETWEEN(ens_mesh_solid(&pieces.at[p]).centroid.y / scale, 0, 0.0186);
        CHECK_NEAR(ens_mesh_box(&pieces.at[0]).low.x / scale, -0.05, 1e-7);
    }
}

TEST(a_knife_driven_through_the_board_and_the_slices_does_no_harm) {
    const char *const actions[] = {"both", "collide"};
    for (size_t k = 0; k < ENS_COUNT(actions); k++) {
        const ens_scene scene = kitchen(hacking, NULL, true);
        const ens_shot shot = finely_sampled();
        ens_scene result;
        CHECK_OK(test_chop(&scene, &shot, FLAGS(KNIFE, "detail", "0", "knife-action", actions[k]),
                           &result));
        check_calm(&result, 1.6); // the knife itself reaches 1.26 m/s
    }
}

TEST(without_a_collider_a_floor_catches_the_pieces) {
    const ens_scene scene = kitchen(one_cut, NULL, false);
    ens_scene result;
    CHECK_OK(test_chop(&scene, NULL, FLAGS(KNIFE), &result));
    CHECK_NEAR(centroid_at(&result, SECONDS, 1).y, SLICE / 2, 2e-4);
    CHECK_OK(test_chop(&scene, NULL, FLAGS(KNIFE, "ground", "-0.1"), &result));
    CHECK_BETWEEN(centroid_at(&result, SECONDS, 1).y, -0.1, -0.079);
    CHECK_OK(test_chop(&scene, NULL, FLAGS(KNIFE, "floor", "false"), &result));
    CHECK(centroid_at(&result, SECONDS, 1).y < -5);
}

static ens_affine carried(double t) { return test_shift(0, 0, 0.1 * t); }

TEST(a_piece_inherits_the_food_s_velocity_and_the_held_one_follows) {
    const ens_scene scene = kitchen(one_cut, carried, false);
    ens_shot shot = ens_shot_default(0, 12);
    shot.time_scale = 0.5;
    shot.gravity = d3(0, -2, 0);
    ens_scene result;
    CHECK_OK(test_chop(&scene, &shot,
                       FLAGS(KNIFE, "floor", "false", "knife-action", "impulse", "push", "0.2,0,0",
                             "variation", "0"),
                       &result));
    const double flown = 0.5 * (0.5 - test_stroke_cell(0, "time"));
    const ens_d3 at = centroid_at(&result, 0.5, 1);
    CHECK_NEAR(at.x, 0.05 - SLICE / 2 + 0.2 * flown, 5e-4);
    CHECK_NEAR(at.y, SIDE / 2 - flown * flown, 8e-4);
    CHECK_NEAR(at.z, 0.05, 5e-4);
    CHECK_NEAR(centroid_at(&result, 0.5, 0).z, 0.05, 1e-6);
}

static ens_affine turned_cut(double t) {
    return affine_rigid(quat_about(d3(0, 1, 0), ENS_PI), one_cut(t).origin);
}

static double slide(const char *const *flags) {
    const ens_scene scene = kitchen(turned_cut, NULL, true);
    ens_scene result;
    CHECK_OK(test_chop(&scene, NULL, flags, &result));
    return centroid_at(&result, SECONDS, 1).z;
}

#define SHOVED KNIFE, "knife-action", "impulse", "variation", "0", "push", "-0.01,0,0.4"

TEST(a_push_is_in_the_knife_s_frame_and_friction_is_per_object) {
    CHECK_NEAR(slide(FLAGS(SHOVED)), -0.16 / (2 * 0.5 * 9.81), 0.001);
    CHECK_NEAR(slide(FLAGS(SHOVED, "friction", "Board=0.02")), -0.16 / (2 * 0.1 * 9.81), 0.003);
}

static double first_impact(const char *density) {
    use_threads(1); // a fresh record
    const ens_scene scene = kitchen(one_cut, NULL, true);
    ens_scene result;
    CHECK_OK(test_chop(&scene, NULL, FLAGS(KNIFE, "density", density), &result));
    const ens_record *record = ens_context_record(context);
    CHECK(record->events.count > 1 && strcmp(record->events.at[1].kind, "impact") == 0);
    return record->events.at[1].strength;
}

TEST(impacts_grow_with_density) {
    CHECK_NEAR(first_impact("Food=3000") / first_impact("1000"), 3, 0.1);
}

TEST(the_hand_can_hold_another_piece_or_none) {
    const ens_scene scene = kitchen(one_cut, NULL, false);
    ens_scene result;
    CHECK_OK(test_chop(&scene, NULL, FLAGS(KNIFE, "ground", "-0.1", "hold-at", "0.048,0.02,0"),
                       &result));
    CHECK(centroid_at(&result, SECONDS, 0).y < -0.04);
    CHECK_NEAR(centroid_at(&result, SECONDS, 1).y, SIDE / 2, 1e-6);
    CHECK_OK(test_chop(&scene, NULL, FLAGS(KNIFE, "ground", "-0.1", "hold", "none"), &result));
    CHECK(centroid_at(&result, SECONDS, 0).y < -0.04 && centroid_at(&result, SECONDS, 1).y < -0.04);
}

TEST(wind_blows_a_light_slice_away) {
    const ens_scene scene = kitchen(one_cut, NULL, true);
    ens_shot shot = ens_shot_default(0, 12);
    shot.wind = d3(0, 0, 8);
    ens_scene result;
    CHECK_OK(test_chop(&scene, &shot, FLAGS(KNIFE, "density", "100"), &result));
    CHECK(centroid_at(&result, 0.5, 1).z > 0.1);
}

RUN_TESTS(CASE(slices_topple_and_rest_at_any_scale),
          CASE(a_knife_driven_through_the_board_and_the_slices_does_no_harm),
          CASE(without_a_collider_a_floor_catches_the_pieces),
          CASE(a_piece_inherits_the_food_s_velocity_and_the_held_one_follows),
          CASE(a_push_is_in_the_knife_s_frame_and_friction_is_per_object),
          CASE(impacts_grow_with_density), CASE(the_hand_can_hold_another_piece_or_none),
          CASE(wind_blows_a_light_slice_away))
