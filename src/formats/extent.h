// Keeps what is read within distances that floats can square, however it comes to be placed.
#pragma once

#include "scene/scene.h"

// Fails if the object, which was just read from `path`, reaches too far from the origin; and has
// each of its poses checked likewise.
ensue_status ens_limit_extent(ensue_context *context, ens_arena *arena, const char *path,
                              ens_object *object);
