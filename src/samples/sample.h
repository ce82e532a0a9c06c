// Generated scenes, for the demos, the tests and the manual's pictures.
#pragma once

#include "scene/scene.h"

// `ensue demo NAME` builds the scene, writes it as a .glb and runs an ordinary command on that.
typedef struct ens_sample {
    const char *name;
    const char *summary; // one line
    ensue_status (*build)(ensue_context *context, ens_arena *arena, ens_scene *scene);
    const char *const *command; // the effect and its flags, without files; ends with NULL
} ens_sample;
