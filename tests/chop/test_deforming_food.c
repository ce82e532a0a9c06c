// Food that is skinned or morphs. The rod is 20 cm long in x and 3 cm square.
#include "geometry/bvh.h"
#include "geometry/combine.h"
#include "geometry/measure.h"
#include "geometry/normals.h"
#include "geometry/split_edges.h"
#include "geometry/triangulate.h"
#include "support/check.h"
#include "support/shapes_in_time.h"

#define SIDE 0.03
#define CUT 0.05
#define FREED 0.7 // seconds, roughly
#define KNIFE "knife", "Knife"
#define IN_PLACE KNIFE, "until", "cut"

typedef ens_d3 (*warp)(ens_d3 rest, double time);

static double ramp(double time) { return ens_smoothstep(0, 0.3, time); }

// Bends into an arc in the ground's plane, holds for the knife, and then bends back the other way.
static ens_d3 arching(ens_d3 rest, double time) {
    const double curvature = 1e-6 + 7 * (ramp(time) - 2 * ramp(time - 1));
    const double angle = curvature * (rest.x + 0.1), radius = 1 / curvature - rest.z;
    return d3(radius * sin(angle) - 0.1, rest.y, 1 / curvature - radius * cos(angle));
}

// Of three rods side by side, the middle one stretches while the others shrink.
static ens_d3 striding(ens_d3 rest, double time) {
    rest.x += (rest.x + 0.1) * ramp(time) * (fabs(rest.z) < SIDE ? 0.08 : -0.08);
    return rest;
}

// The root stays, and the tip swells and swings ever further sideways.
static ens_d3 swinging(ens_d3 rest, double time) {
    const double share = ens_smoothstep(-0.1, 0.02, rest.x);
    return d3(rest.x, rest.y * (1 + 0.3 * share * ramp(time)), rest.z + 0.1 * time * share);
}

static ensue_status pose_warped(ensue_context *unused, const ens_object *object, double time,
                                ens_arena *memory, ens_pose *pose) {
    (void)unused;
    pose->mesh.points = ENS_NEW(memory, ens_v3, pose->mesh.point_count);
    CHECK(pose->mesh.points);
    for (uint32_t p = 0; p < pose->mesh.point_count; p++)
        pose->mesh.points[p] =
            to_v3((*(warp *)object->state)(to_d3(object->mesh.points[p]), fmax(time, 0)));
    return ens_mesh_compute_normals(memory, &pose->mesh, ENS_CREASE_ANGLE);
}

static ens_affine sinking(double t) {
    return test_shift(CUT, 0.06 - 0.07 * ens_clamp((t - 0.4) / 0.35, 0, 1), 0);
}

static ens_mesh rod_at(double z) {
    ens_mesh rod = test_box(d3(0.2, SIDE, SIDE), d3(0, SIDE / 2, z));
    CHECK_OK(ens_mesh_split_edges(arena, &rod, 0.02, &rod));
    return rod;
}

static ens_scene shot_of(ens_mesh food, warp by) {
    ens_scene scene = {0};
    ens_object *object = ens_object_create(arena, "Food", &food);
    CHECK(object);
    object->motion = ENS_DEFORMING;
    object->pose = pose_warped;
    object->state = ens_copy(arena, &by, 1, sizeof by);
    CHECK_OK(ENS_PUSH(arena, scene.objects, object));
    test_add(&scene, "Knife", test_sheet_blade(0.5, 0.05), sinking, 1.5);
    return scene;
}

static ens_mesh whole_at(const ens_scene *scene, double time) {
    ens_pose pose;
    CHECK_OK(ens_object_world_pose(context, scene->objects.at[0], time, arena, &pose));
    return pose.mesh;
}

// The farthest that the points of one kind of face
// are from another surface.
static double farthest_from(const ens_mesh *piece, bool internal, const ens_mesh *surface) {
    const ens_bvh bvh = tree_of(surface);
    double farthest = 0;
    for (uint32_t f = 0; f < piece->face_count; f++)
        for (uint32_t c = piece->face_start[f]; c < piece->face_start[f + 1]; c++) {
            ens_hit hit;
            if (ens_mesh_find(piece, "internal")->labels[f] == internal &&
                ens_bvh_closest(&bvh, piece->points[piece->corner_point[c]], INFINITY, &hit))
                farthest = fmax(farthest, hit.distance);
        }
    return farthest;
}

static void check_cut_is_at_the_blade(const test_pieces *pieces) {
    const ens_mesh plane = test_moved(test_sheet_blade(1, 1), test_shift(CUT, -0.5, 0));
    for (size_t k = 0; k < pieces->count; k++)
        CHECK_BETWEEN(farthest_from(&pieces->at[k], true, &plane), 0, 3e-4);
}

TEST(pieces_follow_the_food_with_no_gap) {
    const ens_scene scene = shot_of(rod_at(0), arching);
    ens_scene result;
    CHECK_OK(test_chop(&scene, NULL, FLAGS(IN_PLACE), &result));
    for (int step = 0; step < 5; step++) {
        const double time = 0.9 + 0.1 * step;
        const ens_mesh whole = whole_at(&scene, time);
        const test_pieces pieces =
            test_check_solid(&result, time, 2, ens_mesh_solid(&whole).volume, 1e-5);
        for (size_t k = 0; k < 2; k++) {
            CHECK_BETWEEN(farthest_from(&pieces.at[k], false, &whole), 0, 1e-7);
            CHECK_BETWEEN(farthest_from(&pieces.at[k], true, &pieces.at[!k]), 0, 1e-7);
            CHECK_BETWEEN(test_normal_error(&pieces.at[k]), 0, 0.2);
        }
        for (uint32_t p = 0; p < pieces.at[1].point_count; p++)
            CHECK_BETWEEN(d3_distance(to_d3(pieces.at[1].points[p]),
                                      arching(test_rest_point(&pieces.at[1], p), time)),
                          0, 5e-4);
    }
}

TEST(the_cut_lands_where_the_blade_passed) {
    const ens_scene scene = shot_of(rod_at(0), arching);
    ens_scene result;
    CHECK_OK(test_chop(&scene, NULL, FLAGS(IN_PLACE), &result));
    const test_pieces pieces = test_pieces_at(&result, 0.9);
    CHECK(pieces.count == 2);
    check_cut_is_at_the_blade(&pieces);
}

TEST(limbs_that_go_different_ways_are_each_cut_at_the_blade) {
    const ens_mesh rods[] = {rod_at(-0.06), rod_at(0), rod_at(0.06)};
    ens_mesh food;
    CHECK_OK(ens_mesh_merge(arena, rods, ENS_COUNT(rods), &food));
    const ens_scene scene = shot_of(food, striding);
    ens_scene result;
    CHECK_OK(test_chop(&scene, NULL, FLAGS(IN_PLACE), &result));
    const ens_mesh whole = whole_at(&scene, 0.9);
    const test_pieces pieces =
        test_check_solid(&result, 0.9, 6, ens_mesh_solid(&whole).volume, 1e-5);
    check_cut_is_at_the_blade(&pieces);
}

TEST(a_piece_leaves_with_its_shape_and_velocity) {
    const ens_scene scene = shot_of(rod_at(0), swinging);
    ens_shot shot = ens_shot_default(0, 36);
    shot.gravity = d3(0, 0, 0);
    ens_scene result;
    CHECK_OK(test_chop(&scene, &shot,
                       FLAGS(KNIFE, "knife-action", "impulse", "push", "0.01,0,0", "friction", "0",
                             "floor", "false"),
                       &result));
    const double freed = test_stroke_cell(0, "time");
    CHECK_NEAR(freed, FREED, 0.01);
    CHECK_BETWEEN(test_top_speed(&result, 1, freed, freed + 0.02), 0.09, 0.11);
    const ens_mesh whole = whole_at(&scene, freed), left = test_pieces_at(&result, freed).at[1];
    CHECK_BETWEEN(farthest_from(&left, false, &whole), 0, 1e-6);
    const ens_mesh later = test_pieces_at(&result, freed + 0.2).at[1];
    CHECK(mesh_is_closed(&later));
    CHECK_NEAR(ens_mesh_solid(&later).volume / (1.3 * 0.05 * SIDE * SIDE), 1, 1e-3);
    CHECK_NEAR(ens_mesh_solid(&later).centroid.z - ens_mesh_solid(&left).centroid.z, 0.02, 1e-3);
}

TEST(a_piece_lands_on_its_own_shape_under_recut) {
    const ens_scene scene = shot_of(rod_at(0), arching);
    ens_scene result;
    const ens_shot shot = ens_shot_default(0, 24);
    CHECK_OK(test_chop(&scene, &shot, FLAGS(KNIFE, "recut", "true"), &result));
    const double freed = test_stroke_cell(0, "time");
    CHECK_BETWEEN(test_top_speed(&result, 1, freed, freed + 0.02), 0, 0.5);
    const ens_mesh whole = whole_at(&scene, freed), fallen = test_pieces_at(&result, 1).at[1];
    test_check_solid(&result, 1, 2, ens_mesh_solid(&whole).volume, 1e-4);
    CHECK_NEAR(ens_mesh_box(&fallen).low.y, 0, 5e-4);
}

// Its root sinks and its tip rises, through a blade that is still.
static ens_d3 rearing(ens_d3 rest, double time) {
    rest.y += 0.06 * ens_smoothstep(0, 1, time) * ens_smoothstep(-0.02, 0.03, rest.x);
    rest.y -= 0.06 * ens_smoothstep(0, 1, time) * ens_smoothstep(0.02, -0.03, rest.x);
    return rest;
}

static ens_affine waiting(double t) {
    (void)t;
    return test_shift(CUT, 0.04, 0);
}

TEST(a_limb_cuts_itself_on_a_still_blade) {
    ens_scene scene = shot_of(rod_at(0), rearing), result;
    scene.objects.count = 1;
    test_add(&scene, "Knife", test_sheet_blade(0.5, 0.05), waiting, 1.5);
    CHECK_OK(test_chop(&scene, NULL, FLAGS(IN_PLACE), &result));
    const ens_mesh whole = whole_at(&scene, 1.5);
    const test_pieces pieces =
        test_check_solid(&result, 1.5, 2, ens_mesh_solid(&whole).volume, 1e-5);
    check_cut_is_at_the_blade(&pieces);
}

TEST(deforming_food_bends_too) {
    const ens_scene scene = shot_of(rod_at(0), arching);
    ens_scene result;
    CHECK_OK(test_chop(&scene, NULL, FLAGS(IN_PLACE, "bend", "15", "give", "0.05"), &result));
    const ens_mesh whole = whole_at(&scene, 0.68);
    const test_pieces pieces =
        test_check_solid(&result, 0.68, 2, ens_mesh_solid(&whole).volume, 0.02);
    CHECK_BETWEEN(farthest_from(&pieces.at[1], true, &pieces.at[0]), 1e-3, 6e-3);
}

RUN_TESTS(CASE(pieces_follow_the_food_with_no_gap), CASE(the_cut_lands_where_the_blade_passed),
          CASE(limbs_that_go_different_ways_are_each_cut_at_the_blade),
          CASE(a_piece_leaves_with_its_shape_and_velocity),
          CASE(a_piece_lands_on_its_own_shape_under_recut),
          CASE(a_limb_cuts_itself_on_a_still_blade), CASE(deforming_food_bends_too))
