// `ensue submit`, and `ensue task`, which is what it has the nodes run.
#include "cli/farm/farm.h"

#include "cli/paths.h"
#include "formats/system/file.h"
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 40 };
static const char SHOT_COPY[] = "shot.yaml";

cli_resources cli_step_resources(const cli_farm *farm, const cli_step *step) {
    const cli_resources own = farm->simulation, usual = farm->task;
    if (!step->is_simulation)
        return usual;
    return (cli_resources){own.cpus ? own.cpus : usual.cpus,
                           own.minutes ? own.minutes : usual.minutes,
                           isnan(own.memory) ? usual.memory : own.memory};
}

// `work` is the digest of all the tasks, and `missing` of those that are listed.
static json_t *list_tasks(const cli_plan *plan, cli_digest *work, cli_digest *missing) {
    json_t *steps = json_object();
    for (const cli_step *step = plan->steps.at; step < plan->steps.at + plan->steps.count; step++) {
        json_t *ids = json_array();
        for (size_t i = 0; i < step->tasks.count; i++) {
            const cli_task *task = step->tasks.at[i];
            *work = cli_digest_text(*work, task->id);
            if (!task->is_missing)
                continue;
            *missing = cli_digest_text(*missing, task->id);
            ens_json_append(&ids, json_string(task->id));
        }
        ens_json_set(&steps, step->name, ids);
    }
    return json_pack("{si so}", "version", CLI_PLAN_VERSION, "steps", steps);
}

// Writes nothing.
static ensue_status prepare_submission(cli_plan *plan, cli_submission *submission) {
    ensue_context *context = plan->context;
    ens_arena *arena = plan->arena;
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return ens_fail(context, ENSUE_FAILED, "this program has been replaced; start it again");
    const char *cache = ens_format(arena, "%s/", plan->cache);
    char *name = ens_path_stem(arena, plan->file.path);
    ENS_TRY(cache && name ? cli_path_absolute(context, arena, cache, &cache) : ENSUE_NO_MEMORY);
    *submission =
        (cli_submission){plan, ens_format(arena, "%.*s", LONGEST_NAME, cli_plain_name(name)),
                         .program = ens_format(arena, "%s", program)};
    // The copy's paths depend on how deep its folder is, and not on its name.
    const char *place = ens_format(arena, "%sfarm/%s", cache, SHOT_COPY);
    ENS_TRY(place ? cli_shot_format(context, arena, &plan->file, place, &submission->shot)
                  : ENSUE_NO_MEMORY);
    cli_digest work = cli_digest_text(0, cache);
    cli_digest missing = cli_digest_bytes(0, submission->shot.at, submission->shot.count);
    submission->tasks = cli_json_keep(arena, list_tasks(plan, &work, &missing));
    const char *folder = cli_plan_folder(plan, "farm", missing);
    if (!submission->tasks || !folder)
        return ENSUE_NO_MEMORY;
    submission->mark = ens_format(arena, "ensue-%016" PRIx64, work);
    submission->folder = ens_format(arena, "%s%s", cache, folder);
    submission->list = ens_format(arena, "%s%s/plan.json", cache, folder);
    return ens_arena_status(arena);
}

ensue_status cli_submission_write(const cli_submission *submission) {
    ENS_SCRATCH(scratch);
    ensue_context *context = submission->plan->context;
    const char *copy = ens_path_beside(&scratch, submission->list, SHOT_COPY);
    ENS_TRY(copy ? ens_write_file(context, copy, submission->shot.at, submission->shot.count)
                 : ENSUE_NO_MEMORY);
    return cli_json_write(context, submission->list, json_incref(submission->tasks));
}

ensue_status cli_run_submit(ensue_context *context, ens_arena *arena, cli_call *call) {
    const cli_options *options = &call->options;
    cli_shot_file file;
    ENS_TRY(cli_read_shot_call(context, arena, call, &file));
    if (options->save)
        return cli_save_shot(context, call, &file);
    if (options->openjd && !ens_path_has_extension(options->openjd, ".json"))
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "--openjd %s: the template is JSON; end its name in .json",
                        options->openjd);
    cli_plan *plan;
    ENS_TRY(cli_plan_create(context, arena, &file, NULL, false, &plan));
    ENS_TRY(cli_find_missing(plan));
    if (options->dry_run)
        ENS_TRY(cli_plan_print(plan));
    size_t missing = 0;
    for (size_t s = 0; s < plan->steps.count; s++)
        missing += cli_missing_count(&plan->steps.at[s]);
    if (!missing) {
        cli_say(call->terminal, "nothing is missing, so there is no job");
        return ENSUE_OK;
    }
    cli_submission submission;
    ENS_TRY(prepare_submission(plan, &submission));
    if (!options->openjd)
        return cli_submit_to_slurm(&submission, options, call->terminal);
    if (options->dry_run)
        return ENSUE_OK;
    ENS_TRY(cli_submission_write(&submission));
    ENS_TRY(cli_write_openjd(&submission, options->openjd));
    cli_say(call->terminal, "wrote %s", options->openjd);
    return ENSUE_OK;
}

static ensue_status read_task_id(ensue_context *context, ens_arena *arena, const ens_names *words,
                                 const char **id) {
    if (words->count != 3)
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "task takes PLAN.json STEP INDEX, as ensue submit gives them");
    ens_bytes bytes;
    ENS_TRY(ens_read_file(context, arena, words->at[0], &bytes));
    json_t *list = cli_json_keep(arena, json_loadb((const char *)bytes.at, bytes.count, 0, NULL));
    if (json_integer_value(json_object_get(list, "version")) != CLI_PLAN_VERSION)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s is not a plan of version %d; submit the shot again", words->at[0],
                        CLI_PLAN_VERSION);
    char *end;
    const size_t index = strtoul(words->at[2], &end, 10);
    const json_t *ids = json_object_get(json_object_get(list, "steps"), words->at[1]);
    *id = end > words->at[2] && !*end ? json_string_value(json_array_get(ids, index)) : NULL;
    return *id ? ENSUE_OK
               : ens_fail(context, ENSUE_BAD_SETTING, "%s has no task %s in a step %s; look in it",
                          words->at[0], words->at[2], words->at[1]);
}

ensue_status cli_run_task(ensue_context *context, ens_arena *arena, cli_call *call) {
    const char *id;
    ENS_TRY(read_task_id(context, arena, &call->scenes, &id));
    const char *copy = ens_path_beside(arena, call->scenes.at[0], SHOT_COPY);
    const char *cache = ens_path_beside(arena, call->scenes.at[0], "..");
    ENS_TRY(ens_arena_status(arena));
    cli_shot_file file;
    cli_plan *plan;
    ENS_TRY(cli_shot_read(context, arena, copy, &file));
    ENS_TRY(cli_plan_create(context, arena, &file, cache, false, &plan));
    for (const cli_step *step = plan->steps.at; step < plan->steps.at + plan->steps.count; step++)
        for (size_t i = 0; i < step->tasks.count; i++) {
            cli_task *task = step->tasks.at[i];
            if (strcmp(task->id, id) != 0)
                continue;
            ENS_TRY(cli_task_check(context, task));
            if (task->is_missing)
                ENS_TRY(cli_task_do(plan, task));
            cli_say(call->terminal, "%s, frames %d to %d: %s", step->name, task->first, task->last,
                    task->is_new ? "made" : "cached");
            return ENSUE_OK;
        }
    return ens_fail(context, ENSUE_FAILED,
                    "an input or Ensue itself is not what it was when %s was submitted; submit the "
                    "shot again",
                    call->scenes.at[0]);
}
