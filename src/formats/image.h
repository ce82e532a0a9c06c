// Picture files.
#pragma once

#include "base/context.h"
#include "scene/codec.h"

// Whether the path has a picture's extension.
bool ens_is_image_path(const char *path);
// The media type that these bytes' signature shows, or NULL if they are no picture that we know.
const char *ens_image_media_type(const uint8_t *bytes, size_t size);

// Reads a file without decoding it, and fails if it is not a picture.
ensue_status ens_image_read(ensue_context *context, ens_arena *arena, const char *path,
                            ens_image *image);
