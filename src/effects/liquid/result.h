// A moment as a mesh, with its fields.
#pragma once

#include "effects/liquid/moment.h"
#include "volume/surfacing.h"

// In world space. Fields have a value for each point.
typedef struct ens_liquid_result {
    ens_surface surface;
    ens_v3 *normals, *velocities;
    ens_v3 *rest[2]; // the second only with a cross-fade
    float *thickness, *morph;
    float *fades; // the second set's weight, with a cross-fade
} ens_liquid_result;

ensue_status ens_liquid_result_create(ensue_context *context, ens_arena *arena,
                                      const ens_liquid_stage *stage, const ens_liquid_rules *rules,
                                      const ens_moment *moment, ens_liquid_result *result);
