// Finding the part of the solid that a sheet touches.
#pragma once

#include "effects/chop/cutter/sheet.h"

// A triangle of each that may cross, or lie in one plane.
typedef struct ens_near_pair {
    uint32_t food, sheet;
    bool is_flush;
} ens_near_pair;

typedef ENS_LIST(ens_near_pair) ens_near_pairs;

// Builds the trees of the layers that any of the sheets could touch.
ensue_status ens_index_layers(ens_cut_solid *solid, const ens_cut_sheet *sheets, size_t count);
// The sheet's box, widened to hold all that it could touch.
ens_box ens_sheet_reach(const ens_cut_solid *solid, const ens_cut_sheet *sheet);

ensue_status ens_find_near_pairs(ens_arena *arena, const ens_cut_solid *solid,
                                 const ens_cut_sheet *sheet, ens_near_pairs *pairs);

// Faces that lie in the sheet stand back from it on the grid, into their own piece. So a blade in
// a face, or along an earlier cut, passes by instead of shaving off a piece with no thickness.
ensue_status ens_yield_flush_faces(ens_cut_solid *solid, const ens_near_pairs *pairs);

// How many times a body surrounds a sheet's point: 1 inside, 0 outside.
int ens_winding_number(const ens_cut_solid *solid, uint32_t body, ens_i3 point);
// Appends the exposed bodies that surround it. This looks at every triangle.
ensue_status ens_bodies_around(ens_arena *arena, const ens_cut_solid *solid, ens_i3 point,
                               ens_indices *bodies);

static inline void ens_triangle_grid(const ens_cut_solid *solid, uint32_t triangle,
                                     ens_i3 grid[3]) {
    for (int k = 0; k < 3; k++)
        grid[k] = solid->vertices.at[solid->triangles.at[triangle].vertices[k]].grid;
}
