#include "geometry/discs.h"

enum { LANES = 8, CACHE_LINE = 64 };

static const float SLACK = 1e-5f; // of a disc's radius, for rounding

// A cylinder around some triangles, reaching `depth` each way along its axis.
typedef struct disc {
    ens_v3 centre, axis;
    float radius, depth;
    ens_v3 area; // the sum of their area vectors
} disc;

// The children's discs side by side, so that all are tested at once.
typedef struct ens_disc_node {
    float centre[3][LANES], axis[3][LANES], radius[LANES], depth[LANES];
    uint32_t first[LANES]; // the child's node or, for a leaf, its first place in the BVH's items
    uint8_t sizes[LANES];  // of leaves, in triangles; 0 for a node
    uint32_t count;
} node;

// ---- Building

typedef struct builder {
    ens_arena *arena;
    const ens_bvh *bvh;
    const uint32_t *leaf_counts; // under each of the BVH's nodes
    ENS_LIST(node) nodes;
    ens_v3 *corners;
} builder;

static inline float larger(float a, float b) { return a > b ? a : b; }

// A thin disc at the centre of `box`, for widen to grow.
static disc disc_along(ens_box box, ens_v3 area) {
    const ens_d3 axis = d3_unit(to_d3(area));
    return (disc){box_centre(box), d3_dot(axis, axis) > 0.5 ? to_v3(axis) : v3(1, 0, 0),
                  .area = area};
}

// Takes in what lies within `across` and `along` of a point, measured on the disc's own axes.
static inline void widen(disc *d, ens_v3 point, float across, float along) {
    const ens_v3 offset = v3_sub(point, d->centre);
    const float height = v3_dot(offset, d->axis);
    d->depth = larger(d->depth, fabsf(height) + along);
    d->radius = larger(d->radius, v3_length(v3_madd(offset, d->axis, -height)) + across);
}

static disc disc_of_leaf(const builder *b, const ens_bvh_node *leaf) {
    const ens_v3 *first = b->corners + 3 * (size_t)leaf->first, *end = first + 3 * leaf->count;
    ens_v3 area = {0};
    for (const ens_v3 *at = first; at < end; at += 3)
        area = v3_add(area, v3_cross(v3_sub(at[1], at[0]), v3_sub(at[2], at[0])));
    disc d = disc_along(leaf->box, area);
    for (const ens_v3 *at = first; at < end; at++)
        widen(&d, *at, 0, 0);
    return d;
}

static disc disc_of_discs(ens_box box, const disc *parts, uint32_t count) {
    ens_v3 area = {0};
    for (uint32_t i = 0; i < count; i++)
        area = v3_add(area, parts[i].area);
    disc d = disc_along(box, area);
    for (const disc *part = parts; part < parts + count; part++) {
        const float sine = v3_length(v3_cross(d.axis, part->axis));
        widen(&d, part->centre, part->radius + sine * part->depth,
              part->depth + sine * part->radius);
    }
    const float reach = larger(v3_distance(d.centre, box.low), v3_distance(d.centre, box.high));
    d.radius = fminf(d.radius, reach);
    d.depth = fminf(d.depth, reach);
    return d;
}

// The BVH's nodes that become the children of `top`. The fullest is opened first.
static uint32_t choose_children(const builder *b, uint32_t top, uint32_t chosen[LANES]) {
    uint32_t count = 1;
    for (chosen[0] = top; count < LANES && count < b->leaf_counts[top]; count++) {
        uint32_t fullest = 0;
        for (uint32_t i = 1; i < count; i++)
            fullest = b->leaf_counts[chosen[i]] > b->leaf_counts[chosen[fullest]] ? i : fullest;
        chosen[fullest] = b->bvh->nodes[chosen[fullest]].first;
        chosen[count] = chosen[fullest] + 1;
    }
    return count;
}

static void set_lane(node *n, uint32_t lane, const disc *d) {
    for (int k = 0; k < 3; k++) {
        n->centre[k][lane] = v3_at(d->centre, k);
        n->axis[k][lane] = v3_at(d->axis, k);
    }
    const float slack = SLACK * (d->radius + d->depth);
    n->radius[lane] = d->radius + slack;
    n->depth[lane] = d->depth + slack;
}

static ensue_status add_node(builder *b, uint32_t top, disc *whole) {
    const size_t index = b->nodes.count;
    uint32_t chosen[LANES];
    disc parts[LANES];
    node made = {.count = choose_children(b, top, chosen)};
    ENS_TRY(ENS_PUSH(b->arena, b->nodes, made));
    for (uint32_t lane = 0; lane < made.count; lane++) {
        const ens_bvh_node *child = &b->bvh->nodes[chosen[lane]];
        made.first[lane] = child->count ? child->first : (uint32_t)b->nodes.count;
        made.sizes[lane] = (uint8_t)child->count;
        if (child->count)
            parts[lane] = disc_of_leaf(b, child);
        else
            ENS_TRY(add_node(b, chosen[lane], &parts[lane]));
        set_lane(&made, lane, &parts[lane]);
    }
    b->nodes.at[index] = made;
    *whole = disc_of_discs(b->bvh->nodes[top].box, parts, made.count);
    return ENSUE_OK;
}

ensue_status ens_disc_tree_build(ens_arena *arena, const ens_bvh *bvh, ens_disc_tree *tree) {
    ENS_SCRATCH(scratch);
    uint32_t *counts = ENS_NEW_RAW(&scratch, uint32_t, bvh->node_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t n = bvh->node_count; n-- > 0;) {
        const ens_bvh_node *from = &bvh->nodes[n];
        counts[n] = from->count ? 1 : counts[from->first] + counts[from->first + 1];
    }
    builder b = {arena, bvh, counts,
                 .corners = ENS_NEW_RAW(arena, ens_v3, 3 * (size_t)bvh->item_count)};
    ENS_TRY(ens_arena_status(arena));
    for (size_t i = 0; i < bvh->item_count; i++)
        for (int k = 0; k < 3; k++)
            b.corners[3 * i + k] = bvh->points[bvh->triangles[bvh->items[i]][k]];
    disc whole;
    ENS_TRY(ENS_RESERVE(arena, b.nodes, bvh->node_count / LANES));
    ENS_TRY(add_node(&b, 0, &whole));
    *tree = (ens_disc_tree){*bvh, b.nodes.at, b.corners};
    return ENSUE_OK;
}

// ---- Searching

typedef struct search {
    const ens_disc_tree *tree;
    ens_v3 point;
    float least;   // squared distance
    uint32_t item; // the place of the triangle that has it; ENS_NONE while that is the guess
} search;

static ens_hit hit_on(const ens_bvh *bvh, ens_v3 point, uint32_t triangle) {
    const uint32_t *corners = bvh->triangles[triangle];
    ens_hit hit = {triangle};
    hit.point = ens_closest_on_triangle(point, bvh->points[corners[0]], bvh->points[corners[1]],
                                        bvh->points[corners[2]], hit.weight);
    hit.distance = v3_distance(point, hit.point);
    return hit;
}

static void search_leaf(search *s, uint32_t first, uint32_t size) {
    for (uint32_t item = first; item < first + size; item++) {
        const ens_v3 *at = s->tree->corners + 3 * (size_t)item;
        float weight[3];
        const ens_v3 gap =
            v3_sub(ens_closest_on_triangle(s->point, at[0], at[1], at[2], weight), s->point);
        s->item = v3_dot(gap, gap) < s->least ? item : s->item;
        s->least = v3_dot(gap, gap) < s->least ? v3_dot(gap, gap) : s->least;
    }
}

static void squared_distances(const node *n, ens_v3 point, float distances[LANES]) {
#pragma omp simd
    for (int i = 0; i < LANES; i++) {
        const float x = point.x - n->centre[0][i], y = point.y - n->centre[1][i],
                    z = point.z - n->centre[2][i];
        const float height = x * n->axis[0][i] + y * n->axis[1][i] + z * n->axis[2][i];
        const float across = sqrtf(larger(x * x + y * y + z * z - height * height, 0));
        const float beyond = larger(across - n->radius[i], 0);
        const float above = larger(fabsf(height) - n->depth[i], 0);
        distances[i] = beyond * beyond + above * above;
    }
}

static void prefetch_child(const ens_disc_tree *tree, const node *n, uint32_t lane) {
    const char *at = n->sizes[lane] ? (const char *)(tree->corners + 3 * (size_t)n->first[lane])
                                    : (const char *)(tree->nodes + n->first[lane]);
    for (size_t offset = 0; offset < sizeof(node); offset += CACHE_LINE)
        __builtin_prefetch(at + offset);
}

static void search_node(search *s, const node *n) {
    float distances[LANES];
    squared_distances(n, s->point, distances);
    uint32_t near[LANES] = {0}, count = 0;
    for (uint32_t i = 0; i < n->count; i++) {
        near[count] = i;
        count += distances[i] < s->least;
    }
    for (uint32_t i = 0; i < count; i++)
        prefetch_child(s->tree, n, near[i]);
    while (count) {
        uint32_t nearest = 0;
        for (uint32_t i = 1; i < count; i++)
            nearest = distances[near[i]] < distances[near[nearest]] ? i : nearest;
        const uint32_t lane = near[nearest];
        if (distances[lane] >= s->least)
            return;
        near[nearest] = near[--count];
        if (n->sizes[lane])
            search_leaf(s, n->first[lane], n->sizes[lane]);
        else
            search_node(s, &s->tree->nodes[n->first[lane]]);
    }
}

ens_hit ens_disc_tree_closest(const ens_disc_tree *tree, ens_v3 point, uint32_t guess) {
    const ens_hit hit = hit_on(&tree->bvh, point, guess);
    search s = {tree, point, hit.distance * hit.distance, ENS_NONE};
    search_node(&s, tree->nodes);
    return s.item == ENS_NONE ? hit : hit_on(&tree->bvh, point, tree->bvh.items[s.item]);
}
