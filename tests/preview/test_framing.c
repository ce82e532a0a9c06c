// Where the camera goes. The thing to be framed glows red, so that it can be found.
#include "geometry/combine.h"
#include "geometry/shapes.h"
#include "support/pictures.h"

#include <string.h>

// As shares of the picture, from its top left corner.
typedef struct bounds {
    double left, right, top, bottom;
} bounds;

static bounds red_bounds(const ens_pixels *picture) {
    bounds found = {1, 0, 1, 0};
    const double width = picture->width, height = picture->height;
    for (uint32_t y = 0; y < picture->height; y++)
        for (uint32_t x = 0; x < picture->width; x++)
            if (strcmp(hue_of(pixel_at(picture, x, y)), "r") == 0)
                found = (bounds){fmin(found.left, x / width), fmax(found.right, (x + 1) / width),
                                 fmin(found.top, y / height), fmax(found.bottom, (y + 1) / height)};
    return found;
}

static bounds framed(const ens_scene *scene, int frame, const char *flags) {
    const ens_pixels picture =
        render_frame(scene, frame, ens_format(arena, "quality=draft %s", flags));
    return red_bounds(&picture);
}

static double fill_of(bounds box) { return fmax(box.right - box.left, box.bottom - box.top); }

static void check_whole(bounds box, double least_fill) {
    CHECK(box.left > 0 && box.right < 1 && box.top > 0 && box.bottom < 1);
    CHECK_BETWEEN(fill_of(box), least_fill, 1);
}

static ens_object *add_red(ens_scene *scene, ens_d3 size, ens_d3 place) {
    const test_object box = add_box(scene, size, place);
    set_glow(box.material, 0.7, 0, 0);
    return box.object;
}

TEST(any_shape_fills_the_picture_from_any_side) {
    const ens_d3 sizes[] = {{1, 1, 1}, {9, 1, 1}, {1, 9, 1}, {1, 1, 9}};
    const char *const views[] = {"",         "view=front",   "view=side",
                                 "view=top", "view=200,-30", "size=32x96"};
    for (size_t i = 0; i < ENS_COUNT(sizes); i++)
        for (size_t k = 0; k < ENS_COUNT(views); k++) {
            ens_scene scene = {0};
            add_red(&scene, sizes[i], d3(5, 7, -3));
            check_whole(framed(&scene, 0, views[k]), 0.72);
        }
}

TEST(a_long_thing_is_seen_from_its_side) {
    for (int degrees = 0; degrees < 180; degrees += 30) {
        ens_scene scene = {0};
        add_red(&scene, d3(12, 1, 1), d3(0, 0, 0))->to_world =
            affine_rigid(quat_about(d3(0, 1, 0), degrees * ENS_PI / 180), d3(0, 0, 0));
        const bounds box = framed(&scene, 0, "");
        CHECK(box.right - box.left > 1.8 * (box.bottom - box.top));
    }
}

TEST(the_whole_path_is_framed) {
    ens_scene scene = {0};
    set_moving(add_red(&scene, d3(1, 1, 1), d3(0, 0, 0)), d3(48, 0, 0));
    CHECK_OK(try_preview(&scene, 2, "view=front size=100x50", scratch_path("#.png")));
    const ens_pixels first = read_picture(scratch_path("0.png")),
                     last = read_picture(scratch_path("2.png"));
    CHECK_BETWEEN(red_bounds(&first).left, 0.01, 0.08);
    CHECK_BETWEEN(red_bounds(&last).right, 0.92, 0.99);
}

TEST(a_huge_floor_is_cropped) {
    ens_scene scene = {0};
    add_red(&scene, d3(1, 1, 1), d3(20, 0.5, 0));
    add_box(&scene, d3(500, 0.1, 500), d3(0, -0.05, 0));
    check_whole(framed(&scene, 0, ""), 0.72);
}

TEST(pieces_that_fall_or_roll_away_are_let_go) {
    const ens_d3 velocities[] = {{0, -100, 0}, {100, 0, 0}};
    for (size_t i = 0; i < ENS_COUNT(velocities); i++) {
        ens_scene scene = {0};
        ens_object *body = add_red(&scene, d3(1, 1, 1), d3(0, 0, 0));
        ens_object *crumb = add_box(&scene, d3(0.2, 0.2, 0.2), d3(0.6, 0, 0)).object;
        set_moving(body, d3(0, 0, 0));
        set_moving(crumb, velocities[i]);
        body->is_result = crumb->is_result = true;
        check_whole(framed(&scene, 24, ""), 0.6);
    }
}

TEST(a_liquids_drips_are_let_go) {
    ens_scene scene = {0};
    const test_object body = add_ball(&scene, 1, 24, d3(0, 5, 0));
    set_glow(body.material, 0.7, 0, 0);
    ens_mesh parts[2] = {body.object->mesh};
    const ens_affine far_below = affine_rigid(quat_identity(), d3(0, -20, 0));
    CHECK_OK(ens_shape_box(arena, d3(0.1, 0.1, 0.1), &parts[1]));
    CHECK_OK(ens_mesh_transform(arena, &parts[1], &far_below, &parts[1]));
    CHECK_OK(ens_mesh_merge(arena, parts, 2, &body.object->mesh));
    body.object->motion = ENS_CHANGING;

    const bounds whole = framed(&scene, 0, "view=front");
    body.object->is_result = true;
    const bounds bulk = framed(&scene, 0, "view=front");
    check_whole(bulk, 0.7);
    CHECK(bulk.right - bulk.left > 5 * (whole.right - whole.left));
}

TEST(close_ups_centre_and_magnify) {
    ens_scene scene = {0};
    add_box(&scene, d3(8, 8, 1), d3(0, 0, -1));
    add_red(&scene, d3(1, 1, 1), d3(3, 2, 0));
    check_whole(framed(&scene, 0, "look-at=thing1"), 0.72);
    const bounds wide = framed(&scene, 0, "size=200x200 view=front");
    const bounds close = framed(&scene, 0, "size=200x200 view=front look-at=3,2,0 zoom=4");
    CHECK_NEAR(fill_of(close), 4 * fill_of(wide), 0.04);
    const bounds turned = framed(&scene, 0, "view=40,30 look-at=3,2,0 zoom=3");
    CHECK_NEAR(turned.left + turned.right, 1, 0.04);
    CHECK_NEAR(turned.top + turned.bottom, 1, 0.04);
}

static ens_affine backing_away(const ens_camera *camera, double time) {
    (void)camera;
    return affine_rigid(quat_identity(), d3(0, 0, 4 + 96 * time));
}

TEST(the_scenes_camera_projects_as_a_pinhole) {
    const ens_camera camera = {"hero", .field_of_view = 2 * atan(0.5), .to_world = backing_away};
    ens_scene scene = {0};
    add_red(&scene, d3(1, 1, 0.001), d3(0.5, 0.5, 0));
    CHECK_OK(ENS_PUSH(arena, scene.cameras, &camera));
    const bounds near = framed(&scene, 0, ""), far = framed(&scene, 1, "camera=hero");
    CHECK(near.left == 0.5 && near.right == 0.75 && near.top == 0.25 && near.bottom == 0.5);
    CHECK(far.left == 0.5 && far.right == 0.625);
    check_whole(framed(&scene, 0, "camera=auto"), 0.72);
    CHECK_FAILS(try_preview(&scene, 0, "camera=villain", scratch_path("a.png")), ENSUE_BAD_INPUT,
                "hero");
}

TEST(empty_and_flattened_scenes_give_a_picture) {
    ens_scene scene = {0};
    CHECK(fill_of(framed(&scene, 1, "")) < 0);
    CHECK(warned_of("nothing to frame"));
    add_ball(&scene, 1, 48, d3(0, 0, 0)).object->to_world = (ens_affine){0};
    CHECK(fill_of(framed(&scene, 1, "")) < 0);
}

TEST(wild_numbers_spoil_nothing_else) {
    ens_scene scene = {0};
    add_red(&scene, d3(1, 1, 1), d3(0, 0, 0));
    const test_object ball = add_ball(&scene, 0.1, 48, d3(0, 0.6, 0));
    ens_mesh *mesh = &ball.object->mesh;
    float *normals =
        ens_mesh_add_values(arena, mesh, ENS_NORMAL, ENS_ON_POINTS, ENS_ROLE_NORMAL, 3);
    CHECK(normals);
    for (uint32_t i = 0; i < 3 * mesh->point_count; i++)
        normals[i] = i % 2 ? NAN : INFINITY;
    ball.material->roughness = 0;
    ball.material->transmission = 0.5f;
    check_whole(framed(&scene, 0, ""), 0.5);
    const double scales[] = {1e-30, NAN};
    for (size_t i = 0; i < ENS_COUNT(scales); i++) {
        ball.object->to_world.x.x = ball.object->to_world.y.y = ball.object->to_world.z.z =
            scales[i];
        check_whole(framed(&scene, 0, ""), 0.5);
    }
    CHECK(fill_of(framed(&scene, 0, "look-at=1e300,0,1e25")) < 0);
}

RUN_TESTS(CASE(wild_numbers_spoil_nothing_else), CASE(any_shape_fills_the_picture_from_any_side),
          CASE(a_long_thing_is_seen_from_its_side), CASE(the_whole_path_is_framed),
          CASE(a_huge_floor_is_cropped), CASE(pieces_that_fall_or_roll_away_are_let_go),
          CASE(a_liquids_drips_are_let_go), CASE(close_ups_centre_and_magnify),
          CASE(the_scenes_camera_projects_as_a_pinhole),
          CASE(empty_and_flattened_scenes_give_a_picture))
