// Extrapolation away from a surface, so that a field is constant along its normals, after Enright,
// Marschner and Fedkiw 2002. The order of the cells and their weights are found once, and then
// serve any number of fields.
#pragma once

#include "volume/grid.h"

typedef struct ens_extension {
    float from; // the depth at which the first layer starts
    uint32_t layer_count;
    uint32_t *layer_start; // a layer's cells depend on earlier layers only
    struct ens_extension_cell *cells;
} ens_extension;

// Covers the cells whose depth, `side` (1 or -1) times `distance`, is from `from` up to `to`.
ensue_status ens_extension_create(ensue_context *context, ens_arena *arena, const ens_grid *grid,
                                  const float *distance, float side, float from, float to,
                                  ens_extension *extension);

typedef struct ens_extended {
    float *const *fields;
    int count;
    const uint8_t *keep; // NULL, or for each cell a bit for each field whose value stays
} ens_extended;

// Overwrites the covered cells from one depth to another with the values nearer to the surface.
ensue_status ens_extend(ensue_context *context, const ens_extension *extension, float from,
                        float to, ens_extended extended);
