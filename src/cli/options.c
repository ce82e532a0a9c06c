#include "cli/options.h"

#include <limits.h>
#include <string.h>

#define FIELD(name) .offset = offsetof(cli_options, name)
#define TABLE(parameters)                                                                          \
    { parameters, ENS_COUNT(parameters), sizeof(cli_options) }

static const ens_parameter INPUT[] = {
    {"clip", ENS_TEXT, FIELD(clip),
     .help = "The animation to play, by name or by its index from 0. The default is the first."},
    {"loop", ENS_BOOL, FIELD(loop), .fallback = "false",
     .help = "Repeat the clip, rather than hold its last pose."},
    {"fps", ENS_NUMBER, FIELD(fps), .flags = ENS_ABOVE_LOW,
     .help = "Frames a second. The default is the file's, else 24."},
    {"unit", ENS_NUMBER, FIELD(unit), .unit = "m", .fallback = "1", .flags = ENS_ABOVE_LOW,
     .help = "The length of one unit in files that do not state it, such as OBJ and PLY."},
    {"up", ENS_CHOICE, FIELD(up), .fallback = "y", .choices = "y|z",
     .help = "The upward axis in files that do not state it."},
};

static const ens_parameter RUN[] = {
    {"output", ENS_NAMES, FIELD(outputs),
     .help = "A file to write; -o for short. The extension picks the format, and #### stands for "
             "the frame number. Folders are made."},
    {"report", ENS_TEXT, FIELD(report),
     .help = "A JSON file for the warnings, events, timings and peak memory."},
    {"frames", ENS_TEXT, FIELD(frames),
     .help = "The frames to write, as A-B or A. The default is the clip's range."},
    {"samples", ENS_INTEGER, FIELD(samples), .low = 1, .high = 64, .fallback = "1",
     .help = "Samples a frame, for motion blur, in formats that hold times."},
    {"subdivide", ENS_INTEGER, FIELD(subdivide), .low = 0, .high = 8, .fallback = "0",
     .help = "Levels of smooth subdivision: of an effect's subject before the effect, and "
             "otherwise of every object."},
    {"rest", ENS_TEXT, FIELD(rest),
     .help = "The rest pose: a frame, or \"bind\" for the pose with no animation. The default is "
             "the start."},
    {"seed", ENS_INTEGER, FIELD(seed), .low = 0, .high = INT_MAX, .fallback = "0",
     .help = "Picks another variation of whatever is random."},
    {"result-only", ENS_BOOL, FIELD(result_only), .fallback = "false",
     .help = "Leave out the objects that the effect did not touch."},
};

// `ensue task` takes all but the last.
static const ens_parameter PROCESS[] = {
    {"threads", ENS_INTEGER, FIELD(threads), .low = 0, .high = 256, .fallback = "0",
     .help = "0 uses every processor. The result is the same with any number."},
    {"quiet", ENS_BOOL, FIELD(quiet), .fallback = "false",
     .help = "Print only warnings and errors."},
    {"progress", ENS_BOOL, FIELD(progress), .fallback = "false",
     .help = "Print lines such as \"progress 0.250 frames\" in place of the bar, for a program to "
             "read: the share that is done, then the stage."},
    {"save", ENS_TEXT, FIELD(save),
     .help = "Write this command as a shot file, NAME.yaml, in place of running it."},
};

static const ens_parameter SIMULATION[] = {
    {"start", ENS_NUMBER, FIELD(start), .unit = "frame", .low = -1e7, .high = 1e7,
     .help = "Where the simulation begins, whichever frames are written. The default is the clip's "
             "first frame."},
    {"gravity", ENS_VECTOR, FIELD(gravity), .unit = "m/s^2", .fallback = "0,-9.81,0",
     .help = "The acceleration of a free fall."},
    {"wind", ENS_VECTOR, FIELD(wind), .unit = "m/s", .fallback = "0,0,0",
     .help = "The velocity of the air."},
    {"time-scale", ENS_NUMBER, FIELD(time_scale), .low = 0, .high = 100, .fallback = "1",
     .flags = ENS_ABOVE_LOW,
     .help = "Simulated seconds to one second of the shot: below 1 is slow motion."},
    {"cache", ENS_TEXT, FIELD(cache),
     .help = "A folder that keeps the simulation, so that a later run goes on from where this "
             "one stopped. A shot file keeps all its stages, by default in NAME.cache."},
};

static const ens_parameter OBJECT[] = {
    {"object", ENS_NAMES, FIELD(objects),
     .help = "Keep only the objects of this name or glob, and their children."},
};

static const ens_parameter INFO[] = {
    {"json", ENS_BOOL, FIELD(json), .fallback = "false", .help = "Print JSON, for scripts."},
};

#define SET_FLAG                                                                                   \
    {                                                                                              \
        "set", ENS_NAMES, FIELD(sets),                                                             \
            .help = "KEY=VALUE or STAGE.KEY=VALUE, in place of what the shot file says. A list, "  \
                    "such as "                                                                     \
                    "plates.count=[100,400], makes a wedge. No value gives the default."           \
    }
#define DRY_RUN_FLAG                                                                               \
    {                                                                                              \
        "dry-run", ENS_BOOL, FIELD(dry_run),                                                       \
            .fallback = "false",                                                                   \
            .help = "Print the plan and how much of it is missing, and do none of it."             \
    }

static const ens_parameter SHOT[] = {
    SET_FLAG,
    DRY_RUN_FLAG,
    {"no-cache", ENS_BOOL, FIELD(no_cache), .fallback = "false",
     .help = "Make everything afresh in a temporary folder, and leave the cache as it is."},
    {"prune", ENS_BOOL, FIELD(prune), .fallback = "false",
     .help = "Afterwards, remove from the cache all that this run had no use for."},
};

static const ens_parameter SUBMIT[] = {
    SET_FLAG,
    DRY_RUN_FLAG,
    {"openjd", ENS_TEXT, FIELD(openjd),
     .help = "Write the plan to this .json file as an Open Job Description template, in place of "
             "sending it to Slurm."},
    {"sbatch", ENS_NAMES, FIELD(sbatch),
     .help = "One more argument for every sbatch, as in --sbatch=--qos=low."},
};

static const ens_parameter FILE_KEYS[] = {
    {"inputs", ENS_NAMES, FIELD(inputs), .help = "The scene files, which merge into one."},
    {"demo", ENS_TEXT, FIELD(demo),
     .help = "The name of a demo, whose generated scene is an input."},
    {"outputs", ENS_NAMES, FIELD(outputs),
     .help = "The files to write. The extension picks the format, and #### stands for the frame "
             "number. Folders are made."},
};

#define FARM_FIELD(name) .offset = offsetof(cli_farm, name)

static const ens_parameter FARM[] = {
    {"partition", ENS_TEXT, FARM_FIELD(partition), .help = "Slurm's partition."},
    {"account", ENS_TEXT, FARM_FIELD(account), .help = "The account that Slurm charges."},
    {"frames-per-task", ENS_INTEGER, FARM_FIELD(frames_per_task), .low = 1, .high = 100000,
     .fallback = "8",
     .help = "The frames that one task makes, and that the cache keeps together, also in a local "
             "run."},
    {"cpus", ENS_INTEGER, FARM_FIELD(task.cpus), .low = 1, .high = 256,
     .help = "Processors for each task. The default is the farm's."},
    {"memory", ENS_NUMBER, FARM_FIELD(task.memory), "GB", 0.01, 1e6,
     .help = "Memory for each task. The default is the farm's."},
    {"time", ENS_INTEGER, FARM_FIELD(task.minutes), "minutes", 1, 1000000,
     .help = "The time limit of each task. The default is the farm's."},
    {"simulation-cpus", ENS_INTEGER, FARM_FIELD(simulation.cpus), .low = 1, .high = 256,
     .help = "Processors for a simulation. The default is cpus."},
    {"simulation-memory", ENS_NUMBER, FARM_FIELD(simulation.memory), "GB", 0.01, 1e6,
     .help = "Memory for a simulation. The default is memory."},
    {"simulation-time", ENS_INTEGER, FARM_FIELD(simulation.minutes), "minutes", 1, 1000000,
     .help = "The time limit of a simulation. The default is time."},
};

const ens_parameter_table cli_input_flags = TABLE(INPUT), cli_run_flags = TABLE(RUN),
                          cli_process_flags = TABLE(PROCESS),
                          cli_task_flags = {PROCESS, ENS_COUNT(PROCESS) - 1, sizeof(cli_options)},
                          cli_simulation_flags = TABLE(SIMULATION),
                          cli_object_flags = TABLE(OBJECT), cli_info_flags = TABLE(INFO),
                          cli_shot_flags = TABLE(SHOT), cli_submit_flags = TABLE(SUBMIT),
                          cli_file_keys = TABLE(FILE_KEYS),
                          cli_farm_keys = {FARM, ENS_COUNT(FARM), sizeof(cli_farm)};

static const ens_parameter_table *const OPTION_TABLES[] = {
    &cli_input_flags, &cli_run_flags,  &cli_process_flags, &cli_simulation_flags, &cli_object_flags,
    &cli_info_flags,  &cli_shot_flags, &cli_submit_flags,  &cli_file_keys};

static bool is_option(const ens_parameter *parameter) {
    for (size_t t = 0; t < ENS_COUNT(OPTION_TABLES); t++)
        if (ens_parameter_find(OPTION_TABLES[t], parameter->name) == parameter)
            return true;
    return false;
}

// The tables describe one struct between them, so they are resolved as one.
ensue_status cli_resolve_options(ens_arena *arena, const ens_settings *groups, size_t count,
                                 cli_options *options) {
    ENS_SCRATCH(scratch);
    ENS_LIST(ens_parameter) parameters = {0};
    for (size_t t = 0; t < ENS_COUNT(OPTION_TABLES); t++)
        for (size_t i = 0; i < OPTION_TABLES[t]->count; i++)
            ENS_TRY(ENS_PUSH(&scratch, parameters, OPTION_TABLES[t]->parameters[i]));
    ens_settings all = {&(ens_parameter_table){parameters.at, parameters.count, sizeof *options}};
    for (const ens_settings *group = groups; group < groups + count; group++)
        for (size_t i = 0; i < group->assignments.count; i++)
            if (is_option(group->assignments.at[i].parameter))
                ENS_TRY(ENS_PUSH(&scratch, all.assignments, group->assignments.at[i]));
    return ens_settings_resolve(&all, 0, NULL, arena, options);
}

bool cli_is_among(const char *name, const char *const *names) {
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

bool cli_is_numeric(const ens_assignment *given) {
    const ens_parameter_type type = given->parameter->type;
    return type == ENS_INTEGER || type == ENS_NUMBER || type == ENS_VECTOR ||
           (type == ENS_MAP && !given->is_source);
}
