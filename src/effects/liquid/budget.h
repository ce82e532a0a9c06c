// Whether a liquid will fit in memory.
#pragma once

#include "effects/liquid/stage.h"

// Fails, with the estimate and a voxel size that would fit, if `shape` filled with liquid and
// coated `coat` metres deep needs more memory than the settings or the machine allow.
// Else `most_area`, which may be NULL, gets the area in cells that the shape could grow to.
ensue_status ens_liquid_check_budget(ensue_context *context, const ensue_liquid_settings *settings,
                                     double voxel, const ens_mesh *shape, double coat,
                                     double *most_area);

// Fails if the skin has grown, or been stretched, beyond what the grid can follow.
ensue_status ens_liquid_check_growth(ensue_context *context, const ens_liquid_stage *stage,
                                     const ens_v3 *points);
