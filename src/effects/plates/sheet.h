// The skin as triangles that can be refined and cut, while each point and triangle remembers where
// on the skin it lies. Crack patterns are drawn on it, in the rest pose.
#pragma once

#include "geometry/geodesic.h"
#include "geometry/triangulate.h"

// A place on the skin, as a blend of its points. Places that are not needed have no weight.
typedef struct ens_anchor {
    uint32_t point[3];
    float weight[3];
} ens_anchor;

typedef struct ens_sheet {
    ens_arena *arena;
    // Of each point:
    ENS_LIST(ens_v3) points;
    ENS_LIST(ens_anchor) anchors;
    ens_indices origins; // the point that it was split from, or itself
    ens_indices beside;  // the nearest point that the sheet had before any cut
    // Of each triangle:
    ens_indices corners; // its three points
    ens_indices sources; // the skin's triangle that it lies in
    ens_indices labels;  // its region
    uint32_t label_count;
} ens_sheet;

static inline uint32_t ens_sheet_triangle_count(const ens_sheet *sheet) {
    return (uint32_t)sheet->sources.count;
}

static inline const uint32_t *ens_sheet_triangle(const ens_sheet *sheet, uint32_t triangle) {
    return &sheet->corners.at[3 * (size_t)triangle];
}

// The corner after this one in its triangle.
static inline uint32_t ens_sheet_next(uint32_t corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

// How many of its places have weight.
static inline uint32_t ens_anchor_width(const ens_anchor *anchor) {
    return anchor->weight[2] > 0 ? 3 : anchor->weight[1] > 0 ? 2 : 1;
}

static inline float ens_anchor_value(const ens_anchor *anchor, const float *values) {
    return anchor->weight[0] * values[anchor->point[0]] +
           anchor->weight[1] * values[anchor->point[1]] +
           anchor->weight[2] * values[anchor->point[2]];
}

// The anchor's weights on the three points of a skin triangle that it lies in.
void ens_anchor_weights(const ens_anchor *anchor, const uint32_t triangle[3], float weights[3]);

// One region of the skin's triangles. Its first points are the skin's own.
ensue_status ens_sheet_create(ens_arena *arena, const ens_mesh *skin,
                              const ens_triangles *triangles, ens_sheet *sheet);
ensue_status ens_sheet_copy(ens_arena *arena, const ens_sheet *from, ens_sheet *sheet);

double ens_sheet_triangle_area(const ens_sheet *sheet, uint32_t triangle);
// A third of the area of the triangles round each point; NULL when memory runs out.
float *ens_sheet_point_areas(ens_arena *arena, const ens_sheet *sheet);
ensue_status ens_sheet_rings(ens_arena *arena, const ens_sheet *sheet, ens_rings *rings);

// Each edge once, whichever way it is run and however many triangles share it.
typedef struct ens_sheet_edges {
    uint32_t count;
    uint32_t *of_corner; // the edge from each corner to the next
    uint32_t *corner;    // of each edge, its first corner
    uint32_t *uses;      // of each edge, how many corners
} ens_sheet_edges;

ensue_status ens_sheet_find_edges(ens_arena *arena, const ens_sheet *sheet, ens_sheet_edges *edges);

// Halves edges until none is longer than `spacing`, which has one value a skin point.
ensue_status ens_sheet_refine(ens_sheet *sheet, const float *spacing);

// How far from a to b, 0 to 1, the crack between their labels crosses their edge in `triangle`.
typedef double (*ens_crossing_fn)(const void *user, uint32_t triangle, uint32_t a, uint32_t b);

// Cuts the triangles whose points differ in label, and labels every triangle.
ensue_status ens_sheet_cut(ens_sheet *sheet, const uint32_t *point_labels, uint32_t label_count,
                           ens_crossing_fn crossing, const void *user);

// Gives each region its own points, in the order of the regions. Unused points go. Within a
// region they are in order of their anchors' widths.
ensue_status ens_sheet_split(ens_sheet *sheet);
// Of a split sheet, each region's first point and then their total; NULL when memory runs out.
uint32_t *ens_sheet_region_points(ens_arena *arena, const ens_sheet *sheet);
