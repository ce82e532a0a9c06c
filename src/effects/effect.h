// What an effect offers to the command line and to other hosts.
#pragma once

#include "base/parameters.h"
#include "scene/scene.h"
#include "scene/shot.h"

// Makes `result` from `input` with ens_scene_derive. Every argument lasts as long as `arena`.
// Work that can wait is left to the result's pose functions. The report counts this call as
// "setup", less any time that the effect itself records as "frames".
typedef ensue_status (*ens_effect_fn)(ensue_context *context, ens_arena *arena,
                                      const ens_scene *input, const ens_settings *settings,
                                      const ens_shot *shot, ens_scene *result);

// Whether an effect keeps a journal in the shot's store, and when it simulates.
typedef enum ens_journal_use {
    ENS_NO_JOURNAL,
    ENS_JOURNAL_AT_SETUP,
    ENS_JOURNAL_AS_POSED,
} ens_journal_use;

typedef struct ens_effect {
    const char *name;    // its command
    const char *summary; // one line, for the list of commands
    const ens_parameter_table *parameters;
    bool has_history; // it takes --start, --gravity, --wind and --time-scale
    ens_effect_fn apply;
    // Set by an effect that keeps its simulation in the shot's store, and can then make any frame
    // on its own: the settings that the simulation does not read. It ends with NULL.
    const char *const *after_simulation;
    ens_journal_use journal;
} ens_effect;
