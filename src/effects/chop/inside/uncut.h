// The food before any cut, which the inside's distances are measured from.
#pragma once

#include "geometry/bvh.h"
#include "geometry/triangulate.h"

typedef struct ens_uncut {
    ens_mesh mesh; // facing outwards
    ens_triangles triangles;
    ens_bvh bvh;
    uint32_t shell_count;
    uint32_t *shells; // each face's, which includes its cavities
    bool *is_lesser;  // for each shell: it is clearly smaller than the largest
    ens_d3 centroid;
    double size; // its box's diagonal
} ens_uncut;

// Food `from_pieces` is their outer faces put together. A kerf or an edit leaves gaps in that,
// which stay open, since their caps would be taken for skin; it then counts as one shell.
ensue_status ens_uncut_create(ens_arena *arena, const ens_mesh *food, bool from_pieces,
                              ens_uncut *uncut);

// The nearest place on a tree's triangles. A `bound` on its distance, if one is known, saves time.
ens_hit ens_nearest_place(const ens_bvh *bvh, ens_d3 point, double bound);
