// Cracks that an artist has drawn, or has modelled on a copy of the skin.
#pragma once

#include "base/pixels.h"
#include "effects/plates/sheet.h"

// Give one of `image`, `shades`, `curves` and `pieces`.
typedef struct ens_drawing {
    const ens_pixels *image; // read through the skin's UVs
    bool has_regions;        // the image's cracks are where its colour changes, not its dark lines
    const float *shades;     // of each skin point: dark lines on light
    const ens_mesh *curves;  // thin tubes or ribbons
    const ens_mesh *pieces;  // plates, by their "piece" labels or else their connected parts
    const char *name;        // of the flag's value, for messages
} ens_drawing;

// Cuts a sheet of the skin's triangles along the drawing. A region may have several parts.
ensue_status ens_cut_drawing(ensue_context *context, const ens_drawing *drawing,
                             const ens_mesh *skin, const ens_triangles *triangles,
                             ens_sheet *sheet);
