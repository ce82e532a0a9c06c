// The direction in which a patch of contact is pushed, from the normals of both surfaces.
#pragma once

#include "effects/contact/solver.h"

enum { ENS_AIM_SIDE = 5, ENS_AIM_NODES = ENS_AIM_SIDE * ENS_AIM_SIDE * ENS_AIM_SIDE };

// A smooth field over the patch's box, continued beyond it.
typedef struct ens_aim {
    const ens_flesh *skin;
    const ensue_collider *collider;
    ens_v3 low, per_cell;
    ens_v3 directions[ENS_AIM_NODES];
    float certainty; // 0 where the skin could as well go either way
    float backing;   // how far the collider reaches behind the patch
    float depth;     // the patch's, by the shortest way out; 0 if the direction was given
    // The field that it would have with its neighbours, or NULL, and how far it leans to that.
    const struct ens_aim *shared;
    float lean;
} ens_aim;

// `weights` says how much each point counts, or is NULL.
ensue_status ens_aim_patch(const ens_flesh *skin, const ensue_collider *collider,
                           const ens_push *patch, const float *weights, uint32_t count,
                           ens_aim *aim);
// neighbours.c: has the aim of one of a dent's patches heed the others. It may fill `shared`.
ensue_status ens_aim_with_neighbours(ensue_contact *contact, const ens_dent *dent, uint32_t patch,
                                     ens_aim *aim, ens_aim *shared);
// A unit vector, with the animator's direction and map applied.
ens_v3 ens_aim_at(const ens_aim *aim, uint32_t point, ens_tag tag);
