// Strokes that stop short, carry on an earlier one or cross it.
#include "base/random.h"
#include "support/bar_shots.h"

// Three ever deeper strokes that twist and sway, each 0.2 mm beside the last.
static ens_affine deepening(double t) {
    const double stroke = fmin(floor(1.5 * t), 2), y = dip(1.5 * t, 0.026 - 0.016 * stroke);
    const ens_quat twist = quat_about(d3(0, 1, 0), 15 * (y - 0.02) + 0.004 * stroke);
    return affine_rigid(twist, d3(0.02 + 2e-4 * stroke + 0.002 * sin(100 * y), y, 0));
}

TEST(later_strokes_deepen_and_finish_a_curved_slit) {
    const test_pieces pieces = cut_bar(long_blade(), deepening);
    CHECK(pieces.count == 2 && test_stroke_count() == 3);
    CHECK(test_stroke_cell(1, "new_pieces") == 0);
    // No wall was made twice, and there are no slivers or stray slits.
    const double face =
        (ens_mesh_area(&pieces.at[0]) + ens_mesh_area(&pieces.at[1]) - 12 * SECTION) / 2;
    CHECK_BETWEEN(face / SECTION, 1, 1.08);
    CHECK_NEAR(test_stroke_cell(0, "area") / face, 0.35, 0.01);
    CHECK_NEAR(test_stroke_cell(1, "area") / face, 0.4, 0.01);
}

TEST(following_can_be_switched_off) {
    const ens_scene scene = shot_of(bar(), NULL, long_blade(), deepening);
    cut(&scene, FLAGS(CUT_ONLY, "follow", "0"));
    CHECK(test_stroke_cell(2, "area") > SECTION);
}

static uint64_t wobble_seed; // a path takes no state

// Three strokes as a hand would repeat them: they rock, saw, twist and sway alike, but not quite.
static ens_affine by_hand(double t) {
    const double stroke = fmin(floor(1.5 * t), 2);
    ens_random random = ens_random_stream(wobble_seed, 0);
    const double twist = ens_random_range(&random, -20, 20),
                 sway = ens_random_range(&random, 0, 150);
    const double lean = ens_random_range(&random, -0.3, 0.3);
    const double y =
        dip(1.5 * t,
            stroke == 2 ? -0.012 : ens_random_range(&random, 0.005, 0.03) + 0.003 * stroke * lean);
    const double error = 2e-4 * ens_noise(wobble_seed, d3(40 * y, 3.7 * stroke, 0));
    const ens_quat turn =
        quat_mul(quat_about(d3(0, 1, 0), twist * (y - 0.02)), quat_about(d3(1, 0, 0), 0.1 * lean));
    return affine_rigid(turn, d3(0.01 + error + lean * y + 0.002 * sin(sway * y), y, 0));
}

TEST(strokes_by_hand_always_leave_two_pieces) {
    ens_mesh egg;
    CHECK_OK(ens_shape_sphere(arena, SIDE / 2, 9, &egg));
    egg = moved_mesh(egg, (ens_trs){d3(0, SIDE / 2, 0), quat_identity(), d3(2, 1, 1)});
    for (wobble_seed = 0; wobble_seed < 10; wobble_seed++) {
        const ens_scene scene = shot_of(wobble_seed % 2 ? egg : bar(), NULL, long_blade(), by_hand);
        CHECK(cut(&scene, FLAGS(CUT_ONLY)).count == 2);
    }
}

// A short blade cuts one half of the section, then the other, on a wavy path.
static ens_affine side_by_side(double t) {
    const double y = dip(t, -0.01);
    return test_shift(0.02 + 0.002 * sin(120 * y) + (t < 1 ? 0 : 3e-4), y, t < 1 ? -0.015 : 0.015);
}

TEST(strokes_side_by_side_finish_one_cut) {
    CHECK(cut_bar(test_sheet_blade(0.04, 0.01), side_by_side).count == 2);
    CHECK_BETWEEN((test_stroke_cell(0, "area") + test_stroke_cell(1, "area")) / SECTION, 1, 1.03);
}

// Two slits down the bar, from its end to x = 0, and then two cuts across them.
static ens_affine dicing(double t) {
    const int stroke = (int)fmin(2 * t, 3);
    const double y = dip(2 * t, -0.01);
    if (stroke < 2)
        return affine_rigid(quat_about(d3(0, 1, 0), ENS_PI / 2), d3(0.1, y, stroke ? 0.01 : -0.01));
    return test_shift(stroke == 2 ? 0.04 : 0.03, y, 0);
}

TEST(crossing_strokes_set_dice_free) {
    const test_pieces pieces = cut_bar(long_blade(), dicing);
    CHECK(pieces.count == 7 && test_stroke_cell(1, "new_pieces") == 0);
    for (size_t k = 1; k < pieces.count; k++)
        CHECK_NEAR(fabs(volume(&pieces.at[k]) / (0.01 * SIDE) - 0.015), 0.005, 1e-5);
}

// A U of square section, with its prongs along +x at z = -0.03 and 0.03.
static ens_d3 fork_point(const void *user, double u, double v) {
    (void)user;
    const double angle = ENS_PI * (ens_clamp(4 * v - 1, 0, 2) / 2 + 0.5),
                 thickness = v == 0 || v == 1 ? 0 : 0.008;
    const double radius = 0.03 + thickness * cos(2 * ENS_PI * u);
    const double straight = fmin(0.4 * fmax(fabs(v - 0.5) - 0.25, 0), 0.075);
    return d3(radius * cos(angle) + straight, 0.02 + thickness * sin(2 * ENS_PI * u),
              -radius * sin(angle));
}

static ens_affine on_one_prong(double t) { return test_shift(0.04, dip(fmin(t, 1), -0.01), 0.035); }

TEST(a_short_blade_leaves_the_second_prong_whole) {
    const ens_scene scene = shot_of(surface_mesh(fork_point, NULL, ENS_WRAP_SPHERE, 4, 16), NULL,
                                    test_sheet_blade(0.05, 0.01), on_one_prong);
    ens_scene result;
    CHECK_OK(test_chop(&scene, NULL, FLAGS(CUT_ONLY), &result));
    const test_pieces pieces = test_pieces_at(&result, 2);
    CHECK(pieces.count == 2 && mesh_is_closed(&pieces.at[0]) && mesh_is_closed(&pieces.at[1]));
    CHECK_NEAR(test_stroke_cell(0, "area"), 2 * 0.008 * 0.008, 1e-8);
    CHECK_NEAR(volume(&pieces.at[1]), 2 * 0.008 * 0.008 * 0.035, 1e-9);
}

TEST(a_kerf_takes_its_thickness_away) {
    const ens_scene scene = shot_of(bar(), NULL, long_blade(), press);
    CHECK(cut_losing(&scene, FLAGS(CUT_ONLY, "kerf", "0.002"), 0.002 * SECTION).count == 2);
    ens_scene slit = shot_of(bar(), NULL, long_blade(), deepening), result;
    CHECK_OK(test_chop(&slit, NULL, FLAGS(CUT_ONLY, "kerf", "0.001"), &result));
    const test_pieces halves = test_pieces_at(&result, 2);
    CHECK(halves.count == 2 && mesh_is_closed(&halves.at[0]) && mesh_is_closed(&halves.at[1]));
    CHECK_BETWEEN(0.1 - (volume(&halves.at[0]) + volume(&halves.at[1])) / SECTION, 0.001, 0.0011);
}

RUN_TESTS(CASE(later_strokes_deepen_and_finish_a_curved_slit), CASE(following_can_be_switched_off),
          CASE(strokes_by_hand_always_leave_two_pieces), CASE(strokes_side_by_side_finish_one_cut),
          CASE(crossing_strokes_set_dice_free), CASE(a_short_blade_leaves_the_second_prong_whole),
          CASE(a_kerf_takes_its_thickness_away))
