#include "effects/chop/cutter/strands.h"

#include "base/sort.h"

static ensue_status add_strands(ens_arena *arena, ens_strands *strands, const ens_strand *added,
                                size_t count) {
    for (size_t i = 0; i < count; i++)
        ENS_TRY(ENS_PUSH(arena, *strands, added[i]));
    return ENSUE_OK;
}

static ensue_status lay_line(ens_arena *arena, const ens_outline *outline, uint32_t first_vertex,
                             const ens_cut_line *line, ens_strands *strands) {
    uint32_t from = ens_node_vertex(outline, first_vertex, line->from, false);
    uint32_t to = ens_node_vertex(outline, first_vertex, line->to, false);
    uint32_t from_above = ens_node_vertex(outline, first_vertex, line->from, true);
    uint32_t to_above = ens_node_vertex(outline, first_vertex, line->to, true);
    uint32_t first = (uint32_t)strands->count;
    bool on_surface = line->food != ENS_NONE;
    ens_strand four[4] = {
        {from, to, ENS_CHART_OWNER | line->chart, first + 2},
        {to_above, from_above, ENS_NONE, first + 3},
        {to, from, on_surface ? line->food : ENS_CHART_OWNER | line->right_chart, first},
        {from_above, to_above, line->food, first + 1},
    };
    if (on_surface || line->right_chart != ENS_NONE)
        return add_strands(arena, strands, four, 4);
    four[0].mate = first + 1; // the bottom of a slit, where its two walls meet each other
    four[1].mate = first;
    return add_strands(arena, strands, four, 2);
}

// The parts of the solid's edges between their stops, for the triangles on both sides.
static ensue_status lay_cut_edges(ens_arena *arena, const ens_cut_solid *solid,
                                  const ens_outline *outline, uint32_t first_vertex,
                                  ens_strands *strands) {
    const ens_edge_stop *stop = outline->stops.at;
    for (size_t left = outline->stops.count; left > 0;) {
        uint32_t edge = stop->edge, twin = ens_edge_twin(solid, edge),
                 from = ens_edge_vertex(solid, edge);
        for (bool is_last = false; !is_last;) {
            is_last = left == 0 || stop->edge != edge;
            uint32_t to = is_last
                              ? ens_edge_vertex(solid, twin)
                              : ens_node_vertex(outline, first_vertex, stop->node, !stop->rises);
            uint32_t first = (uint32_t)strands->count;
            const ens_strand two[2] = {{from, to, edge / 3, first + 1, true},
                                       {to, from, twin / 3, first, true}};
            ENS_TRY(add_strands(arena, strands, two, 2));
            if (!is_last) {
                from = ens_node_vertex(outline, first_vertex, stop->node, stop->rises);
                stop++, left--;
            }
        }
    }
    return ENSUE_OK;
}

static ensue_status list_replaced(ens_arena *arena, const ens_outline *outline,
                                  ens_indices *replaced) {
    ENS_SCRATCH(scratch);
    uint64_t *crossed = ENS_NEW_RAW(&scratch, uint64_t, outline->lines.count);
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t i = 0; i < outline->lines.count; i++)
        crossed[i] = outline->lines.at[i].food;
    ens_sort(crossed, outline->lines.count);
    for (size_t i = 0; i < outline->lines.count && crossed[i] != ENS_NONE; i++)
        if (i == 0 || crossed[i] != crossed[i - 1])
            ENS_TRY(ENS_PUSH(arena, *replaced, (uint32_t)crossed[i]));
    return ENSUE_OK;
}

static bool has_stops(const ens_outline *outline, uint32_t edge) {
    size_t low = 0, high = outline->stops.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (outline->stops.at[middle].edge == edge)
            return true;
        if (outline->stops.at[middle].edge < edge)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

ensue_status ens_lay_strands(ens_arena *arena, const ens_cut_solid *solid,
                             const ens_outline *outline, ens_patch *patch, ens_strands *strands) {
    for (size_t i = 0; i < outline->lines.count; i++)
        ENS_TRY(lay_line(arena, outline, patch->first_vertex, &outline->lines.at[i], strands));
    ENS_TRY(lay_cut_edges(arena, solid, outline, patch->first_vertex, strands));
    ENS_TRY(list_replaced(arena, outline, &patch->replaced));
    for (size_t i = 0; i < 3 * patch->replaced.count; i++) {
        uint32_t edge = 3 * patch->replaced.at[i / 3] + i % 3, twin = ens_edge_twin(solid, edge);
        ens_strand whole = {ens_edge_vertex(solid, edge), ens_edge_vertex(solid, twin), edge / 3,
                            ENS_KEPT_EDGE | edge, true};
        if (!has_stops(outline, edge < twin ? edge : twin))
            ENS_TRY(ENS_PUSH(arena, *strands, whole));
    }
    return ENSUE_OK;
}
