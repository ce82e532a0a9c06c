// Mint leaves, each a thin closed shell.
#pragma once

#include "samples/kitchen/props.h"

// Where a leaf's middle lies, and how far it is turned about the vertical from pointing along +z.
typedef struct ens_leaf {
    ens_d3 place;
    double turn;
    double length;
} ens_leaf;

// Leaves whose places are this far apart in height do not touch.
#define ENS_LEAF_HEIGHT 0.0018

ensue_status ens_mint_material(ens_arena *arena, const ens_material **material);
ensue_status ens_prop_mint(ens_arena *arena, const char *name, const ens_material *material,
                           const ens_leaf *leaves, size_t count, ens_object **mint);
