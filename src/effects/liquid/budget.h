// Whether a liquid will fit in memory.
#pragma once

#include "geometry/mesh.h"
#include <ensue/liquid.h>

// Fails, with the estimate and a voxel size that would fit, if `shape` filled with liquid and
// coated `coat` metres deep needs more memory than the settings or the machine allow.
ensue_status ens_liquid_check_budget(ensue_context *context, const ensue_liquid_settings *settings,
                                     double voxel, const ens_mesh *shape, double coat);
