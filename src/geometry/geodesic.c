#include "geometry/geodesic.h"

// A point's place when it is not in the heap: waiting, or fixed by the march under way.
static const uint32_t WAITING = ENS_NONE, FIXED = ENS_NONE - 1;

ensue_status ens_geodesic_create(ens_arena *arena, const ens_rings *mesh, ens_geodesic *field) {
    const uint32_t count = mesh->point_count;
    *field = (ens_geodesic){.mesh = mesh,
                            .distance = ENS_NEW_RAW(arena, float, count),
                            .source = ens_alloc_none(arena, count),
                            .reached = ENS_NEW_RAW(arena, uint32_t, count),
                            .touched = ENS_NEW_RAW(arena, uint32_t, count),
                            .heap = ENS_NEW_RAW(arena, uint32_t, count),
                            .place = ens_alloc_none(arena, count)};
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t point = 0; point < count; point++)
        field->distance[point] = INFINITY;
    return ENSUE_OK;
}

void ens_geodesic_clear(ens_geodesic *field) {
    for (uint32_t i = 0; i < field->touched_count; i++) {
        field->distance[field->touched[i]] = INFINITY;
        field->source[field->touched[i]] = ENS_NONE;
    }
    field->touched_count = field->reached_count = 0;
}

static void put_in_heap(ens_geodesic *field, uint32_t place, uint32_t point) {
    field->heap[place] = point;
    field->place[point] = place;
}

// Gives a point a shorter distance, and its turn in the march.
static void lower(ens_geodesic *field, uint32_t point, float distance, uint32_t source) {
    if (field->source[point] == ENS_NONE)
        field->touched[field->touched_count++] = point;
    field->distance[point] = distance;
    field->source[point] = source;
    uint32_t place = field->place[point];
    if (place == FIXED)
        return;
    if (place == WAITING)
        place = field->heap_count++;
    for (; place && field->distance[field->heap[(place - 1) / 2]] > distance;
         place = (place - 1) / 2)
        put_in_heap(field, place, field->heap[(place - 1) / 2]);
    put_in_heap(field, place, point);
}

static uint32_t take_nearest(ens_geodesic *field) {
    const uint32_t nearest = field->heap[0], count = --field->heap_count;
    const uint32_t last = field->heap[count];
    uint32_t place = 0;
    for (uint32_t child = 1; child < count; child = 2 * place + 1) {
        child += child + 1 < count &&
                 field->distance[field->heap[child + 1]] < field->distance[field->heap[child]];
        if (field->distance[field->heap[child]] >= field->distance[last])
            break;
        put_in_heap(field, place, field->heap[child]);
        place = child;
    }
    put_in_heap(field, place, last);
    field->place[nearest] = FIXED;
    return nearest;
}

// Rounding can leave a square just below 0. fmax would be a call into libm.
static double root(double square) { return square > 0 ? sqrt(square) : 0; }

// The distance at c of a front that has passed a and b, or INFINITY if it does not reach c through
// that edge. The triangle is laid flat with a at the origin, b along x, and c above.
static double cross_triangle(const ens_geodesic *field, const ens_v3 *points, uint32_t a,
                             uint32_t b, uint32_t c) {
    const ens_d3 ab = to_d3(v3_sub(points[b], points[a])), ac = to_d3(v3_sub(points[c], points[a]));
    const double base = d3_length(ab), at_a = field->distance[a], at_b = field->distance[b];
    if (!(fabs(at_b - at_a) < base))
        return INFINITY;
    const double x = d3_dot(ab, ac) / base, y = root(d3_dot(ac, ac) - x * x);

    if (field->from_region) { // a straight front
        const double along = (at_b - at_a) / base, across = sqrt(1 - along * along);
        const double entry = x - y * along / across;
        return entry >= 0 && entry <= base ? at_a + x * along + y * across : INFINITY;
    }
    const double head_start = field->distance[field->source[a]];
    const double to_a = at_a - head_start, to_b = at_b - head_start;
    const double source_x = (to_a * to_a - to_b * to_b + base * base) / (2 * base);
    const double depth = root(to_a * to_a - source_x * source_x);
    const double entry = source_x * y + x * depth; // times y + depth
    if (!(entry > 0 && entry < base * (y + depth)))
        return INFINITY;
    return head_start + d2_length(d2(x - source_x, y + depth));
}

// Offers `to` the way from the newly fixed point, straight or across the triangle with `beside`.
static void reach(ens_geodesic *field, const ens_v3 *points, uint32_t fixed, uint32_t beside,
                  uint32_t to, float limit) {
    if (field->distance[to] <= field->distance[fixed] && field->place[to] != FIXED)
        return;
    float distance = field->distance[fixed] + v3_distance(points[fixed], points[to]);
    if (field->place[beside] == FIXED) {
        const float across = (float)cross_triangle(field, points, fixed, beside, to);
        distance = across < distance ? across : distance;
    }
    if (distance < field->distance[to] && distance <= limit)
        lower(field, to, distance, field->source[fixed]);
}

void ens_geodesic_march(ens_geodesic *field, const ens_v3 *points, const uint32_t *sources,
                        const float *head_starts, uint32_t source_count, float limit) {
    const ens_rings *mesh = field->mesh;
    field->reached_count = 0;
    field->from_region = source_count > 1;
    for (uint32_t i = 0; i < source_count; i++) {
        const float distance = head_starts ? head_starts[i] : 0;
        if (distance < field->distance[sources[i]] && distance <= limit)
            lower(field, sources[i], distance, sources[i]);
    }
    while (field->heap_count) {
        const uint32_t point = take_nearest(field);
        field->reached[field->reached_count++] = point;
        for (uint32_t i = mesh->start[point]; i < mesh->start[point + 1]; i++) {
            const ens_edge far = mesh->far_edges[i];
            reach(field, points, point, far.a, far.b, limit);
            reach(field, points, point, far.b, far.a, limit);
        }
    }
    for (uint32_t i = 0; i < field->reached_count; i++)
        field->place[field->reached[i]] = WAITING;
}
