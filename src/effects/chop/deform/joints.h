// A ribbon as a skin with a joint at each station. That is the very deformation that it has, and
// takes far less room than a morph for each frame.
#pragma once

#include "effects/chop/deform/flex.h"

// Gives the piece's object a rigging for the writers, if it is a ribbon and nothing else deforms
// it. The object's mesh is in rest space, less its origin.
ensue_status ens_ribbon_rig(const ens_chop *chop, const ens_food *food, const ens_piece *piece,
                            ens_object *object);
