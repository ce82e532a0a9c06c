// The liquid's own format of blob, and its grids in one.
#pragma once

#include "base/blob.h"
#include "volume/grid.h"

extern const ens_blob_format ens_liquid_format;

// Reading refuses values that are NaN or absurdly large.
ensue_status ens_blob_field(ens_blob *blob, ens_arena *arena, const ens_grid *grid, float **field);
ensue_status ens_blob_grid(ens_blob *blob, ens_arena *arena, ens_grid *grid);
