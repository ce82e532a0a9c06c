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
    int samples, subdivide, seed, threads;
    bool result_only, quiet, progress;
    // cli_simulation_flags
    double start, time_scale;
    ens_d3 gravity, wind;
    const char *cache;
    // cli_object_flags
    ens_names objects;
    // cli_info_flags
    bool json;
} cli_options;

extern const ens_parameter_table cli_input_flags, cli_run_flags, cli_simulation_flags,
    cli_object_flags, cli_info_flags;
