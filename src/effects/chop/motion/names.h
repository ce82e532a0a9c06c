// Flags that are aimed at single pieces.
#pragma once

#include "effects/chop/food.h"

// NAME_pieceN, whichever shape of the piece it is, and then all the names of its food.
ensue_status ens_piece_names(ens_arena *arena, const ens_food *food, const ens_piece *piece,
                             ens_names *names);
bool ens_names_match(const ens_names *patterns, const ens_names *names);

// Fails unless each NAME=VALUE matches one of the objects' `names`, or is aimed at a piece.
ensue_status ens_check_object_targets(const ens_chop *chop, const ens_names *names);
// Checks the others, and the pins, once the pieces are known.
ensue_status ens_check_piece_targets(const ens_chop *chop);
