// From the knives' performance to each food's passes. Nothing is cut yet.
#pragma once

#include "effects/chop/food.h"

// Finds the knives' edges and fills every food's list of passes.
ensue_status ens_plan_passes(ens_chop *chop);

// Fails with the likeliest reason why the first knife cuts nothing.
ensue_status ens_explain_miss(const ens_chop *chop);
