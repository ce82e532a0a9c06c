// Where the points of a piece lie on a wake, and so when the edge passed them.
#pragma once

#include "effects/chop/wake.h"
#include "geometry/mesh.h"

// The place on a wake that is nearest to a point.
typedef struct ens_mark {
    bool found;
    double column, row;
    double time;
    double distance;
    double side; // 1 or -1
} ens_mark;

// Columns and rows may be fractions, and are held to the grid.
ens_d3 ens_wake_point(const ens_wake *wake, double column, double row);
// It rises strictly down a column, even where the wake was made in an instant.
double ens_wake_time(const ens_wake *wake, double column, double row);
double ens_wake_row_at(const ens_wake *wake, double column, double time);
double ens_wake_length(const ens_wake *wake);

// Slides downhill from `guess`, so it stays on the same turn of a wake that winds.
ens_mark ens_wake_locate(const ens_wake *wake, ens_d3 point, ens_mark guess);

// The cut faces that a piece has on one side of a wake.
typedef struct ens_shore {
    double contact; // grows with their area and nearness; 0 when there are none
    double side;
    uint32_t point; // one of theirs
    ens_mark mark;  // of that point
} ens_shore;

// `size` is the food's. The side with more contact comes first.
void ens_wake_shores(const ens_wake *wake, const ens_mesh *mesh, double size, ens_shore shores[2]);

// Marks the points that are joined to a shore. With `behind_edge` it does not cross the line on
// which the edge stopped.
ensue_status ens_wake_chart(ens_arena *arena, const ens_wake *wake, const ens_mesh *mesh,
                            const ens_shore *shore, bool behind_edge, ens_mark **marks);
