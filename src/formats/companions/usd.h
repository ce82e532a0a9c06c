// USD, through ensue-usd (tools/usd).
#pragma once

#include "formats/companions/converter.h"

extern const ens_converter ens_usd_converter;

ensue_status ens_usd_read(ensue_context *context, ens_arena *arena, const char *path,
                          const ens_read_options *options, ens_scene *scene);
ensue_status ens_usd_write(ensue_context *context, const char *path, const ens_scene *scene,
                           const ens_shot *shot);
