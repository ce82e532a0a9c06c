// `ensue run`: does a shot's missing tasks, one after another.
#include "cli/bake/plan.h"

#include "cli/terminal.h"
#include "formats/program.h"
#include <string.h>

static ensue_status run_step(cli_plan *plan, const cli_step *step, cli_terminal *terminal) {
    const size_t count = cli_missing_count(step);
    ensue_status status = ENSUE_OK;
    for (size_t i = 0, done = 0; i < step->tasks.count && status == ENSUE_OK; i++) {
        if (!step->tasks.at[i]->is_missing)
            continue;
        terminal->span = count > 1 ? step->name : NULL;
        terminal->span_from = (double)done / (double)count;
        terminal->span_to = (double)++done / (double)count;
        status = cli_task_do(plan, step->tasks.at[i]);
    }
    terminal->span = NULL;
    return status;
}

static void say_what_was_done(const cli_step *step, size_t missing, double seconds,
                              cli_terminal *terminal) {
    const cli_task_kind kind = step->tasks.at[0]->kind;
    if (kind == CLI_WRITE || kind == CLI_ASSEMBLE || kind == CLI_REPORT) {
        for (size_t i = 0; i < step->tasks.count; i++)
            if (i == 0 || strcmp(step->tasks.at[i]->path, step->tasks.at[i - 1]->path) != 0)
                cli_say(terminal, missing ? "wrote %s" : "%s is up to date",
                        step->tasks.at[i]->path);
    } else if (!missing) {
        cli_say(terminal, "%s: cached", step->name);
    } else if (missing == step->tasks.count) {
        cli_say(terminal, "%s: made in %.1f s", step->name, seconds);
    } else {
        cli_say(terminal, "%s: %zu of %zu made in %.1f s, the rest cached", step->name, missing,
                step->tasks.count, seconds);
    }
}

static ensue_status run_plan(cli_plan *plan, cli_terminal *terminal) {
    // A task may do a later step's along with its own, so they are counted first.
    size_t *missing = ENS_NEW(plan->arena, size_t, plan->steps.count);
    if (!missing)
        return ENSUE_NO_MEMORY;
    for (size_t s = 0; s < plan->steps.count; s++)
        missing[s] = cli_missing_count(&plan->steps.at[s]);
    for (size_t s = 0; s < plan->steps.count; s++) {
        const double began = ens_now();
        ENS_TRY(run_step(plan, &plan->steps.at[s], terminal));
        if (plan->steps.at[s].tasks.count)
            say_what_was_done(&plan->steps.at[s], missing[s], ens_now() - began, terminal);
    }
    return ENSUE_OK;
}

ensue_status cli_run_shot(ensue_context *context, ens_arena *arena, cli_call *call) {
    const cli_options *options = &call->options;
    cli_shot_file file;
    ENS_TRY(cli_read_shot_call(context, arena, call, &file));
    if (options->save)
        return cli_save_shot(context, call, &file);
    const char *cache = NULL;
    if (options->no_cache)
        ENS_TRY(ens_temporary_folder(context, arena, &cache));
    cli_plan *plan;
    ENS_TRY(cli_plan_create(context, arena, &file, cache, &plan));
    if (options->dry_run)
        return cli_plan_print(plan);
    ENS_TRY(run_plan(plan, call->terminal));
    if (!options->prune)
        return ENSUE_OK;
    size_t removed;
    ENS_TRY(cli_prune_cache(plan, &removed));
    cli_say(call->terminal, "removed %zu unused folders from %s", removed, plan->cache);
    return ENSUE_OK;
}
