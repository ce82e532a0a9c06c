// A call's files and flags into a scene and a shot.
#pragma once

#include "cli/command.h"

// Checks the flags that need no scene, then reads the scenes.
ensue_status cli_read_input(ensue_context *context, ens_arena *arena, const ens_names *paths,
                            const cli_options *options, ens_scene *scene, ens_shot *shot);
ensue_status cli_shot_for(ensue_context *context, const ens_scene *scene,
                          const cli_options *options, ens_shot *shot);
// The frames and rate that a scene has when no flag says otherwise. `fps` may be NaN.
ensue_status cli_default_shot(ensue_context *context, const ens_scene *scene, double fps,
                              ens_shot *shot);
// Loads the images that maps name.
ensue_status cli_load_maps(ensue_context *context, ens_arena *arena, ens_settings *settings);
