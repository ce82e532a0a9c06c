// Signed distances to triangles, on a sparse grid.
#pragma once

#include "volume/grid.h"

// Triangles in grid space. They need not be closed, connected or wound alike, and may cross each
// other. Those with a point that is not finite are left out.
typedef struct ens_soup {
    const ens_v3 *points;
    uint32_t (*triangles)[3];
    uint32_t count;
} ens_soup;

// False for a triangle that is left out.
static inline bool ens_soup_box(const ens_soup *soup, uint32_t triangle, ens_box *box) {
    const uint32_t *corner = soup->triangles[triangle];
    const ens_v3 a = soup->points[corner[0]], b = soup->points[corner[1]];
    const ens_v3 c = soup->points[corner[2]];
    *box = box_with(box_with((ens_box){a, a}, b), c);
    return v3_finite(v3_add(a, v3_add(b, c)));
}

// Adds the tiles that have a cell within `reach` of a triangle, and perhaps a few more.
ensue_status ens_soup_add_tiles(ens_arena *arena, const ens_soup *soup, float reach,
                                ens_place_set *tiles);

typedef struct ens_distances {
    float *distance;   // in cells: negative inside, exact up to the reach and clamped beyond it
    uint32_t *nearest; // the closest triangle; ENS_NONE beyond the reach
} ens_distances;

// Fills new fields on any grid, whether or not it covers the triangles.
ensue_status ens_mesh_distance(ensue_context *context, ens_arena *arena, const ens_grid *grid,
                               const ens_soup *soup, float reach, ens_distances *distances);

// Negates the field at the cells that are inside. A cell is, when at least four of the six rays
// from it along the axes find it enclosed, so holes, overlaps and flipped faces are outvoted.
ensue_status ens_negate_inside(ensue_context *context, const ens_grid *grid, const ens_soup *soup,
                               float *field);
