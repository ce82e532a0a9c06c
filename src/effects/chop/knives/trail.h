// The places that an edge has been, as rows of the same number of points.
#pragma once

#include "effects/chop/pass.h"

typedef struct ens_trail {
    size_t columns;
    bool closed; // the last column is next to the first
    ENS_LIST(ens_d3) points;
    ENS_LIST(double) times; // one a row
} ens_trail;

static inline ens_d3 *ens_trail_row(const ens_trail *trail, size_t row) {
    return &trail->points.at[row * trail->columns];
}

// Gives the new row to fill in; NULL when memory runs out.
ens_d3 *ens_trail_add_row(ens_arena *arena, ens_trail *trail, double time);

// Appends the sheet through the rows from `first` to `last`.
ensue_status ens_trail_add_sheet(ens_arena *arena, const ens_trail *trail, size_t first,
                                 size_t last, ens_sheets *sheets);
ensue_status ens_trail_wake(ens_arena *arena, const ens_trail *trail, ens_wake *wake);
