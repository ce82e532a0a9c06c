// The surface that an edge left behind it, and when it passed each point.
#pragma once

#include "base/arena.h"
#include "base/vec.h"

// A dense grid in the food's rest space, given column by column. A column is the path of one place
// on the edge, so its times never decrease. It may reach outside the food, and be of any length.
typedef struct ens_wake {
    int columns, rows;
    const ens_d3 *points;
    const double *times;           // seconds
    size_t first_piece, end_piece; // its cut made the food's pieces first_piece to end_piece - 1
} ens_wake;

typedef ENS_LIST(ens_wake) ens_wakes;
