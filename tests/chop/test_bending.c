// Giving, bending, curling and twisting. A bar 10 cm long and 4 cm square lies on y = 0, and a
// blade sinks through it at a steady speed, 3 mm from its end.
#include "geometry/measure.h"
#include "geometry/normals.h"
#include "support/check.h"
#include "support/kitchen.h"
#include "support/shapes_in_time.h"

#define SIDE 0.04
#define SLICE 0.003
#define CUT (0.05 - SLICE)
#define VOLUME (0.1 * SIDE * SIDE)
#define KNIFE "knife", "Knife"
#define IN_PLACE KNIFE, "until", "cut"

// The edge enters at 0.2 s and leaves at 1 s.
static double edge_height(double time) { return fmax(0.05 - 0.05 * time, -0.005); }
static ens_affine sinking(double t) { return test_shift(CUT, edge_height(t), 0); }
static ens_affine stopping(double t) { return sinking(fmin(t, 0.8)); }

// The slice, and then a cut along the bar and through the slice.
static ens_affine dicing(double t) {
    if (t < 1.2)
        return sinking(t);
    const double turn = ENS_PI / 2 * ens_smoothstep(1.4, 1.5, t);
    const double height = 0.055 * (ens_smoothstep(1.2, 1.4, t) - ens_smoothstep(1.5, 2, t));
    return affine_rigid(quat_about(d3(0, 1, 0), turn), d3(CUT, height - 0.005, 0));
}

static ens_scene chopped_for(double seconds, test_path knife, const char *const *flags) {
    ens_scene scene = {0}, result;
    ens_mesh bar = test_box(d3(0.1, SIDE, SIDE), d3(0, SIDE / 2, 0));
    CHECK_OK(ens_mesh_compute_normals(arena, &bar, ENS_CREASE_ANGLE));
    test_add(&scene, "Food", bar, NULL, 0);
    test_add(&scene, "Knife", test_sheet_blade(0.3, 0.05), knife, seconds);
    CHECK_OK(test_chop(&scene, NULL, flags, &result));
    return result;
}

static ens_scene chopped(test_path knife, const char *const *flags) {
    return chopped_for(2.5, knife, flags);
}

static ens_mesh slice_at(const ens_scene *result, double time) {
    const test_pieces pieces = test_pieces_at(result, time);
    CHECK(pieces.count == 2);
    return pieces.at[1];
}

// The mean normal of the outside's faces that were on top at rest.
static ens_d3 top_normal(const ens_mesh *mesh) {
    ens_d3 sum = {0};
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        bool on_top = true;
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++)
            on_top &= test_rest_point(mesh, mesh->corner_point[c]).y > SIDE - 1e-6;
        sum = d3_madd(sum, ens_face_area_vector(mesh, f), on_top);
    }
    return d3_unit(sum);
}

static double tilt_of(const ens_mesh *slice) {
    return atan2(top_normal(slice).x, top_normal(slice).y) * 180 / ENS_PI;
}

// The farthest that a point has moved, of those that lay below `height`.
static double moved_below(const ens_mesh *mesh, double height) {
    double farthest = 0;
    for (uint32_t p = 0; p < mesh->point_count; p++)
        if (test_rest_point(mesh, p).y < height)
            farthest =
                fmax(farthest, d3_distance(test_rest_point(mesh, p), to_d3(mesh->points[p])));
    return farthest;
}

TEST(without_an_amount_pieces_are_rigid) {
    const char *const *cases[] = {FLAGS(IN_PLACE), FLAGS(IN_PLACE, "give", "0"),
                                  FLAGS(IN_PLACE, "give", "0:0,30:0", "bend", "0"),
                                  FLAGS(IN_PLACE, "curl", "0", "twist", "0")};
    for (size_t c = 0; c < ENS_COUNT(cases); c++) {
        const ens_scene result = chopped(sinking, cases[c]);
        for (size_t k = 0; k < result.objects.count; k++)
            CHECK(result.objects.at[k]->motion != ENS_DEFORMING);
        CHECK(test_pieces_at(&result, 0.6).count == 1);
    }
}

TEST(the_cut_opens_behind_the_edge_alone) {
    const ens_scene result = chopped(sinking, FLAGS(IN_PLACE, "bend", "60"));
    CHECK(test_pieces_at(&result, 0.15).count == 1);
    for (int step = 3; step < 10; step++) {
        const double time = step / 10.0;
        const test_pieces pieces = test_check_solid(&result, time, 2, VOLUME, 1e-3);
        CHECK(moved_below(&pieces.at[0], INFINITY) < 1e-7);
        CHECK(moved_below(&pieces.at[1], edge_height(time)) < 1e-7);
        CHECK(ens_mesh_box(&pieces.at[1]).low.x > CUT - 1e-6);
        CHECK_NEAR(tilt_of(&pieces.at[1]), 60 * (1 - edge_height(time) / SIDE), 2.5);
        CHECK_NEAR(ens_mesh_solid(&pieces.at[1]).volume / (SLICE * SIDE * SIDE), 1, 0.01);
        CHECK_BETWEEN(test_normal_error(&pieces.at[1]), 0, 0.15);
    }
}

TEST(a_bend_springs_back_and_a_curl_stays) {
    const ens_scene result = chopped(sinking, FLAGS(IN_PLACE, "bend", "50", "curl", "90"));
    const ens_mesh leaving = slice_at(&result, 0.999), later = slice_at(&result, 2);
    CHECK_NEAR(tilt_of(&leaving), 140, 6);
    CHECK_NEAR(tilt_of(&later), 90, 4);
}

TEST(amounts_are_keyed) {
    const ens_scene result = chopped(sinking, FLAGS(IN_PLACE, "curl", "30:0,54:80"));
    const double times[] = {1.1, 1.75, 2.4}, tilts[] = {0, 40, 80};
    for (size_t k = 0; k < ENS_COUNT(times); k++) {
        const ens_mesh slice = slice_at(&result, times[k]);
        CHECK_NEAR(tilt_of(&slice), tilts[k], 3);
    }
}

TEST(a_twist_turns_the_slice_clear_of_the_food) {
    for (int way = -1; way <= 1; way += 2) {
        const ens_scene result = chopped(sinking, FLAGS(IN_PLACE, "twist", way > 0 ? "40" : "-40"));
        const ens_mesh slice = test_check_solid(&result, 1.5, 2, VOLUME, 1e-3).at[1];
        const ens_d3 top = d3_sub(test_point_from(&slice, d3(0.05, SIDE, SIDE / 2)),
                                  test_point_from(&slice, d3(0.05, SIDE, -SIDE / 2)));
        CHECK_NEAR(atan2(top.x, top.z) * 180 / ENS_PI, -40.0 * way, 2);
        CHECK(ens_mesh_box(&slice).low.x > CUT - 1e-5);
    }
}

TEST(a_slice_leaves_with_no_pop_and_settles_on_its_own_shape) {
    const ens_scene result =
        chopped(sinking, FLAGS(KNIFE, "bend", "60", "curl", "40", "give", "0.1"));
    CHECK_BETWEEN(test_top_speed(&result, 1, 0.95, 1.05), 0.01, 0.8);
    CHECK_BETWEEN(test_top_speed(&result, 0, 0.15, 0.25), 0.01, 0.06);
    const ens_mesh slice = test_check_solid(&result, 2.5, 2, VOLUME, 1e-3).at[1];
    CHECK_NEAR(ens_mesh_box(&slice).low.y, 0, 5e-4);
    CHECK(ens_mesh_box(&slice).high.y < SIDE / 3);
}

TEST(the_food_gives_and_recovers) {
    const ens_scene result = chopped(sinking, FLAGS(IN_PLACE, "give", "0:0,2:0.1"));
    const ens_mesh pressed = test_check_solid(&result, 0.45, 1, VOLUME, 0.02).at[0];
    CHECK_BETWEEN(SIDE - test_point_from(&pressed, d3(CUT, SIDE, 0)).y, 0.003, 0.004);
    CHECK_NEAR(test_point_from(&pressed, d3(-0.05, SIDE, 0)).y, SIDE, 1e-7);
    CHECK_NEAR(ens_mesh_box(&pressed).low.y, 0, 1e-6);
    CHECK(ens_mesh_box(&pressed).high.z > SIDE / 2 + 3e-4);
    const test_pieces after = test_check_solid(&result, 1.1, 2, VOLUME, 1e-5);
    CHECK(moved_below(&after.at[0], INFINITY) < 1e-7);
}

TEST(a_slit_opens_and_closes_again) {
    const ens_scene result = chopped(stopping, FLAGS(KNIFE, "bend", "60"));
    const ens_mesh open = test_check_solid(&result, 0.7, 1, VOLUME, 1e-3).at[0];
    CHECK(test_point_from(&open, d3(0.05, SIDE, 0)).x > 0.055);
    CHECK_NEAR(test_point_from(&open, d3(0.04, SIDE, 0)).y, SIDE, 1e-7);
    CHECK(moved_below(&open, edge_height(0.7)) < 1e-7);
    const ens_mesh closed = test_check_solid(&result, 1.2, 1, VOLUME, 1e-5).at[0];
    CHECK(moved_below(&closed, INFINITY) < 1e-7);
}

TEST(a_slice_that_will_be_cut_again_straightens_first) {
    const ens_scene result = chopped(dicing, FLAGS(IN_PLACE, "curl", "60"));
    const ens_mesh bent = slice_at(&result, 0.9), waiting = slice_at(&result, 1.5);
    CHECK(tilt_of(&bent) > 45);
    CHECK(moved_below(&waiting, INFINITY) < 1e-7);
    test_check_solid(&result, 2.5, 4, VOLUME, 0.03);
}

TEST(slices_bend_under_recut) {
    const ens_scene result = chopped_for(1.5, sinking, FLAGS(KNIFE, "recut", "true", "bend", "60"));
    const ens_mesh slice = slice_at(&result, 0.6);
    CHECK_NEAR(tilt_of(&slice), 30, 2.5);
    CHECK_BETWEEN(test_top_speed(&result, 1, 0.95, 1.05), 0.01, 0.8);
    const ens_mesh fallen = test_check_solid(&result, 1.5, 2, VOLUME, 1e-3).at[1];
    CHECK_NEAR(ens_mesh_box(&fallen).low.y, 0, 5e-4);
}

RUN_TESTS(CASE(without_an_amount_pieces_are_rigid), CASE(the_cut_opens_behind_the_edge_alone),
          CASE(a_bend_springs_back_and_a_curl_stays), CASE(amounts_are_keyed),
          CASE(a_twist_turns_the_slice_clear_of_the_food),
          CASE(a_slice_leaves_with_no_pop_and_settles_on_its_own_shape),
          CASE(the_food_gives_and_recovers), CASE(a_slit_opens_and_closes_again),
          CASE(a_slice_that_will_be_cut_again_straightens_first), CASE(slices_bend_under_recut))
