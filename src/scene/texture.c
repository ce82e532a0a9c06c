#include "scene/texture.h"

#include <stdio.h>

const ens_attribute *ens_texture_uvs(const ens_texture *texture, const ens_mesh *mesh) {
    char name[16];
    snprintf(name, sizeof name, ENS_UV "%u", texture->uv_set);
    return ens_mesh_find(mesh, texture->uv_set ? name : ENS_UV);
}

// Into the middles of the outer pixels, unless the picture repeats.
static double wrap(double at, ens_texture_wrap how, uint32_t size) {
    if (how == ENS_MIRROR)
        at = 1 - fabs(1 - (at - 2 * floor(at / 2)));
    return how == ENS_REPEAT ? at : ens_clamp(at, 0.5 / size, 1 - 0.5 / size);
}

ens_v3 ens_texture_color(const ens_texture *texture, const ens_pixels *pixels, double u, double v) {
    const double x = u * texture->scale[0], y = (1 - v) * texture->scale[1];
    const double turn = texture->rotation;
    const double across = cos(turn) * x + sin(turn) * y + texture->offset[0];
    const double down = cos(turn) * y - sin(turn) * x + texture->offset[1];
    float rgba[4];
    ens_pixels_sample(pixels, wrap(across, texture->wrap_u, pixels->width),
                      1 - wrap(down, texture->wrap_v, pixels->height), rgba);
    return v3(rgba[0], rgba[1], rgba[2]);
}
