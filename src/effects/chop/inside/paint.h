// Bakes a solid texture into an atlas.
#pragma once

#include "effects/chop/inside/atlas.h"
#include "effects/chop/inside/peel.h"
#include "effects/chop/inside/recipes.h"

// Everything that decides the colour at a point inside the food.
typedef struct ens_interior {
    ens_uncut uncut;
    ens_core core;
    ens_peel peel;
    const ens_recipe *recipe;
    ens_flavor flavor; // `deepest` is left to the painting
} ens_interior;

// Gives 8-bit RGB rows, from the top.
ensue_status ens_paint_atlas(ensue_context *context, ens_arena *arena, const ens_interior *interior,
                             const ens_charts *charts, const ens_atlas *atlas, uint8_t **pixels);
