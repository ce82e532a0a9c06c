// Materials, in glTF's metallic-roughness model.
#pragma once

#include "base/pixels.h"

// A picture as its file had it, so that it is written again without loss.
typedef struct ens_image {
    const char *name;
    const char *media_type; // "image/png", "image/jpeg"
    const uint8_t *bytes;
    size_t size;
    // Set by whoever reads or makes the image, so that effects can look at it. May be NULL.
    ensue_status (*decode)(ensue_context *context, ens_arena *arena, const struct ens_image *image,
                           ens_pixels *pixels);
} ens_image;

typedef enum ens_texture_wrap { ENS_REPEAT, ENS_CLAMP, ENS_MIRROR } ens_texture_wrap;

typedef struct ens_texture {
    const ens_image *image; // NULL for no texture
    uint32_t uv_set;        // 0 is "uv", 1 is "uv1"
    ens_texture_wrap wrap_u, wrap_v;
    bool nearest; // blocky when magnified
    // As in KHR_texture_transform, so applied to (u, 1 - v): scale, then rotate, then offset.
    float offset[2], scale[2], rotation;
} ens_texture;

typedef enum ens_texture_slot {
    ENS_TEXTURE_COLOR,           // sRGB, with alpha
    ENS_TEXTURE_METAL_ROUGHNESS, // roughness in green, metal in blue
    ENS_TEXTURE_NORMAL,
    ENS_TEXTURE_OCCLUSION,
    ENS_TEXTURE_EMISSION, // sRGB
    ENS_TEXTURE_SLOTS
} ens_texture_slot;

typedef enum ens_alpha_mode { ENS_OPAQUE, ENS_MASK, ENS_BLEND } ens_alpha_mode;

// Each factor multiplies its texture, and the mesh's "color" attribute multiplies the colour.
typedef struct ens_material {
    const char *name;
    float color[4]; // linear
    float metallic, roughness;
    float emission[3];
    float normal_scale, occlusion_strength;
    float transmission; // 0 opaque, 1 clear like glass
    float ior;
    float clearcoat, clearcoat_roughness;
    ens_alpha_mode alpha_mode;
    float alpha_cutoff;
    bool double_sided;
    ens_texture textures[ENS_TEXTURE_SLOTS];
    const struct ens_material_extras *extras; // what only the source format understands, or NULL
} ens_material;

// An untextured, matt, light grey material, and a copy of it to start another from.
extern const ens_material ens_plain_material;
ens_material ens_material_default(const char *name);
