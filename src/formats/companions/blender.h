// Reads .blend, .fbx and .abc files through a Blender on PATH, which runs the add-on's exporter.
#pragma once

#include "formats/formats.h"

ensue_status ens_blender_read(ensue_context *context, ens_arena *arena, const char *path,
                              const ens_read_options *options, ens_scene *scene);
