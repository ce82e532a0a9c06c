#include "geometry/ray_tree.h"

#include "base/lanes.h"
#include "base/pool.h"
#include "base/simd.h"
#include "geometry/ray.h"
#include <float.h>

static const uint32_t LEAF = 1U << 31; // marks a branch that leads to one

typedef struct ens_ray_fork {
    ens_lanes bounds[2][3]; // low and high, along each axis; empty in a spare lane
    uint32_t branches[4];
    uint32_t nodes[4]; // of the BVH, or ENS_NONE
} fork;

// A spare lane repeats the last triangle.
typedef struct ens_ray_leaf {
    ens_lanes corners[3][3]; // each one's x, y and z
    uint32_t triangles[4];
    unsigned used; // a bit a lane
} leaf;

// Building

static float surface_of(ens_box box) {
    const ens_v3 size = v3_sub(box.high, box.low);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

// Opens the largest of the nodes below one until there are four, or only leaves.
static void gather_nodes(const ens_bvh *bvh, uint32_t top, uint32_t nodes[4]) {
    nodes[0] = top;
    nodes[1] = nodes[2] = nodes[3] = ENS_NONE;
    for (int count = 1; count < 4; count++) {
        const ens_bvh_node *largest = NULL;
        int place = 0;
        for (int i = 0; i < count; i++) {
            const ens_bvh_node *node = &bvh->nodes[nodes[i]];
            if (node->count == 0 && (!largest || surface_of(node->box) > surface_of(largest->box)))
                largest = node, place = i;
        }
        if (!largest)
            return;
        nodes[place] = largest->first;
        nodes[count] = largest->first + 1;
    }
}

static uint32_t add_leaf(ens_ray_tree *tree, const ens_bvh_node *node) {
    leaf *made = &tree->leaves[tree->leaf_count];
    made->used = (1U << node->count) - 1;
    for (uint32_t i = 0; i < 4; i++)
        made->triangles[i] =
            tree->bvh->items[node->first + (i < node->count ? i : node->count - 1)];
    return LEAF | tree->leaf_count++;
}

static uint32_t add_fork(ens_ray_tree *tree, uint32_t top) {
    const uint32_t number = tree->fork_count++;
    fork *made = &tree->forks[number];
    gather_nodes(tree->bvh, top, made->nodes);
    for (int i = 0; i < 4 && made->nodes[i] != ENS_NONE; i++) {
        const ens_bvh_node *node = &tree->bvh->nodes[made->nodes[i]];
        made->branches[i] = node->count ? add_leaf(tree, node) : add_fork(tree, made->nodes[i]);
    }
    return number;
}

ensue_status ens_ray_tree_build(ens_arena *arena, const ens_bvh *bvh, ens_ray_tree *tree) {
    // A fork with fewer than four branches has only leaves, which bounds the number of forks.
    const size_t leaf_count = ((size_t)bvh->node_count + 1) / 2;
    *tree = (ens_ray_tree){.bvh = bvh,
                           .forks = ENS_NEW(arena, fork, 2 * leaf_count / 3 + 1),
                           .leaves = ENS_NEW(arena, leaf, leaf_count)};
    ENS_TRY(ens_arena_status(arena));
    if (bvh->node_count)
        add_fork(tree, 0);
    return ENSUE_OK;
}

static void spread_out(const ens_v3 four[4], ens_lanes axes[3]) {
    const ens_quartet all = quartet(lanes(four[0]), lanes(four[1]), lanes(four[2]), lanes(four[3]));
    axes[0] = all.x, axes[1] = all.y, axes[2] = all.z;
}

static void fit_fork(const ens_bvh *bvh, fork *fitted) {
    ens_v3 ends[2][4];
    for (int i = 0; i < 4; i++) {
        const uint32_t node = fitted->nodes[i];
        const ens_box box = node == ENS_NONE ? box_empty() : bvh->nodes[node].box;
        ends[0][i] = box.low, ends[1][i] = box.high;
    }
    for (int end = 0; end < 2; end++)
        spread_out(ends[end], fitted->bounds[end]);
}

static void fit_leaf(const ens_bvh *bvh, leaf *fitted) {
    for (int corner = 0; corner < 3; corner++) {
        ens_v3 four[4];
        for (int i = 0; i < 4; i++)
            four[i] = bvh->points[bvh->triangles[fitted->triangles[i]][corner]];
        spread_out(four, fitted->corners[corner]);
    }
}

static ensue_status fit_some(void *user, size_t begin, size_t end) {
    const ens_ray_tree *tree = user;
    for (size_t i = begin; i < end; i++)
        if (i < tree->fork_count)
            fit_fork(tree->bvh, &tree->forks[i]);
        else
            fit_leaf(tree->bvh, &tree->leaves[i - tree->fork_count]);
    return ENSUE_OK;
}

void ens_ray_tree_fit(ensue_context *context, ens_ray_tree *tree) {
    (void)ens_parallel_for(context, tree->fork_count + tree->leaf_count, 512, fit_some, tree);
}

// Casting

// The triangles that the ray may pass through. Rounding to floats can make one of the areas of
// ens_ray_hits zero, but never turns its sign.
static inline unsigned likely_triangles(const ens_ray *r, const leaf *four) {
    const int x = r->axes[0], y = r->axes[1], z = r->axes[2];
    ens_lanes across[3], up[3];
    for (int i = 0; i < 3; i++) {
        const ens_lanes depth = four->corners[i][z] - r->origin[z];
        across[i] = four->corners[i][x] - r->origin[x] - r->shear[0] * depth;
        up[i] = four->corners[i][y] - r->origin[y] - r->shear[1] * depth;
    }
    const ens_lanes u = across[1] * up[2] - up[1] * across[2],
                    v = across[2] * up[0] - up[2] * across[0],
                    w = across[0] * up[1] - up[0] * across[1];
    return four->used & ~lanes_bits(((u < 0) | (v < 0) | (w < 0)) & ((u > 0) | (v > 0) | (w > 0)));
}

// A ray that lies in one of a box's planes gives NaN there, which the comparisons pass over.
static inline unsigned entered_boxes(const ens_ray *r, const fork *four) {
    ens_lanes first = lanes_all(r->from), last = lanes_all(r->to);
    for (int axis = 0; axis < 3; axis++) {
        const int near = r->inverse[axis] < 0;
        first = lanes_most((four->bounds[near][axis] - r->origin[axis]) * r->inverse[axis], first);
        last = lanes_least((four->bounds[!near][axis] - r->origin[axis]) * r->inverse[axis], last);
    }
    return lanes_bits(first <= last + lanes_abs(last) * (4 * FLT_EPSILON));
}

ENS_VECTORIZED_WHOLE bool ens_ray_tree_cast(const ens_ray_tree *tree, ens_v3 origin,
                                            ens_v3 direction, float from, float to, ens_hit *hit) {
    ens_ray r;
    if (tree->fork_count == 0 || !ens_ray_aim(origin, direction, from, to, &r))
        return false;
    uint32_t stack[3 * ENS_BVH_MAX_DEPTH + 1];
    stack[0] = 0;
    bool found = false;
    for (int count = 1; count > 0;) {
        const uint32_t branch = stack[--count];
        if (!(branch & LEAF)) {
            // Sorting them would cost more than it saves, as most rays cross few surfaces.
            const fork *four = &tree->forks[branch];
            const unsigned entered = entered_boxes(&r, four);
            for (int i = 0; i < 4; i++) {
                stack[count] = four->branches[i];
                count += (int)(entered >> i & 1);
            }
            continue;
        }
        const leaf *four = &tree->leaves[branch - LEAF];
        for (unsigned left = likely_triangles(&r, four); left; left &= left - 1)
            if (ens_ray_hits(&r, tree->bvh, four->triangles[__builtin_ctz(left)], hit)) {
                r.to = hit->distance;
                found = true;
            }
    }
    return found;
}
