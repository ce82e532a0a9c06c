// Cutting and simulation together: each stroke cuts the pieces where they then are.
#pragma once

#include "effects/chop/motion/actor.h"

// How far a food's passes have been made.
typedef struct ens_pass_progress {
    size_t on_carried; // this many, on the pieces that are still in the food
    bool *on_fallen;   // each, on those that are not
} ens_pass_progress;

typedef struct ens_recut {
    ens_simulation *sim;
    ens_pass_progress *foods; // NULL without --recut
} ens_recut;

ensue_status ens_recut_begin(ens_simulation *sim, ens_recut *recut);
// A knife that is in mid-stroke touches nothing: it would crush or scatter what it is to cut.
void ens_recut_bare_knives(const ens_recut *recut, double time);
// Makes the cuts that are due, and swaps the actors that they divide for their successors.
ensue_status ens_recut_update(ens_recut *recut, double time);
