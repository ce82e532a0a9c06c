// A camera in stage space, with the picture's size.
#pragma once

#include "preview/surface.h"

typedef struct ens_lens {
    ens_v3 eye, right, up, forward;
    float pixel; // a pixel's width: at unit distance, or everywhere if orthographic
    int width, height;
    int orthographic; // an int, so that the struct has no padding and can be fingerprinted
} ens_lens;

// Through a place in the picture, in pixels from its top left corner.
static inline ens_ray ens_lens_ray(const ens_lens *lens, float x, float y) {
    const ens_v3 offset = v3_madd(v3_scale(lens->right, (x - (float)lens->width / 2) * lens->pixel),
                                  lens->up, ((float)lens->height / 2 - y) * lens->pixel);
    if (lens->orthographic)
        return (ens_ray){v3_add(lens->eye, offset), lens->forward};
    const ens_v3 direction = v3_add(lens->forward, offset);
    return (ens_ray){lens->eye, v3_scale(direction, 1 / v3_length(direction))};
}

static inline float ens_pixel_width(const ens_lens *lens, float distance) {
    return lens->orthographic ? lens->pixel : lens->pixel * distance;
}
