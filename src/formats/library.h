// The materials and pictures that a mesh file refers to. The frames of a sequence share one
// library, so each is read once.
#pragma once

#include "scene/scene.h"

typedef struct ens_picture_file {
    const char *path;
    const ens_image *image; // NULL if it could not be used
} ens_picture_file;

typedef struct ens_library {
    ens_arena arena; // holds everything below
    ENS_LIST(ens_material *) materials;
    ENS_LIST(ens_picture_file) pictures;
} ens_library;

// The material that the file `from` calls `name`; a default one is added if there is none yet.
ensue_status ens_library_material(ensue_context *context, ens_library *library, const char *from,
                                  const char *name, ens_material **material, bool *is_new);

// The picture that `from` calls `written`; NULL, with a warning, if it is missing or no picture.
ensue_status ens_library_picture(ensue_context *context, ens_library *library, const char *from,
                                 const char *written, const ens_image **image);

// Where one channel of a new picture comes from. With no image it is 1.
typedef struct ens_channel_source {
    const ens_image *image;
    int channel; // 0 to 3: red, green, blue, alpha
} ens_channel_source;

// Makes a PNG of 3 or 4 channels, as large as the largest source.
ensue_status ens_compose_picture(ensue_context *context, ens_arena *arena, const char *name,
                                 const ens_channel_source *sources, uint32_t channels,
                                 const ens_image **image);
