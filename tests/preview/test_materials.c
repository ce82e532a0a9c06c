// Textures and materials, on a card that fills the picture.
#include "support/pictures.h"

#include <string.h>

// Red and green above, blue and yellow below.
static const uint8_t QUARTERS[] = {255, 0, 0,   255, 0,   255, 0, 255,
                                   0,   0, 255, 255, 255, 255, 0, 255};

static test_object card_in_view(ens_scene *scene) {
    add_front_camera(scene);
    const test_object card = add_card(scene, d3(0, 0, 0));
    set_color(card.material, 1, 1, 1);
    return card;
}

// In reading order.
static void check_quarters(const ens_scene *scene, const char *expected) {
    const ens_pixels picture = render_frame(scene, 0, "");
    assert_string_equal(ens_format(arena, "%s %s %s %s", hue_of(color_at(&picture, -0.5, 0.5)),
                                   hue_of(color_at(&picture, 0.5, 0.5)),
                                   hue_of(color_at(&picture, -0.5, -0.5)),
                                   hue_of(color_at(&picture, 0.5, -0.5))),
                        expected);
}

static ens_d3 middle_color(const ens_scene *scene) {
    const ens_pixels picture = render_frame(scene, 0, "");
    return color_at(&picture, 0, 0);
}

TEST(a_texture_is_upright_and_follows_its_transform) {
    ens_scene scene = {0};
    ens_texture *texture =
        set_texture(card_in_view(&scene).material, ENS_TEXTURE_COLOR, QUARTERS, 2, 2);
    check_quarters(&scene, "r g b rg");
    texture->offset[1] = 0.5f;
    check_quarters(&scene, "b rg r g");
    texture->wrap_v = ENS_CLAMP;
    check_quarters(&scene, "b rg b rg");
    texture->offset[1] = 1;
    texture->wrap_v = ENS_MIRROR;
    check_quarters(&scene, "b rg r g");
    // A quarter turn takes (u, v) to (v, -u), which turns the picture clockwise.
    *texture = (ens_texture){texture->image, .scale = {1, 1}, .rotation = (float)ENS_PI / 2};
    check_quarters(&scene, "b r rg g");
}

TEST(a_lit_surface_shows_about_its_own_colour) {
    ens_scene scene = {0};
    add_top_camera(&scene);
    const test_object slab = add_box(&scene, d3(4, 0.1, 4), d3(0, 0, 0));
    set_color(slab.material, 1, 1, 1);
    set_texture(slab.material, ENS_TEXTURE_COLOR, (const uint8_t[]){200, 120, 70, 255}, 1, 1);
    CHECK_NEAR(d3_distance(middle_color(&scene), d3(200, 120, 70)), 0, 16);
}

TEST(a_fine_texture_averages_in_linear_light) {
    enum { SIDE = 256 };
    uint8_t *checks = ENS_NEW(arena, uint8_t, SIDE * SIDE * 4);
    CHECK(checks);
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
        checks[4 * i] = (i / SIDE + i) % 2 ? 255 : 0;
    ens_scene scene = {0};
    const test_object card = card_in_view(&scene);
    set_glow(card.material, 1, 1, 1);
    set_texture(card.material, ENS_TEXTURE_EMISSION, checks, SIDE, SIDE)->scale[0] = 2.7f;
    const ens_pixels picture = render_frame(&scene, 0, "size=50x50");
    for (uint32_t i = 0; i < 50 * 50; i++)
        CHECK_NEAR(pixel_at(&picture, i % 50, i / 50).x, 187.5, 1.5); // half the light, in sRGB
}

static void fill_attribute(ens_mesh *mesh, const char *name, ens_role role, uint32_t width,
                           const float *value) {
    float *values = ens_mesh_add_values(arena, mesh, name, ENS_ON_POINTS, role, width);
    CHECK(values);
    for (size_t i = 0; i < mesh->point_count; i++)
        memcpy(values + i * width, value, width * sizeof *value);
}

TEST(vertex_colours_and_second_uvs_apply) {
    ens_scene scene = {0};
    const test_object card = card_in_view(&scene);
    fill_attribute(&card.object->mesh, "uv1", ENS_ROLE_UV, 2, (const float[]){0.75f, 0.25f});
    set_texture(card.material, ENS_TEXTURE_COLOR, QUARTERS, 2, 2)->uv_set = 1;
    check_quarters(&scene, "rg rg rg rg");
    fill_attribute(&card.object->mesh, ENS_COLOR, ENS_ROLE_COLOR, 4, (const float[]){0, 1, 1, 1});
    check_quarters(&scene, "g g g g");
}

TEST(a_normal_map_shades_like_the_normal_that_it_holds) {
    const uint8_t texel[] = {70, 200, 215, 255};
    const ens_v3 normal = v3_unit(v3(70 - 127.5f, 200 - 127.5f, 215 - 127.5f));
    ens_scene tilted = {0}, mapped = {0};
    const test_object plain = card_in_view(&tilted), card = card_in_view(&mapped);
    set_color(plain.material, 0.4, 0.4, 0.4);
    set_color(card.material, 0.4, 0.4, 0.4);
    const ens_d3 flat = middle_color(&tilted);
    fill_attribute(&plain.object->mesh, ENS_NORMAL, ENS_ROLE_NORMAL, 3, &normal.x);
    const ens_d3 expected = middle_color(&tilted);
    CHECK(d3_distance(expected, flat) > 30);

    set_texture(card.material, ENS_TEXTURE_NORMAL, texel, 1, 1);
    CHECK_NEAR(d3_distance(middle_color(&mapped), expected), 0, 4);
    fill_attribute(&card.object->mesh, ENS_TANGENT, ENS_ROLE_TANGENT, 4,
                   (const float[]){1, 0, 0, 1});
    CHECK_NEAR(d3_distance(middle_color(&mapped), expected), 0, 4);
    // Mirrored in x, a map that leans the other way looks the same.
    card.object->to_world.x.x = -1;
    set_texture(card.material, ENS_TEXTURE_NORMAL, (const uint8_t[]){185, 200, 215, 255}, 1, 1);
    CHECK_NEAR(d3_distance(middle_color(&mapped), expected), 0, 4);
}

TEST(maps_stand_in_for_factors) {
    ens_scene scene = {0};
    ens_material *material = card_in_view(&scene).material;
    set_color(material, 0.6, 0.4, 0.2);
    material->metallic = 0.8f;
    material->roughness = 0.4f;
    const ens_d3 expected = middle_color(&scene);
    material->metallic = material->roughness = 1;
    CHECK(d3_distance(middle_color(&scene), expected) > 5);
    set_texture(material, ENS_TEXTURE_METAL_ROUGHNESS, (const uint8_t[]){0, 102, 204, 255}, 1, 1);
    CHECK_NEAR(d3_distance(middle_color(&scene), expected), 0, 1);
    set_texture(material, ENS_TEXTURE_OCCLUSION, (const uint8_t[]){0, 255, 255, 255}, 1, 1);
    CHECK(middle_color(&scene).x < expected.x - 5);
}

TEST(alpha_cuts_out_or_blends) {
    ens_scene scene = {0};
    ens_material *front = card_in_view(&scene).material;
    set_glow(front, 0.5, 0, 0);
    set_glow(add_card(&scene, d3(0, 0, -1)).material, 0, 0, 0.5);
    set_texture(front, ENS_TEXTURE_COLOR, (const uint8_t[]){0, 0, 0, 255, 0, 0, 0, 102}, 2, 1)
        ->nearest = true;
    check_quarters(&scene, "r r r r");
    front->alpha_mode = ENS_MASK;
    check_quarters(&scene, "r b r b");
    front->alpha_mode = ENS_BLEND;
    const ens_pixels picture = render_frame(&scene, 0, "");
    CHECK_NEAR(color_at(&picture, 0.5, 0).x, 255 * ens_linear_to_srgb(0.4f * 0.5f), 1.5);
    CHECK_NEAR(color_at(&picture, 0.5, 0).z, 255 * ens_linear_to_srgb(0.6f * 0.5f), 1.5);
}

static void turn_about_y(ens_object *object, double radians) {
    object->to_world = affine_rigid(quat_about(d3(0, 1, 0), radians), object->to_world.origin);
}

TEST(a_back_is_drawn_unless_a_front_is_just_behind_it) {
    ens_scene scene = {0};
    const test_object back = card_in_view(&scene);
    set_color(back.material, 1, 0, 0);
    back.material->double_sided = false;
    turn_about_y(back.object, ENS_PI);
    CHECK_HUE(middle_color(&scene), "r");
    set_color(add_card(&scene, d3(0, 0, -0.01)).material, 0, 1, 0);
    CHECK_HUE(middle_color(&scene), "g");
    back.material->double_sided = true;
    CHECK_HUE(middle_color(&scene), "r");
}

TEST(a_mirror_shows_what_is_beside_it) {
    ens_scene scene = {0};
    const test_object mirror = card_in_view(&scene);
    mirror.material->metallic = 1;
    mirror.material->roughness = 0;
    turn_about_y(mirror.object, ENS_PI / 4);
    set_glow(add_box(&scene, d3(0.2, 0.4, 0.4), d3(3, 0.5, 0.3)).material, 0, 0.6, 0);
    const ens_pixels picture = render_frame(&scene, 0, "");
    CHECK_HUE(color_at(&picture, -0.3, 0.5), "g");
    CHECK_HUE(color_at(&picture, 0.3, 0.5), "rgb");
    CHECK_HUE(color_at(&picture, -0.3, -0.5), "rgb");
}

TEST(a_clear_coat_reflects_over_a_matt_base) {
    ens_scene scene = {0};
    const test_object card = card_in_view(&scene);
    set_color(card.material, 0, 0, 0);
    turn_about_y(card.object, ENS_PI / 4);
    set_glow(add_box(&scene, d3(0.2, 0.4, 0.4), d3(3, 0, 0)).material, 0, 10, 0);
    CHECK_HUE(middle_color(&scene), "black");
    card.material->clearcoat = 1;
    card.material->clearcoat_roughness = 0;
    CHECK_HUE(middle_color(&scene), "g");
}

TEST(a_glass_slab_shifts_the_view_by_snells_law) {
    const double thickness = 1, tilt = ENS_PI / 4, inside = asin(sin(tilt) / 1.5);
    const double shift = thickness * sin(tilt - inside) / cos(inside);
    ens_scene scene = {0};
    add_front_camera(&scene);
    const test_object slab = add_box(&scene, d3(5, 5, thickness), d3(0, 0, 0));
    set_color(slab.material, 1, 1, 1);
    slab.material->transmission = 1;
    slab.material->roughness = 0;
    slab.material->ior = 1.5f;
    turn_about_y(slab.object, tilt);
    set_glow(add_card(&scene, d3(-1, 0, -4)).material, 0.7, 0, 0);
    set_glow(add_card(&scene, d3(1, 0, -4)).material, 0, 0, 0.7);
    const ens_pixels picture = render_frame(&scene, 0, "");
    CHECK_HUE(color_at(&picture, shift - 0.04, 0), "r");
    CHECK_HUE(color_at(&picture, shift + 0.04, 0), "b");
}

TEST(a_broken_picture_is_left_out_with_a_warning) {
    static const ens_image broken = {"broken", "image/png", (const uint8_t *)"\x89PNG\r\n\x1a\nxx",
                                     10};
    ens_scene scene = {0};
    ens_material *material = card_in_view(&scene).material;
    set_color(material, 0, 1, 0);
    material->textures[ENS_TEXTURE_COLOR].image = &broken;
    check_quarters(&scene, "g g g g");
    CHECK(warned_of("broken"));
}

RUN_TESTS(CASE(a_texture_is_upright_and_follows_its_transform),
          CASE(a_lit_surface_shows_about_its_own_colour),
          CASE(a_fine_texture_averages_in_linear_light), CASE(vertex_colours_and_second_uvs_apply),
          CASE(a_normal_map_shades_like_the_normal_that_it_holds), CASE(maps_stand_in_for_factors),
          CASE(alpha_cuts_out_or_blends), CASE(a_back_is_drawn_unless_a_front_is_just_behind_it),
          CASE(a_mirror_shows_what_is_beside_it), CASE(a_clear_coat_reflects_over_a_matt_base),
          CASE(a_glass_slab_shifts_the_view_by_snells_law),
          CASE(a_broken_picture_is_left_out_with_a_warning))
