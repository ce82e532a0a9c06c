// A coarse copy of the posed skin, for chips to land on and bounce off.
#pragma once

#include "effects/plates/statue.h"
#include "scene/scene.h"

typedef struct ens_dummy {
    ens_object object; // at time 0 it is as it was a step ago, and at time 1 as it is now
    const ens_posed_skin *surface;
    uint32_t *sources; // the skin's point for each of its own
    ens_v3 *before, *now;
} ens_dummy;

// The dummy must stay where it is. The surface is borrowed.
ensue_status ens_dummy_create(ens_arena *arena, const ens_statue *statue,
                              const ens_posed_skin *surface, ens_dummy *dummy);
// Takes the surface's latest pose. One that is farther than `reach` from the last is jumped to.
void ens_dummy_follow(ens_dummy *dummy, float reach);
