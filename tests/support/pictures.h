// For the preview's tests: building small scenes, rendering them and reading the pictures.
#pragma once

#include "base/pixels.h"
#include "scene/scene.h"
#include "support/check.h"

typedef struct test_object {
    ens_object *object;
    ens_material *material; // its only one: matt and grey at first
} test_object;

test_object add_object(ens_scene *scene, const ens_mesh *mesh, ens_d3 place);
test_object add_ball(ens_scene *scene, double radius, uint32_t rows, ens_d3 place);
test_object add_box(ens_scene *scene, ens_d3 size, ens_d3 place);
// A square of side 2 that faces +z, with the whole UV square.
test_object add_card(ens_scene *scene, ens_d3 place);
// Makes the object rigid, and moves it by `velocity` a second.
void set_moving(ens_object *object, ens_d3 velocity);

void set_color(ens_material *material, double red, double green, double blue);
// Makes the material black, and has it give off this light.
void set_glow(ens_material *material, double red, double green, double blue);
ens_texture *set_texture(ens_material *material, ens_texture_slot slot, const uint8_t *rgba,
                         uint32_t width, uint32_t height);

// An orthographic camera that sees from -1 to 1 upwards. It looks down -z, or down from above
// with -z at the top.
void add_front_camera(ens_scene *scene);
void add_top_camera(ens_scene *scene);

// `flags` is "name=value name=value".
ensue_status try_preview(const ens_scene *scene, int last_frame, const char *flags,
                         const char *path);
// The picture of `frame`, with the shot running from frame 0 to it.
ens_pixels render_frame(const ens_scene *scene, int frame, const char *flags);
ens_pixels read_picture(const char *path);

// Red, green and blue from 0 to 255.
ens_d3 pixel_at(const ens_pixels *picture, uint32_t x, uint32_t y);
// The same at a place from -1 to 1, rightwards and upwards.
ens_d3 color_at(const ens_pixels *picture, double x, double y);
// The largest difference in any channel of any pixel.
double picture_difference(const ens_pixels *a, const ens_pixels *b);
// The letters of the channels that are near the strongest: "r", "rg" for yellow, "rgb" for grey.
const char *hue_of(ens_d3 color);
#define CHECK_HUE(color, hue) assert_string_equal(hue_of(color), hue)
