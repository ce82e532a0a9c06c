// Several knives at once, and cutters that are no plain knife: rings, wires and graters.
#include "effects/chop/knives/edges.h"
#include "formats/formats.h"
#include "samples/kitchen/props.h"
#include "support/bar_shots.h"

static ens_affine other_press(double t) {
    return test_shift(0.03, dip(ens_clamp(t - 0.1, 0, 1), -0.01), 0);
}

TEST(knives_that_move_apart_each_cut) {
    ens_scene scene = shot_of(bar(), NULL, long_blade(), other_press);
    test_add(&scene, "Knife too", long_blade(), press, 2);
    CHECK(cut(&scene, FLAGS(CUT_ONLY)).count == 3);
    CHECK_NEAR(test_stroke_cell(1, "time") - test_stroke_cell(0, "time"), 0.1, 1e-3);
}

static ens_affine level_cut(double t) {
    return affine_rigid(quat_about(d3(0, 0, 1), ENS_PI / 2),
                        d3(ens_lerp(-0.08, 0.08, fmin(t, 1)), 0.01, 0));
}

TEST(each_knife_may_have_its_own_direction) {
    ens_scene scene = shot_of(bar(), NULL, long_blade(), press);
    test_add(&scene, "Knife too", long_blade(), level_cut, 2);
    CHECK(cut(&scene, FLAGS(CUT_ONLY)).count == 2 && warned_of("Knife too cuts nothing"));
    CHECK(cut(&scene, FLAGS(CUT_ONLY, "direction", "Knife too=1,0,0")).count == 4);
}

// A wall round a 24-gon of radius 15 mm, whose section is given as offsets and heights.
typedef struct wall {
    ens_d2 section[4];
} wall;

static ens_d3 ring_point(const void *user, double u, double v) {
    const ens_d2 at = ((const wall *)user)->section[lround(4 * v) % 4];
    return d3((0.015 + at.x) * sin(2 * ENS_PI * u), at.y, (0.015 + at.x) * cos(2 * ENS_PI * u));
}

static ens_d3 tube_point(const void *user, double u, double v) {
    (void)user;
    return d3(0.015 * sin(2 * ENS_PI * u), 0.02 * v, 0.015 * cos(2 * ENS_PI * u));
}

static ens_affine twisted_in(double t) {
    return affine_rigid(quat_about(d3(0, 1, 0), 9 * t), press(t).origin);
}

static ens_affine pressed_twice(double t) {
    return test_shift(t < 1 ? 0 : 2e-4, dip(t, t < 1 ? 0.02 : -0.01), 0);
}

TEST(a_closed_edge_cuts_out_a_cookie) {
    const wall blunt = {{{-4e-4, 0}, {4e-4, 0}, {4e-4, 0.02}, {-4e-4, 0.02}}};
    const wall sharp = {{{0, 0}, {5e-4, 0.004}, {0, 0.02}, {-5e-4, 0.004}}};
    const ens_mesh tube = surface_mesh(tube_point, NULL, ENS_WRAP_TUBE, 24, 1);
    const struct {
        ens_mesh cutter;
        test_path path;
    } cases[] = {{tube, press},
                 {surface_mesh(ring_point, &blunt, ENS_WRAP_TORUS, 24, 4), press},
                 {surface_mesh(ring_point, &sharp, ENS_WRAP_TORUS, 24, 4), press},
                 {tube, twisted_in},
                 {tube, pressed_twice}};
    const double cookie = 12 * sin(ENS_PI / 12) * 0.015 * 0.015 * SIDE;
    for (size_t k = 0; k < ENS_COUNT(cases); k++) {
        const test_pieces pieces = cut_bar(cases[k].cutter, cases[k].path);
        CHECK(pieces.count == 2);
        CHECK_NEAR(volume(&pieces.at[1]) / cookie, 1, 0.01);
    }
}

TEST(a_closed_edge_can_be_given_by_hand) {
    const ens_scene scene = shot_of(bar(), NULL, test_sheet_blade(0.001, 0.01), press);
    const test_pieces pieces =
        cut(&scene, FLAGS(CUT_ONLY, "edge", "0,0,0 0.02,0,0 0,0,0.01 0,0,0"));
    CHECK(pieces.count == 2);
    CHECK_NEAR(volume(&pieces.at[1]) / SIDE, 1e-4, 1e-7);
}

static ens_d3 wire_point(const void *user, double u, double v) {
    return d3(*(const double *)user + 2e-4 * cos(2 * ENS_PI * u), 2e-4 * sin(2 * ENS_PI * u),
              0.07 * (v - 0.5));
}

TEST(an_egg_slicer_cuts_with_its_wires_and_not_its_frame) {
    ens_mesh slicer = merged_meshes(test_box(d3(0.13, 0.006, 0.006), d3(0, 0, -0.035)),
                                    test_box(d3(0.13, 0.006, 0.006), d3(0, 0, 0.035)));
    slicer = merged_meshes(slicer, test_box(d3(0.005, 0.006, 0.07), d3(0.045, 0, 0)));
    for (int k = -3; k <= 3; k++)
        slicer = merged_meshes(slicer,
                               surface_mesh(wire_point, &(double){0.01 * k}, ENS_WRAP_TUBE, 8, 3));
    const test_pieces pieces = cut_bar(slicer, press);
    CHECK(pieces.count == 8);
    for (size_t k = 0; k < pieces.count; k++)
        CHECK_NEAR(fabs(volume(&pieces.at[k]) / SECTION - 0.015), 0.005, 1e-4);
}

// Zigzags 5 mm across in every 4 mm: steeper than the blade is flat.
static ens_d3 crinkle_point(const void *user, double u, double v) {
    (void)user;
    return d3(0.02 + (lround(20 * u) % 2 ? 0.0025 : -0.0025), 0.03 * v, 0.08 * (u - 0.5));
}

TEST(a_crinkle_edge_leaves_its_zigzag) {
    const test_pieces pieces =
        cut_bar(surface_mesh(crinkle_point, NULL, ENS_WRAP_SHEET, 20, 1), press);
    CHECK(pieces.count == 2);
    CHECK_NEAR(volume(&pieces.at[1]) / SECTION, 0.03, 5e-5);
    CHECK_NEAR(test_stroke_cell(0, "area") / SECTION, hypot(5, 4) / 4, 0.03);
}

static ens_d3 ripple_point(const void *user, double u, double v) {
    (void)user;
    return d3(0.0015 * sin(18 * ENS_PI * u), 0.042 * v, 0.07 * (u - 0.5));
}

static ens_d3 cucumber_point(const void *user, double u, double v) {
    (void)user;
    const double radius = SIDE / 2 * pow(fabs(sin(ENS_PI * v)), 0.35);
    return d3(-0.06 * cos(ENS_PI * v), SIDE / 2 + radius * cos(2 * ENS_PI * u),
              radius * sin(2 * ENS_PI * u));
}

static ens_affine three_slices(double t) {
    const double beat = fmin(2.5 * t, 3);
    const double steps = floor(beat) + ens_smoothstep(0.9, 1, fmod(beat, 1));
    return test_shift(0.042 - 0.008 * steps, dip(beat, -0.001), 0);
}

// The ridges lie within each slice's hull, and push it from both sides.
TEST(a_crinkled_blade_does_not_lift_its_slices) {
    const ens_mesh blade = surface_mesh(ripple_point, NULL, ENS_WRAP_SHEET, 54, 1);
    const ens_mesh food = surface_mesh(cucumber_point, NULL, ENS_WRAP_SPHERE, 24, 16);
    const ens_scene scene = shot_of(food, NULL, blade, three_slices);
    // As from a sequence of files, so that it collides as many patches.
    ((ens_object *)scene.objects.at[1])->motion = ENS_DEFORMING;
    ens_scene result;
    CHECK_OK(test_chop(&scene, NULL, FLAGS("knife", "Knife", "inside", "plain", "ground", "0"),
                       &result));
    CHECK(test_pieces_at(&result, 2).count == 4);
    for (int frame = 0; frame <= 48; frame++) {
        const test_pieces pieces = test_pieces_at(&result, frame / 24.0);
        for (size_t k = 0; k < pieces.count; k++)
            CHECK_BETWEEN(ens_mesh_solid(&pieces.at[k]).centroid.y, 0, 0.7 * SIDE);
    }
}

// Two strokes along the grater, the second pressed in by the height of a tooth.
static ens_affine rubbing(double t) {
    return test_shift(0, t < 1 ? 0 : -ENS_TOOTH_HEIGHT, -0.035 - 0.05 * cos(2 * ENS_PI * t));
}

TEST(a_grater_s_teeth_take_shreds_off_moving_food) {
    ens_object *grater;
    ens_blades edges;
    CHECK_OK(ens_prop_grater(arena, &grater));
    CHECK_OK(ens_edges_find(arena, &grater->mesh, d3(0, 0, -1), &edges));
    size_t teeth = 0;
    for (size_t k = 0; k < edges.count; k++)
        teeth += edges.at[k].shape == ENS_BLADE_TOOTH;
    CHECK(teeth == 50);

    // The block is as wide as three lanes of teeth, and starts ahead of them all.
    const ens_mesh block = test_box(d3(0.015, 0.02, 0.012), d3(0, 0.01, 0));
    const ens_scene scene = shot_of(block, rubbing, grater->mesh, NULL);
    const test_pieces pieces = cut(&scene, FLAGS(CUT_ONLY, "direction", "0,0,-1"));
    CHECK(pieces.count == 1 + 2 * 3);
    for (size_t k = 1; k < pieces.count; k++) {
        const ens_box box = ens_mesh_box(&pieces.at[k]);
        CHECK_NEAR(box.high.z - box.low.z, 0.012, 1e-6);
    }
    CHECK_BETWEEN(0.02 - volume(&pieces.at[0]) / (0.015 * 0.012), 1.7 * ENS_TOOTH_HEIGHT,
                  2 * ENS_TOOTH_HEIGHT);
}

// Half a pipe of radius 2 mm with a wall 0.3 mm thick, along z.
static ens_d3 hood_point(const void *user, double u, double v) {
    const long corner = lround(4 * u) % 4;
    const double radius = 0.002 + (corner < 2 ? 1.5e-4 : -1.5e-4);
    return d3(*(const double *)user + radius * cos(ENS_PI * v), radius * sin(ENS_PI * v),
              corner % 3 ? -0.004 : 0);
}

static ens_affine rubbed_once(double t) { return rubbing(fmin(t, 0.5)); }

TEST(teeth_may_be_blunt_and_stand_on_a_solid_plate) {
    ens_mesh grater = test_box(d3(0.06, 0.001, 0.2), d3(0, -0.0006, 0));
    for (int k = -1; k <= 1; k++)
        grater = merged_meshes(
            grater, surface_mesh(hood_point, &(double){0.006 * k}, ENS_WRAP_TUBE, 4, 12));
    const ens_scene scene =
        shot_of(test_box(d3(0.03, 0.02, 0.012), d3(0, 0.01, 0)), rubbed_once, grater, NULL);
    const test_pieces pieces = cut(&scene, FLAGS(CUT_ONLY, "direction", "0,0,-1"));
    CHECK(pieces.count == 4);
    for (size_t k = 1; k < pieces.count; k++)
        CHECK_NEAR(volume(&pieces.at[k]) / (ENS_PI / 2 * 0.002 * 0.002 * 0.012), 1, 0.04);
}

TEST(ordinary_knives_have_one_edge) {
    ens_object *knife;
    ens_blades edges;
    CHECK_OK(ens_prop_knife(arena, &knife));
    ens_scene scene = {0};
    const char *path = test_data("shots/carrot.glb");
    CHECK_OK(
        ens_read_scenes(context, arena, &(ens_names){&path, 1}, &(ens_read_options){0}, &scene));
    for (int k = 0; k < 50; k++) {
        const ens_d3 travel = d3(0.1 * (k % 5 - 2), -1, 0.3 * (k / 5 % 5 - 2));
        CHECK_OK(ens_edges_find(arena, k < 25 ? &knife->mesh : &scene.objects.at[1]->mesh, travel,
                                &edges));
        CHECK(ens_edges_are_plain(&edges));
    }
}

RUN_TESTS(CASE(knives_that_move_apart_each_cut), CASE(each_knife_may_have_its_own_direction),
          CASE(a_closed_edge_cuts_out_a_cookie), CASE(a_closed_edge_can_be_given_by_hand),
          CASE(an_egg_slicer_cuts_with_its_wires_and_not_its_frame),
          CASE(a_crinkle_edge_leaves_its_zigzag), CASE(a_crinkled_blade_does_not_lift_its_slices),
          CASE(a_grater_s_teeth_take_shreds_off_moving_food),
          CASE(teeth_may_be_blunt_and_stand_on_a_solid_plate), CASE(ordinary_knives_have_one_edge))
