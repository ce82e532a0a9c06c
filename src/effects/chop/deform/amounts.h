// How much one food deforms, over the shot.
#pragma once

#include "effects/chop/food.h"

typedef struct ens_amounts {
    double give;              // metres
    double bend, curl, twist; // radians a metre
} ens_amounts;

typedef struct ens_amount_track {
    double start, rate; // seconds, and samples a second
    ENS_LIST(ens_amounts) samples;
} ens_amount_track;

// The middle one of the food's three dimensions. The amounts are relative to it.
double ens_food_width(const ens_mesh *rest);

ensue_status ens_amounts_sample(const ens_chop *chop, ens_arena *arena, const ens_food *food,
                                double width, ens_amount_track *track);
// Whether the food gives, and whether slices bend, curl or twist, at any time.
bool ens_amounts_give(const ens_amount_track *track);
bool ens_amounts_bend(const ens_amount_track *track);
ens_amounts ens_amounts_at(const ens_amount_track *track, double time);
