// The keyframes that a piece's simulated motion is blended with.
#pragma once

#include "effects/chop/food.h"

// All zeros leaves the simulation alone.
typedef struct ens_guide {
    const ens_object *object; // NULL for the animation that the piece has in its food
    ens_settings weight;      // the one --blend that applies, if any
} ens_guide;

// Moves the objects that --guide names to chop->guides, and adds them to `taken`.
ensue_status ens_guides_cast(ens_chop *chop, const ens_scene *input, ens_objects *taken);

// For the piece with these names and settings.
ensue_status ens_guide_find(const ens_chop *chop, ens_arena *arena, const ens_names *names,
                            const ens_chop_settings *settings, ens_guide *guide);

// 0 for the simulation alone, 1 for the keyframes alone.
double ens_guide_weight(const ens_guide *guide, double frame);
// Takes a piece's motion that share of the way to the keyframed one.
ensue_status ens_guide_blend(const ens_guide *guide, const ens_food *food, const ens_piece *piece,
                             double time, double weight, ens_affine *motion);
