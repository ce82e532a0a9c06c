// The character's own colour, looked up at the liquid's texture coordinates.
#pragma once

#include "effects/liquid/result.h"
#include "scene/scene.h"

typedef struct ens_liquid_palette ens_liquid_palette;

// From the character in its rest pose. The liquid's colour goes from `tint` to the character's by
// `share`.
ensue_status ens_liquid_palette_create(ensue_context *context, ens_arena *arena,
                                       const ens_object *character, double rest_time,
                                       const double tint[3], double share,
                                       const ens_liquid_palette **palette);

// Fills linear red, green, blue and alpha for each of the result's points.
ensue_status ens_liquid_paint(ensue_context *context, const ens_liquid_palette *palette,
                              const ens_liquid_result *result, float *colors);
