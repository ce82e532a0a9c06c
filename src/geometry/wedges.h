// Wedges: the corners at one point that hold the same value. A point on a seam or a hard edge has
// several; any other has one.
#pragma once

#include "geometry/topology.h"

typedef struct ens_wedges {
    uint32_t count;
    uint32_t *of_corner;
    uint32_t *first_corner; // of each wedge, ascending
} ens_wedges;

// Compares `size` bytes of `values` for each corner.
ensue_status ens_wedges_find(ens_arena *arena, const ens_mesh *mesh, const void *values,
                             size_t size, ens_wedges *wedges);

typedef struct ens_corner_rows {
    const void *at;
    size_t size;           // of a row, in bytes
    const uint32_t *picks; // each corner's row; NULL for one row a corner
} ens_corner_rows;

// The same where corners may share rows. Of the mesh, only the corners' points are looked at.
ensue_status ens_wedges_of_rows(ens_arena *arena, const ens_mesh *mesh, const ens_corner_rows *rows,
                                ens_wedges *wedges);
