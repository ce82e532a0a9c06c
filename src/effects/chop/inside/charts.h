// Cut faces laid flat. A chart belongs to a place in the food rather than to a piece, so the two
// sides of a cut, and every shape that a piece goes through, share one.
#pragma once

#include "geometry/mesh.h"

// A lattice over a plane, lifted onto the cut. The node in column i and row j is at
// origin + (i u + j v + height normal) * cell.
typedef struct ens_chart_node {
    float height;
    float gap; // to the nearest cut face, in cells; INFINITY where the node is not in use
} ens_chart_node;

typedef struct ens_chart {
    ens_d3 origin, u, v, normal;
    uint32_t columns, rows;
    ens_chart_node *nodes;
} ens_chart;

typedef struct ens_charts {
    double cell;
    ENS_LIST(ens_chart) list;
    uint32_t *of_face;
} ens_charts;

// `faces` holds the cut faces of all pieces, unwelded. Charts are lined up with `grain` where they
// can be, which keeps those of a long food narrow.
ensue_status ens_charts_create(ens_arena *arena, const ens_mesh *faces, double cell, ens_d3 grain,
                               ens_charts *charts);

// From a point to its column, row and height, and back.
ens_d3 ens_chart_place(const ens_chart *chart, double cell, ens_d3 point);
ens_d3 ens_chart_point(const ens_chart *chart, double cell, ens_d3 place);
