// Cutting fallen pieces, sticking, pins and guides. The food is a bar 6 cm long in x, with a
// section 2 cm square, on a board at y = 0.
#include "geometry/measure.h"
#include "support/check.h"
#include "support/kitchen.h"
#include <string.h>

#define SIDE 0.02
#define VOLUME (0.06 * SIDE * SIDE)
#define BEAT 0.5 // seconds a stroke
#define PLAIN "knife", "Knife", "detail", "0", "inside", "plain"
#define DRY "stick", "0"

static ens_scene kitchen(test_path knife, double seconds) {
    ens_scene scene = {0};
    test_add(&scene, "Food", test_box(d3(0.06, SIDE, SIDE), d3(0, SIDE / 2, 0)), NULL, 0);
    test_add(&scene, "Knife", test_box(d3(0.0004, 0.05, 0.2), d3(0, 0.025, 0)), knife, seconds);
    test_add(&scene, "Board", test_box(d3(1, 0.02, 1), d3(0, -0.01, 0)), NULL, 0);
    return scene;
}

// Down at the middle of each beat, and up at its ends.
static double height_at(double t, int strokes) {
    return ens_lerp(-0.001, 0.05, (1 + cos(2 * ENS_PI * fmin(t / BEAT, strokes))) / 2);
}

static ens_affine one_slice(double t) { return test_shift(0.026, height_at(t, 1), 0); }
static ens_affine one_chunk(double t) { return test_shift(0.014, height_at(t, 1), 0); }

// The second stroke is beyond the bar's end, where only the fallen slice is.
static ens_affine then_beside(double t) {
    return test_shift(0.026 + 0.014 * ens_smoothstep(0.9 * BEAT, BEAT, t), height_at(t, 2), 0);
}

// Four cuts across, a turn, and four along.
static ens_affine mincing(double t) {
    const double beat = 2 * t / BEAT, turning = ens_smoothstep(4, 6, beat);
    const double strokes = fmin(beat, 4) + ens_clamp(beat - 6, 0, 4), whole = floor(strokes);
    const double steps = whole + ens_smoothstep(0.8, 1, strokes - whole);
    const double across = ens_lerp(0.022 - 0.012 * steps, 0.0045 * (steps - 5.5), turning);
    const ens_quat rotation = quat_about(d3(0, 1, 0), ENS_PI / 2 * turning);
    return affine_rigid(rotation,
                        quat_rotate(rotation, d3(across, height_at(strokes * BEAT, 8), 0)));
}

static ens_scene chop(const ens_scene *scene, const char *const *flags) {
    ens_scene result;
    CHECK_OK(test_chop(scene, NULL, flags, &result));
    return result;
}

static ens_d3 centroid_at(const ens_scene *result, double time, size_t number) {
    const test_pieces pieces = test_pieces_at(result, time);
    CHECK(number < pieces.count);
    return ens_mesh_solid(&pieces.at[number]).centroid;
}

// Gives the count of pieces, which are closed, add up to the bar and are not in the board.
static size_t check_whole(const ens_scene *result, double time) {
    const test_pieces pieces = test_pieces_at(result, time);
    double volume = 0;
    for (size_t k = 0; k < pieces.count; k++) {
        CHECK(mesh_is_closed(&pieces.at[k]));
        CHECK(ens_mesh_solid(&pieces.at[k]).volume > 0);
        CHECK_BETWEEN(ens_mesh_box(&pieces.at[k]).low.y, -5e-4, 0.15);
        volume += ens_mesh_solid(&pieces.at[k]).volume;
    }
    CHECK_NEAR(volume / VOLUME, 1, 1e-4);
    return pieces.count;
}

// ---- Cutting and simulation together

TEST(a_fallen_slice_is_cut_where_it_lies) {
    const ens_scene scene = kitchen(then_beside, 1.25);
    const ens_scene once = chop(&scene, FLAGS(PLAIN));
    CHECK(check_whole(&once, 1.25) == 2);

    const ens_scene twice = chop(&scene, FLAGS(PLAIN, DRY, "recut", "true"));
    CHECK(check_whole(&twice, 1.4 * BEAT) == 2);
    CHECK(check_whole(&twice, 1.25) == 3);
    // The slice lies flat, so its halves are as thin as it was and meet under the blade.
    const test_pieces after = test_pieces_at(&twice, 1.5 * BEAT + 0.002);
    const ens_box a = ens_mesh_box(&after.at[1]), b = ens_mesh_box(&after.at[2]);
    CHECK_NEAR(fminf(a.high.x, b.high.x), 0.04, 3e-4);
    CHECK_NEAR(fmaxf(a.low.x, b.low.x), 0.04, 3e-4);
    CHECK_NEAR(a.high.y, 0.004, 2e-4);
    const ens_box whole = ens_mesh_box(&test_pieces_at(&twice, 1.4 * BEAT).at[1]);
    CHECK_NEAR(v3_distance(box_union(a, b).low, whole.low), 0, 3e-4);
    CHECK_NEAR(v3_distance(box_union(a, b).high, whole.high), 0, 3e-4);
}

// The chunk drifts along z, and the knife comes down on it a second time.
static ens_affine twice_on_the_chunk(double t) {
    return test_shift(0.014 + 0.009 * ens_smoothstep(0.9 * BEAT, BEAT, t), height_at(t, 2), 0);
}

TEST(successors_go_on_as_their_parent_did) {
    const ens_scene scene = kitchen(twice_on_the_chunk, 1.25);
    ens_shot shot = ens_shot_default(0, 30);
    shot.gravity = d3(0, 0, 0);
    ens_scene result;
    CHECK_OK(test_chop(&scene, &shot,
                       FLAGS(PLAIN, DRY, "recut", "true", "knife-action", "impulse", "variation",
                             "0", "friction", "0", "push", "Food_piece1=0.002,0,0.04"),
                       &result));
    CHECK(check_whole(&result, 1.25) == 3);
    // The larger part keeps the number, and so is pushed once more.
    CHECK_NEAR(centroid_at(&result, 1.25, 2).z - centroid_at(&result, 1, 2).z, 0.01, 2e-4);
    CHECK_NEAR(centroid_at(&result, 1.25, 1).z - centroid_at(&result, 1, 1).z, 0.02, 2e-4);
}

TEST(mincing_is_calm_and_alike_on_any_threads) {
    const ens_scene scene = kitchen(mincing, 3);
    const char *const *flags =
        FLAGS(PLAIN, "recut", "true", "hold", "none", "stick-size", "0.03", "stick-time", "0.2");
    use_threads(1);
    const ens_scene result = chop(&scene, flags);
    for (int frame = 0; frame < 72; frame++)
        check_whole(&result, frame / 24.0);
    const size_t count = check_whole(&result, 3);
    CHECK(count > 10);
    use_threads(3);
    const ens_scene again = chop(&scene, flags);
    for (size_t k = 0; k < count; k++) {
        CHECK(d3_equal(centroid_at(&result, 3, k), centroid_at(&again, 3, k)));
        CHECK_BETWEEN(d3_length(centroid_at(&result, 3, k)), 0, 0.15);
    }
}

TEST(mincing_stops_at_the_limit) {
    const ens_scene scene = kitchen(mincing, 2);
    const ens_scene result =
        chop(&scene, FLAGS(PLAIN, DRY, "recut", "true", "hold", "none", "max-pieces", "4"));
    CHECK(check_whole(&result, 2) == 4);
    CHECK(warned_of("--max-pieces"));
    ens_scene unused;
    CHECK_FAILS(test_chop(&scene, NULL, FLAGS(PLAIN, "recut", "true", "until", "cut"), &unused),
                ENSUE_BAD_SETTING, "--recut");
}

TEST(a_core_rides_in_the_piece_around_it) {
    ens_scene scene = {0};
    test_add(&scene, "Food", test_box(d3(0.06, SIDE, SIDE), d3(0, 0.03, 0)), NULL, 0);
    test_add(&scene, "Scoop", test_box(d3(0.01, 0.01, 0.01), d3(0.01, 0.03, 0)), NULL, 0);
    const ens_shot shot = ens_shot_default(0, 12);
    const char *const holds[] = {"largest", "none"};
    for (size_t k = 0; k < ENS_COUNT(holds); k++) {
        ens_scene result;
        CHECK_OK(test_chop(&scene, &shot,
                           FLAGS("surfaces", "Scoop", "ground", "0", "hold", holds[k]), &result));
        CHECK(check_whole(&result, 0.5) == 2);
        const ens_d3 wanted = d3(0.01, k ? SIDE / 2 : 0.03, 0);
        CHECK_NEAR(d3_distance(centroid_at(&result, 0.5, 1), wanted), 0, 3e-4);
    }
}

// ---- Sticking

// After its stroke the knife sails off along z.
static ens_affine carrying(double t) {
    return test_shift(0.026, height_at(t, 1), 0.3 * fmax(t - BEAT, 0));
}

// When the slice starts to drop from the raised knife.
static double time_of_leaving(const ens_scene *result) {
    const double height = centroid_at(result, BEAT, 1).y;
    double time = BEAT;
    while (time < 2 && centroid_at(result, time, 1).y > height - 1e-4)
        time += 1 / 48.0;
    return time;
}

TEST(a_small_piece_rides_the_blade_for_a_seeded_time_and_leaves_with_its_velocity) {
    const ens_scene scene = kitchen(carrying, 2);
    const char *const *flags =
        FLAGS(PLAIN, "stick", "1", "stick-size", "0.03", "stick-time", "1", "floor", "false");
    double times[3];
    for (uint64_t k = 0; k < ENS_COUNT(times); k++) {
        ens_shot shot = ens_shot_default(0, 48);
        shot.seed = k % 2;
        ens_scene result;
        CHECK_OK(test_chop(&scene, &shot, flags, &result));
        CHECK(check_whole(&result, 2) == 2);
        const double left = times[k] = time_of_leaving(&result);
        CHECK_BETWEEN(left, 0.25 + 0.25, 0.25 + 1.75);
        const ens_d3 carried =
            d3_sub(centroid_at(&result, left - 1 / 24.0, 1), carrying(left - 1 / 24.0).origin);
        CHECK_NEAR(d3_distance(carried, d3(0.002, SIDE / 2, 0)), 0, 0.0012);
        CHECK_NEAR(centroid_at(&result, left + 1 / 24.0, 1).z - centroid_at(&result, left, 1).z,
                   0.3 / 24, 2e-4);
    }
    CHECK(times[0] == times[2] && times[0] != times[1]);
}

TEST(a_large_piece_does_not_stick) {
    const ens_scene scene = kitchen(carrying, 1);
    const ens_scene result = chop(&scene, FLAGS(PLAIN, "stick", "1", "stick-size", "0.019"));
    CHECK_BETWEEN(centroid_at(&result, BEAT, 1).y, 0, SIDE / 2);
}

static ens_affine plunging(double t) {
    return test_shift(0.026, height_at(t, 2) - 0.02 * ens_smoothstep(BEAT, 1.2 * BEAT, t), 0);
}

TEST(the_board_pushes_a_stuck_piece_up_the_blade) {
    const ens_scene scene = kitchen(plunging, 1);
    const ens_scene result =
        chop(&scene, FLAGS(PLAIN, "stick", "1", "stick-size", "0.03", "stick-time", "9"));
    for (int frame = 0; frame <= 24; frame++)
        check_whole(&result, frame / 24.0);
    CHECK_NEAR(centroid_at(&result, 1, 1).y, 0.051 + SIDE / 2, 3e-4);
}

// ---- Pins and keyframes

static const ens_d3 IN_THE_BAR = {0.028, SIDE / 2, 0};

TEST(a_pinned_piece_stays) {
    const ens_scene scene = kitchen(one_slice, 1);
    const ens_scene result = chop(&scene, FLAGS(PLAIN, "pin", "Food_piece1"));
    CHECK(check_whole(&result, 1) == 2);
    CHECK_NEAR(d3_distance(centroid_at(&result, 1, 1), IN_THE_BAR), 0, 1e-6);
    ens_scene unused;
    CHECK_FAILS(test_chop(&scene, NULL, FLAGS(PLAIN, "pin", "Food_piece7"), &unused),
                ENSUE_BAD_INPUT, "no piece is called \"Food_piece7\"");
    CHECK_FAILS(test_chop(&scene, NULL, FLAGS(PLAIN, "blend", "Food_piece7=1"), &unused),
                ENSUE_BAD_INPUT, "Food_piece1");
}

TEST(a_weight_goes_between_the_simulation_and_the_piece_s_own_keys) {
    const ens_scene scene = kitchen(one_slice, 1);
    const ens_scene free = chop(&scene, FLAGS(PLAIN));
    const ens_scene mixed = chop(&scene, FLAGS(PLAIN, "blend", "Food_piece1=12:0.25,20:1"));
    const ens_d3 wanted = d3_lerp(centroid_at(&free, 0.5, 1), IN_THE_BAR, 0.25);
    CHECK(d3_distance(wanted, IN_THE_BAR) > 0.005);
    CHECK_NEAR(d3_distance(centroid_at(&mixed, 0.5, 1), wanted), 0, 1e-6);
    CHECK_NEAR(d3_distance(centroid_at(&mixed, 1, 1), IN_THE_BAR), 0, 1e-6);
    CHECK(check_whole(&mixed, 1) == 2);
}

static ens_affine tossing(double t) {
    return affine_rigid(quat_about(d3(0, 1, 0), ENS_PI / 2), d3(0.1, 0.1, 0.2 * t));
}

TEST(a_guide_takes_a_piece_and_lets_it_go_with_its_velocity) {
    ens_scene scene = kitchen(one_chunk, 1.5);
    test_add(&scene, "Marker", test_box(d3(0.01, 0.01, 0.01), d3(0, 0, 0)), tossing, 1.5);
    const ens_scene result = chop(&scene, FLAGS(PLAIN, "guide", "Food_piece1=Marker", "blend",
                                                "Food_piece1=12:0,18:1,24:1,24.5:0"));
    CHECK_NEAR(d3_distance(centroid_at(&result, 1, 1), tossing(1).origin), 0, 1e-6);
    const ens_box turned = ens_mesh_box(&test_pieces_at(&result, 1).at[1]);
    CHECK_NEAR(turned.high.z - turned.low.z, 0.016, 1e-6);
    const double falling = 2.5 / 24;
    const ens_d3 later = centroid_at(&result, 1.125, 1);
    CHECK_NEAR(later.z, 0.2 * 1.125, 2e-4);
    CHECK_NEAR(later.y, 0.1 - 9.81 / 2 * falling * falling, 0.001);
    CHECK(check_whole(&result, 1.5) == 2);
    for (size_t k = 0; k < result.objects.count; k++)
        CHECK(strcmp(result.objects.at[k]->name, "Marker") != 0);
}

RUN_TESTS(CASE(a_fallen_slice_is_cut_where_it_lies), CASE(successors_go_on_as_their_parent_did),
          CASE(mincing_is_calm_and_alike_on_any_threads), CASE(mincing_stops_at_the_limit),
          CASE(a_core_rides_in_the_piece_around_it),
          CASE(a_small_piece_rides_the_blade_for_a_seeded_time_and_leaves_with_its_velocity),
          CASE(a_large_piece_does_not_stick), CASE(the_board_pushes_a_stuck_piece_up_the_blade),
          CASE(a_pinned_piece_stays),
          CASE(a_weight_goes_between_the_simulation_and_the_piece_s_own_keys),
          CASE(a_guide_takes_a_piece_and_lets_it_go_with_its_velocity))
