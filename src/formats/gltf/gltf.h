// glTF 2.0: .gltf and .glb in, .glb out. docs/gltf.md says what is kept.
#pragma once

#include "formats/formats.h"

// Appends the file's objects, cameras and clips. It plays the clip that the options name or
// number, every clip for "all", and otherwise its first, so that the caller can choose a clip
// that only some of its files have.
ensue_status ens_gltf_read(ensue_context *context, ens_arena *arena, const char *path,
                           const ens_read_options *options, ens_scene *scene);

ensue_status ens_glb_write(ensue_context *context, const char *path, const ens_scene *scene,
                           const ens_shot *shot);
