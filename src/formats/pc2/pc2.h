// Point caches (.pc2): the world positions of a scene's points over time, and nothing else.
#pragma once

#include "formats/formats.h"

// Animates the objects that are already in `scene`, whose points in order are the cache's.
ensue_status ens_pc2_read(ensue_context *context, ens_arena *arena, const char *path,
                          const ens_read_options *options, ens_scene *scene);
ensue_status ens_pc2_write(ensue_context *context, const char *path, const ens_scene *scene,
                           const ens_shot *shot);
