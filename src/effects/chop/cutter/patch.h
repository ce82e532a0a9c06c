// What one sheet does to one body, worked out apart from the solid so that several can be at once.
#pragma once

#include "effects/chop/cutter/outline.h"

// Marks a twin as the solid's half-edge whose place this one takes.
#define ENS_KEPT_EDGE 0x80000000u

// Its vertices and half-edges count on from the solid's, as the solid stood when it was made, but
// for twins, which count from 0. Its walls count from 0 too.
typedef struct ens_patch {
    uint32_t first_vertex;
    ENS_LIST(ens_cut_vertex) vertices;
    ENS_LIST(ens_cut_triangle) triangles;
    ENS_LIST(ens_wall) walls;
    ens_indices replaced; // the solid's triangles
    ens_indices seams;    // its half-edges whose twins are marked as kept
    ens_box box;          // of its triangles
    double area;          // of the walls on one side
    ens_d3 moment;        // their centre times their area
} ens_patch;

// `sheet_number` tells this sheet's walls from others'.
ensue_status ens_patch_make(ens_arena *arena, const ens_cut_solid *solid,
                            const ens_cut_sheet *sheet, uint32_t sheet_number,
                            const ens_body_segments *segments, ens_patch *patch);

// Applies patches that replace different triangles, appending theirs in order.
ensue_status ens_patches_apply(ens_cut_solid *solid, const ens_patch *const *patches, size_t count);
