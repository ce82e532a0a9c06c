// The lines along which a sheet meets one body: the outlines of the faces that the cut will make.
#pragma once

#include "effects/chop/cutter/search.h"

// An edge of one mesh that passes through a triangle of the other.
typedef struct ens_crossing {
    uint32_t edge;     // the half-edge that stands for it
    uint32_t triangle; // of the other mesh
    bool is_sheet_edge;
    bool rises;        // from below the triangle to above; for a sheet's edge, out of the food
    double weights[3]; // of the triangle's points
} ens_crossing;

// Where two triangles cross. Seen from above the sheet, the food is on its left.
typedef struct ens_segment {
    uint32_t body, food, sheet;
    ens_crossing ends[2];
} ens_segment;

typedef ENS_LIST(ens_segment) ens_segments;

// The segments among the pairs, ordered by body.
ensue_status ens_find_segments(ens_arena *arena, const ens_cut_solid *solid,
                               const ens_cut_sheet *sheet, const ens_near_pairs *pairs,
                               ens_segments *segments);

// A new point. It becomes two vertices, one for each side of the cut, unless it is a tip.
typedef struct ens_cut_node {
    ens_d3 at, grid;
    ens_d3 normal;   // of the sheet
    uint32_t anchor; // as for a vertex
    bool is_tip;     // on the sheet's border, where the walls of a slit meet
    bool is_pinned;  // at one of the solid's vertices
} ens_cut_node;

// A straight line between nodes, with the wall of one chart on its left.
typedef struct ens_cut_line {
    uint32_t from, to;
    uint32_t chart;
    // It crosses a triangle of the food, or else it runs through the inside along a sheet's edge,
    // with another chart on its right or, at the border, none.
    uint32_t food, right_chart;
} ens_cut_line;

// A node on one of the solid's edges. Those of one edge are listed together, in order along it.
typedef struct ens_edge_stop {
    uint32_t edge, node;
    bool rises;
} ens_edge_stop;

typedef struct ens_outline {
    ENS_LIST(ens_cut_node) nodes;
    ENS_LIST(ens_cut_line) lines;
    ENS_LIST(ens_edge_stop) stops; // by rising edge number
} ens_outline;

// All the segments of one body: none, for a body that holds the whole sheet.
typedef struct ens_body_segments {
    uint32_t body, count;
    const ens_segment *at;
} ens_body_segments;

ensue_status ens_trace_outline(ens_arena *arena, const ens_cut_solid *solid,
                               const ens_cut_sheet *sheet, const ens_body_segments *segments,
                               ens_outline *outline);

// Moves nodes that nearly coincide to one place, and divides long lines to the solid's spacing.
ensue_status ens_even_outline(ens_arena *arena, const ens_cut_solid *solid, ens_outline *outline);
