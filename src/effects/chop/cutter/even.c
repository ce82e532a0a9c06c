// Evens out an outline's lines. It happens before the two sides of the cut part company, so both
// get the same wall and no volume is lost between them.
#include "effects/chop/cutter/outline.h"
#include "geometry/topology.h"

// Which of two nodes stays put: one at a vertex, then one on the food's surface.
static int firmness(const ens_cut_node *node) {
    return 2 * node->is_pinned + (node->anchor != ENS_NONE);
}

static ensue_status snap_nodes(const ens_cut_solid *solid, ens_outline *outline) {
    ENS_SCRATCH(scratch);
    ens_cut_node *nodes = outline->nodes.at;
    uint32_t *leaders = ens_sets_create(&scratch, outline->nodes.count);
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t i = 0; i < outline->lines.count; i++) {
        uint32_t a = ens_sets_root(leaders, outline->lines.at[i].from),
                 b = ens_sets_root(leaders, outline->lines.at[i].to);
        if ((nodes[a].is_pinned && nodes[b].is_pinned) ||
            d3_distance(nodes[a].at, nodes[b].at) >= ENS_SNAP_HAIRS * solid->hair)
            continue;
        if (firmness(&nodes[a]) < firmness(&nodes[b]))
            leaders[a] = b;
        else
            leaders[b] = a;
    }
    for (uint32_t n = 0; n < outline->nodes.count; n++) {
        const ens_cut_node leader = nodes[ens_sets_root(leaders, n)];
        nodes[n].at = leader.at;
        nodes[n].grid = leader.grid;
        nodes[n].is_pinned = leader.is_pinned;
    }
    return ENSUE_OK;
}

static ensue_status divide_line(ens_arena *arena, const ens_cut_solid *solid, size_t index,
                                ens_outline *outline) {
    const double longest = 1.25; // spacings
    ens_cut_line line = outline->lines.at[index];
    const ens_cut_node from = outline->nodes.at[line.from], to = outline->nodes.at[line.to];
    bool on_surface = line.food != ENS_NONE;
    if (on_surface && from.is_pinned && to.is_pinned)
        return ENSUE_OK; // it runs along one of the food's edges, whose faces stay as they are
    uint32_t parts = (uint32_t)ceil(d3_distance(from.at, to.at) / (longest * solid->spacing)),
             end = line.to;
    for (uint32_t part = 1; part < parts; part++) {
        double share = (double)part / parts;
        ens_cut_node node = {d3_lerp(from.at, to.at, share), d3_lerp(from.grid, to.grid, share),
                             d3_unit(d3_lerp(from.normal, to.normal, share)), ENS_NONE,
                             .is_tip = !on_surface && line.right_chart == ENS_NONE};
        if (on_surface && !ens_triangle_wall(solid, line.food))
            node.anchor = solid->triangles.at[line.food].source;
        line.to = (uint32_t)outline->nodes.count;
        ENS_TRY(ENS_PUSH(arena, outline->nodes, node));
        ENS_TRY(ENS_PUSH(arena, outline->lines, line));
        line.from = line.to;
    }
    line.to = end;
    outline->lines.at[index] = line;
    return ENSUE_OK;
}

ensue_status ens_even_outline(ens_arena *arena, const ens_cut_solid *solid, ens_outline *outline) {
    ENS_TRY(snap_nodes(solid, outline));
    for (size_t i = 0, count = outline->lines.count; i < count && solid->spacing > 0; i++)
        ENS_TRY(divide_line(arena, solid, i, outline));
    return ENSUE_OK;
}
