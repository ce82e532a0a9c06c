// How a piece comes free.
#pragma once

#include "dynamics/world.h"
#include "effects/chop/food.h"

#define ENS_LOOK_BACK (1 / 16.0) // frames over which the food's velocity is measured

// In simulated seconds.
typedef struct ens_launch {
    ens_velocity inherited; // from the food, or the piece that it was part of
    ens_velocity kick;      // from the knife
    // A toppling slice is kept going for a moment, as by the wedge of a real blade. A single blow
    // would be spent on the slices that already lean in its way.
    double seconds_left;
    double most_acceleration, most_turning;
} ens_launch;

// How far a piece reaches from its centroid along a direction in its rest space.
double ens_piece_reach(const ens_piece *piece, ens_d3 direction);

// Chooses the kick for a piece that is at its `release`, and leaves `inherited` as it is.
ensue_status ens_launch_begin(const ens_chop *chop, const ens_chop_settings *settings,
                              const ens_piece *piece, double time, ens_d3 gravity,
                              ens_launch *launch);
ens_velocity ens_launch_velocity(const ens_launch *launch);
// Call before each step.
void ens_launch_follow_through(ens_launch *launch, ens_world *world, uint32_t body, double step);
