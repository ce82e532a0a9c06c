// Subdivided objects.
#pragma once

#include "scene/scene.h"

// `source` subdivided `levels` times after its own deformation, with its attributes and skin
// weights. At 0 levels it is given back as it is.
ensue_status ens_object_subdivide(ensue_context *context, ens_arena *arena,
                                  const ens_object *source, int levels, const ens_object **object);
// The same without its empty and repeated faces, for an effect that would drop those anyway. They
// make edges non-manifold, which subdivision holds sharp, and afterwards they no longer coincide.
ensue_status ens_object_subdivide_tidied(ensue_context *context, ens_arena *arena,
                                         const ens_object *source, int levels,
                                         const ens_object **object);
