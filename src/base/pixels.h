// Decoded pictures.
#pragma once

#include "base/arena.h"

typedef struct ens_pixels {
    uint32_t width, height;
    uint16_t *rgba; // rows from the top; the file's values scaled to 65535, with no gamma applied
} ens_pixels;

// The colour at (u, v), 0 to 1 a channel: bilinear and repeating, with v = 0 at the bottom.
void ens_pixels_sample(const ens_pixels *pixels, double u, double v, float rgba[4]);

float ens_srgb_to_linear(float value);
float ens_linear_to_srgb(float value);
