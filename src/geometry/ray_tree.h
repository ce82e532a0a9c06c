// A tree of triangles laid out again for casting many rays: four boxes or four triangles are tested
// at once. It finds what ens_bvh_ray does, in under half the time.
#pragma once

#include "geometry/bvh.h"

typedef struct ens_ray_tree {
    const ens_bvh *bvh; // borrowed
    uint32_t fork_count, leaf_count;
    struct ens_ray_fork *forks;
    struct ens_ray_leaf *leaves;
} ens_ray_tree;

// It must be fitted before any ray is cast.
ensue_status ens_ray_tree_build(ens_arena *arena, const ens_bvh *bvh, ens_ray_tree *tree);
// Takes the boxes and points that the BVH has now.
void ens_ray_tree_fit(ensue_context *context, ens_ray_tree *tree);

bool ens_ray_tree_cast(const ens_ray_tree *tree, ens_v3 origin, ens_v3 direction, float from,
                       float to, ens_hit *hit);
