// Wavefront OBJ files, with their MTL files and textures.
#pragma once

#include "formats/formats.h"

// An object's other attributes follow it in comments: one of these keywords, by domain, with a
// declaration (formats/fields.h), and then a line of values for each element.
#define ENS_OBJ_FIELD_KEYWORDS                                                                     \
    { "#:points", "#:corners", NULL, "#:faces" }
#define ENS_OBJ_VALUES_KEYWORD "#="

ensue_status ens_obj_read(ensue_context *context, ens_arena *arena, const char *path,
                          const ens_read_options *options, ens_scene *scene);
ensue_status ens_obj_write(ensue_context *context, const char *path, const ens_scene *scene,
                           const ens_shot *shot);
