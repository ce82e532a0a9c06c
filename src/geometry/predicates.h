// Exact tests between two meshes whose points lie on an integer grid.
//
// Ties are broken as if the second mesh were moved by (e, e^2, e^3) for a vanishingly small e
// (Edelsbrunner and Muecke, "Simulation of Simplicity"). No point then lies in the other mesh's
// planes and no edges meet, and all the answers describe one real arrangement.
#pragma once

#include "base/vec.h"
#include <stdint.h>

#define ENS_EXACT_LIMIT 0x1p40 // on coordinates, so that a volume fits in 128 bits

__extension__ typedef __int128 ens_wide;

typedef struct ens_i3 {
    int64_t x, y, z;
} ens_i3;

typedef struct ens_w3 {
    ens_wide x, y, z;
} ens_w3;

typedef struct ens_exact_plane {
    ens_i3 point;
    ens_w3 normal;
} ens_exact_plane;

// Which mesh a test's point or line is from. Its plane or triangle is from the other.
typedef enum ens_which_mesh { ENS_FIRST_MESH = -1, ENS_SECOND_MESH = 1 } ens_which_mesh;

ens_exact_plane ens_plane_through(const ens_i3 triangle[3]);

// False for every point when the plane's triangle has no area.
bool ens_is_above(const ens_exact_plane *plane, ens_i3 point, ens_which_mesh which);

// For an edge whose ends are on different sides of the triangle's plane: whether it passes through
// the triangle, and if so the weights of the triangle's points at that place.
bool ens_pierces(const ens_i3 edge[2], const ens_i3 triangle[3], ens_which_mesh which,
                 double weights[3]);

// How far along such an edge the plane lies, from 0 to 1. Rounded.
double ens_crossing_share(const ens_i3 edge[2], const ens_exact_plane *plane);

// Negative when the edge meets plane `a` first, positive for `b`, and 0 when they are one plane.
int ens_crossing_order(const ens_i3 edge[2], const ens_exact_plane *a, const ens_exact_plane *b,
                       ens_which_mesh which);
