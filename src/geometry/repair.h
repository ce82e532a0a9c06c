// Makes a solid of any mesh: closed, and facing outwards.
#pragma once

#include "geometry/mesh.h"

typedef struct ens_repaired {
    // The source's faces, less any that were dropped, then triangles over the holes. It has the
    // source's attributes, and its points, some of which may be unused.
    ens_mesh mesh;
    uint32_t *twins; // every corner has one
    // Each face's body: a connected shell together with the cavities in it. Bodies may overlap.
    uint32_t *bodies;
    uint32_t body_count;
    uint32_t welded_points, dropped_faces, reversed_faces, filled_holes;
} ens_repaired;

// Open edges within about `tolerance` of each other are welded. A shell that faces inwards is a
// cavity if it was closed and lies within another; otherwise it is turned over.
ensue_status ens_repair(ens_arena *arena, const ens_mesh *mesh, double tolerance,
                        ens_repaired *repaired);
