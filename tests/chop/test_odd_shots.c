// What troubles other tools: scales of nothing, meshes in meshes, jumps and clips with no length.
// The food is a bar 10 cm long in x, and one stroke takes a fifth of it off.
#include "support/cutting.h"

#include "geometry/measure.h"
#include "support/kitchen.h"
#include <string.h>

#define SIDE 0.04
#define VOLUME (0.1 * SIDE * SIDE)

static ens_mesh bar(void) { return test_box(d3(0.1, SIDE, SIDE), d3(0, SIDE / 2, 0)); }

// Down at half a second, and up again at one.
static ens_affine stroke(double t) {
    return test_shift(0.03, ens_lerp(-0.001, 0.06, (1 + cos(2 * ENS_PI * fmin(t, 1))) / 2), 0);
}

static ens_affine scaled(ens_affine placed, ens_d3 scale) {
    const ens_affine scaling = affine_from_trs((ens_trs){{0}, quat_identity(), scale});
    return affine_mul(&placed, &scaling);
}

static ens_affine sized(ens_affine placed, double size) {
    return scaled(placed, d3(size, size, size));
}

static ens_scene shot_of(ens_mesh food, test_path food_path, test_path knife_path) {
    ens_scene scene = {0};
    test_add(&scene, "Food", food, food_path, 1.5);
    test_add(&scene, "Knife", test_sheet_blade(0.2, 0.01), knife_path, 1.5);
    return scene;
}

// The slice must have fallen over beside the bar, neither sinking nor being thrown.
static void check_sliced(const ens_scene *scene, double time, double whole, double slice) {
    ens_scene result;
    CHECK_OK(test_chop(scene, NULL, FLAGS("knife", "Knife", "ground", "0"), &result));
    const test_pieces pieces = test_pieces_at(&result, time);
    CHECK(pieces.count == 2 && mesh_is_closed(&pieces.at[0]) && mesh_is_closed(&pieces.at[1]));
    CHECK_NEAR(mesh_volume(&pieces.at[0]) / VOLUME, whole - slice, 1e-4);
    CHECK_NEAR(mesh_volume(&pieces.at[1]) / VOLUME, slice, 1e-4);
    const ens_box box = ens_mesh_box(&pieces.at[1]);
    CHECK_NEAR(box.low.y, 0, 5e-4);
    CHECK_BETWEEN(box.low.x, 0.029, 0.15);
}

static ens_affine grows(double t) { return sized(affine_identity(), ens_smoothstep(0, 0.1, t)); }
static ens_affine pops_in(double t) { return sized(affine_identity(), t > 0.1); }
static ens_affine pops_out(double t) { return sized(affine_identity(), t < 1.2); }
static ens_affine jumps_in(double t) { return test_shift(t < 0.1 ? 50 : 0, 0, 0); }

TEST(food_may_grow_from_nothing_vanish_or_jump) {
    const test_path paths[] = {pops_in, jumps_in, grows};
    for (size_t k = 0; k < ENS_COUNT(paths); k++) {
        const ens_scene scene = shot_of(bar(), paths[k], stroke);
        check_sliced(&scene, 1.5, 1, 0.2);
    }
    const ens_scene vanishing = shot_of(bar(), pops_out, stroke);
    check_sliced(&vanishing, 1.15, 1, 0.2);
}

static ensue_status blink(ensue_context *unused, const ens_object *object, double time,
                          ens_arena *memory, ens_pose *pose) {
    (void)unused, (void)object, (void)memory;
    pose->visible = time > 0.1 && time < 1.2;
    return ENSUE_OK;
}

TEST(hidden_food_hides_the_pieces_that_are_still_in_it) {
    ens_scene scene = shot_of(bar(), NULL, stroke), result;
    ens_object *food = (ens_object *)scene.objects.at[0];
    food->pose = blink;
    for (food->motion = ENS_RIGID; food->motion <= ENS_DEFORMING; food->motion++) {
        CHECK_OK(test_chop(&scene, NULL, FLAGS("knife", "Knife", "ground", "0"), &result));
        CHECK(test_pieces_at(&result, 0).count == 0 && test_pieces_at(&result, 1.1).count == 2);
        for (size_t k = 0; k < result.objects.count; k++) {
            const ens_object *object = result.objects.at[k];
            ens_pose pose;
            CHECK_OK(ens_object_pose(context, object, 1.3, arena, &pose));
            CHECK(pose.visible == (!object->is_result || strcmp(object->name, "Food_piece1") == 0));
        }
    }
}

static ens_affine knife_pops_in(double t) { return sized(stroke(t), t > 0.1); }
static ens_affine knife_grows(double t) { return sized(stroke(t), ens_smoothstep(0, 0.15, t)); }
static ens_affine knife_pops_out(double t) { return sized(stroke(t), t < 1); }
static ens_affine knife_is_mirrored(double t) { return scaled(stroke(t), d3(-1, 2, 0.7)); }

TEST(so_may_the_knife) {
    const test_path paths[] = {knife_pops_in, knife_grows, knife_pops_out, knife_is_mirrored};
    for (size_t k = 0; k < ENS_COUNT(paths); k++) {
        const ens_scene scene = shot_of(bar(), NULL, paths[k]);
        check_sliced(&scene, 1.5, 1, 0.2);
    }
}

static ens_affine flattened(double t) {
    (void)t;
    return scaled(affine_identity(), d3(1, 0, 1));
}

TEST(food_that_never_has_a_size_is_refused) {
    ens_scene scene = shot_of(bar(), flattened, stroke), result;
    CHECK_FAILS(test_chop(&scene, NULL, FLAGS("knife", "Knife"), &result), ENSUE_BAD_INPUT,
                "Food is scaled to nothing");
}

TEST(a_mesh_in_a_mesh_is_a_filling_or_a_cavity_and_goes_with_its_slice) {
    const ens_mesh filling = test_box(d3(0.08, SIDE / 2, SIDE / 2), d3(0, SIDE / 2, 0));
    const ens_mesh cavity = test_box(d3(-0.08, SIDE / 2, SIDE / 2), d3(0, SIDE / 2, 0));
    const ens_scene filled = shot_of(merged_meshes(bar(), filling), NULL, stroke);
    const ens_scene hollow = shot_of(merged_meshes(bar(), cavity), NULL, stroke);
    check_sliced(&filled, 1.5, 1.2, 0.225);
    check_sliced(&hollow, 1.5, 0.8, 0.175);
}

TEST(a_clip_of_one_frame_has_no_stroke_but_can_be_cut_by_surfaces) {
    ens_scene scene = {0}, result;
    test_add(&scene, "Food", bar(), NULL, 0);
    test_add(&scene, "Knife", plane_sheet(d3(0, 0, 0), d3(1, 0, 0), 0.1), stroke, 0);
    CHECK_OK(test_chop(&scene, NULL, FLAGS("surfaces", "Knife"), &result));
    const test_pieces pieces = test_pieces_at(&result, 0);
    CHECK(pieces.count == 2);
    CHECK_NEAR(mesh_volume(&pieces.at[1]) / VOLUME, 0.2, 1e-4);

    scene = (ens_scene){0};
    test_add(&scene, "Food", bar(), NULL, 0);
    test_add(&scene, "Knife", test_sheet_blade(0.2, 0.01), stroke, 0);
    CHECK_FAILS(test_chop(&scene, NULL, FLAGS("knife", "Knife"), &result), ENSUE_BAD_INPUT,
                "Knife never meets Food");
}

RUN_TESTS(CASE(food_may_grow_from_nothing_vanish_or_jump),
          CASE(hidden_food_hides_the_pieces_that_are_still_in_it), CASE(so_may_the_knife),
          CASE(food_that_never_has_a_size_is_refused),
          CASE(a_mesh_in_a_mesh_is_a_filling_or_a_cavity_and_goes_with_its_slice),
          CASE(a_clip_of_one_frame_has_no_stroke_but_can_be_cut_by_surfaces))
