// A shot's takes: one for each combination of the values in its wedges, and so one if it has none.
#pragma once

#include "cli/shot/shot_file.h"

enum { CLI_MOST_TAKES = 100 };

typedef struct cli_stage_settings {
    ens_settings settings; // the effect's own
    cli_options options;   // the top level's, and over them the stage's
} cli_stage_settings;

typedef struct cli_take_settings {
    ens_names choices; // "count=100" for each wedged key
    const char *label; // all of them, fit to name a folder; NULL with no wedge
    cli_options options;
    ens_settings pictures;
    cli_farm farm;
    cli_stage_settings *stages;
} cli_take_settings;

typedef struct cli_takes {
    cli_take_settings *at;
    size_t count;
    size_t last_wedge; // how many values the last wedged key has; it changes from take to take
} cli_takes;

ensue_status cli_shot_takes(ensue_context *context, ens_arena *arena, const cli_shot_file *file,
                            cli_takes *takes);
