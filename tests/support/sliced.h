// Food that chop has cut along sheets and left in place.
#pragma once

#include "support/cutting.h"
#include "support/kitchen.h"

typedef struct sliced {
    ens_scene result;
    test_pieces pieces;
} sliced;

// Each shell of `sheets` is one sheet. `flags` are as for test_chop.
sliced slice(ens_mesh food, ens_mesh sheets, const char *const *flags);
// With the food and the sheets both carried by `path`.
sliced slice_moving(ens_mesh food, ens_mesh sheets, test_path path, const char *const *flags);

ens_mesh ball(uint32_t rows); // of radius 1
// `count` planes along each axis, through a food that reaches `reach` from the origin.
ens_mesh dicing_sheets(int count, double reach);

static inline bool is_internal(const ens_mesh *piece, uint32_t face) {
    return ens_mesh_find(piece, "internal")->labels[face];
}
