// Shadows, occlusion and edges, against what geometry says they must be.
#include "preview/shadows.h"
#include "support/pictures.h"

static ens_studio *studio_from_the_front(void) {
    ens_studio *studio = ENS_NEW(arena, ens_studio, 1);
    CHECK(studio);
    ens_studio_init(studio, 0);
    return studio;
}

static test_object ball_over_ground(ens_scene *scene, double height, uint32_t rows) {
    add_top_camera(scene);
    add_box(scene, d3(4, 0.1, 4), d3(0, -0.05, 0));
    return add_ball(scene, 0.2, rows, d3(-0.4, height, 0.3));
}

static ens_d3 shadow_of(ens_d3 point) {
    const ens_d3 light = to_d3(studio_from_the_front()->boxes[0].toward);
    return d3_madd(point, light, -point.y / light.y);
}

TEST(a_shadow_falls_where_the_light_projects_it) {
    ens_scene scene = {0};
    const test_object ball = ball_over_ground(&scene, 0.8, 12);
    set_glow(ball.material, 1, 1, 1);
    const ens_pixels picture = render_frame(&scene, 0, "size=100x100");
    const double lit = color_at(&picture, 0.9, -0.9).x, threshold = 0.8 * lit;
    ens_d3 sum = {0};
    int soft = 0;
    for (uint32_t y = 0; y < 100; y++)
        for (uint32_t x = 0; x < 100; x++) {
            const double value = pixel_at(&picture, x, y).x;
            sum = d3_madd(sum, d3((x + 0.5) / 50 - 1, 1, (y + 0.5) / 50 - 1),
                          fmax(threshold - value, 0));
            soft += value > 0.7 * lit && value < 0.9 * lit;
        }
    const ens_d3 expected = shadow_of(ball.object->to_world.origin);
    CHECK_NEAR(sum.x / sum.y, expected.x, 0.04);
    CHECK_NEAR(sum.z / sum.y, expected.z, 0.04);
    CHECK(soft > 250); // a hard edge would have about 80 such pixels
}

// The finer ball is large enough to be traced through an instance.
TEST(clear_things_tint_their_shadows_and_holes_cast_none) {
    for (uint32_t rows = 12; rows <= 48; rows += 36) {
        ens_scene scene = {0};
        const test_object ball = ball_over_ground(&scene, 0.6, rows);
        const ens_d3 place = shadow_of(ball.object->to_world.origin);
        set_color(ball.material, 0, 1, 0);
        ball.material->transmission = 1;
        const ens_pixels tinted = render_frame(&scene, 0, "");
        CHECK(color_at(&tinted, place.x, -place.z).y > color_at(&tinted, place.x, -place.z).x + 30);
        ball.material->alpha_mode = ENS_MASK;
        ball.material->color[3] = 0;
        const ens_pixels cut = render_frame(&scene, 0, "");
        CHECK_NEAR(color_at(&cut, place.x, -place.z).x, color_at(&cut, 0.9, -0.9).x, 1);
    }
}

TEST(a_wall_hides_half_the_sky) {
    ens_scene scene = {0};
    add_box(&scene, d3(2, 10, 10), d3(1, 5, 0));
    ens_stage stage;
    ens_tracer *tracer;
    ens_pose *poses;
    ens_light_pattern pattern;
    const ens_studio *studio = studio_from_the_front();
    CHECK_OK(
        ens_stage_create(context, arena, &scene, (ens_stage_space){.radius = 1}, 0, NULL, &stage));
    CHECK_OK(ens_scene_pose(context, &scene, 0, arena, &poses));
    CHECK_OK(ens_stage_set(context, arena, &stage, poses));
    CHECK_OK(ens_tracer_create(context, arena, &stage, &tracer));
    CHECK_OK(ens_tracer_update(context, tracer));
    CHECK_OK(ens_light_pattern_create(arena, studio, 12, &pattern));
    const ens_set set = {&stage, tracer, studio, &pattern};
    const ens_v3 up = {0, 1, 0};
    const ens_probe probes[] = {{{-0.001f, 0.01f, 0}, up, up}, {{-3, 0.01f, 0}, up, up}};
    double near = 0, far = 0;
    for (int cell = 0; cell < ENS_PATTERN_CELLS; cell++) {
        ens_exposure found[2];
        ens_expose_together(&set, cell, probes, 2, found);
        near += found[0].sky.x / ENS_PATTERN_CELLS;
        far += found[1].sky.x / ENS_PATTERN_CELLS;
    }
    CHECK_NEAR(near, 0.5, 0.015);
    CHECK_NEAR(far, 1, 1e-5);
}

static ens_pixels smooth_ball(uint32_t rows) {
    ens_scene scene = {0};
    add_top_camera(&scene);
    ens_mesh *mesh = &add_ball(&scene, 1, rows, d3(0, 0, 0)).object->mesh;
    float *normals =
        ens_mesh_add_values(arena, mesh, ENS_NORMAL, ENS_ON_POINTS, ENS_ROLE_NORMAL, 3);
    CHECK(normals);
    for (uint32_t i = 0; i < 3 * mesh->point_count; i++)
        normals[i] = v3_at(mesh->points[i / 3], (int)(i % 3));
    return render_frame(&scene, 0, "size=96x96");
}

TEST(a_coarse_ball_is_shaded_like_a_fine_one) {
    const ens_pixels coarse = smooth_ball(7), fine = smooth_ball(48);
    for (int row = -20; row <= 20; row++)
        for (int column = -20; column <= 20; column++) {
            const double x = column / 25.0, y = row / 25.0;
            if (hypot(x, y) < 0.8)
                CHECK_NEAR(color_at(&coarse, x, y).x, color_at(&fine, x, y).x, 9);
        }
}

TEST(sharp_edges_are_creased) {
    ens_scene scene = {0};
    add_top_camera(&scene);
    add_box(&scene, d3(1.8, 1.8, 1.8), d3(0, 0, 0));
    const ens_pixels picture = render_frame(&scene, 0, "");
    CHECK_NEAR(color_at(&picture, 0.8, 0.8).x, color_at(&picture, -0.8, -0.8).x, 1);
}

TEST(an_edge_pixel_shows_the_share_that_is_covered) {
    enum { SIDE = 64 };
    const double slope = 0.03;
    ens_scene scene = {0};
    add_front_camera(&scene);
    const test_object red = add_card(&scene, d3(0, -1, 0));
    set_glow(red.material, 0.7, 0, 0);
    red.object->to_world.x = d3(2, 2 * slope, 0);
    set_glow(add_card(&scene, d3(0, 0, -1)).material, 0, 0, 0);
    const ens_pixels picture = render_frame(&scene, 0, "");
    for (uint32_t x = 0; x < SIDE; x++) {
        double covered = 0;
        for (uint32_t y = 0; y < SIDE; y++)
            covered += ens_srgb_to_linear((float)pixel_at(&picture, x, y).x / 255) / 0.7;
        const double whole = ens_srgb_to_linear((float)pixel_at(&picture, x, 60).x / 255) / 0.7;
        CHECK_NEAR(covered / whole, SIDE / 2.0 + slope * (x + 0.5 - SIDE / 2.0), 0.14);
    }
}

TEST(shadows_have_no_grain_and_no_seams_between_tiles) {
    ens_scene scene = {0};
    ball_over_ground(&scene, 0.8, 12);
    const ens_pixels picture = render_frame(&scene, 0, "size=200x200");
    for (uint32_t y = 1; y < 199; y++)
        for (uint32_t x = 90; x < 199; x++) { // to the right of the ball
            const double around = pixel_at(&picture, x - 1, y).x + pixel_at(&picture, x + 1, y).x +
                                  pixel_at(&picture, x, y - 1).x + pixel_at(&picture, x, y + 1).x;
            CHECK_NEAR(pixel_at(&picture, x, y).x, around / 4, 1.5);
        }
}

static ens_pixels still_life(double scale, ens_d3 place) {
    ens_scene scene = {0};
    add_box(&scene, d3(scale, scale, scale), place);
    const test_object ball = add_ball(&scene, scale / 2, 48, d3_madd(place, d3(1.1, 0, 0), scale));
    ball.material->roughness = 0.3f;
    ball.material->metallic = 1;
    return render_frame(&scene, 0, "size=200x100 view=30,20");
}

TEST(scale_and_place_change_nothing) {
    const ens_pixels usual = still_life(1, d3(0, 0, 0));
    const ens_pixels tiny = still_life(0x1p-14, d3(0, 0, 0)),
                     huge = still_life(0x1p14, d3(0, 0, 0));
    const ens_pixels far = still_life(1, d3(3e6, -1e6, 2e6));
    CHECK_BETWEEN(picture_difference(&usual, &tiny), 0, 2);
    CHECK_BETWEEN(picture_difference(&usual, &huge), 0, 2);
    CHECK_BETWEEN(picture_difference(&usual, &far), 0, 2);
}

TEST(threads_change_nothing) {
    use_threads(1);
    const ens_pixels one = still_life(1, d3(0, 0, 0));
    use_threads(5);
    const ens_pixels five = still_life(1, d3(0, 0, 0));
    CHECK(picture_difference(&one, &five) == 0);
}

RUN_TESTS(CASE(a_shadow_falls_where_the_light_projects_it),
          CASE(clear_things_tint_their_shadows_and_holes_cast_none),
          CASE(a_wall_hides_half_the_sky), CASE(a_coarse_ball_is_shaded_like_a_fine_one),
          CASE(sharp_edges_are_creased), CASE(an_edge_pixel_shows_the_share_that_is_covered),
          CASE(shadows_have_no_grain_and_no_seams_between_tiles),
          CASE(scale_and_place_change_nothing), CASE(threads_change_nothing))
