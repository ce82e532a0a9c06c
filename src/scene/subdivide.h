// Subdivided objects.
#pragma once

#include "scene/scene.h"

// `source` subdivided `levels` times after its own deformation, with its attributes and skin
// weights. At 0 levels it is given back as it is.
ensue_status ens_object_subdivide(ensue_context *context, ens_arena *arena,
                                  const ens_object *source, int levels, const ens_object **object);
