#include "base/pixels.h"

#include <math.h>

// The two texels on either side of a repeating coordinate, and the share of the second.
static float neighbours(double coordinate, uint32_t size, uint32_t texels[2]) {
    double at = (isfinite(coordinate) ? coordinate - floor(coordinate) : 0) * size + size - 0.5;
    texels[0] = (uint32_t)at % size;
    texels[1] = (texels[0] + 1) % size;
    return (float)(at - floor(at));
}

void ens_pixels_sample(const ens_pixels *pixels, double u, double v, float rgba[4]) {
    uint32_t x[2], y[2];
    float right = neighbours(u, pixels->width, x), lower = neighbours(1 - v, pixels->height, y);
    const uint16_t *top = pixels->rgba + (size_t)y[0] * pixels->width * 4;
    const uint16_t *bottom = pixels->rgba + (size_t)y[1] * pixels->width * 4;
    for (int c = 0; c < 4; c++) {
        float above = top[x[0] * 4 + c] * (1 - right) + top[x[1] * 4 + c] * right;
        float below = bottom[x[0] * 4 + c] * (1 - right) + bottom[x[1] * 4 + c] * right;
        rgba[c] = (above * (1 - lower) + below * lower) / UINT16_MAX;
    }
}

float ens_srgb_to_linear(float value) {
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

float ens_linear_to_srgb(float value) {
    return value <= 0.0031308f ? value * 12.92f : 1.055f * powf(value, 1 / 2.4f) - 0.055f;
}
