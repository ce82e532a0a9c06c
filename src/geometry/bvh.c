#include "geometry/bvh.h"

#include "geometry/ray.h"
#include <float.h>
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

enum {
    LEAF_SIZE = 4,
    // Below this depth ranges are halved by count, which bounds the depth of any tree.
    SPATIAL_DEPTH = ENS_BVH_MAX_DEPTH - 33,
};

static inline ens_box item_box(const ens_bvh *bvh, uint32_t item) {
    if (bvh->boxes)
        return bvh->boxes[item];
    const uint32_t *corners = bvh->triangles[item];
    ens_box box = {bvh->points[corners[0]], bvh->points[corners[0]]};
    return box_with(box_with(box, bvh->points[corners[1]]), bvh->points[corners[2]]);
}

static void refit(ens_bvh *bvh) {
    for (uint32_t n = bvh->node_count; n-- > 0;) {
        ens_bvh_node *node = &bvh->nodes[n];
        ens_box box = node->count
                          ? box_empty()
                          : box_union(bvh->nodes[node->first].box, bvh->nodes[node->first + 1].box);
        for (uint32_t i = 0; i < node->count; i++)
            box = box_union(box, item_box(bvh, bvh->items[node->first + i]));
        node->box = box;
    }
}

void ens_bvh_refit(ens_bvh *bvh, const ens_v3 *points) {
    bvh->points = points;
    refit(bvh);
}

// Building

typedef struct entry {
    float centre[3];
    uint32_t item;
} entry;

// Parts the entries at the middle of their longest extent, and counts those on the low side.
static uint32_t part_in_space(entry *entries, uint32_t count) {
    ens_box box = box_empty();
    for (uint32_t i = 0; i < count; i++)
        box = box_with(box, v3(entries[i].centre[0], entries[i].centre[1], entries[i].centre[2]));
    ens_v3 size = v3_sub(box.high, box.low);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    float middle = v3_at(box_centre(box), axis);

    // Always swapping is faster than a branch that cannot be predicted.
    uint32_t low = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_low = entries[i].centre[axis] < middle;
        entry moved = entries[i];
        entries[i] = entries[low];
        entries[low] = moved;
        low += is_low;
    }
    return low;
}

static void split(ens_bvh *bvh, entry *entries, uint32_t node, uint32_t first, uint32_t count,
                  int depth) {
    if (count <= LEAF_SIZE) {
        bvh->nodes[node] = (ens_bvh_node){.first = first, .count = count};
        return;
    }
    uint32_t low = depth < SPATIAL_DEPTH ? part_in_space(entries + first, count) : 0;
    if (low == 0 || low == count)
        low = count / 2;
    uint32_t child = bvh->node_count;
    bvh->node_count += 2;
    bvh->nodes[node] = (ens_bvh_node){.first = child};
    split(bvh, entries, child, first, low, depth + 1);
    split(bvh, entries, child + 1, first + low, count - low, depth + 1);
}

static ensue_status build(ens_arena *arena, ens_bvh *bvh) {
    uint32_t count = bvh->item_count;
    if (count == 0)
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    entry *entries = ENS_NEW_RAW(&scratch, entry, count);
    bvh->nodes = ENS_NEW_RAW(&scratch, ens_bvh_node, 2 * (size_t)count);
    bvh->items = ENS_NEW_RAW(arena, uint32_t, count);
    if (!entries || !bvh->nodes || !bvh->items)
        return ENSUE_NO_MEMORY;
    for (uint32_t i = 0; i < count; i++) {
        ens_v3 centre = box_centre(item_box(bvh, i));
        entries[i] = v3_finite(centre) ? (entry){{centre.x, centre.y, centre.z}, i}
                                       : (entry){.item = i}; // an empty box
    }
    bvh->node_count = 1;
    split(bvh, entries, 0, 0, count, 0);
    for (uint32_t i = 0; i < count; i++)
        bvh->items[i] = entries[i].item;
    refit(bvh);
    bvh->nodes = ens_copy(arena, bvh->nodes, bvh->node_count, sizeof *bvh->nodes);
    return bvh->nodes ? ENSUE_OK : ENSUE_NO_MEMORY;
}

ensue_status ens_bvh_build(ens_arena *arena, const ens_v3 *points, uint32_t (*triangles)[3],
                           uint32_t count, ens_bvh *bvh) {
    *bvh = (ens_bvh){.item_count = count, .points = points, .triangles = triangles};
    return build(arena, bvh);
}

ensue_status ens_bvh_build_mesh(ens_arena *arena, const ens_mesh *mesh, ens_triangles *triangles,
                                ens_bvh *bvh) {
    ENS_TRY(ens_triangulate(arena, mesh, triangles));
    return ens_bvh_build(arena, mesh->points, triangles->points, triangles->count, bvh);
}

ensue_status ens_bvh_build_boxes(ens_arena *arena, const ens_box *boxes, uint32_t count,
                                 ens_bvh *bvh) {
    *bvh = (ens_bvh){.item_count = count, .boxes = boxes};
    return build(arena, bvh);
}

// Boxes

bool ens_bvh_visit_box(const ens_bvh *bvh, ens_box box, ens_bvh_visit visit, void *user) {
    uint32_t stack[ENS_BVH_MAX_DEPTH];
    stack[0] = 0;
    for (int top = bvh->node_count > 0; top > 0;) {
        const ens_bvh_node *node = &bvh->nodes[stack[--top]];
        if (!box_overlaps(node->box, box))
            continue;
        if (node->count == 0) {
            stack[top++] = node->first + 1;
            stack[top++] = node->first;
        }
        for (uint32_t i = 0; i < node->count; i++) {
            uint32_t item = bvh->items[node->first + i];
            if (box_overlaps(item_box(bvh, item), box) && !visit(user, item))
                return false;
        }
    }
    return true;
}

typedef struct collector {
    ens_arena *arena;
    ens_indices *found;
} collector;

static bool collect(void *user, uint32_t item) {
    collector *into = user;
    return ENS_PUSH(into->arena, *into->found, item) == ENSUE_OK;
}

ensue_status ens_bvh_overlaps(const ens_bvh *bvh, ens_box box, ens_arena *arena,
                              ens_indices *found) {
    collector into = {arena, found};
    return ens_bvh_visit_box(bvh, box, collect, &into) ? ENSUE_OK : ENSUE_NO_MEMORY;
}

// Nearest first

// Nodes yet to be searched, each with the least distance at which it could hold an answer.
typedef struct pending {
    int count;
    struct {
        uint32_t node;
        float distance;
    } at[ENS_BVH_MAX_DEPTH];
} pending;

static inline void push(pending *stack, uint32_t node, float distance, float limit) {
    stack->at[stack->count].node = node;
    stack->at[stack->count].distance = distance;
    stack->count += distance <= limit;
}

static inline void push_children(pending *stack, uint32_t first, const float distance[2],
                                 float limit) {
    uint32_t nearer = distance[1] < distance[0];
    push(stack, first + 1 - nearer, distance[1 - nearer], limit);
    push(stack, first + nearer, distance[nearer], limit);
}

// NULL when no node within the limit is left.
static inline const ens_bvh_node *pop(pending *stack, const ens_bvh *bvh, float limit) {
    while (stack->count > 0)
        if (stack->at[--stack->count].distance <= limit)
            return &bvh->nodes[stack->at[stack->count].node];
    return NULL;
}

// Closest points

static inline float squared_distance_to_box(ens_box box, ens_v3 point) {
    ens_v3 gap = v3_sub(point, v3_min(v3_max(point, box.low), box.high));
    return v3_dot(gap, gap);
}

// The share of the way along an edge that is closest to `offset`, both taken from its start.
static inline double closest_on_edge(ens_d3 edge, ens_d3 offset, double *squared_distance) {
    double along = d3_dot(edge, offset), length = d3_dot(edge, edge);
    double share = along <= 0 ? 0 : along >= length ? 1 : along / length;
    ens_d3 gap = d3_madd(offset, edge, -share);
    *squared_distance = d3_dot(gap, gap);
    return share;
}

// In doubles, so that slivers and tiny triangles keep their accuracy.
ens_v3 ens_closest_on_triangle(ens_v3 point, ens_v3 a, ens_v3 b, ens_v3 c, float weight[3]) {
    const ens_d3 corner[3] = {to_d3(a), to_d3(b), to_d3(c)};
    ens_d3 ab = d3_sub(corner[1], corner[0]), ac = d3_sub(corner[2], corner[0]);
    ens_d3 normal = d3_cross(ab, ac), side = d3_cross(d3_sub(to_d3(point), corner[0]), normal);
    double whole = d3_dot(normal, normal);
    double area[3] = {0, -d3_dot(side, ac), d3_dot(side, ab)}; // opposite each corner
    area[0] = whole - area[1] - area[2];
    if (area[0] > 0 && area[1] > 0 && area[2] > 0) {
        double to_b = area[1] / whole, to_c = area[2] / whole;
        weight[0] = (float)(1 - to_b - to_c), weight[1] = (float)to_b, weight[2] = (float)to_c;
        return to_v3(d3_madd(d3_madd(corner[0], ab, to_b), ac, to_c));
    }
    // Only an edge that the point lies beyond can be the closest.
    ens_d3 closest = corner[0];
    double least = INFINITY;
    weight[0] = 1, weight[1] = weight[2] = 0;
    for (int opposite = 0; opposite < 3; opposite++) {
        if (area[opposite] > 0)
            continue;
        int from = (opposite + 1) % 3, to = (opposite + 2) % 3;
        ens_d3 edge = d3_sub(corner[to], corner[from]);
        double distance;
        double share = closest_on_edge(edge, d3_sub(to_d3(point), corner[from]), &distance);
        if (distance < least) {
            least = distance;
            closest = d3_madd(corner[from], edge, share);
            weight[opposite] = 0, weight[from] = (float)(1 - share), weight[to] = (float)share;
        }
    }
    return to_v3(closest);
}

bool ens_bvh_closest(const ens_bvh *bvh, ens_v3 point, float limit, ens_hit *hit) {
    float least = limit * limit;
    bool found = false;
    pending stack;
    stack.count = 0;
    if (bvh->node_count > 0)
        push(&stack, 0, squared_distance_to_box(bvh->nodes[0].box, point), least);
    for (const ens_bvh_node *node; (node = pop(&stack, bvh, least));) {
        if (node->count == 0) {
            const float distance[2] = {
                squared_distance_to_box(bvh->nodes[node->first].box, point),
                squared_distance_to_box(bvh->nodes[node->first + 1].box, point)};
            push_children(&stack, node->first, distance, least);
        }
        for (uint32_t i = 0; i < node->count; i++) {
            ens_hit next = {.triangle = bvh->items[node->first + i]};
            if (squared_distance_to_box(item_box(bvh, next.triangle), point) > least)
                continue;
            const uint32_t *corners = bvh->triangles[next.triangle];
            next.point =
                ens_closest_on_triangle(point, bvh->points[corners[0]], bvh->points[corners[1]],
                                        bvh->points[corners[2]], next.weight);
            ens_v3 gap = v3_sub(next.point, point);
            if (v3_dot(gap, gap) <= least) {
                least = v3_dot(gap, gap);
                *hit = next;
                found = true;
            }
        }
    }
    if (found)
        hit->distance = sqrtf(least);
    return found;
}

// Rays

// A ray that lies in one of a box's planes gives NaN there, which the comparisons pass over.
static inline bool ray_enters(const ens_ray *r, const ens_box *box, float *enter) {
#ifdef __SSE2__
    const __m128 origin = _mm_load_ps(r->origin), inverse = _mm_load_ps(r->inverse);
    const __m128 late = _mm_loadu_ps((const float *)box + 2);
    const __m128 low = _mm_mul_ps(_mm_sub_ps(_mm_loadu_ps((const float *)box), origin), inverse);
    const __m128 high = _mm_mul_ps(
        _mm_sub_ps(_mm_shuffle_ps(late, late, _MM_SHUFFLE(3, 3, 2, 1)), origin), inverse);
    const __m128 swap = _mm_and_ps(_mm_xor_ps(low, high), _mm_cmplt_ps(inverse, _mm_setzero_ps()));
    __m128 first = _mm_max_ps(_mm_xor_ps(low, swap), _mm_set1_ps(r->from));
    __m128 last = _mm_min_ps(_mm_xor_ps(high, swap), _mm_set1_ps(r->to));
    first =
        _mm_max_ss(_mm_max_ss(first, _mm_shuffle_ps(first, first, 1)), _mm_movehl_ps(first, first));
    last = _mm_min_ss(_mm_min_ss(last, _mm_shuffle_ps(last, last, 1)), _mm_movehl_ps(last, last));
    const float leave = _mm_cvtss_f32(last);
    *enter = _mm_cvtss_f32(first);
#else
    float leave = r->to;
    *enter = r->from;
    for (int axis = 0; axis < 3; axis++) {
        const float low = (v3_at(box->low, axis) - r->origin[axis]) * r->inverse[axis];
        const float high = (v3_at(box->high, axis) - r->origin[axis]) * r->inverse[axis];
        const float first = r->inverse[axis] < 0 ? high : low,
                    last = r->inverse[axis] < 0 ? low : high;
        *enter = first > *enter ? first : *enter;
        leave = last < leave ? last : leave;
    }
#endif
    return *enter <= leave + fabsf(leave) * (4 * FLT_EPSILON);
}

// Goes down to the nearest leaf on the ray, leaving farther nodes on the stack. NULL if it misses.
static inline const ens_bvh_node *descend(const ens_ray *r, const ens_bvh *bvh,
                                          const ens_bvh_node *node, pending *stack) {
    while (node->count == 0) {
        const ens_bvh_node *children = &bvh->nodes[node->first];
        float distance[2];
        const bool first = ray_enters(r, &children[0].box, &distance[0]);
        const bool second = ray_enters(r, &children[1].box, &distance[1]);
        if (!first && !second)
            return NULL;
        const uint32_t nearer = !first || (second && distance[1] < distance[0]);
        if (first && second)
            push(stack, node->first + 1 - nearer, distance[1 - nearer], INFINITY);
        node = &children[nearer];
    }
    return node;
}

bool ens_bvh_ray(const ens_bvh *bvh, ens_v3 origin, ens_v3 direction, float from, float to,
                 ens_hit *hit) {
    ens_ray r;
    if (bvh->node_count == 0 || !ens_ray_aim(origin, direction, from, to, &r))
        return false;
    bool found = false;
    pending stack;
    stack.count = 0;
    for (const ens_bvh_node *node = bvh->nodes; node; node = pop(&stack, bvh, r.to)) {
        const ens_bvh_node *leaf = descend(&r, bvh, node, &stack);
        for (uint32_t i = 0; leaf && i < leaf->count; i++)
            if (ens_ray_hits(&r, bvh, bvh->items[leaf->first + i], hit)) {
                r.to = hit->distance;
                found = true;
            }
    }
    return found;
}
