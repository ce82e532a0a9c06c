// Generalized winding numbers: 1 inside a surface and 0 outside, and in between near its holes.
// After Barill, Dickson, Schmidt, Levin and Jacobson, "Fast Winding Numbers for Soups and Clouds".
#pragma once

#include "geometry/bvh.h"

typedef struct ens_winding {
    const ens_bvh *bvh;
    struct ens_dipole *dipoles; // what each node looks like from afar
} ens_winding;

// `bvh` is a tree of triangles, and must last as long as the result.
ensue_status ens_winding_build(ens_arena *arena, const ens_bvh *bvh, ens_winding *winding);
// The same with a tree of its own over the mesh, whose points it borrows.
ensue_status ens_winding_of_mesh(ens_arena *arena, const ens_mesh *mesh, ens_winding *winding);
// Follows ens_bvh_refit.
void ens_winding_refit(ens_winding *winding);

// Good to about 0.1. Overlapping shells add up, and one that is inside out counts -1. Thread-safe.
float ens_winding_at(const ens_winding *winding, ens_v3 point);
