// Textures that do not alias: mip-mapped, and filtered along a pixel's footprint.
#pragma once

#include "base/pixels.h"
#include "scene/material.h"

enum { ENS_MAX_MIP_LEVELS = 32 };

typedef struct ens_mipmap {
    uint32_t level_count;
    ens_pixels levels[ENS_MAX_MIP_LEVELS]; // linear values, each level half the one before
} ens_mipmap;

// Takes over `pixels` as the first level.
ensue_status ens_mipmap_create(ens_arena *arena, ens_pixels pixels, bool is_srgb,
                               ens_mipmap *mipmap);

// A place in UV space, and how it changes towards the next pixel across and down.
typedef struct ens_footprint {
    float uv[2], across[2], down[2];
} ens_footprint;

void ens_texture_sample(const ens_texture *texture, const ens_mipmap *mipmap,
                        const ens_footprint *footprint, float rgba[4]);
