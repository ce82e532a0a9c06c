// `ensue run`: does a shot's missing tasks, one after another.
#include "cli/bake/plan.h"

#include "cli/terminal.h"
#include "formats/system/temporary.h"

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

static void list_outputs(const cli_tasks *tasks, cli_terminal *terminal) {
    bool is_new = false;
    for (size_t i = 0; i < tasks->count; i++) {
        const char *path = tasks->at[i]->path;
        is_new |= tasks->at[i]->is_new;
        if (i + 1 < tasks->count && tasks->at[i + 1]->path == path)
            continue; // more frames of the same sequence
        cli_say(terminal, is_new ? "wrote %s" : "%s is up to date", path);
        is_new = false;
    }
}

static ensue_status run_plan(cli_plan *plan, cli_terminal *terminal) {
    for (const cli_step *step = plan->steps.at; step < plan->steps.at + plan->steps.count; step++) {
        const size_t missing = cli_missing_count(step), count = step->tasks.count;
        const double began = ens_now();
        ENS_TRY(run_step(plan, step, terminal));
        if (!count || cli_is_output(step->tasks.at[0]))
            list_outputs(&step->tasks, terminal);
        else if (!missing)
            cli_say(terminal, "%s: cached", step->name);
        else if (missing == count)
            cli_say(terminal, "%s: made in %.1f s", step->name, ens_now() - began);
        else
            cli_say(terminal, "%s: %zu of %zu made in %.1f s, the rest cached", step->name, missing,
                    count, ens_now() - began);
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
    ENS_TRY(cli_plan_create(context, arena, &file, cache, options->no_cache, &plan));
    plan->terminal = call->terminal;
    ENS_TRY(cli_find_missing(plan));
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
