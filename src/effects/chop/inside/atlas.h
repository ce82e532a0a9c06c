// Where each chart lies in one picture.
#pragma once

#include "effects/chop/inside/charts.h"

enum { ENS_ATLAS_PADDING = 4 }; // pixels round each chart

typedef struct ens_tile {
    uint32_t left, top, width, height; // padding included
} ens_tile;

typedef struct ens_atlas {
    uint32_t width, height;
    double pixels_a_cell;
    ens_tile *tiles; // one a chart
} ens_atlas;

// Takes as many `pixels_a_cell` as asked, or as fit in a square of `most_pixels` a side. The width
// is 0 when the charts are too many for that.
ensue_status ens_atlas_pack(ens_arena *arena, const ens_charts *charts, double pixels_a_cell,
                            uint32_t most_pixels, ens_atlas *atlas);

ens_d2 ens_atlas_uv(const ens_atlas *atlas, const ens_charts *charts, uint32_t chart, ens_d3 point);
