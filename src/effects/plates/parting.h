// When a plate parts from its neighbours, and when it joins them again.
#pragma once

#include "effects/plates/simulation.h"

// Updates its separation and firmness from the latest pose and pushes, and frees it to slide.
void ens_part_or_heal(const ens_plates *plates, uint32_t plate, float seconds);

// The strain that rounding alone can give it, which grows with its distance from the origin.
float ens_rounding_strain(const ens_plates *plates, uint32_t plate);
