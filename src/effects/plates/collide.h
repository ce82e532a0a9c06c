// Plates sliding, colliding and bouncing in the plane of the surface.
#pragma once

#include "effects/plates/contacts.h"

// What is left of a plate's overlaps when it has been pushed as far as it will go.
typedef struct ens_press {
    float sum, sum_of_squares, deepest; // metres
    float axis[2]; // the sum of each depth times its direction at twice the angle
    float cause;   // the greatest among the plates that press it
} ens_press;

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
    float *node_depths;           // of each node into another plate
    uint32_t *close, close_count; // the meetings of the step
} ens_crowd;

ensue_status ens_crowd_create(ens_arena *arena, const ens_statue *statue,
                              const ens_outlines *outlines, ens_crowd *crowd);

// Moves the offsets through the contacts that have been found, and measures the presses.
void ens_crowd_step(ens_crowd *crowd, float seconds, float bounce);

static inline ens_lanes ens_within_reach(ens_lanes offset, float reach) {
    const float length_squared = lanes_dot(offset, offset);
    return length_squared > reach * reach ? offset * (reach / sqrtf(length_squared)) : offset;
}
