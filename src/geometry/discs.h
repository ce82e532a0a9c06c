// Closest points for queries that are far from a finely divided surface, as from deep inside it.
// Many of a BVH's boxes are then about as near as the answer, since a box stands off a slanting
// patch by the patch's width. A disc that lies along the patch stands off by only its sag.
#pragma once

#include "geometry/bvh.h"

typedef struct ens_disc_tree {
    ens_bvh bvh;
    struct ens_disc_node *nodes;
    ens_v3 *corners; // three for each of the BVH's items, in their order
} ens_disc_tree;

// Borrows the arrays of `bvh`, a tree of at least one triangle.
ensue_status ens_disc_tree_build(ens_arena *arena, const ens_bvh *bvh, ens_disc_tree *tree);

// `guess` is any triangle. The nearer it is, as a neighbouring query's answer, the less is
// searched.
ens_hit ens_disc_tree_closest(const ens_disc_tree *tree, ens_v3 point, uint32_t guess);
