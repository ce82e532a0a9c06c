// The first triangulation: holes are joined to the loops around them, and ears are clipped.
#include "base/sort.h"
#include "geometry/cdt_internal.h"

// A corner of a loop, and the edge that leaves it.
typedef struct ens_cdt_node {
    ens_d2 at;
    uint32_t point, before, after;
    uint32_t across; // the edge's twin. A bridge's two edges count as outline until all is clipped.
    bool is_clipped, is_seen;
} node;

typedef struct ens_cdt_loop {
    uint32_t start, size; // no size once it is part of another loop
    double area;
    ens_d2 low, high;
    bool is_hole;
} loop;

static bool same_place(ens_d2 a, ens_d2 b) { return a.x == b.x && a.y == b.y; }

static int64_t turn_at(const node *nodes, uint32_t i) {
    return ens_cdt_turn(nodes[nodes[i].before].at, nodes[i].at, nodes[nodes[i].after].at);
}

static void connect(node *nodes, uint32_t from, uint32_t to) {
    nodes[from].after = to;
    nodes[to].before = from;
}

ensue_status ens_cdt_add_triangle(ens_cdt *cdt, uint32_t a, uint32_t b, uint32_t c) {
    const uint32_t points[3] = {a, b, c};
    for (int k = 0; k < 3; k++) {
        ENS_TRY(ENS_PUSH(cdt->arena, cdt->corners, points[k]));
        ENS_TRY(ENS_PUSH(cdt->arena, cdt->twins, ENS_NONE));
    }
    return ENSUE_OK;
}

// The n-th edge to arrive at a vertex goes on as the n-th to leave it.
static ensue_status chain_edges(ens_cdt *cdt, const ens_outline_edge *edges, uint32_t count) {
    ENS_TRY(ENS_RESERVE(cdt->arena, cdt->sorted, 2 * (size_t)count));
    ENS_TRY(ENS_RESERVE(cdt->arena, cdt->nodes, count));
    ENS_TRY(ENS_RESERVE(cdt->arena, cdt->points, count));
    uint64_t *leaving = cdt->sorted.at, *arriving = leaving + count;
    for (uint32_t e = 0; e < count; e++) {
        leaving[e] = ens_sort_pair(edges[e].from, e);
        arriving[e] = ens_sort_pair(edges[e].to, e);
        cdt->points.at[e] = edges[e].at;
        cdt->nodes.at[e] = (node){.at = edges[e].at, .point = e, .across = ENS_CDT_OUTLINE | e};
    }
    cdt->nodes.count = cdt->points.count = count;
    ens_sort(leaving, count);
    ens_sort(arriving, count);
    for (uint32_t e = 0; e < count; e++)
        connect(cdt->nodes.at, ens_sort_item(arriving[e]), ens_sort_item(leaving[e]));
    return ENSUE_OK;
}

static loop measure_loop(node *nodes, const ens_outline_edge *edges, uint32_t start) {
    loop found = {start, .low = nodes[start].at, .high = nodes[start].at};
    __extension__ __int128 twice_area = 0;
    bool is_outer = false;
    for (uint32_t i = start; !nodes[i].is_seen; i = nodes[i].after) {
        ens_d2 at = nodes[i].at;
        nodes[i].is_seen = true;
        is_outer |= edges[i].is_outer;
        twice_area += ens_cdt_turn(nodes[start].at, at, nodes[nodes[i].after].at);
        found.low =
            d2(at.x < found.low.x ? at.x : found.low.x, at.y < found.low.y ? at.y : found.low.y);
        found.high = d2(at.x > found.high.x ? at.x : found.high.x,
                        at.y > found.high.y ? at.y : found.high.y);
        found.size++;
    }
    found.area = (double)twice_area / 2;
    found.is_hole = !is_outer && twice_area <= 0;
    return found;
}

// Makes a triangle of a corner and its neighbours, and takes the corner out of its loop.
static ensue_status clip(ens_cdt *cdt, loop *ring, uint32_t tip) {
    node *nodes = cdt->nodes.at, *before = &nodes[nodes[tip].before],
         *after = &nodes[nodes[tip].after];
    uint32_t edge = (uint32_t)cdt->corners.count;
    ENS_TRY(ens_cdt_add_triangle(cdt, before->point, nodes[tip].point, after->point));
    ens_cdt_link(cdt, edge, before->across);
    ens_cdt_link(cdt, edge + 1, nodes[tip].across);
    before->across = edge + 2;
    nodes[tip].is_clipped = true;
    connect(nodes, nodes[tip].before, nodes[tip].after);
    ring->start = nodes[tip].after;
    ring->size--;
    return ENSUE_OK;
}

// Edges with no length have no direction to test, so they go first.
static ensue_status clip_empty_edges(ens_cdt *cdt, loop *ring) {
    const node *nodes = cdt->nodes.at;
    for (uint32_t i = ring->start, left = ring->size; left > 0 && ring->size > 2; left--) {
        uint32_t after = nodes[i].after;
        if (same_place(nodes[i].at, nodes[after].at))
            ENS_TRY(clip(cdt, ring, i));
        i = after;
    }
    return ENSUE_OK;
}

static bool encloses(const node *nodes, const loop *outer, ens_d2 point) {
    int winding = 0;
    for (uint32_t i = outer->start, left = outer->size; left > 0; i = nodes[i].after, left--) {
        ens_d2 a = nodes[i].at, b = nodes[nodes[i].after].at;
        if ((a.y <= point.y) != (b.y <= point.y) && (ens_cdt_turn(a, b, point) > 0) == (a.y < b.y))
            winding += a.y < b.y ? 1 : -1;
    }
    return winding > 0;
}

// The smallest loop around a hole, or NULL. A loop that is the hole's own reverse does not count.
static loop *loop_around(const ens_cdt *cdt, const loop *hole) {
    loop *best = NULL;
    for (loop *outer = cdt->loops.at; outer < cdt->loops.at + cdt->loops.count; outer++)
        if (!outer->is_hole && outer->area > -hole->area && (!best || outer->area < best->area) &&
            outer->low.x <= hole->low.x && outer->low.y <= hole->low.y &&
            outer->high.x >= hole->high.x && outer->high.y >= hole->high.y &&
            encloses(cdt->nodes.at, outer, cdt->nodes.at[hole->start].at))
            best = outer;
    return best;
}

// Whether a line from a corner towards `target` sets off into the inside.
static bool faces(const node *nodes, uint32_t corner, ens_d2 target) {
    ens_d2 before = nodes[nodes[corner].before].at, at = nodes[corner].at;
    ens_d2 after = nodes[nodes[corner].after].at;
    bool left_of_arriving = ens_cdt_turn(before, at, target) > 0;
    bool left_of_leaving = ens_cdt_turn(at, after, target) > 0;
    if (turn_at(nodes, corner) > 0)
        return left_of_arriving && left_of_leaving;
    bool beyond_tip = turn_at(nodes, corner) == 0 &&
                      d2_dot(d2_sub(before, at), d2_sub(after, at)) > 0 &&
                      d2_dot(d2_sub(target, at), d2_sub(after, at)) < 0;
    return left_of_arriving || left_of_leaving || beyond_tip;
}

static bool is_blocked(const node *nodes, const loop *ring, ens_d2 a, ens_d2 b) {
    for (uint32_t i = ring->start, left = ring->size; left > 0; i = nodes[i].after, left--) {
        ens_d2 p = nodes[i].at, q = nodes[nodes[i].after].at;
        int64_t side_p = ens_cdt_turn(a, b, p), side_q = ens_cdt_turn(a, b, q);
        if (side_p == 0 && d2_dot(d2_sub(p, a), d2_sub(p, b)) < 0)
            return true;
        if (side_p == 0 || side_q == 0 || (side_p > 0) == (side_q > 0))
            continue;
        int64_t side_a = ens_cdt_turn(p, q, a), side_b = ens_cdt_turn(p, q, b);
        if (side_a != 0 && side_b != 0 && (side_a > 0) != (side_b > 0))
            return true;
    }
    return false;
}

// The hole's corner that is farthest in x; where a slit has two there, the one that faces that way.
static uint32_t outermost_corner(const node *nodes, const loop *hole) {
    uint32_t best = ENS_NONE;
    for (uint32_t i = hole->start, left = hole->size; left > 0; i = nodes[i].after, left--)
        if (nodes[i].at.x == hole->high.x &&
            (best == ENS_NONE || faces(nodes, i, d2_add(nodes[i].at, d2(1, 0)))))
            best = i;
    return best == ENS_NONE ? hole->start : best;
}

// The nearest corner of `outer` that a hole's outermost corner can see, else just the nearest.
static ensue_status bridge_end(ens_cdt *cdt, const loop *outer, uint32_t from, uint32_t *to) {
    const node *nodes = cdt->nodes.at;
    ENS_TRY(ENS_RESERVE(cdt->arena, cdt->sorted, outer->size));
    uint64_t *nearest = cdt->sorted.at;
    for (uint32_t i = outer->start, n = 0; n < outer->size; i = nodes[i].after)
        nearest[n++] = ens_sort_pair((uint32_t)d2_length(d2_sub(nodes[i].at, nodes[from].at)), i);
    ens_sort(nearest, outer->size);
    for (uint32_t n = 0; n < outer->size; n++) {
        *to = ens_sort_item(nearest[n]);
        if (nodes[*to].at.x > nodes[from].at.x && faces(nodes, *to, nodes[from].at) &&
            !is_blocked(nodes, outer, nodes[from].at, nodes[*to].at))
            return ENSUE_OK;
    }
    *to = ens_sort_item(nearest[0]);
    return ENSUE_OK;
}

// Makes the hole part of the loop around it, by an edge there and an edge back.
static ensue_status bridge(ens_cdt *cdt, loop *outer, loop *hole) {
    uint32_t from = outermost_corner(cdt->nodes.at, hole), to;
    ENS_TRY(bridge_end(cdt, outer, from, &to));
    uint32_t from_again = (uint32_t)cdt->nodes.count, to_again = from_again + 1;
    ENS_TRY(ENS_RESERVE(cdt->arena, cdt->nodes, cdt->nodes.count + 2));
    cdt->nodes.count += 2;
    node *nodes = cdt->nodes.at;
    nodes[from_again] = nodes[from];
    nodes[to_again] = nodes[to];
    connect(nodes, nodes[from].before, from_again);
    connect(nodes, to_again, nodes[to].after);
    connect(nodes, from_again, to_again);
    connect(nodes, to, from);
    nodes[from_again].across = ENS_CDT_OUTLINE | from_again;
    nodes[to].across = ENS_CDT_OUTLINE | to_again;
    outer->size += hole->size + 2;
    hole->size = 0;
    return ENSUE_OK;
}

// From the right, so that no hole still to be joined lies in the way of a bridge.
static ensue_status bridge_holes(ens_cdt *cdt) {
    for (;;) {
        loop *hole = NULL;
        for (loop *ring = cdt->loops.at; ring < cdt->loops.at + cdt->loops.count; ring++)
            if (ring->is_hole && (!hole || ring->high.x > hole->high.x))
                hole = ring;
        if (!hole)
            return ENSUE_OK;
        loop *outer = loop_around(cdt, hole);
        hole->is_hole = false;
        if (outer)
            ENS_TRY(bridge(cdt, outer, hole));
    }
}

static uint32_t x_key(double x) { return (uint32_t)(x + 2 * ENS_CDT_LIMIT); }

// Only a corner that is not convex can spoil an ear. `way` is -1 for a loop that runs backwards.
static ensue_status list_blockers(ens_cdt *cdt, const loop *ring, int way) {
    const node *nodes = cdt->nodes.at;
    cdt->sorted.count = 0;
    for (uint32_t i = ring->start, left = ring->size; left > 0; i = nodes[i].after, left--)
        if (way * turn_at(nodes, i) <= 0)
            ENS_TRY(ENS_PUSH(cdt->arena, cdt->sorted, ens_sort_pair(x_key(nodes[i].at.x), i)));
    ens_sort(cdt->sorted.at, cdt->sorted.count);
    return ENSUE_OK;
}

static bool is_ear(const ens_cdt *cdt, uint32_t tip, int way) {
    const node *nodes = cdt->nodes.at;
    if (way * turn_at(nodes, tip) <= 0)
        return false;
    ens_d2 a = nodes[nodes[tip].before].at, b = nodes[tip].at, c = nodes[nodes[tip].after].at;
    double left = a.x < b.x ? a.x : b.x, right = a.x < b.x ? b.x : a.x;
    uint32_t first = x_key(c.x < left ? c.x : left), last = x_key(c.x > right ? c.x : right);
    const uint64_t *blockers = cdt->sorted.at;
    for (size_t i = ens_sorted_place(blockers, cdt->sorted.count, ens_sort_pair(first, 0));
         i < cdt->sorted.count && ens_sort_key(blockers[i]) <= last; i++) {
        const node *other = &nodes[ens_sort_item(blockers[i])];
        if (!other->is_clipped && way * ens_cdt_turn(c, a, other->at) >= 0 &&
            way * ens_cdt_turn(a, b, other->at) >= 0 && way * ens_cdt_turn(b, c, other->at) >= 0 &&
            !same_place(other->at, a) && !same_place(other->at, b) && !same_place(other->at, c))
            return false;
    }
    return true;
}

// With no ear left, the loop has a fold or no width. Its flattest corner does the least harm.
static uint32_t flattest_corner(const node *nodes, const loop *ring) {
    uint32_t best = ring->start;
    for (uint32_t i = nodes[best].after; i != ring->start; i = nodes[i].after)
        if (fabs((double)turn_at(nodes, i)) < fabs((double)turn_at(nodes, best)))
            best = i;
    return best;
}

// A loop of one or two edges can only be filled as a fan about a new point.
static ensue_status fill_tiny_loop(ens_cdt *cdt, const loop *ring) {
    const node *a = &cdt->nodes.at[ring->start], *b = &cdt->nodes.at[a->after];
    uint32_t hub = (uint32_t)cdt->points.count, edge = (uint32_t)cdt->corners.count;
    ENS_TRY(ENS_PUSH(cdt->arena, cdt->points, a->at));
    ENS_TRY(ens_cdt_add_triangle(cdt, a->point, b->point, hub));
    ens_cdt_link(cdt, edge, a->across);
    if (a == b) {
        ens_cdt_link(cdt, edge + 1, edge + 2);
        return ENSUE_OK;
    }
    ENS_TRY(ens_cdt_add_triangle(cdt, b->point, a->point, hub));
    ens_cdt_link(cdt, edge + 3, b->across);
    ens_cdt_link(cdt, edge + 1, edge + 5);
    ens_cdt_link(cdt, edge + 2, edge + 4);
    return ENSUE_OK;
}

static ensue_status fill_loop(ens_cdt *cdt, loop *ring) {
    const node *nodes = cdt->nodes.at;
    int way = ring->area < 0 ? -1 : 1;
    if (ring->size > 3)
        ENS_TRY(list_blockers(cdt, ring, way));
    for (uint32_t tip = ring->start, tried = 0; ring->size > 2;) {
        if (ring->size > 3 && tried < ring->size && !is_ear(cdt, tip, way)) {
            tip = nodes[tip].after;
            tried++;
            continue;
        }
        ENS_TRY(clip(cdt, ring, tried < ring->size ? tip : flattest_corner(nodes, ring)));
        tip = nodes[ring->start].after; // skipping one avoids long fans
        tried = 0;
    }
    uint32_t one = nodes[ring->start].across, other = nodes[nodes[ring->start].after].across;
    if (one & other & ENS_CDT_OUTLINE)
        return fill_tiny_loop(cdt, ring);
    if (one & ENS_CDT_OUTLINE)
        ens_cdt_link(cdt, other, one);
    else
        ens_cdt_link(cdt, one, other);
    return ENSUE_OK;
}

// Bridges were numbered in pairs, after the outline's own edges.
static void close_bridges(ens_cdt *cdt, uint32_t count) {
    node *nodes = cdt->nodes.at;
    for (uint32_t edge = 0; edge < cdt->twins.count; edge++)
        if (cdt->twins.at[edge] >= (ENS_CDT_OUTLINE | count))
            nodes[cdt->twins.at[edge] & ~ENS_CDT_OUTLINE].across = edge;
    for (size_t i = count; i < cdt->nodes.count; i += 2)
        ens_cdt_link(cdt, nodes[i].across, nodes[i + 1].across);
}

ensue_status ens_cdt_clip_ears(ens_cdt *cdt, const ens_outline_edge *edges, uint32_t count) {
    cdt->corners.count = cdt->twins.count = cdt->loops.count = 0;
    ENS_TRY(chain_edges(cdt, edges, count));
    for (uint32_t e = 0; e < count; e++) {
        if (cdt->nodes.at[e].is_seen)
            continue;
        loop ring = measure_loop(cdt->nodes.at, edges, e);
        ENS_TRY(clip_empty_edges(cdt, &ring));
        ENS_TRY(ENS_PUSH(cdt->arena, cdt->loops, ring));
    }
    ENS_TRY(bridge_holes(cdt));
    for (size_t i = 0; i < cdt->loops.count; i++)
        if (cdt->loops.at[i].size)
            ENS_TRY(fill_loop(cdt, &cdt->loops.at[i]));
    if (cdt->nodes.count > count)
        close_bridges(cdt, count);
    return ENSUE_OK;
}
