// Foods that were modelled as several objects, such as a fruit and its stalk.
#pragma once

#include "effects/chop/mover.h"

// Lists the foods that `parts` make. Rigid parts that overlap and move together all through `span`
// become one object, named after the largest; any other part is a food as it is.
ensue_status ens_assemble_foods(ensue_context *context, ens_arena *arena, const ens_objects *parts,
                                double rest_time, ens_span span, ens_objects *foods);
