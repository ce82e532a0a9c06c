// Plates sliding, colliding and bouncing in the plane of the surface.
#pragma once

#include "effects/plates/contacts.h"

// What is left of a plate's overlaps when it has been pushed as far as it will go.
typedef struct ens_press {
    float sum, sum_of_squares, deepest; // metres
    float axis[2]; // the sum of each depth times its direction at twice the angle
    float cause;   // the greatest among the plates that press it
} ens_press;

// The plates are numbered along the skin, so a run of them lies together and can be solved alone.
enum { ENS_CROWD_BLOCKS = 8 }; // at most

typedef struct ens_crowd {
    ens_contacts contacts;
    // Of each plate, to be set before a step:
    float *mobility; // 1 over its mass; 0 holds it still
    float *reach;    // the farthest that it may be from its place
    float *causes;   // 1 where the skin itself strains it, fading along a chain of pushes
    // Of each plate:
    ens_lanes *offsets, *velocities, *starts;
    float *spring_reach;
    ens_press *presses;
    float *node_depths; // of each node into another plate

    uint32_t block_count, block_size;
    uint32_t first_seam[ENS_CROWD_BLOCKS + 1]; // whose first plate is in each block
    // The close meetings of the step: within each block, and from each to another.
    uint32_t *inner, *outer;
    uint32_t inner_count[ENS_CROWD_BLOCKS], outer_count[ENS_CROWD_BLOCKS];
} ens_crowd;

ensue_status ens_crowd_create(ens_arena *arena, const ens_statue *statue,
                              const ens_outlines *outlines, ens_crowd *crowd);

// Moves the offsets through the contacts that have been found, and measures the presses.
ensue_status ens_crowd_step(ensue_context *context, ens_crowd *crowd, float seconds, float bounce);

static inline ens_lanes ens_within_reach(ens_lanes offset, float reach) {
    const float length_squared = lanes_dot(offset, offset);
    return length_squared > reach * reach ? offset * (reach / sqrtf(length_squared)) : offset;
}
