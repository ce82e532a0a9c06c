// A long peel, simulated as a limp rod that is paid out behind the edge.
#pragma once

#include "effects/chop/deform/spine.h"

// The stations' motions within the food's rest space, at evenly spaced times.
typedef struct ens_ribbon {
    double start, rate; // seconds, and poses a second
    size_t pose_count;
    ens_affine *motions; // pose by pose
} ens_ribbon;

typedef struct ens_ribbon_setup {
    const ens_food *food;
    const ens_pass *pass;
    const ens_mesh *whole; // what it is peeled from
    const ens_spine *spine;
    const ens_amount_track *amounts;
    double food_width;
    double drops; // the time at which its end lets go, or INFINITY
} ens_ribbon_setup;

ensue_status ens_ribbon_simulate(const ens_chop *chop, const ens_ribbon_setup *setup,
                                 ens_ribbon *ribbon);
void ens_ribbon_pose(const ens_ribbon *ribbon, const ens_spine *spine, double time,
                     ens_affine *motions);
