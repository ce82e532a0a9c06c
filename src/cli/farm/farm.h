// A plan's missing tasks, put where a farm's nodes can find them.
#pragma once

#include "cli/bake/plan.h"
#include "cli/terminal.h"

enum { CLI_PLAN_VERSION = 1 };

// A folder in the cache with a copy of the shot as it was submitted, the list of tasks and the
// logs. A node does a task with `PROGRAM task LIST STEP INDEX`, where INDEX counts missing tasks
// from 0.
typedef struct cli_submission {
    const cli_plan *plan;
    const char *name;                    // the shot's, in plain letters
    const char *mark;                    // the same for any submission of the same work
    const char *program, *folder, *list; // absolute
    ens_bytes shot;
    json_t *tasks;
} cli_submission;

ensue_status cli_submission_write(const cli_submission *submission);
cli_resources cli_step_resources(const cli_farm *farm, const cli_step *step);

// Prints the commands under --dry-run, and otherwise runs them.
ensue_status cli_submit_to_slurm(const cli_submission *submission, const cli_options *options,
                                 cli_terminal *terminal);
ensue_status cli_write_openjd(const cli_submission *submission, const char *path);
