// Generated scenes, for the demos, the tests and the manual's pictures.
#pragma once

#include "scene/scene.h"

// `ensue demo NAME` builds the scene, writes it as a .glb and runs examples/NAME.yaml on that.
typedef struct ens_sample {
    const char *name;
    const char *summary; // one line
    ensue_status (*build)(ensue_context *context, ens_arena *arena, ens_scene *scene);
} ens_sample;
