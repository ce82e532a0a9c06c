// The Stanford polygon format. It is read in any encoding and written binary, little-endian.
#pragma once

#include "formats/formats.h"

ensue_status ens_ply_read(ensue_context *context, ens_arena *arena, const char *path,
                          const ens_read_options *options, ens_scene *scene);
ensue_status ens_ply_write(ensue_context *context, const char *path, const ens_scene *scene,
                           const ens_shot *shot);
