#include "scene/material.h"

// clang-format off
#define NO_TEXTURE {.scale = {1, 1}}
// clang-format on

const ens_material ens_plain_material = {
    .name = "Material",
    .color = {0.8f, 0.8f, 0.8f, 1},
    .roughness = 0.6f,
    .normal_scale = 1,
    .occlusion_strength = 1,
    .ior = 1.5f,
    .alpha_cutoff = 0.5f,
    .textures = {NO_TEXTURE, NO_TEXTURE, NO_TEXTURE, NO_TEXTURE, NO_TEXTURE},
};

ens_material ens_material_default(const char *name) {
    ens_material material = ens_plain_material;
    material.name = name;
    return material;
}
