// From a knife's animation to pieces, with nothing simulated. The food is a bar 10 cm long in x,
// with a section 4 cm square, lying on y = 0.
#include "base/random.h"
#include "geometry/combine.h"
#include "geometry/measure.h"
#include "support/check.h"
#include "support/kitchen.h"

#define SIDE 0.04
#define SECTION (SIDE * SIDE)
#define VOLUME (0.1 * SECTION)
#define CUT_ONLY "knife", "Knife", "until", "cut"

static ens_mesh bar(void) { return test_box(d3(0.1, SIDE, SIDE), d3(0, SIDE / 2, 0)); }
static double volume(const ens_mesh *mesh) { return ens_mesh_solid(mesh).volume; }

static ens_scene shot_of(test_path food_path, test_path knife_path, double blade_length) {
    ens_scene scene = {0};
    test_add(&scene, "Food", bar(), food_path, 1);
    test_add(&scene, "Knife", test_sheet_blade(blade_length, 0.01), knife_path, 1);
    return scene;
}

// The pieces at the end, which must be closed and add up to the bar.
static test_pieces cut(const ens_scene *scene, const char *const *flags) {
    ens_scene result;
    CHECK_OK(test_chop(scene, NULL, flags, &result));
    const test_pieces pieces = test_pieces_at(&result, 1);
    double total = 0;
    for (size_t k = 0; k < pieces.count; k++) {
        CHECK(mesh_is_closed(&pieces.at[k]));
        total += volume(&pieces.at[k]);
    }
    CHECK_NEAR(total / VOLUME, 1, 1e-4);
    return pieces;
}

static test_pieces cut_along(test_path knife_path) {
    const ens_scene scene = shot_of(NULL, knife_path, 0.2);
    return cut(&scene, FLAGS(CUT_ONLY));
}

// Down to `bottom` at half a second, and up again.
static double dip(double time, double bottom) {
    return ens_lerp(bottom, 0.06, (1 + cos(2 * ENS_PI * fmin(time, 1))) / 2);
}

static ens_affine plain_stroke(double t) { return test_shift(0.03, dip(t, -0.01), 0); }

TEST(a_stroke_cuts_when_the_edge_comes_out) {
    const ens_scene scene = shot_of(NULL, plain_stroke, 0.2);
    ens_scene result;
    CHECK_OK(test_chop(&scene, NULL, FLAGS(CUT_ONLY), &result));
    const double time = acos(2.0 / 7 - 1) / (2 * ENS_PI);
    CHECK(test_stroke_count() == 1);
    CHECK_NEAR(test_stroke_cell(0, "end"), 0.5, 1e-4);
    CHECK_NEAR(test_stroke_cell(0, "time"), time, 1e-4);
    CHECK(test_pieces_at(&result, time - 0.001).count == 1);
    const test_pieces pieces = test_pieces_at(&result, time + 0.001);
    CHECK(pieces.count == 2);
    CHECK_NEAR(volume(&pieces.at[0]) / SECTION, 0.08, 1e-6); // the larger keeps the number
    const ens_event *event = ens_context_record(context)->events.at;
    CHECK_NEAR(event->strength, SECTION, 1e-7);
    CHECK_NEAR(d3_distance(event->place, d3(0.03, SIDE / 2, 0)), 0, 1e-5);
}

// At every frame the knife is at the top.
static ens_affine between_frames(double t) {
    const double beat = fmin(24 * t, 3);
    return test_shift(0.04 - 0.01 * floor(beat), dip(beat - floor(beat), -0.002), 0);
}

TEST(strokes_between_frames_are_found) { CHECK(cut_along(between_frames).count == 4); }

// Holds at the top, halfway and at the bottom, trembling throughout.
static ens_affine trembling(double t) {
    const double height = 0.06 - 0.04 * ens_smoothstep(0.1, 0.2, t) -
                          0.022 * ens_smoothstep(0.4, 0.5, t) + 0.06 * ens_smoothstep(0.8, 0.9, t);
    return test_shift(0.03 + 3e-4 * ens_noise(1, d3(40 * t, 0, 0)),
                      height + 1e-3 * ens_noise(2, d3(50 * t, 0, 0)), 0);
}

TEST(jitter_and_holds_make_no_false_cuts) {
    CHECK(cut_along(trembling).count == 2);
    CHECK(test_stroke_count() == 1);
}

static ens_affine hair_short(double t) { return test_shift(0.03, dip(t, 0.001), 0); }

TEST(a_stroke_a_hair_short_cuts_through_unless_told_not_to) {
    const ens_scene scene = shot_of(NULL, hair_short, 0.2);
    CHECK(cut(&scene, FLAGS(CUT_ONLY)).count == 2);
    CHECK(cut(&scene, FLAGS(CUT_ONLY, "cut-through", "0.0005")).count == 1);
    CHECK(test_stroke_cell(0, "through") == 1 && test_stroke_cell(1, "through") == 0);
    CHECK_NEAR(test_stroke_cell(1, "area"), SIDE * (SIDE - 0.001), 1e-7);
}

static ens_affine off_to_one_side(double t) { return test_shift(0.03, dip(t, -0.01), 0.03); }

TEST(a_short_blade_cuts_only_what_it_passes_through) {
    const ens_scene scene = shot_of(NULL, off_to_one_side, 0.05);
    CHECK(cut(&scene, FLAGS(CUT_ONLY)).count == 1);
    CHECK_NEAR(test_stroke_cell(0, "area"), SIDE * 0.015, 3e-6);
}

static double twist_at(double height) { return 25 * (height - SIDE / 2); }

static ens_affine twisting(double t) {
    const double height = dip(t, -0.01);
    return affine_rigid(quat_about(d3(0, 1, 0), twist_at(height)), d3(0.01, height, 0));
}

TEST(a_twisting_knife_cuts_a_helicoid) {
    const test_pieces pieces = cut_along(twisting);
    CHECK(pieces.count == 2);
    const ens_mesh *piece = &pieces.at[1];
    for (uint32_t p = 0; p < piece->point_count; p++) {
        const ens_d3 at = to_d3(piece->points[p]);
        if (at.x < 0.049)
            CHECK_NEAR(at.x, 0.01 + at.z * tan(twist_at(at.y)), 6e-5);
    }
}

static ens_affine sawing(double t) {
    return affine_rigid(quat_about(d3(1, 0, 0), 0.15 * sin(40 * t)),
                        d3(0.03, dip(t, -0.006), 0.04 * sin(55 * t)));
}

TEST(sawing_and_rocking_in_a_plane_make_one_flat_cut) {
    const test_pieces pieces = cut_along(sawing);
    CHECK(pieces.count == 2);
    CHECK_NEAR(volume(&pieces.at[1]) / SECTION, 0.02, 1e-6);
}

static ens_affine tumbling(double t) {
    return affine_rigid(quat_about(d3_unit(d3(1, 0, 1)), 5 * t), d3(t, -2 * t, 0));
}

static ens_affine tumbling_stroke(double t) {
    const ens_affine set = tumbling(t), stroke = plain_stroke(t);
    return affine_mul(&set, &stroke);
}

TEST(strokes_are_found_in_the_moving_food_s_space) {
    const ens_scene scene = shot_of(tumbling, tumbling_stroke, 0.2);
    const test_pieces pieces = cut(&scene, FLAGS(CUT_ONLY));
    CHECK(pieces.count == 2);
    const ens_affine set = tumbling(1);
    CHECK_NEAR(d3_distance(ens_mesh_solid(&pieces.at[1]).centroid,
                           affine_point(&set, d3(0.04, SIDE / 2, 0))),
               0, 1e-5);
    const ens_attribute *rest_x = ens_mesh_find(&pieces.at[1], "rest_x");
    for (uint32_t p = 0; p < pieces.at[1].point_count; p++)
        CHECK_BETWEEN(rest_x->values[p], 0.03 - 1e-6, 0.05 + 1e-6);
}

static ens_affine rolled_over(double t) {
    const ens_quat turn = quat_about(d3(1, 0, 0), ENS_PI * ens_smoothstep(0, 0.15, t));
    const ens_d3 axis = d3(0, SIDE / 2, 0);
    return affine_rigid(turn, d3_sub(axis, quat_rotate(turn, axis)));
}

TEST(food_that_was_rolled_over_is_still_cut_from_above) {
    const ens_scene scene = shot_of(rolled_over, plain_stroke, 0.2);
    CHECK(cut(&scene, FLAGS(CUT_ONLY)).count == 2);
    CHECK(test_stroke_count() == 1);
    CHECK_BETWEEN(test_stroke_cell(0, "time"), 0.3, 0.5);
}

TEST(an_edge_can_be_given_by_hand) {
    const ens_scene scene = shot_of(NULL, plain_stroke, 0.01);
    const test_pieces pieces = cut(&scene, FLAGS(CUT_ONLY, "edge", "0.01,0,-0.1 0.01,0,0.1"));
    CHECK(pieces.count == 2);
    CHECK_NEAR(volume(&pieces.at[1]) / SECTION, 0.01, 1e-6);
    ens_scene result;
    CHECK_FAILS(test_chop(&scene, NULL, FLAGS(CUT_ONLY, "edge", "1,2,3,4"), &result),
                ENSUE_BAD_SETTING, "--edge");
}

TEST(ready_made_sheets_cut_at_once_and_are_left_out) {
    const ens_mesh upright = test_moved(test_sheet_blade(0.2, 0.2), test_shift(0, -0.05, 0));
    const ens_mesh sheets[] = {
        upright, test_moved(upright, test_shift(0.02, 0, 0)),
        test_moved(upright, affine_rigid(quat_about(d3(0, 1, 0), ENS_PI / 2), d3(0, 0, 0.005)))};
    ens_mesh merged;
    CHECK_OK(ens_mesh_merge(arena, sheets, ENS_COUNT(sheets), &merged));
    ens_scene scene = {0}, result;
    test_add(&scene, "Food", bar(), NULL, 0);
    test_add(&scene, "Sheets", merged, NULL, 0);
    CHECK_OK(test_chop(&scene, NULL, FLAGS("surfaces", "Sheets", "until", "cut"), &result));
    CHECK(result.objects.count == 6 && test_pieces_at(&result, 0).count == 6);
}

TEST(several_foods_are_numbered_apart) {
    ens_scene scene = shot_of(NULL, plain_stroke, 0.2), result;
    test_add(&scene, "Food beside", test_moved(bar(), test_shift(0, 0, 0.05)), NULL, 0);
    test_add(&scene, "Food afar", test_moved(bar(), test_shift(0, 0, 1)), NULL, 0);
    CHECK_OK(test_chop(&scene, NULL, FLAGS(CUT_ONLY), &result));
    CHECK(test_pieces_at(&result, 0).count == 3 && test_pieces_at(&result, 1).count == 5);
    CHECK(warned_of("Food afar is never cut"));
}

TEST(a_knife_may_come_in_parts) {
    ens_scene scene = {0};
    test_add(&scene, "Food", bar(), NULL, 0);
    test_add(&scene, "Knife handle", test_box(d3(0.02, 0.02, 0.1), d3(0, 0.04, -0.15)),
             plain_stroke, 1);
    test_add(&scene, "Knife blade", test_sheet_blade(0.2, 0.05), plain_stroke, 1);
    test_add(&scene, "Knife rack", test_box(d3(1, 1, 1), d3(0, 0, 2)), NULL, 0);
    CHECK(cut(&scene, FLAGS("knife", "Knife*", "until", "cut")).count == 2);
    CHECK(warned_of("Knife rack cuts nothing"));
}

static ens_affine wide_of_the_mark(double t) { return test_shift(0.07, dip(t, -0.01), 0); }
static ens_affine sideways(double t) { return test_shift(0.2 * t - 0.1, 0.02, 0); }

TEST(a_knife_in_the_seam_between_two_shells_parts_them) {
    const ens_mesh halves[] = {test_box(d3(0.08, SIDE, SIDE), d3(-0.01, SIDE / 2, 0)),
                               test_box(d3(0.02, SIDE, SIDE), d3(0.04, SIDE / 2, 0))};
    ens_mesh both;
    ens_scene scene = {0};
    CHECK_OK(ens_mesh_merge(arena, halves, 2, &both));
    test_add(&scene, "Food", both, NULL, 1);
    test_add(&scene, "Knife", test_sheet_blade(0.2, 0.01), plain_stroke, 1);
    const test_pieces pieces = cut(&scene, FLAGS(CUT_ONLY));
    CHECK(pieces.count == 2);
    CHECK_NEAR(volume(&pieces.at[1]) / VOLUME, 0.2, 1e-5);
}

TEST(a_stalk_far_thinner_than_the_food_is_cut_too) {
    const double width = 2e-5;
    for (int k = 0; k < 3; k++) {
        const ens_mesh parts[] = {
            test_box(d3(0.08, SIDE, SIDE), d3(-0.02, SIDE / 2, 0)),
            test_box(d3(0.04, width, width), d3(0.03, SIDE / 2, 0.001 + 2 * k * width))};
        ens_mesh both;
        ens_scene scene = {0}, result;
        CHECK_OK(ens_mesh_merge(arena, parts, 2, &both));
        test_add(&scene, "Food", both, NULL, 1);
        test_add(&scene, "Knife", test_sheet_blade(0.2, 0.01), plain_stroke, 1);
        CHECK_OK(test_chop(&scene, NULL, FLAGS(CUT_ONLY), &result));
        const test_pieces pieces = test_pieces_at(&result, 1);
        CHECK(pieces.count == 2);
        CHECK_NEAR(volume(&pieces.at[1]) / (0.02 * width * width), 1, 1e-3);
        CHECK_NEAR(dip(test_stroke_cell(k, "time"), -0.01), SIDE / 2, 1e-4);
    }
}

TEST(a_knife_that_never_meets_the_food_is_explained) {
    const struct {
        test_path path;
        const char *words;
    } cases[] = {{NULL, "neither is animated"},
                 {wide_of_the_mark, "misses in all 1 strokes"},
                 {sideways, "set --direction"}};
    for (size_t k = 0; k < ENS_COUNT(cases); k++) {
        ens_scene scene = shot_of(NULL, cases[k].path, 0.2), result;
        CHECK_FAILS(test_chop(&scene, NULL, FLAGS(CUT_ONLY), &result), ENSUE_BAD_INPUT,
                    cases[k].words);
    }
}

RUN_TESTS(CASE(a_stroke_cuts_when_the_edge_comes_out), CASE(strokes_between_frames_are_found),
          CASE(jitter_and_holds_make_no_false_cuts),
          CASE(a_stroke_a_hair_short_cuts_through_unless_told_not_to),
          CASE(a_short_blade_cuts_only_what_it_passes_through),
          CASE(a_twisting_knife_cuts_a_helicoid),
          CASE(sawing_and_rocking_in_a_plane_make_one_flat_cut),
          CASE(strokes_are_found_in_the_moving_food_s_space),
          CASE(food_that_was_rolled_over_is_still_cut_from_above),
          CASE(an_edge_can_be_given_by_hand), CASE(ready_made_sheets_cut_at_once_and_are_left_out),
          CASE(several_foods_are_numbered_apart), CASE(a_knife_may_come_in_parts),
          CASE(a_stalk_far_thinner_than_the_food_is_cut_too),
          CASE(a_knife_in_the_seam_between_two_shells_parts_them),
          CASE(a_knife_that_never_meets_the_food_is_explained))
