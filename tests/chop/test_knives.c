// Slits, odd cutters, peeling and shattering, with nothing simulated unless a test says so. The
// usual food is a bar 10 cm long in x, with a section 4 cm square, lying on y = 0.
#include "base/random.h"
#include "effects/chop/knives/edges.h"
#include "formats/formats.h"
#include "geometry/geodesic.h"
#include "geometry/measure.h"
#include "geometry/triangulate.h"
#include "samples/kitchen/props.h"
#include "support/cutting.h"
#include "support/kitchen.h"

#define SIDE 0.04
#define SECTION (SIDE * SIDE)
#define CUT_ONLY "knife", "Knife*", "until", "cut", "inside", "plain"

static ens_mesh bar(void) { return test_box(d3(0.1, SIDE, SIDE), d3(0, SIDE / 2, 0)); }
static double volume(const ens_mesh *mesh) { return ens_mesh_solid(mesh).volume; }

static ens_scene shot_of(ens_mesh food, test_path food_path, ens_mesh knife, test_path knife_path) {
    ens_scene scene = {0};
    test_add(&scene, "Food", food, food_path, 2);
    test_add(&scene, "Knife", knife, knife_path, 2);
    return scene;
}

// The pieces at the end, which must be closed and add up to the food less `lost`.
static test_pieces cut_losing(const ens_scene *scene, const char *const *flags, double lost) {
    ens_scene result;
    CHECK_OK(test_chop(scene, NULL, flags, &result));
    const test_pieces pieces = test_pieces_at(&result, 2);
    double total = lost;
    for (size_t k = 0; k < pieces.count; k++) {
        CHECK(mesh_is_closed(&pieces.at[k]) && volume(&pieces.at[k]) > 0);
        total += volume(&pieces.at[k]);
    }
    CHECK_NEAR(total / volume(&scene->objects.at[0]->mesh), 1, 1e-4);
    return pieces;
}

static test_pieces cut(const ens_scene *scene, const char *const *flags) {
    return cut_losing(scene, flags, 0);
}

static test_pieces cut_bar(ens_mesh knife, test_path path) {
    const ens_scene scene = shot_of(bar(), NULL, knife, path);
    return cut(&scene, FLAGS(CUT_ONLY));
}

static ens_mesh long_blade(void) { return test_sheet_blade(0.2, 0.01); }

static ens_mesh surface_of(ens_surface_fn surface, const void *user, ens_wrap wrap,
                           uint32_t columns, uint32_t rows) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_surface(arena, surface, user, wrap, columns, rows, &mesh));
    return mesh;
}

// Down to `bottom` and up again, once in each unit of `beat`.
static double dip(double beat, double bottom) {
    return ens_lerp(bottom, 0.06, (1 + cos(2 * ENS_PI * beat)) / 2);
}

static ens_affine press(double t) { return test_shift(0, dip(fmin(t, 1), -0.01), 0); }

// ---- Slits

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
    const ens_scene scene = shot_of(surface_of(fork_point, NULL, ENS_WRAP_SPHERE, 4, 16), NULL,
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

// ---- Cutters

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
    const ens_mesh tube = surface_of(tube_point, NULL, ENS_WRAP_TUBE, 24, 1);
    const struct {
        ens_mesh cutter;
        test_path path;
    } cases[] = {{tube, press},
                 {surface_of(ring_point, &blunt, ENS_WRAP_TORUS, 24, 4), press},
                 {surface_of(ring_point, &sharp, ENS_WRAP_TORUS, 24, 4), press},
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
        slicer =
            merged_meshes(slicer, surface_of(wire_point, &(double){0.01 * k}, ENS_WRAP_TUBE, 8, 3));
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
        cut_bar(surface_of(crinkle_point, NULL, ENS_WRAP_SHEET, 20, 1), press);
    CHECK(pieces.count == 2);
    CHECK_NEAR(volume(&pieces.at[1]) / SECTION, 0.03, 5e-5);
    CHECK_NEAR(test_stroke_cell(0, "area") / SECTION, hypot(5, 4) / 4, 0.03);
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
        grater = merged_meshes(grater,
                               surface_of(hood_point, &(double){0.006 * k}, ENS_WRAP_TUBE, 4, 12));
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

// ---- Peeling

#define RADIUS 0.04
#define PEEL 0.0015

static ens_mesh ball(void) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_sphere(arena, RADIUS, 32, &mesh));
    return mesh;
}

static ens_affine four_turns(double t) {
    return affine_rigid(quat_about(d3(0, 1, 0), 4 * ENS_PI * t), d3(0, 0, 0));
}

// The blade is a tangent that sinks in, works down from the north and lifts out.
static ens_affine peeler_at(double t, double latitude) {
    const double depth =
        3 * PEEL * ens_smoothstep(0, 0.1, t) * ens_smoothstep(2, 1.9, t) - 2 * PEEL;
    const ens_affine upright =
        affine_rigid(quat_about(d3(1, 0, 0), -ENS_PI / 2), d3(RADIUS - depth, 0, 0));
    const ens_affine raised = affine_rigid(quat_about(d3(0, 0, 1), latitude), d3(0, 0, 0));
    return affine_mul(&raised, &upright);
}

static ens_affine spiral(double t) { return peeler_at(t, 0.7 * (1 - t)); }
static ens_affine on_the_equator(double t) { return peeler_at(t, 0); }

// Along the surface, from the point that is farthest from the first.
static double longest_way(const ens_mesh *mesh) {
    ens_triangles triangles;
    ens_rings joined;
    ens_geodesic field;
    CHECK_OK(ens_triangulate(arena, mesh, &triangles));
    CHECK_OK(
        ens_rings_create(arena, mesh->point_count, triangles.points, triangles.count, &joined));
    CHECK_OK(ens_geodesic_create(arena, &joined, &field));
    uint32_t farthest = 0;
    for (int round = 0; round < 2; round++) {
        ens_geodesic_clear(&field);
        ens_geodesic_march(&field, mesh->points, &farthest, NULL, 1, INFINITY);
        farthest = field.reached[field.reached_count - 1];
    }
    return field.distance[farthest];
}

TEST(a_blade_that_goes_round_takes_off_one_ribbon) {
    const ens_scene scene = shot_of(ball(), four_turns, test_sheet_blade(0.07, 0.01), spiral);
    const test_pieces pieces = cut(&scene, FLAGS(CUT_ONLY));
    CHECK(pieces.count == 2 && test_stroke_count() == 1);
    // The turns overlap, so a whole zone comes off, a little less deep between them.
    const double zone = 4 * ENS_PI * RADIUS * RADIUS * sin(0.7) * PEEL;
    CHECK_BETWEEN(volume(&pieces.at[1]) / zone, 0.7, 0.95);
    // Its turns have not stayed joined, so the way from end to end is long.
    CHECK_BETWEEN(longest_way(&pieces.at[1]) / (2 * ENS_PI * RADIUS), 3, 4);
}

static ens_affine steep_and_shaky(double t) {
    const ens_affine path = peeler_at(t, (0.8 + 0.04 * (double)wobble_seed) * (1 - t));
    const ens_affine shake = test_shift(4e-4 * ens_noise(wobble_seed, d3(9 * t, 0, 0)), 0, 0);
    return affine_mul(&shake, &path);
}

TEST(turns_that_barely_overlap_still_give_one_ribbon) {
    ens_mesh faceted;
    CHECK_OK(ens_shape_sphere(arena, RADIUS, 14, &faceted));
    const ens_scene scene =
        shot_of(faceted, four_turns, test_sheet_blade(0.07, 0.01), steep_and_shaky);
    for (wobble_seed = 0; wobble_seed < 4; wobble_seed++)
        CHECK(cut(&scene, FLAGS(CUT_ONLY)).count == 2);
}

// Down one side of the bar and out at its end, as a carrot is peeled.
static ens_affine scraping(double t) {
    return affine_rigid(quat_about(d3(0, 0, 1), ENS_PI / 2), d3(0.07 * (t - 1), SIDE - PEEL, 0));
}

TEST(a_straight_peel_can_be_asked_for) {
    const ens_scene scene = shot_of(bar(), NULL, long_blade(), scraping);
    const test_pieces pieces = cut(&scene, FLAGS(CUT_ONLY, "technique", "peel"));
    CHECK(pieces.count == 2);
    CHECK_NEAR(volume(&pieces.at[1]) / (0.1 * SIDE * PEEL), 1, 0.01);
}

TEST(a_blade_that_stays_in_its_track_takes_off_one_ring) {
    const ens_scene scene =
        shot_of(ball(), four_turns, test_sheet_blade(0.07, 0.01), on_the_equator);
    const test_pieces pieces = cut(&scene, FLAGS(CUT_ONLY));
    const double half_chord = sqrt(RADIUS * RADIUS - (RADIUS - PEEL) * (RADIUS - PEEL));
    CHECK_BETWEEN(pieces.count, 2, 3);
    CHECK_NEAR((volume(&scene.objects.at[0]->mesh) - volume(&pieces.at[0])) /
                   (4 * ENS_PI / 3 * pow(half_chord, 3)),
               1, 0.08);
}

// ---- Shattering

static ens_affine flying(double t) { return test_shift(-0.56 + 0.5 * t, SIDE / 2, 0); }
static ens_mesh stone(void) { return test_box(d3(0.02, 0.01, 0.01), d3(0, 0, 0)); }

TEST(a_hit_shatters_finest_where_it_lands) {
    const ens_scene scene = shot_of(bar(), NULL, stone(), flying);
    const test_pieces pieces = cut(&scene, FLAGS(CUT_ONLY, "technique", "shatter", "shards", "30"));
    CHECK_BETWEEN(pieces.count, 30, 33);
    const ens_event *first = ens_context_record(context)->events.at;
    CHECK_NEAR(first->time, 1, 1e-4);
    size_t near = 0;
    for (size_t k = 0; k < pieces.count; k++)
        near += ens_mesh_solid(&pieces.at[k]).centroid.x < 0;
    CHECK(near > 2 * (pieces.count - near));

    ens_shot reseeded = ens_shot_default(0, 48);
    reseeded.seed = 1;
    for (int k = 0; k < 2; k++) {
        ens_scene result;
        CHECK_OK(test_chop(&scene, k ? &reseeded : NULL,
                           FLAGS(CUT_ONLY, "technique", "shatter", "shards", "30"), &result));
        CHECK((volume(test_pieces_at(&result, 2).at) == volume(pieces.at)) == (k == 0));
    }
}

TEST(cracks_are_rough_unless_told_not_to_be) {
    const ens_scene scene = shot_of(bar(), NULL, stone(), flying);
    const char *const roughness[] = {"0", "1"};
    for (int k = 0; k < 2; k++) {
        const ens_mesh shard = cut(&scene, FLAGS(CUT_ONLY, "technique", "shatter", "shards", "2",
                                                 "shard-roughness", roughness[k]))
                                   .at[0];
        const ens_attribute *internal = ens_mesh_find(&shard, "internal");
        ens_d3 sum = {0};
        double area = 0;
        for (uint32_t f = 0; f < shard.face_count; f++) {
            const ens_d3 face = d3_scale(ens_face_area_vector(&shard, f), internal->labels[f]);
            sum = d3_add(sum, face);
            area += d3_length(face);
        }
        CHECK_BETWEEN(area / d3_length(sum), k ? 1.03 : 1, k ? 2 : 1.0001);
    }
}

TEST(shards_leave_with_a_share_of_the_blow) {
    const ens_scene scene = shot_of(bar(), NULL, stone(), flying);
    ens_shot weightless = ens_shot_default(0, 26);
    weightless.gravity = d3(0, 0, 0);
    ens_scene result;
    CHECK_OK(test_chop(&scene, &weightless,
                       FLAGS("knife", "Knife", "technique", "shatter", "shards", "8",
                             "knife-action", "impulse", "floor", "false"),
                       &result));
    const test_pieces before = test_pieces_at(&result, 25 / 24.0),
                      after = test_pieces_at(&result, 26 / 24.0);
    double momentum = 0;
    for (size_t k = 0; k < after.count; k++) {
        const ens_d3 move =
            d3_sub(ens_mesh_solid(&after.at[k]).centroid, ens_mesh_solid(&before.at[k]).centroid);
        CHECK_BETWEEN(24 * d3_length(move), 0.01, 0.5);
        momentum += 24 * move.x * volume(&after.at[k]);
    }
    CHECK_BETWEEN(momentum / (0.1 * SECTION), 0.1 * 0.5, 0.6 * 0.5);
}

static ens_affine falling(double t) { return test_shift(0, 0.5 - 0.5 * fmin(t, 1.001), 0); }

TEST(an_open_prop_shatters_when_it_falls_on_a_still_floor) {
    ens_scene read = {0}, result;
    const char *path = test_data("assets/props/kaykit/pot_A.gltf");
    CHECK_OK(
        ens_read_scenes(context, arena, &(ens_names){&path, 1}, &(ens_read_options){0}, &read));
    const ens_scene scene =
        shot_of(read.objects.at[0]->mesh, falling, test_box(d3(9, 1, 9), d3(0, -0.49, 0)), NULL);
    CHECK_OK(
        test_chop(&scene, NULL, FLAGS(CUT_ONLY, "technique", "shatter", "shards", "12"), &result));
    const test_pieces pieces = test_pieces_at(&result, 2);
    double total = 0;
    for (size_t k = 0; k < pieces.count; k++) {
        CHECK(mesh_is_closed(&pieces.at[k]));
        total += volume(&pieces.at[k]);
    }
    CHECK_BETWEEN(pieces.count, 12, 15);
    CHECK_NEAR(total / volume(test_pieces_at(&result, 0).at), 1, 1e-4);
}

TEST(cutting_with_the_simulation_shatters_alike) {
    const ens_scene scene = shot_of(bar(), NULL, stone(), flying);
    const ens_shot shot = ens_shot_default(0, 25);
    ens_scene result;
    CHECK_OK(test_chop(&scene, &shot,
                       FLAGS("knife", "Knife", "technique", "shatter", "shards", "6", "inside",
                             "plain", "recut", "true", "max-pieces", "10"),
                       &result));
    CHECK(test_pieces_at(&result, 25 / 24.0).count == 6);
}

static ens_affine flying_past(double t) { return test_shift(t - 1, 0.1, 0); }

TEST(a_hit_that_misses_is_explained) {
    ens_scene scene = shot_of(bar(), NULL, stone(), flying_past), result;
    CHECK_FAILS(test_chop(&scene, NULL, FLAGS(CUT_ONLY, "technique", "shatter"), &result),
                ENSUE_BAD_INPUT, "Knife never hits Food");
}

RUN_TESTS(CASE(later_strokes_deepen_and_finish_a_curved_slit), CASE(following_can_be_switched_off),
          CASE(strokes_by_hand_always_leave_two_pieces), CASE(strokes_side_by_side_finish_one_cut),
          CASE(crossing_strokes_set_dice_free), CASE(a_short_blade_leaves_the_second_prong_whole),
          CASE(a_kerf_takes_its_thickness_away), CASE(knives_that_move_apart_each_cut),
          CASE(each_knife_may_have_its_own_direction), CASE(a_closed_edge_cuts_out_a_cookie),
          CASE(a_closed_edge_can_be_given_by_hand),
          CASE(an_egg_slicer_cuts_with_its_wires_and_not_its_frame),
          CASE(a_crinkle_edge_leaves_its_zigzag),
          CASE(a_grater_s_teeth_take_shreds_off_moving_food),
          CASE(teeth_may_be_blunt_and_stand_on_a_solid_plate), CASE(ordinary_knives_have_one_edge),
          CASE(a_blade_that_goes_round_takes_off_one_ribbon),
          CASE(turns_that_barely_overlap_still_give_one_ribbon),
          CASE(a_straight_peel_can_be_asked_for),
          CASE(a_blade_that_stays_in_its_track_takes_off_one_ring),
          CASE(a_hit_shatters_finest_where_it_lands), CASE(cracks_are_rough_unless_told_not_to_be),
          CASE(shards_leave_with_a_share_of_the_blow),
          CASE(an_open_prop_shatters_when_it_falls_on_a_still_floor),
          CASE(cutting_with_the_simulation_shatters_alike), CASE(a_hit_that_misses_is_explained))
