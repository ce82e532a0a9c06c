// The baked interiors, read back through the pieces' UVs as a viewer would.
#include "effects/chop/inside/peel.h"
#include "effects/chop/inside/recipes.h"
#include "geometry/measure.h"
#include "geometry/shapes.h"
#include "geometry/topology.h"
#include "scene/codec.h"
#include "support/kitchen.h"
#include "support/sliced.h"
#include <string.h>

static const char *const RECIPES[] = {"apple",    "carrot", "cheese", "citrus",
                                      "cucumber", "meat",   "onion",  "tomato"};

static const ens_material *inside_of(const sliced *food) {
    const ens_materials *materials = &food->result.objects.at[0]->materials;
    return materials->at[materials->count - 1];
}

static ens_pixels atlas_of(const sliced *food) {
    const ens_image *image = inside_of(food)->textures[ENS_TEXTURE_COLOR].image;
    ens_pixels pixels;
    CHECK(image);
    CHECK_OK(ens_image_decode(context, arena, image, &pixels));
    return pixels;
}

static ens_d3 sampled(const ens_pixels *atlas, ens_d2 uv) {
    float rgba[4];
    CHECK(uv.x > 0 && uv.x < 1 && uv.y > 0 && uv.y < 1);
    ens_pixels_sample(atlas, uv.x, uv.y, rgba);
    return d3(rgba[0], rgba[1], rgba[2]);
}

// What a viewer shows at one corner of a cut face.
typedef struct sample {
    ens_d3 at, color;
    ens_d2 uv;
} sample;
typedef ENS_LIST(sample) samples;

static samples samples_of(const sliced *food) {
    const ens_pixels atlas = atlas_of(food);
    samples all = {0};
    for (const ens_mesh *mesh = food->pieces.at; mesh < food->pieces.at + food->pieces.count;
         mesh++) {
        const float *uvs = ens_mesh_find(mesh, ENS_UV)->values;
        for (uint32_t f = 0; f < mesh->face_count; f++)
            for (uint32_t c = mesh->face_start[f];
                 is_internal(mesh, f) && c < mesh->face_start[f + 1]; c++) {
                const ens_d2 uv = d2(uvs[2 * c], uvs[2 * c + 1]);
                CHECK_OK(ENS_PUSH(
                    arena, all,
                    (sample){to_d3(mesh->points[mesh->corner_point[c]]), sampled(&atlas, uv), uv}));
            }
    }
    CHECK(all.count > 100);
    return all;
}

// For each sample, the first at the same place.
static const uint32_t *firsts_of(samples all) {
    ens_v3 *places = ENS_NEW(arena, ens_v3, all.count);
    CHECK(places);
    for (size_t k = 0; k < all.count; k++)
        places[k] = to_v3(all.at[k].at);
    const uint32_t *firsts = ens_coincident_points(arena, places, all.count);
    CHECK(firsts);
    return firsts;
}

// In a unit ball the depth is 1 - |p|, and the ramp eases from black at the skin to white.
static void check_depths(ens_mesh sheets, size_t piece_count) {
    const ens_mesh both = merged_meshes(sheets, plane_sheet(d3(0, 0, 0), d3(1, 0.1, 0.2), 2));
    const sliced food =
        slice(ball(32), both, FLAGS("inside-ramp", "0:0,0,0,1:1,1,1", "inside-resolution", "1024"));
    CHECK_BETWEEN((double)food.pieces.count, (double)piece_count, 1000);
    const samples all = samples_of(&food);
    for (const sample *s = all.at; s < all.at + all.count; s++)
        if (d3_length(s->at) < 0.9)
            CHECK_NEAR(s->color.x, ens_smoothstep(0, 1, 1 - d3_length(s->at)), 0.025);
}

TEST(a_ramp_follows_the_depth_on_hundreds_of_dice) { check_depths(dicing_sheets(6, 1), 200); }

TEST(a_ramp_follows_the_depth_on_a_rippled_cut) {
    check_depths(make_sheet((sheet_shape){{0, 0.2, 0}, {1.5, 0, 0}, {0, 0, 1.5}, 0.15, 40}), 4);
}

TEST(a_ramp_follows_the_depth_on_a_closed_cut) {
    const ens_trs placed = {{0.3, 0.1, 0}, quat_identity(), {0.8, 0.6, 0.4}};
    check_depths(moved_mesh(ball(12), placed), 4);
}

TEST(cuts_that_cross_at_a_shallow_angle_keep_their_own_pixels) {
    check_depths(plane_sheet(d3(0, 0, 0), d3(1, 0.3, 0.2), 2), 4);
}

static ens_mesh crossing_sheets(void) {
    return merged_meshes(plane_sheet(d3(0.11, 0, 0), d3(1, 0.2, 0.1), 3),
                         plane_sheet(d3(0, 0.07, 0), d3(0.1, 1, 0.3), 3));
}

TEST(crossing_cuts_agree_along_their_edge_and_each_recipe_has_a_pattern) {
    for (size_t r = 0; r < ENS_COUNT(RECIPES); r++) {
        const sliced food = slice(ball(16), crossing_sheets(), FLAGS("inside", RECIPES[r]));
        const samples all = samples_of(&food);
        const uint32_t *firsts = firsts_of(all);
        double across_edge = 0, at_random = 0, count = 0;
        for (size_t k = 0; k < all.count; k++) {
            const sample *own = &all.at[k], *first = &all.at[firsts[k]];
            if (d2_length(d2_sub(own->uv, first->uv)) == 0)
                continue;
            across_edge += d3_distance(own->color, first->color);
            at_random += d3_distance(own->color, all.at[k * 7919 % all.count].color);
            count++;
        }
        CHECK(count > 20);
        CHECK_BETWEEN(across_edge / count, 0, 0.02);
        CHECK(at_random > 8 * across_edge);
    }
}

TEST(both_sides_of_a_cut_share_their_pixels) {
    const sliced food =
        slice(ball(16), plane_sheet(d3(0.1, 0, 0), d3(1, 0.2, 0.1), 3), FLAGS("inside", "onion"));
    const samples all = samples_of(&food);
    const uint32_t *firsts = firsts_of(all);
    for (size_t k = 0; k < all.count; k++)
        CHECK(d2_length(d2_sub(all.at[k].uv, all.at[firsts[k]].uv)) == 0);
}

TEST(the_rim_takes_the_colour_of_the_skin_beside_it) {
    ens_mesh painted = ball(24);
    float *colors =
        ens_mesh_add_values(arena, &painted, ENS_COLOR, ENS_ON_POINTS, ENS_ROLE_COLOR, 4);
    CHECK(colors);
    for (uint32_t p = 0; p < painted.point_count; p++)
        colors[4 * p + (painted.points[p].z > 0 ? 1 : 2)] = colors[4 * p + 3] = 1;
    const sliced food =
        slice(painted, plane_sheet(d3(0.1, 0, 0), d3(1, 0, 0), 3), FLAGS("inside", "cucumber"));
    const samples all = samples_of(&food);
    const double lit = ens_linear_to_srgb(ens_plain_material.color[0]);
    size_t on_rim = 0;
    for (const sample *s = all.at; s < all.at + all.count; s++)
        if (d3_length(s->at) > 0.99 && fabs(s->at.z) > 0.3) {
            CHECK_BETWEEN(d3_distance(s->color, s->at.z > 0 ? d3(0, lit, 0) : d3(0, 0, lit)), 0,
                          0.02);
            on_rim++;
        }
    CHECK(on_rim > 50);
    // The skin's vertex colours must not tint the texture.
    const ens_mesh *piece = &food.pieces.at[0];
    const ens_attribute *tints = ens_mesh_find(piece, ENS_COLOR);
    for (uint32_t f = 0; f < piece->face_count; f++)
        CHECK(tints->values[4 * ens_element_at(piece, tints, f, piece->face_start[f])] ==
              is_internal(piece, f));
}

TEST(a_stalk_of_another_colour_keeps_it_right_through) {
    const ens_mesh body = ball(12);
    ens_mesh stalk = moved_mesh(ball(8), (ens_trs){{0, 1.5, 0}, quat_identity(), {0.6, 0.6, 0.6}});
    float *colors = ens_mesh_add_values(arena, &stalk, ENS_COLOR, ENS_ON_POINTS, ENS_ROLE_COLOR, 4);
    CHECK(colors);
    for (uint32_t p = 0; p < stalk.point_count; p++)
        colors[4 * p + 1] = colors[4 * p + 3] = 1;
    const sliced food =
        slice(merged_meshes(body, stalk), plane_sheet(d3(0.1, 0, 0), d3(1, 0, 0), 3),
              FLAGS("inside", "tomato"));
    const samples all = samples_of(&food);
    for (const sample *s = all.at; s < all.at + all.count; s++)
        if (s->at.y > 1.2 || d3_length(s->at) < 0.7)
            CHECK((s->color.y > s->color.x) == (s->at.y > 1));
}

static ens_affine tumbled(double time) {
    (void)time;
    return affine_from_trs(
        (ens_trs){{30, -20, 5}, quat_about(d3_unit(d3(1, 2, 3)), 2), {70, 70, 70}});
}

TEST(the_pattern_turns_and_scales_with_the_food) {
    const ens_mesh long_food = moved_mesh(ball(16), (ens_trs){{0}, quat_identity(), {2.5, 1, 1}});
    const ens_mesh sheet = plane_sheet(d3(0.3, 0, 0), d3(1, 0.2, 0.1), 4);
    const sliced upright = slice(long_food, sheet, FLAGS("inside", "cucumber"));
    const sliced turned = slice_moving(long_food, sheet, tumbled, FLAGS("inside", "cucumber"));
    const samples all = samples_of(&turned);
    // The two cuts have different points inside, so compare through the upright one's plane.
    const ens_pixels atlas = atlas_of(&upright);
    const samples known = samples_of(&upright);
    const ens_affine placed = tumbled(0);
    ens_affine back;
    CHECK(affine_invert(&placed, &back));
    const sample *a = &known.at[0], *b = a + 1, *c = a + 2;
    const ens_d3 ab = d3_sub(b->at, a->at), ac = d3_sub(c->at, a->at), normal = d3_cross(ab, ac);
    double difference = 0;
    for (const sample *s = all.at; s < all.at + all.count; s++) {
        const ens_d3 arm = d3_sub(affine_point(&back, s->at), a->at);
        const double to_b = d3_dot(d3_cross(arm, ac), normal) / d3_dot(normal, normal);
        const double to_c = d3_dot(d3_cross(ab, arm), normal) / d3_dot(normal, normal);
        const ens_d2 uv = d2_add(a->uv, d2_add(d2_scale(d2_sub(b->uv, a->uv), to_b),
                                               d2_scale(d2_sub(c->uv, a->uv), to_c)));
        difference += d3_distance(s->color, sampled(&atlas, uv)) / (double)all.count;
    }
    CHECK_BETWEEN(difference, 0, 0.01);
}

static ens_core core_of(ens_mesh mesh) {
    const ens_affine own = affine_identity();
    ens_uncut uncut;
    ens_core core;
    CHECK_OK(ens_uncut_create(arena, &mesh, false, &uncut));
    ens_core_find(&uncut, &own, d3(NAN, NAN, NAN), &core);
    return core;
}

TEST(the_core_is_the_axis_of_a_long_or_squat_food_and_upright_in_a_ball) {
    const ens_quat turn = quat_about(d3_unit(d3(1, 2, 3)), 1);
    const double heights[] = {4, 1.2, 0.8, 0.3};
    for (size_t k = 0; k < ENS_COUNT(heights); k++) {
        const ens_core core =
            core_of(moved_mesh(ball(16), (ens_trs){{5, 6, 7}, turn, {1, heights[k], 1}}));
        CHECK_NEAR(fabs(d3_dot(core.axis, quat_rotate(turn, d3(0, 1, 0)))), 1, 1e-4);
        CHECK_NEAR(core.radius, 1, 0.02);
    }
    CHECK_NEAR(core_of(moved_mesh(ball(16), (ens_trs){{0}, turn, {1, 1, 1}})).axis.y, 1, 1e-9);
}

TEST(the_core_of_a_bent_food_stays_in_its_middle) {
    ens_mesh bent = moved_mesh(ball(32), (ens_trs){{0}, quat_identity(), {1, 6, 1}});
    for (uint32_t p = 0; p < bent.point_count; p++)
        bent.points[p].x += bent.points[p].y * bent.points[p].y / 20;
    const ens_core core = core_of(bent);
    for (int y = -4; y <= 4; y++)
        CHECK_BETWEEN(ens_core_spot(&core, d3(y * y / 20.0, y, 0), 0.7).out, 0, 0.03);
}

TEST(a_name_chooses_by_its_last_whole_word) {
    const struct {
        const char *name;
        ens_inside inside;
    } cases[] = {{"Carrot", ENS_INSIDE_CARROT},
                 {"food_ingredient_tomato", ENS_INSIDE_TOMATO},
                 {"OrangeCarrots.001", ENS_INSIDE_CARROT},
                 {"LEMON2", ENS_INSIDE_CITRUS},
                 {"Tomatoes", ENS_INSIDE_TOMATO},
                 {"Pineapple", ENS_INSIDE_PLAIN},
                 {"Hammer", ENS_INSIDE_PLAIN},
                 {"", ENS_INSIDE_PLAIN}};
    for (size_t k = 0; k < ENS_COUNT(cases); k++)
        CHECK(ens_recipe_choose(ENS_INSIDE_AUTO, cases[k].name) ==
              ens_recipe_choose(cases[k].inside, "Onion"));
}

TEST(the_resolution_is_kept_to_and_threads_change_nothing) {
    const ens_image *images[2];
    for (int k = 0; k < 2; k++) {
        use_threads(1 + 2 * k);
        const sliced food = slice(ball(12), dicing_sheets(3, 1),
                                  FLAGS("inside", "meat", "inside-resolution", "300"));
        const ens_pixels atlas = atlas_of(&food);
        CHECK(atlas.width == 300 && atlas.height <= 300);
        images[k] = inside_of(&food)->textures[ENS_TEXTURE_COLOR].image;
    }
    CHECK(images[0]->size == images[1]->size &&
          !memcmp(images[0]->bytes, images[1]->bytes, images[0]->size));
}

TEST(too_many_cuts_for_the_resolution_are_refused) {
    ens_scene scene = {0}, result;
    test_add(&scene, "Food", ball(8), NULL, 0);
    ens_mesh sheets = plane_sheet(d3(-0.9, 0, 0), d3(1, 0, 0), 2);
    for (int k = 1; k < 60; k++)
        sheets = merged_meshes(sheets, plane_sheet(d3(-0.9 + 0.03 * k, 0, 0), d3(1, 0, 0), 2));
    test_add(&scene, "Sheets", sheets, NULL, 0);
    CHECK_FAILS(test_chop(&scene, NULL,
                          FLAGS("surfaces", "Sheets", "until", "cut", "inside", "onion",
                                "inside-resolution", "64"),
                          &result),
                ENSUE_BAD_SETTING, "raise --inside-resolution");
}

// The picture is a red pixel and a green one, and the whole skin is a quarter past its right edge.
TEST(the_skin_s_colour_heeds_how_its_texture_wraps) {
    ens_image image;
    CHECK_OK(
        ens_image_encode(arena, "skin", (const uint8_t[]){255, 0, 0, 0, 255, 0}, 2, 1, 3, &image));
    image.decode = ens_image_decode;
    ens_mesh box = test_box(d3(1, 1, 1), d3(0, 0, 0));
    float *uvs = ens_mesh_add_values(arena, &box, ENS_UV, ENS_ON_CORNERS, ENS_ROLE_UV, 2);
    CHECK(uvs);
    for (uint32_t c = 0; c < box.corner_count; c++)
        uvs[2 * c] = 1.25f;
    ens_material material = ens_material_default("skin");
    ens_texture *texture = &material.textures[ENS_TEXTURE_COLOR];
    texture->image = &image;
    for (texture->wrap_u = ENS_REPEAT; texture->wrap_u <= ENS_MIRROR; texture->wrap_u++) {
        ens_peel peel;
        ens_d3 color;
        CHECK_OK(ens_peel_create(context, arena, &box,
                                 &(ens_materials){&(const ens_material *){&material}, 1}, &peel));
        CHECK_OK(ens_peel_main_color(&peel, &color));
        CHECK_NEAR(color.x / (color.x + color.y), texture->wrap_u == ENS_REPEAT, 1e-3);
    }
}

RUN_TESTS(CASE(the_skin_s_colour_heeds_how_its_texture_wraps),
          CASE(a_ramp_follows_the_depth_on_hundreds_of_dice),
          CASE(a_ramp_follows_the_depth_on_a_rippled_cut),
          CASE(a_ramp_follows_the_depth_on_a_closed_cut),
          CASE(cuts_that_cross_at_a_shallow_angle_keep_their_own_pixels),
          CASE(crossing_cuts_agree_along_their_edge_and_each_recipe_has_a_pattern),
          CASE(both_sides_of_a_cut_share_their_pixels),
          CASE(the_rim_takes_the_colour_of_the_skin_beside_it),
          CASE(a_stalk_of_another_colour_keeps_it_right_through),
          CASE(the_pattern_turns_and_scales_with_the_food),
          CASE(the_core_is_the_axis_of_a_long_or_squat_food_and_upright_in_a_ball),
          CASE(the_core_of_a_bent_food_stays_in_its_middle),
          CASE(a_name_chooses_by_its_last_whole_word),
          CASE(the_resolution_is_kept_to_and_threads_change_nothing),
          CASE(too_many_cuts_for_the_resolution_are_refused))
