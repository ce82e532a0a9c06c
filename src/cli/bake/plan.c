#include "cli/bake/planning.h"

#include "formats/system/file.h"
#include <inttypes.h>
#include <stdio.h>

enum { MOST_TASKS = 100000 }; // of a step

const char *cli_plan_folder(cli_plan *plan, const char *kind, cli_digest digest) {
    const char *name = ens_format(plan->arena, "%s-%016" PRIx64, kind, digest);
    return name && ENS_PUSH(plan->arena, plan->folders, name) == ENSUE_OK ? name : NULL;
}

ensue_status cli_add_step(cli_plan *plan, cli_step step, size_t *number) {
    *number = plan->steps.count;
    return step.name ? ENS_PUSH(plan->arena, plan->steps, step) : ENSUE_NO_MEMORY;
}

ensue_status cli_add_task(cli_plan *plan, size_t step, const char *prefix, cli_task task,
                          cli_tasks *list) {
    ens_arena *arena = plan->arena;
    cli_tasks *tasks = step == CLI_NO_STEP ? list : &plan->steps.at[step].tasks;
    if (tasks->count == MOST_TASKS)
        return ens_fail(plan->context, ENSUE_BAD_SETTING,
                        "%s would have more than %d tasks; write fewer frames, or raise "
                        "farm.frames-per-task",
                        step == CLI_NO_STEP ? task.stage->section->name : plan->steps.at[step].name,
                        MOST_TASKS);
    // The block that ends a shot lacks the samples after its last frame, which a longer shot needs.
    const bool is_short =
        task.kind == CLI_BAKE && task.stage->shot.samples > 1 && task.last == task.stage->shot.last;
    const char *stem = prefix ? ens_format(arena, "%s%d_%d%s", prefix, task.first, task.last,
                                           is_short ? "_end" : "")
                              : NULL;
    if (!stem)
        return ENSUE_NO_MEMORY;
    task.id = ens_format(arena, "%s.json", stem);
    task.receipt = ens_format(arena, "%s/%s.json", plan->cache, stem);
    if (task.kind == CLI_BAKE || task.kind == CLI_FRAME)
        task.path = ens_format(arena, "%s/%s.%s", plan->cache, stem,
                               task.kind == CLI_BAKE ? "ensue" : "survey");
    cli_task *kept = ens_copy(arena, &task, 1, sizeof task);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ENS_PUSH(arena, *tasks, kept));
    return list && list != tasks ? ENS_PUSH(arena, *list, kept) : ENSUE_OK;
}

ensue_status cli_add_blocks(cli_plan *plan, size_t step, const char *prefix, cli_task task,
                            cli_tasks *list) {
    const int length = plan->farm.frames_per_task, last = task.last;
    for (; task.first <= last; task.first = task.last + 1) {
        const int into = (task.first % length + length) % length;
        task.last = (int)fmin(last, task.first - into + length - 1);
        ENS_TRY(cli_add_task(plan, step, prefix, task, list));
    }
    return ENSUE_OK;
}

const char *cli_prefix_in(cli_plan *plan, const char *kind, cli_digest digest) {
    const char *folder = cli_plan_folder(plan, kind, digest);
    return folder ? ens_format(plan->arena, "%s/", folder) : NULL;
}

static ensue_status place_cache(cli_plan *plan, const char *given) {
    ENS_SCRATCH(scratch);
    const char *stem = ens_path_stem(&scratch, plan->file.path);
    const char *name = stem ? ens_format(&scratch, "%s.cache", stem) : NULL;
    plan->cache = given || !name ? given : ens_path_beside(plan->arena, plan->file.path, name);
    const char *within = plan->cache ? ens_format(&scratch, "%s/a file", plan->cache) : NULL;
    const ensue_status status =
        within ? ens_check_writable(plan->context, within) : ENSUE_NO_MEMORY;
    if (status != ENSUE_FAILED)
        return status;
    return ens_fail(plan->context, status,
                    "%s is not a folder that the cache can be written in; give --cache another",
                    plan->cache);
}

static void cool(void *plan) { ens_arena_free(&((cli_plan *)plan)->warm.arena); }

ensue_status cli_plan_create(ensue_context *context, ens_arena *arena, const cli_shot_file *file,
                             const char *cache, bool is_temporary, cli_plan **plan) {
    cli_plan *made = *plan = ens_copy(arena, &(cli_plan){context, arena, *file}, 1, sizeof *made);
    if (!made)
        return ENSUE_NO_MEMORY;
    made->is_temporary = is_temporary;
    cli_takes takes;
    ENS_TRY(cli_shot_takes(context, arena, &made->file, &takes));
    for (size_t t = 0; t < takes.count; t++)
        ENS_TRY(ENS_PUSH(arena, made->takes, (cli_take){&takes.at[t]}));
    made->wedge_columns = takes.last_wedge;
    made->farm = takes.at[0].farm;
    ENS_TRY(place_cache(made, cache ? cache : takes.at[0].options.cache));
    ENS_TRY(cli_blame(context, &file->top, cli_plan_read_inputs(made, &takes.at[0].options)));
    size_t step = CLI_NO_STEP;
    for (size_t s = 0; s < file->stages.count; s++)
        ENS_TRY(cli_plan_stage(made, s, &step));
    ENS_TRY(cli_plan_outputs(made, step));
    return ens_arena_defer(arena, cool, made);
}

size_t cli_missing_count(const cli_step *step) {
    size_t count = 0;
    for (size_t i = 0; i < step->tasks.count; i++)
        count += step->tasks.at[i]->is_missing;
    return count;
}

ensue_status cli_step_needs(const cli_plan *plan, size_t step, ens_arena *arena,
                            ens_indices *needs) {
    const cli_step *steps = plan->steps.at;
    *needs = (ens_indices){0};
    for (size_t s = 0; steps[step].after_all && s < step; s++)
        if (cli_missing_count(&steps[s]))
            ENS_TRY(ENS_PUSH(arena, *needs, (uint32_t)s));
    for (size_t s = steps[step].after; !steps[step].after_all && s != CLI_NO_STEP;
         s = steps[s].after)
        if (cli_missing_count(&steps[s]))
            return ENS_PUSH(arena, *needs, (uint32_t)s);
    return ENSUE_OK;
}

ensue_status cli_plan_print(const cli_plan *plan) {
    ENS_SCRATCH(scratch);
    printf("%-20s %7s %7s  %s\n", "step", "tasks", "missing", "after");
    for (size_t s = 0; s < plan->steps.count; s++) {
        const cli_step *step = &plan->steps.at[s];
        ens_indices needs = {0};
        if (!step->tasks.count)
            continue;
        if (cli_missing_count(step))
            ENS_TRY(cli_step_needs(plan, s, &scratch, &needs));
        printf("%-20s %7zu %7zu", step->name, step->tasks.count, cli_missing_count(step));
        for (size_t i = 0; i < needs.count; i++)
            printf("%s %s", i ? "," : " ", plan->steps.at[needs.at[i]].name);
        printf("\n");
    }
    return ENSUE_OK;
}
