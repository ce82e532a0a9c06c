// Sheets to cut with, and the invariants that every set of pieces must keep.
#pragma once

#include "effects/chop/cutter.h"
#include "support/check.h"

// A sheet from centre - u - v to centre + u + v, rippled along its normal.
typedef struct sheet_shape {
    ens_d3 centre, u, v;
    double ripple;  // height
    uint32_t cells; // along each side; 0 means 1
} sheet_shape;

ens_mesh make_sheet(sheet_shape shape);
// A square sheet through a point, reaching `reach` each way.
ens_mesh plane_sheet(ens_d3 through, ens_d3 normal, double reach);

ens_mesh box_mesh(ens_d3 low, ens_d3 high);
ens_mesh moved_mesh(ens_mesh mesh, ens_trs trs);
ens_mesh merged_meshes(ens_mesh a, ens_mesh b);

ens_cutter *cutter_for(ens_mesh food);
ens_cut cut_once(ens_cutter *cutter, ens_mesh sheet);

// Unlike ens_mesh_solid, this does not take a face that is both concave and bent for a fan.
double mesh_volume(const ens_mesh *mesh);

// The current pieces, largest first.
typedef struct piece_list {
    uint32_t count;
    ens_mesh *meshes;
    double *volumes;
    double volume;
} piece_list;

// Checks that each is closed, has a positive volume and no edge without length, and that their
// volumes add up to that of the uncut food.
piece_list checked_pieces(const ens_cutter *cutter);
