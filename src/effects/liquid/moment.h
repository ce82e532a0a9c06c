// One moment of a simulation, with just what the fine pass needs.
#pragma once

#include "effects/liquid/blob.h"
#include "effects/liquid/simulation.h"

// The fields have values up to this far outside the surface, and zeros beyond.
#define ENS_MOMENT_DEPTH 1.75f

#define ENS_FAR_FROM_SKIN 100.0f

typedef struct ens_moment {
    ens_grid grid;
    float *phi;           // ends at the colliders, but not at the ground
    float *skin_distance; // ENS_FAR_FROM_SKIN beyond its reach
    float *velocity[3];   // at the cells' centres
    float *rest[6];
    float fade; // the second set's weight
    ens_v3 *skin, *skin_velocities;
} ens_moment;

// It borrows from the simulation, and so lasts until the next step.
ensue_status ens_moment_take(const ens_simulation *sim, ens_arena *arena, ens_moment *moment);
// Writes or reads.
ensue_status ens_moment_pass(ens_blob *blob, ens_arena *arena, const ens_liquid_stage *stage,
                             ens_moment *moment);
