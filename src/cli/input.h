// A call's files and flags into a scene and a shot.
#pragma once

#include "cli/command.h"

// Checks the flags that need no scene, then reads the scenes.
ensue_status cli_read_input(ensue_context *context, ens_arena *arena, const cli_call *call,
                            ens_scene *scene, ens_shot *shot);
// The frames and rate that a scene has when no flag says otherwise. `fps` may be NaN.
ensue_status cli_default_shot(ensue_context *context, const ens_scene *scene, double fps,
                              ens_shot *shot);
// Loads the images that maps name.
ensue_status cli_load_maps(ensue_context *context, ens_arena *arena, ens_settings *settings);
