// The flags that commands share, as parameter tables over one struct.
#pragma once

#include "base/parameters.h"

typedef enum cli_up_axis { CLI_Y_UP, CLI_Z_UP } cli_up_axis;

typedef struct cli_options {
    // cli_input_flags
    const char *clip;
    bool loop;
    double fps, unit;
    cli_up_axis up;
    // cli_run_flags
    ens_names outputs;
    const char *report, *frames, *rest;
    int samples, subdivide, seed;
    bool result_only;
    // cli_process_flags
    int threads;
    bool quiet, progress;
    const char *save;
    // cli_simulation_flags
    double start, time_scale;
    ens_d3 gravity, wind;
    const char *cache;
    // cli_object_flags
    ens_names objects;
    // cli_info_flags
    bool json;
    // cli_shot_flags and cli_submit_flags
    ens_names sets, sbatch;
    bool dry_run, no_cache, prune;
    const char *openjd;
    // cli_file_keys, which only shot files have
    ens_names inputs;
    const char *demo;
} cli_options;

// Zero or NaN leaves each to the farm.
typedef struct cli_resources {
    int cpus, minutes;
    double memory; // GB
} cli_resources;

// cli_farm_keys: a shot file's `farm`.
typedef struct cli_farm {
    const char *partition, *account;
    int frames_per_task;
    cli_resources task, simulation;
} cli_farm;

extern const ens_parameter_table cli_input_flags, cli_run_flags, cli_process_flags, cli_task_flags,
    cli_simulation_flags, cli_object_flags, cli_info_flags, cli_shot_flags, cli_submit_flags,
    cli_file_keys, cli_farm_keys;

// Fills `options` from those of the groups' assignments that are its own. Later ones win.
ensue_status cli_resolve_options(ens_arena *arena, const ens_settings *groups, size_t count,
                                 cli_options *options);
// `names` ends with NULL.
bool cli_is_among(const char *name, const char *const *names);
// Whether its `value` says what it means, and not its text.
bool cli_is_numeric(const ens_assignment *given);
