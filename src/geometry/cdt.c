// Improves a triangulation by flipping edges (Lawson 1977) and by adding the centres of large or
// thin triangles' circles (Ruppert 1995).
#include "geometry/cdt_internal.h"

#include <stdlib.h>

// As shares of the spacing: circles larger than the first get a point, and so do those of thin
// triangles down to the second.
static const double LARGEST_CIRCLE = 0.8, SMALLEST_CIRCLE = 0.3;
static const double THIN_RATIO = 1.3; // radius over shortest edge: an angle below 23 degrees

static ens_d2 start_of(const ens_cdt *cdt, uint32_t edge) {
    return cdt->points.at[cdt->corners.at[edge]];
}

// Whether d is inside the circle through a, b and c by more than rounding could explain.
static bool is_in_circle(ens_d2 a, ens_d2 b, ens_d2 c, ens_d2 d) {
    a = d2_sub(a, d), b = d2_sub(b, d), c = d2_sub(c, d);
    double aa = d2_dot(a, a), bb = d2_dot(b, b), cc = d2_dot(c, c);
    double lift = aa * d2_cross(b, c) + bb * d2_cross(c, a) + cc * d2_cross(a, b);
    return lift > 1e-13 * (aa * (bb + cc) + bb * cc);
}

static bool should_flip(const ens_cdt *cdt, uint32_t edge, uint32_t twin) {
    if (cdt->corners.at[ens_previous_edge(edge)] == cdt->corners.at[ens_previous_edge(twin)] ||
        edge / 3 == twin / 3)
        return false;
    ens_d2 a = start_of(cdt, edge), b = start_of(cdt, twin);
    ens_d2 c = start_of(cdt, ens_previous_edge(edge)), d = start_of(cdt, ens_previous_edge(twin));
    int64_t now[2] = {ens_cdt_turn(a, b, c), ens_cdt_turn(b, a, d)};
    int64_t then[2] = {ens_cdt_turn(d, b, c), ens_cdt_turn(c, a, d)};
    if (now[0] < 0 || now[1] < 0) // a fold: flip if that leaves less of it
        return llabs(then[0]) + llabs(then[1]) < llabs(now[0]) + llabs(now[1]);
    return then[0] > 0 && then[1] > 0 && (now[0] == 0 || now[1] == 0 || is_in_circle(a, b, c, d));
}

// Flips the stacked edges, and those that this exposes, until all are Delaunay. Around a new point
// only the edges opposite it need looking at.
static ensue_status flip_stacked(ens_cdt *cdt, bool around_new_point) {
    while (cdt->stack.count) {
        uint32_t edge = cdt->stack.at[--cdt->stack.count], twin = cdt->twins.at[edge];
        if ((twin & ENS_CDT_OUTLINE) || !should_flip(cdt, edge, twin))
            continue;
        uint32_t before = ens_previous_edge(edge), twin_before = ens_previous_edge(twin);
        cdt->corners.at[edge] = cdt->corners.at[twin_before];
        cdt->corners.at[twin] = cdt->corners.at[before];
        ens_cdt_link(cdt, edge, cdt->twins.at[twin_before]);
        ens_cdt_link(cdt, twin, cdt->twins.at[before]);
        ens_cdt_link(cdt, before, twin_before);
        const uint32_t exposed[4] = {edge, ens_next_edge(twin), twin, ens_next_edge(edge)};
        for (int i = 0; i < (around_new_point ? 2 : 4); i++)
            ENS_TRY(ENS_PUSH(cdt->arena, cdt->stack, exposed[i]));
    }
    return ENSUE_OK;
}

// Whether the triangle needs a point, and where.
static bool wants_point(const ens_cdt *cdt, uint32_t triangle, double spacing, ens_d2 *centre) {
    ens_d2 a = start_of(cdt, 3 * triangle);
    ens_d2 b = d2_sub(start_of(cdt, 3 * triangle + 1), a),
           c = d2_sub(start_of(cdt, 3 * triangle + 2), a);
    double bb = d2_dot(b, b), cc = d2_dot(c, c), twice_area = d2_cross(b, c);
    if (twice_area <= 0)
        return false;
    ens_d2 offset = d2_scale(d2(c.y * bb - b.y * cc, b.x * cc - c.x * bb), 0.5 / twice_area);
    double radius = d2_length(offset), third = bb + cc - 2 * d2_dot(b, c);
    if (radius < SMALLEST_CIRCLE * spacing)
        return false;
    double shortest = sqrt(fmin(fmin(bb, cc), third));
    *centre = d2(rint(a.x + offset.x), rint(a.y + offset.y));
    return (radius > LARGEST_CIRCLE * spacing || radius > THIN_RATIO * shortest) &&
           fabs(centre->x) <= ENS_CDT_LIMIT && fabs(centre->y) <= ENS_CDT_LIMIT;
}

static bool lies_beyond(const ens_cdt *cdt, uint32_t edge, ens_d2 point) {
    return ens_cdt_turn(start_of(cdt, edge), start_of(cdt, ens_next_edge(edge)), point) < 0;
}

// Walks to the triangle that holds the point; ENS_NONE if the outline is in the way.
static uint32_t locate(const ens_cdt *cdt, uint32_t triangle, ens_d2 point) {
    for (size_t steps = cdt->corners.count; steps > 0; steps--) {
        uint32_t edge = 3 * triangle;
        while (edge < 3 * triangle + 3 && !lies_beyond(cdt, edge, point))
            edge++;
        if (edge == 3 * triangle + 3)
            return triangle;
        if (cdt->twins.at[edge] & ENS_CDT_OUTLINE)
            break;
        triangle = cdt->twins.at[edge] / 3;
    }
    return ENS_NONE;
}

// Whether the point would make a sliver with one of the triangle's outline edges.
static bool crowds_outline(const ens_cdt *cdt, uint32_t triangle, ens_d2 point) {
    const double widest_cosine = -0.4; // 114 degrees
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
        if (!(cdt->twins.at[edge] & ENS_CDT_OUTLINE))
            continue;
        ens_d2 a = d2_sub(start_of(cdt, edge), point);
        ens_d2 b = d2_sub(start_of(cdt, ens_next_edge(edge)), point);
        if (d2_dot(a, b) <= widest_cosine * d2_length(a) * d2_length(b))
            return true;
    }
    return false;
}

static bool has_room(const ens_cdt *cdt, uint32_t triangle, ens_d2 point, double spacing) {
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
        uint32_t twin = cdt->twins.at[edge];
        if (d2_length(d2_sub(start_of(cdt, edge), point)) < SMALLEST_CIRCLE / 2 * spacing ||
            (!(twin & ENS_CDT_OUTLINE) && crowds_outline(cdt, twin / 3, point)))
            return false;
    }
    return !crowds_outline(cdt, triangle, point);
}

static ensue_status insert(ens_cdt *cdt, uint32_t triangle, ens_d2 point) {
    uint32_t hub = (uint32_t)cdt->points.count, first = 3 * triangle;
    uint32_t second = (uint32_t)cdt->corners.count, third = second + 3;
    uint32_t a = cdt->corners.at[first], b = cdt->corners.at[first + 1],
             c = cdt->corners.at[first + 2];
    ENS_TRY(ENS_PUSH(cdt->arena, cdt->points, point));
    ENS_TRY(ens_cdt_add_triangle(cdt, b, c, hub));
    ENS_TRY(ens_cdt_add_triangle(cdt, c, a, hub));
    cdt->corners.at[first + 2] = hub;
    ens_cdt_link(cdt, second, cdt->twins.at[first + 1]);
    ens_cdt_link(cdt, third, cdt->twins.at[first + 2]);
    const uint32_t rim[4] = {first, second, third, first};
    for (int i = 0; i < 3; i++) {
        ens_cdt_link(cdt, rim[i] + 1, rim[i + 1] + 2);
        ENS_TRY(ENS_PUSH(cdt->arena, cdt->stack, rim[i]));
    }
    return flip_stacked(cdt, true);
}

// More points than could ever fit, which stops a folded outline from being refined for ever.
static size_t most_points(const ens_cdt *cdt, double spacing) {
    double twice_area = 0, nearest = SMALLEST_CIRCLE * spacing;
    for (uint32_t edge = 0; edge < cdt->corners.count; edge += 3)
        twice_area += fabs((double)ens_cdt_turn(start_of(cdt, edge), start_of(cdt, edge + 1),
                                                start_of(cdt, edge + 2)));
    return cdt->points.count + (size_t)(twice_area / (nearest * nearest));
}

static ensue_status refine(ens_cdt *cdt, double spacing) {
    size_t limit = most_points(cdt, spacing), before = 0;
    while (before < cdt->points.count) {
        before = cdt->points.count;
        for (uint32_t t = 0; t < cdt->corners.count / 3 && cdt->points.count < limit; t++) {
            ens_d2 centre;
            uint32_t holder =
                wants_point(cdt, t, spacing, &centre) ? locate(cdt, t, centre) : ENS_NONE;
            if (holder != ENS_NONE && has_room(cdt, holder, centre, spacing))
                ENS_TRY(insert(cdt, holder, centre));
        }
    }
    return ENSUE_OK;
}

ensue_status ens_cdt_fill(ens_cdt *cdt, const ens_outline_edge *edges, uint32_t count,
                          double spacing) {
    ENS_TRY(ens_cdt_clip_ears(cdt, edges, count));
    cdt->stack.count = 0;
    for (uint32_t edge = (uint32_t)cdt->twins.count; edge-- > 0;)
        if (cdt->twins.at[edge] < edge)
            ENS_TRY(ENS_PUSH(cdt->arena, cdt->stack, edge));
    ENS_TRY(flip_stacked(cdt, false));
    return spacing > 0 ? refine(cdt, spacing) : ENSUE_OK;
}

ensue_status ens_cdt_fill_loop(ens_cdt *cdt, const ens_v3 *points, const uint32_t *loop,
                               uint32_t count) {
    ENS_SCRATCH(scratch);
    ens_outline_edge *outline = ENS_NEW_RAW(&scratch, ens_outline_edge, count);
    if (!outline)
        return ENSUE_NO_MEMORY;
    const ens_d3 origin = to_d3(points[loop[0]]);
    ens_d3 normal = {0}, last = {0};
    double reach = 0;
    for (uint32_t i = 1; i < count; i++) {
        const ens_d3 offset = d3_sub(to_d3(points[loop[i]]), origin);
        normal = d3_add(normal, d3_cross(last, offset));
        reach = fmax(reach, d3_length(offset));
        last = offset;
    }
    const ens_d3 u = d3_scale(d3_perpendicular(normal), reach > 0 ? ENS_CDT_LIMIT / 2 / reach : 0);
    const ens_d3 v = d3_cross(d3_unit(normal), u);
    for (uint32_t i = 0; i < count; i++) {
        const ens_d3 offset = d3_sub(to_d3(points[loop[i]]), origin);
        const ens_d2 at = d2(rint(d3_dot(offset, u)), rint(d3_dot(offset, v)));
        outline[i] =
            (ens_outline_edge){i, (i + 1) % count, d3_finite(normal) ? at : d2(0, 0), true};
    }
    return ens_cdt_fill(cdt, outline, count, 0);
}
