// What foods look like inside: solid textures, which give a colour for any spot. All colours are
// sRGB.
#pragma once

#include "effects/chop/inside/core.h"
#include "effects/chop/settings.h"

// What a recipe is varied by.
typedef struct ens_flavor {
    uint64_t seed;
    ens_d3 flesh; // the main colour
    ens_d3 skin;  // that of most of the outside
    const ens_pixels *picture;
    ens_numbers ramp; // a depth and a colour, over and over
    double deepest;   // the depth at which the ramp ends, in radii
} ens_flavor;

typedef struct ens_recipe {
    ens_d3 (*color)(const ens_flavor *flavor, const ens_spot *spot); // NULL for one flat colour
    ens_d3 flesh;
    double skin_depth; // how far the outside's colour reaches in, in radii
    double roughness;
    const char *foods; // words, parted by spaces, in the names of foods that get it unasked
} ens_recipe;

extern const ens_recipe ens_ramp_recipe, ens_picture_recipe;

// For ENS_INSIDE_AUTO, the one that the food's `name` suggests.
const ens_recipe *ens_recipe_choose(ens_inside inside, const char *name);

// The flesh that goes with this skin.
ens_d3 ens_recipe_flesh(const ens_recipe *recipe, ens_d3 skin);
