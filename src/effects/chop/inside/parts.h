// A food's flesh, and its trimmings: the lesser shells of another colour, such as stalks and
// leaves. Modellers bury the one in the other, so each is measured without the other.
#pragma once

#include "effects/chop/inside/peel.h"
#include "effects/chop/inside/uncut.h"
#include "geometry/winding.h"

typedef struct ens_food_part {
    ens_triangles triangles;
    ens_bvh bvh;
} ens_food_part;

// Not to be moved once it is made.
typedef struct ens_food_parts {
    ens_food_part flesh, trimmings;
    ens_winding in_trimmings; // if there are any
} ens_food_parts;

// `skin` is the colour of most of the `peel`, which is that of the uncut mesh.
ensue_status ens_food_parts_find(ens_arena *arena, const ens_uncut *uncut, const ens_peel *peel,
                                 ens_d3 skin, ens_food_parts *parts);
