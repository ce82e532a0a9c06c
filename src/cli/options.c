#include "cli/options.h"

#include <limits.h>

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
    {"threads", ENS_INTEGER, FIELD(threads), .low = 0, .high = 256, .fallback = "0",
     .help = "0 uses every processor. The result is the same with any number."},
    {"quiet", ENS_BOOL, FIELD(quiet), .fallback = "false",
     .help = "Print only warnings and errors."},
    {"progress", ENS_BOOL, FIELD(progress), .fallback = "false",
     .help = "Print lines such as \"progress 0.250 frames\" in place of the bar, for a program to "
             "read: the share that is done, then the stage."},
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
     .help = "A folder for a liquid's simulated frames and checkpoints. A later run resumes from "
             "it, or makes only the surface again."},
};

static const ens_parameter OBJECT[] = {
    {"object", ENS_NAMES, FIELD(objects),
     .help = "Keep only the objects of this name or glob, and their children."},
};

static const ens_parameter INFO[] = {
    {"json", ENS_BOOL, FIELD(json), .fallback = "false", .help = "Print JSON, for scripts."},
};

const ens_parameter_table cli_input_flags = TABLE(INPUT), cli_run_flags = TABLE(RUN),
                          cli_simulation_flags = TABLE(SIMULATION),
                          cli_object_flags = TABLE(OBJECT), cli_info_flags = TABLE(INFO);
