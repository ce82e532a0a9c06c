// The edges of the polygons that a cut leaves: the parts of each triangle that it crosses, and the
// walls. Each knows its mate on the neighbouring polygon, which is what keeps the pieces closed.
#pragma once

#include "effects/chop/cutter/patch.h"

#define ENS_CHART_OWNER 0x80000000u // marks an owner as a chart rather than a triangle

typedef struct ens_strand {
    uint32_t from, to; // vertices
    // A wall's strands are those of the side below the sheet. Each is followed by its mirror image
    // on the side above, which has no owner.
    uint32_t owner;
    uint32_t mate;  // a strand, or as for ENS_KEPT_EDGE
    bool is_on_rim; // of the triangle that owns it
} ens_strand;

typedef ENS_LIST(ens_strand) ens_strands;

// Node n becomes the vertices first_vertex + 2n below the sheet and, unless it is a tip, the next
// one above.
static inline uint32_t ens_node_vertex(const ens_outline *outline, uint32_t first_vertex,
                                       uint32_t node, bool above) {
    return first_vertex + 2 * node + (above && !outline->nodes.at[node].is_tip);
}

// Also lists the triangles that the patch replaces.
ensue_status ens_lay_strands(ens_arena *arena, const ens_cut_solid *solid,
                             const ens_outline *outline, ens_patch *patch, ens_strands *strands);
