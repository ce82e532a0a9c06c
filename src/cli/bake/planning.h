// Shared by the files that make a plan.
#pragma once

#include "cli/bake/plan.h"

ensue_status cli_add_step(cli_plan *plan, cli_step step, size_t *number);
// Adds a task to a step and to `list`, one of which may be CLI_NO_STEP or NULL. Its receipt, and a
// file that it keeps in the cache, are named by `prefix` and its frames.
ensue_status cli_add_task(cli_plan *plan, size_t step, const char *prefix, cli_task task,
                          cli_tasks *list);
// The same for each block of its frames. Blocks start at multiples of their length, so that a
// change of frames spares most of them.
ensue_status cli_add_blocks(cli_plan *plan, size_t step, const char *prefix, cli_task task,
                            cli_tasks *list);
// A folder's name and a slash; NULL when memory runs out.
const char *cli_prefix_in(cli_plan *plan, const char *kind, cli_digest digest);

// `step` comes as the last before this stage, and leaves as its own last.
ensue_status cli_plan_stage(cli_plan *plan, size_t number, size_t *step);
ensue_status cli_plan_outputs(cli_plan *plan, size_t after);
