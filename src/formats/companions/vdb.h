// OpenVDB level sets, through ensue-vdb (tools/vdb). Both calls take numbered sequences.
#pragma once

#include "formats/companions/converter.h"

extern const ens_converter ens_vdb_converter;

ensue_status ens_vdb_read(ensue_context *context, ens_arena *arena, const char *path,
                          const ens_read_options *options, ens_scene *scene);
// Writes the liquid; else the effect's results; else everything.
ensue_status ens_vdb_write(ensue_context *context, const char *path, const ens_scene *scene,
                           const ens_shot *shot);
