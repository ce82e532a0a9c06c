#include "support/pictures.h"

#include "formats/image.h"
#include "geometry/shapes.h"
#include "preview/preview.h"
#include <string.h>

test_object add_object(ens_scene *scene, const ens_mesh *mesh, ens_d3 place) {
    const char *name = ens_format(arena, "thing%zu", scene->objects.count);
    const test_object made = {ens_object_create(arena, name, mesh),
                              ENS_NEW(arena, ens_material, 1)};
    CHECK(made.object && made.material);
    *made.material = ens_material_default(name);
    made.material->roughness = 1;
    set_color(made.material, 0.5, 0.5, 0.5);
    made.object->to_world.origin = place;
    CHECK_OK(ENS_PUSH(arena, made.object->materials, made.material));
    CHECK_OK(ENS_PUSH(arena, scene->objects, made.object));
    return made;
}

test_object add_ball(ens_scene *scene, double radius, uint32_t rows, ens_d3 place) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_sphere(arena, radius, rows, &mesh));
    return add_object(scene, &mesh, place);
}

test_object add_box(ens_scene *scene, ens_d3 size, ens_d3 place) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_box(arena, size, &mesh));
    return add_object(scene, &mesh, place);
}

static ens_d3 card_point(const void *user, double u, double v) {
    (void)user;
    return d3(2 * u - 1, 2 * v - 1, 0);
}

test_object add_card(ens_scene *scene, ens_d3 place) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_surface(arena, card_point, NULL, ENS_WRAP_SHEET, 2, 2, &mesh));
    return add_object(scene, &mesh, place);
}

static ensue_status move_steadily(ensue_context *caller, const ens_object *object, double time,
                                  ens_arena *memory, ens_pose *pose) {
    (void)caller;
    (void)memory;
    pose->to_world.origin = d3_madd(pose->to_world.origin, *(const ens_d3 *)object->state, time);
    return ENSUE_OK;
}

void set_moving(ens_object *object, ens_d3 velocity) {
    object->motion = ENS_RIGID;
    object->pose = move_steadily;
    object->state = ens_copy(arena, &velocity, 1, sizeof velocity);
    CHECK(object->state);
}

void set_color(ens_material *material, double red, double green, double blue) {
    const ens_v3 color = to_v3(d3(red, green, blue));
    memcpy(material->color, &color, sizeof color);
}

void set_glow(ens_material *material, double red, double green, double blue) {
    const ens_v3 color = to_v3(d3(red, green, blue));
    memcpy(material->emission, &color, sizeof color);
    set_color(material, 0, 0, 0);
    material->ior = 1;
}

ens_texture *set_texture(ens_material *material, ens_texture_slot slot, const uint8_t *rgba,
                         uint32_t width, uint32_t height) {
    ens_image *image = ENS_NEW(arena, ens_image, 1);
    CHECK(image);
    CHECK_OK(ens_image_encode(arena, "texture", rgba, width, height, 4, image));
    material->textures[slot] = (ens_texture){image, .scale = {1, 1}};
    return &material->textures[slot];
}

static ens_affine camera_place(const ens_camera *camera, double time) {
    (void)time;
    return *(const ens_affine *)camera->state;
}

void add_front_camera(ens_scene *scene) {
    static const ens_affine place = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 10}};
    static const ens_camera camera = {"front", .height = 2, .to_world = camera_place,
                                      .state = &place};
    CHECK_OK(ENS_PUSH(arena, scene->cameras, &camera));
}

void add_top_camera(ens_scene *scene) {
    static const ens_affine place = {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}, {0, 10, 0}};
    static const ens_camera camera = {"top", .height = 2, .to_world = camera_place,
                                      .state = &place};
    CHECK_OK(ENS_PUSH(arena, scene->cameras, &camera));
}

ensue_status try_preview(const ens_scene *scene, int last_frame, const char *flags,
                         const char *path) {
    ens_settings settings = {&ens_preview_parameters, arena};
    char *words = ens_format(arena, "size=64x64 tiles=1 %s", flags), *rest;
    CHECK(words);
    for (char *name = strtok_r(words, "=", &rest); name; name = strtok_r(NULL, "=", &rest))
        ENS_TRY(ens_settings_set(context, &settings, name, strtok_r(NULL, " ", &rest)));
    const ens_shot shot = ens_shot_default(0, last_frame);
    return ens_write_previews(context, &(ens_names){&path, 1, 1}, scene, &shot, &settings);
}

ens_pixels read_picture(const char *path) {
    ens_image image;
    ens_pixels pixels;
    CHECK_OK(ens_image_read(context, arena, path, &image));
    CHECK_OK(ens_image_decode(context, arena, &image, &pixels));
    return pixels;
}

ens_pixels render_frame(const ens_scene *scene, int frame, const char *flags) {
    const char *path = scratch_path("frame.png");
    CHECK_OK(try_preview(scene, frame, flags, path));
    return read_picture(path);
}

ens_d3 pixel_at(const ens_pixels *picture, uint32_t x, uint32_t y) {
    CHECK(x < picture->width && y < picture->height);
    const uint16_t *rgba = picture->rgba + ((size_t)y * picture->width + x) * 4;
    return d3(rgba[0] / 257.0, rgba[1] / 257.0, rgba[2] / 257.0);
}

ens_d3 color_at(const ens_pixels *picture, double x, double y) {
    return pixel_at(picture, (uint32_t)((1 + x) / 2 * picture->width),
                    (uint32_t)((1 - y) / 2 * picture->height));
}

double picture_difference(const ens_pixels *a, const ens_pixels *b) {
    CHECK(a->width == b->width && a->height == b->height);
    double most = 0;
    for (size_t i = 0; i < (size_t)a->width * a->height * 4; i++)
        most = fmax(most, fabs((double)a->rgba[i] - b->rgba[i]) / 257);
    return most;
}

const char *hue_of(ens_d3 color) {
    static const char *const names[] = {"black", "r", "g", "rg", "b", "rb", "gb", "rgb"};
    const double strong = fmax(40, 0.72 * fmax(color.x, fmax(color.y, color.z)));
    return names[(color.x > strong) + 2 * (color.y > strong) + 4 * (color.z > strong)];
}
