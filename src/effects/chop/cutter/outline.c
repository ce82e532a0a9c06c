#include "effects/chop/cutter/outline.h"

#include "base/sort.h"
#include <stdlib.h>

// One crossing, and the segments that end and start there. A tip has only one of them.
typedef struct junction {
    const ens_crossing *crossing;
    uint32_t segments[2]; // by which of its ends this is
    double share;         // of the way along its edge
    uint32_t node;
} junction;

typedef struct tracer {
    ens_arena *arena;
    const ens_cut_solid *solid;
    const ens_cut_sheet *sheet;
    const ens_segment *segments;
    uint32_t segment_count, body;
    ens_outline *outline;
    ENS_LIST(junction)
    junctions; // the food's edges, then the sheet's; each edge's in order along it
    uint32_t first_on_sheet;
    uint32_t (*ends)[2];  // each segment's junctions
    int *windings;        // of the sheet's points
    uint32_t *first_node; // at each of the sheet's points, one for each time the body surrounds it
} tracer;

static void edge_of(const tracer *t, const ens_crossing *crossing, ens_i3 ends[2]) {
    for (int i = 0; i < 2; i++) {
        uint32_t edge = i ? ens_next_edge(crossing->edge) : crossing->edge;
        ends[i] = crossing->is_sheet_edge
                      ? t->sheet->grid[t->sheet->corners[edge]]
                      : t->solid->vertices.at[ens_edge_vertex(t->solid, edge)].grid;
    }
}

static ens_exact_plane plane_of(const tracer *t, const ens_crossing *crossing) {
    ens_i3 grid[3];
    if (crossing->is_sheet_edge)
        ens_triangle_grid(t->solid, crossing->triangle, grid);
    else
        ens_sheet_grid(t->sheet, crossing->triangle, grid);
    return ens_plane_through(grid);
}

// For two junctions on one edge. Where faces coincide, leaving the food comes before entering it.
static bool comes_before(const tracer *t, const junction *a, const junction *b) {
    if (fabs(a->share - b->share) > 1e-12) // far more than the shares' rounding
        return a->share < b->share;
    ens_i3 edge[2];
    edge_of(t, a->crossing, edge);
    ens_exact_plane plane_a = plane_of(t, a->crossing), plane_b = plane_of(t, b->crossing);
    int order = ens_crossing_order(edge, &plane_a, &plane_b,
                                   a->crossing->is_sheet_edge ? ENS_SECOND_MESH : ENS_FIRST_MESH);
    return order ? order < 0 : a->crossing->rises && !b->crossing->rises;
}

// Finds the junction of one segment's end among those from `first` on, or inserts it in order.
static ensue_status add_end(tracer *t, size_t first, uint32_t segment, uint32_t end) {
    junction added = {&t->segments[segment].ends[end], {ENS_NONE, ENS_NONE}, .node = ENS_NONE};
    for (size_t i = first; i < t->junctions.count; i++)
        if (t->junctions.at[i].crossing->triangle == added.crossing->triangle) {
            t->junctions.at[i].segments[end] = segment;
            return ENSUE_OK;
        }
    ens_i3 edge[2];
    edge_of(t, added.crossing, edge);
    ens_exact_plane plane = plane_of(t, added.crossing);
    added.share = ens_crossing_share(edge, &plane);
    added.segments[end] = segment;
    ENS_TRY(ENS_PUSH(t->arena, t->junctions, added));
    size_t place = t->junctions.count - 1;
    for (; place > first && comes_before(t, &added, &t->junctions.at[place - 1]); place--)
        t->junctions.at[place] = t->junctions.at[place - 1];
    t->junctions.at[place] = added;
    return ENSUE_OK;
}

static ensue_status find_junctions(tracer *t) {
    const uint32_t on_sheet = 0x80000000u;
    uint32_t count = 2 * t->segment_count;
    uint64_t *order = ENS_NEW_RAW(t->arena, uint64_t, count);
    t->junctions.at = ENS_NEW_RAW(t->arena, junction, count);
    t->junctions.capacity = count;
    t->ends = ens_alloc(t->arena, t->segment_count, sizeof *t->ends);
    ENS_TRY(ens_arena_status(t->arena));
    for (uint32_t i = 0; i < count; i++) {
        const ens_crossing *crossing = &t->segments[i / 2].ends[i % 2];
        order[i] = ens_sort_pair(crossing->edge | (crossing->is_sheet_edge ? on_sheet : 0), i);
    }
    ens_sort(order, count);
    for (size_t i = 0, first = 0; i < count; i++) {
        if (i > 0 && ens_sort_key(order[i]) != ens_sort_key(order[i - 1]))
            first = t->junctions.count;
        ENS_TRY(add_end(t, first, ens_sort_item(order[i]) / 2, ens_sort_item(order[i]) % 2));
        if (ens_sort_key(order[i]) < on_sheet)
            t->first_on_sheet = (uint32_t)t->junctions.count;
    }
    for (uint32_t j = 0; j < t->junctions.count; j++)
        for (int end = 0; end < 2; end++)
            if (t->junctions.at[j].segments[end] != ENS_NONE)
                t->ends[t->junctions.at[j].segments[end]][end] = j;
    return ENSUE_OK;
}

// A node at a blend of one of the solid's triangles, or at its corner if that is near enough.
static ens_cut_node node_in_triangle(const ens_cut_solid *solid, uint32_t triangle,
                                     const double weights[3]) {
    const uint32_t *vertices = solid->triangles.at[triangle].vertices;
    int heaviest = weights[1] > weights[0];
    heaviest = weights[2] > weights[heaviest] ? 2 : heaviest;
    const ens_cut_vertex *corner = &solid->vertices.at[vertices[heaviest]];
    ens_d3 corner_grid = ens_grid_real(corner->grid);
    ens_cut_node node = {corner->at, corner_grid};
    node.anchor =
        ens_triangle_wall(solid, triangle) ? ENS_NONE : solid->triangles.at[triangle].source;
    for (int k = 0; k < 3; k++) {
        const ens_cut_vertex *vertex = &solid->vertices.at[vertices[k]];
        node.at = d3_madd(node.at, d3_sub(vertex->at, corner->at), weights[k]);
        node.grid =
            d3_madd(node.grid, d3_sub(ens_grid_real(vertex->grid), corner_grid), weights[k]);
    }
    double drift = d3_distance(ens_from_grid(solid, corner_grid), corner->at);
    node.is_pinned = d3_distance(node.at, corner->at) < ENS_SNAP_HAIRS * solid->hair + drift;
    if (node.is_pinned) {
        node.at = corner->at;
        node.grid = corner_grid;
    }
    return node;
}

static ens_cut_node node_at(const tracer *t, const junction *at) {
    const ens_crossing *crossing = at->crossing;
    if (!crossing->is_sheet_edge) {
        double weights[3] = {0};
        weights[crossing->edge % 3] = 1 - at->share;
        weights[(crossing->edge + 1) % 3] = at->share;
        ens_cut_node node = node_in_triangle(t->solid, crossing->edge / 3, weights);
        node.normal = ens_sheet_normal(t->sheet, crossing->triangle);
        return node;
    }
    ens_cut_node node = node_in_triangle(t->solid, crossing->triangle, crossing->weights);
    uint32_t twin = t->sheet->twins[crossing->edge];
    node.is_tip = twin == ENS_NONE;
    node.normal = ens_sheet_normal(t->sheet, crossing->edge / 3);
    if (!node.is_tip)
        node.normal = d3_unit(d3_add(node.normal, ens_sheet_normal(t->sheet, twin / 3)));
    return node;
}

// An edge inside a chart is no corner of the outline, which runs straight on across it.
static ensue_status make_nodes(tracer *t) {
    for (junction *at = t->junctions.at; at < t->junctions.at + t->junctions.count; at++) {
        const ens_crossing *crossing = at->crossing;
        if (crossing->is_sheet_edge && !ens_bounds_chart(t->sheet, crossing->edge))
            continue;
        at->node = (uint32_t)t->outline->nodes.count;
        ENS_TRY(ENS_PUSH(t->arena, t->outline->nodes, node_at(t, at)));
        if (!crossing->is_sheet_edge)
            ENS_TRY(ENS_PUSH(t->arena, t->outline->stops,
                             (ens_edge_stop){crossing->edge, at->node, crossing->rises}));
    }
    return ENSUE_OK;
}

static ensue_status add_surface_lines(tracer *t) {
    for (uint32_t s = 0; s < t->segment_count; s++) {
        const junction *from = &t->junctions.at[t->ends[s][0]],
                       *to = &t->junctions.at[t->ends[s][1]];
        if (from->node == ENS_NONE)
            continue;
        while (to->node == ENS_NONE)
            to = &t->junctions.at[t->ends[to->segments[0]][1]];
        ens_cut_line line = {from->node, to->node, t->sheet->charts[t->segments[s].sheet],
                             t->segments[s].food, ENS_NONE};
        ENS_TRY(ENS_PUSH(t->arena, t->outline->lines, line));
    }
    return ENSUE_OK;
}

static ensue_status find_windings(tracer *t) {
    const ens_cut_sheet *sheet = t->sheet;
    int *gains = ENS_NEW(t->arena, int, 3 * (size_t)sheet->triangle_count); // along each edge
    t->windings = ENS_NEW(t->arena, int, sheet->point_count);
    t->first_node = ens_alloc_none(t->arena, sheet->point_count);
    ENS_TRY(ens_arena_status(t->arena));
    for (size_t j = t->first_on_sheet; j < t->junctions.count; j++)
        gains[t->junctions.at[j].crossing->edge] += t->junctions.at[j].crossing->rises ? -1 : 1;
    for (const ens_sheet_step *step = sheet->walk.at; step < sheet->walk.at + sheet->walk.count;
         step++) {
        if (step->from == ENS_NONE) {
            t->windings[step->point] =
                ens_winding_number(t->solid, t->body, sheet->grid[step->point]);
            continue;
        }
        uint32_t edge = ens_sheet_edge(sheet, step->edge);
        t->windings[step->point] =
            t->windings[step->from] + (edge == step->edge ? gains[edge] : -gains[edge]);
    }
    ens_release(t->arena, gains);
    return ENSUE_OK;
}

// The first of the nodes at a point of the sheet, which are made when first asked for.
static ensue_status nodes_at_point(tracer *t, uint32_t point, uint32_t *first) {
    if (t->first_node[point] == ENS_NONE) {
        ens_d3 grid = ens_grid_real(t->sheet->grid[point]);
        ens_cut_node node = {ens_from_grid(t->solid, grid), grid, t->sheet->normals[point],
                             ENS_NONE, t->sheet->on_border[point]};
        t->first_node[point] = (uint32_t)t->outline->nodes.count;
        for (int i = abs(t->windings[point]); i > 0; i--)
            ENS_TRY(ENS_PUSH(t->arena, t->outline->nodes, node));
    }
    *first = t->first_node[point];
    return ENSUE_OK;
}

// The line of one layer of the body, from where it `opened` along the edge to where it `closed`.
static ensue_status add_inner_line(tracer *t, uint32_t edge, int winding, uint32_t opened,
                                   uint32_t closed) {
    uint32_t twin = t->sheet->twins[edge];
    ens_cut_line line = {winding > 0 ? opened : closed, winding > 0 ? closed : opened,
                         t->sheet->charts[edge / 3], ENS_NONE,
                         twin == ENS_NONE ? ENS_NONE : t->sheet->charts[twin / 3]};
    return ENS_PUSH(t->arena, t->outline->lines, line);
}

// Walks one edge of the sheet past its junctions. Where a body overlaps itself the winding passes
// 1, and where it is inside out it falls below 0: layers then close in the reverse of the order in
// which they opened, so the walls are closed surfaces whatever the body is like.
static ensue_status walk_edge(tracer *t, uint32_t edge, const junction *at, const junction *end,
                              ens_indices *open) {
    uint32_t first = 0, point = t->sheet->corners[edge];
    int winding = t->windings[point];
    ENS_TRY(nodes_at_point(t, point, &first));
    open->count = 0;
    for (int layer = 0; layer < abs(winding); layer++)
        ENS_TRY(ENS_PUSH(t->arena, *open, first + (uint32_t)layer));
    for (; at < end; at++) {
        int after = winding + (at->crossing->rises ? -1 : 1);
        if (abs(after) > abs(winding))
            ENS_TRY(ENS_PUSH(t->arena, *open, at->node));
        else if (open->count)
            ENS_TRY(add_inner_line(t, edge, winding, open->at[--open->count], at->node));
        winding = after;
    }
    ENS_TRY(nodes_at_point(t, t->sheet->corners[ens_next_edge(edge)], &first));
    for (uint32_t layer = 0; layer < open->count; layer++)
        ENS_TRY(add_inner_line(t, edge, winding, open->at[layer], first + layer));
    return ENSUE_OK;
}

static ensue_status add_inner_lines(tracer *t) {
    const ens_cut_sheet *sheet = t->sheet;
    const junction *at = t->junctions.at + t->first_on_sheet,
                   *last = t->junctions.at + t->junctions.count;
    ens_indices open = {0};
    for (uint32_t edge = 0; edge < 3 * sheet->triangle_count; edge++) {
        const junction *first = at;
        while (at < last && at->crossing->edge == edge)
            at++;
        if ((at > first || t->windings[sheet->corners[edge]]) &&
            ens_sheet_edge(sheet, edge) == edge && ens_bounds_chart(sheet, edge))
            ENS_TRY(walk_edge(t, edge, first, at, &open));
    }
    return ENSUE_OK;
}

ensue_status ens_trace_outline(ens_arena *arena, const ens_cut_solid *solid,
                               const ens_cut_sheet *sheet, const ens_body_segments *segments,
                               ens_outline *outline) {
    *outline = (ens_outline){0};
    tracer t = {arena, solid, sheet, segments->at, segments->count, segments->body, outline};
    ENS_TRY(find_junctions(&t));
    ENS_TRY(make_nodes(&t));
    ENS_TRY(add_surface_lines(&t));
    ENS_TRY(find_windings(&t));
    return add_inner_lines(&t);
}
