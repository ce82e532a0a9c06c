// Sheets for the cutter.
#pragma once

#include "geometry/mesh.h"
#include "geometry/winding.h"

// In diagonals of the food's box: how closely a sheet follows the edge.
#define ENS_SHEET_TOLERANCE 3e-4

// Few triangles that stay within `tolerance` of a dense grid, given column by column. Outside the
// food they need only stay clear of it. A flat grid with straight sides gives two.
ensue_status ens_sheet_from_grid(ens_arena *arena, const ens_d3 *points, int columns, int rows,
                                 const ens_winding *food, double tolerance, ens_mesh *sheet);

typedef ENS_LIST(ens_mesh) ens_sheets;

// Appends each connected shell of `mesh` as a sheet. Walls that meet in a T or a cross are parted.
ensue_status ens_sheets_from_shells(ens_arena *arena, const ens_mesh *mesh, ens_sheets *sheets);
