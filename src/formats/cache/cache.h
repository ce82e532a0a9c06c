// The scene cache, .ensue: a scene as the effects see it, sampled over time. docs/scene-cache.md
// gives the layout.
#pragma once

#include "formats/formats.h"

// The file stays open, and is read a pose at a time, until `arena` is freed.
ensue_status ens_cache_read(ensue_context *context, ens_arena *arena, const char *path,
                            const ens_read_options *options, ens_scene *scene);
ensue_status ens_cache_write(ensue_context *context, const char *path, const ens_scene *scene,
                             const ens_shot *shot);
// The same at `count` increasing times, with the scene's own rate and range.
ensue_status ens_cache_write_times(ensue_context *context, const char *path, const ens_scene *scene,
                                   const double *times, size_t count);
