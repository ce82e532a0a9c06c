// The fine pass: the level set at `detail` times the simulation's resolution, morphed to the skin.
#pragma once

#include "effects/liquid/moment.h"
#include "volume/rle.h"

// A fully morphed surface lies this many fine samples over the skin, which so never shows.
#define ENS_FILM 0.6f

// A fine sample's place in grid space.
static inline float ens_fine_to_grid(float sample, int detail) {
    return (sample + 0.5f) / (float)detail - 0.5f;
}

// The triangles that shape the fine surface themselves: the morphed, and the thinly coated.
ensue_status ens_find_exposed(ens_arena *arena, const ens_liquid_rules *rules, const ens_soup *skin,
                              bool morphed_only, ens_soup *exposed);

// Its values are in fine samples.
ensue_status ens_fine_level_set(ensue_context *context, ens_arena *arena,
                                const ens_liquid_stage *stage, const ens_liquid_rules *rules,
                                const ens_moment *moment, ens_rle *rle);
