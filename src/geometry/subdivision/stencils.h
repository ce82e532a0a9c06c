// Applying a refinement's tables to values.
#pragma once

#include "geometry/subdivision/refinement.h"

// Replaces the attribute's values with those of the last of `count` levels.
ensue_status ens_stencils_apply(ensue_context *context, ens_arena *arena,
                                const ens_stencils *levels, int count, ens_attribute *attribute);
