// Where a piece is once the simulation has run.
#pragma once

#include "effects/chop/food.h"

static inline bool ens_piece_keys_agree(const ens_piece_key *a, const ens_piece_key *b) {
    return d3_equal(a->position, b->position) && a->rotation.x == b->rotation.x &&
           a->rotation.y == b->rotation.y && a->rotation.z == b->rotation.z;
}

// From rest space to the world: with the food until its first key, and then along its keys.
ensue_status ens_piece_path(const ens_food *food, const ens_piece *piece, double time,
                            ens_affine *motion);
