// The materials of the result.
#pragma once

#include "effects/plates/settings.h"
#include "effects/plates/statue.h"
#include "scene/scene.h"

// Gives an object, which has the skin's materials and the result's mesh at rest, its materials and
// their labels. A look other than the skin's own also paints the mesh's colours.
ensue_status ens_dress_plates(ens_arena *arena, const ens_statue *statue, ens_plates_look look,
                              uint64_t seed, ens_object *object);
