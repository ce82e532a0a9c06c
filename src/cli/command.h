// The commands, and one parsed call of them.
#pragma once

#include "cli/options.h"
#include "effects/effect.h"
#include "samples/sample.h"

enum { CLI_MOST_GROUPS = 6 };

typedef struct cli_flag_group {
    const char *title; // NULL for the command's own flags
    const ens_parameter_table *table;
} cli_flag_group;

typedef struct cli_call cli_call;

typedef struct cli_command {
    const char *name, *summary;
    const ens_effect *effect; // or NULL
    cli_flag_group groups[CLI_MOST_GROUPS];
    size_t group_count;
    ensue_status (*run)(ensue_context *context, ens_arena *arena, cli_call *call);
    const char *operands; // as its usage shows them; NULL for scenes
} cli_command;

struct cli_call {
    cli_command command;
    ens_names scenes;                       // or its other operands
    ens_settings settings[CLI_MOST_GROUPS]; // one for each of the command's groups
    cli_options options;
    bool wants_help;
    struct cli_terminal *terminal; // while it runs
};

// False past the last command. The effects come first.
bool cli_command_at(size_t index, cli_command *command);
// NULL past the last sample.
const ens_sample *cli_sample_at(size_t index);

// Parses a command's name and what follows it.
ensue_status cli_parse(ensue_context *context, ens_arena *arena, const ens_names *words,
                       cli_call *call);
// The settings for one of the command's tables.
ens_settings *cli_settings_for(cli_call *call, const ens_parameter_table *table);

ensue_status cli_run_info(ensue_context *context, ens_arena *arena, cli_call *call);
ensue_status cli_run_job(ensue_context *context, ens_arena *arena, cli_call *call);
ensue_status cli_run_shot(ensue_context *context, ens_arena *arena, cli_call *call);
ensue_status cli_run_submit(ensue_context *context, ens_arena *arena, cli_call *call);
ensue_status cli_run_task(ensue_context *context, ens_arena *arena, cli_call *call);

// Generates a demo's scene, and writes it as a .glb.
ensue_status cli_write_demo_scene(ensue_context *context, const char *name, const char *path);
// Builds the scene for the words after "demo", and replaces them with the command to run on it.
ensue_status cli_prepare_demo(ensue_context *context, ens_arena *arena, ens_names *words);
