// A sheet, made ready for cutting.
#pragma once

#include "effects/chop/cutter/solid.h"

// Neighbouring triangles of a sheet that lie in one plane. Each is cut and filled as a whole.
typedef struct ens_sheet_chart {
    ens_d3 origin, normal;
} ens_sheet_chart;

typedef struct ens_sheet_step {
    uint32_t point, from, edge;
} ens_sheet_step;

// Half-edges are numbered as in the solid. The side that the normals point to is "above".
typedef struct ens_cut_sheet {
    uint32_t point_count, triangle_count;
    ens_v3 *points;
    ens_i3 *grid;
    ens_d3 *normals; // of the points
    bool *on_border; // for each point
    uint32_t *corners;
    uint32_t *twins;  // ENS_NONE along the border
    uint32_t *charts; // of the triangles
    ENS_LIST(ens_sheet_chart) chart_list;
    bool is_closed; // as given, before any kerf thickened it
    ens_d3 facing;  // the mean of its normals, at unit length or zero
    ens_bvh tree;

    // Every point that is in use, each after the one it is reached from. The first of each
    // connected part is reached from ENS_NONE, and lies outside the food's box if any there does.
    ENS_LIST(ens_sheet_step) walk;
} ens_cut_sheet;

// Fails unless the sheet fits on the grid, as it must to be prepared.
ensue_status ens_cut_sheet_check(const ens_cut_solid *solid, const ens_mesh *mesh);
ensue_status ens_cut_sheet_prepare(ens_arena *arena, const ens_cut_solid *solid,
                                   const ens_mesh *mesh, ens_cut_sheet *sheet);

// Of an edge's one or two half-edges, the one that stands for it.
static inline uint32_t ens_sheet_edge(const ens_cut_sheet *sheet, uint32_t edge) {
    return sheet->twins[edge] < edge ? sheet->twins[edge] : edge;
}

static inline bool ens_bounds_chart(const ens_cut_sheet *sheet, uint32_t edge) {
    return sheet->twins[edge] == ENS_NONE ||
           sheet->charts[sheet->twins[edge] / 3] != sheet->charts[edge / 3];
}

static inline ens_d3 ens_sheet_normal(const ens_cut_sheet *sheet, uint32_t triangle) {
    return sheet->chart_list.at[sheet->charts[triangle]].normal;
}

static inline void ens_sheet_grid(const ens_cut_sheet *sheet, uint32_t triangle, ens_i3 grid[3]) {
    for (int k = 0; k < 3; k++)
        grid[k] = sheet->grid[sheet->corners[3 * triangle + k]];
}
