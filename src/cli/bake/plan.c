#include "cli/bake/plan.h"

#include "cli/input.h"
#include "cli/output.h"
#include "cli/paths.h"
#include "formats/file.h"
#include "preview/options.h"
#include "preview/preview.h"
#include "preview/sink.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_TASKS = 100000 }; // of a step

// The steps that follow the stages'.
typedef struct output_steps {
    size_t sequences, files, render, pictures, report;
} output_steps;

const char *cli_plan_folder(cli_plan *plan, const char *kind, cli_digest digest) {
    const char *name = ens_format(plan->arena, "%s-%016" PRIx64, kind, digest);
    return name && ENS_PUSH(plan->arena, plan->folders, name) == ENSUE_OK ? name : NULL;
}

static ensue_status add_step(cli_plan *plan, cli_step step, size_t *number) {
    *number = plan->steps.count;
    return step.name ? ENS_PUSH(plan->arena, plan->steps, step) : ENSUE_NO_MEMORY;
}

// The task's receipt, and a baked stage's file, are called by `prefix` and the frames.
static ensue_status add_task(cli_plan *plan, size_t step, const char *prefix, cli_task task,
                             cli_tasks *list) {
    ens_arena *arena = plan->arena;
    cli_tasks *tasks = &plan->steps.at[step].tasks;
    if (tasks->count == MOST_TASKS)
        return ens_fail(plan->context, ENSUE_BAD_SETTING,
                        "%s would have more than %d tasks; write fewer frames, or raise "
                        "farm.frames-per-task",
                        plan->steps.at[step].name, MOST_TASKS);
    const char *stem = prefix ? ens_format(arena, "%s%d_%d", prefix, task.first, task.last) : NULL;
    if (!stem)
        return ENSUE_NO_MEMORY;
    task.id = ens_format(arena, "%s.json", stem);
    task.receipt = ens_format(arena, "%s/%s.json", plan->cache, stem);
    if (task.kind == CLI_BAKE)
        task.path = ens_format(arena, "%s/%s.ensue", plan->cache, stem);
    cli_task *kept = ens_copy(arena, &task, 1, sizeof task);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ENS_PUSH(arena, *tasks, kept));
    return list ? ENS_PUSH(arena, *list, kept) : ENSUE_OK;
}

// Blocks start at multiples of their length, so that a change of frames spares most of them.
static ensue_status add_blocks(cli_plan *plan, size_t step, const char *prefix, cli_task task,
                               cli_tasks *list) {
    const int length = plan->farm.frames_per_task, last = task.last;
    for (; task.first <= last; task.first = task.last + 1) {
        const int into = (task.first % length + length) % length;
        task.last = (int)fmin(last, task.first - into + length - 1);
        ENS_TRY(add_task(plan, step, prefix, task, list));
    }
    return ENSUE_OK;
}

static const char *prefix_in(cli_plan *plan, const char *kind, cli_digest digest) {
    const char *folder = cli_plan_folder(plan, kind, digest);
    return folder ? ens_format(plan->arena, "%s/", folder) : NULL;
}

// Stages

static cli_digest digest_frames(cli_digest digest, const ens_shot *shot) {
    const double frames[] = {shot->first, shot->last, shot->samples};
    return cli_digest_bytes(digest, frames, sizeof frames);
}

// All that the stage's frames depend on, but for which frames they are.
static cli_digest digest_stage(const cli_plan *plan, const cli_stage *stage,
                               const char *const *left_out) {
    const ens_shot *shot = &stage->shot;
    const double always[] = {shot->samples, shot->rest, shot->subdivide, (double)shot->seed};
    const double world[] = {shot->start,     shot->time_scale, shot->gravity.x, shot->gravity.y,
                            shot->gravity.z, shot->wind.x,     shot->wind.y,    shot->wind.z};
    cli_digest digest = stage->before ? stage->before->identity : plan->input_identity;
    digest = cli_digest_text(digest, stage->section->effect->name);
    digest = cli_digest_bytes(digest, always, sizeof always);
    if (stage->section->effect->has_history)
        digest = cli_digest_bytes(digest, world, sizeof world);
    return cli_digest_settings(digest, stage->settings, left_out);
}

static ensue_status add_simulation(cli_plan *plan, cli_stage *stage, size_t step) {
    const cli_digest digest = digest_stage(plan, stage, stage->section->effect->after_simulation);
    const char *folder = cli_plan_folder(plan, "simulation", digest);
    stage->store = folder ? ens_format(plan->arena, "%s/%s", plan->cache, folder) : NULL;
    if (!stage->store)
        return ENSUE_NO_MEMORY;
    const cli_tasks *tasks = &plan->steps.at[step].tasks;
    for (size_t i = 0; i < tasks->count; i++)
        if (strcmp(tasks->at[i]->stage->store, stage->store) == 0 &&
            tasks->at[i]->last >= stage->shot.last) {
            stage->simulation = tasks->at[i];
            return ENSUE_OK;
        }
    const int first = (int)floor(stage->shot.start * stage->shot.fps + 1e-6);
    cli_tasks made = {0};
    ENS_TRY(add_task(plan, step, ens_format(plan->arena, "%s/", folder),
                     (cli_task){CLI_SIMULATE, stage, NULL, first, stage->shot.last}, &made));
    stage->simulation = made.at[0];
    return ENSUE_OK;
}

static bool is_per_frame(const ens_effect *effect) {
    return !effect->has_history || effect->after_simulation;
}

// `step` is the stage's last.
static ensue_status add_stage(cli_plan *plan, cli_stage stage, size_t step, cli_stage **added) {
    const ens_effect *effect = stage.section->effect;
    const cli_digest digest = digest_stage(plan, &stage, NULL);
    stage.identity = digest_frames(digest, &stage.shot);
    for (size_t i = 0; i < plan->stages.count; i++)
        if (plan->stages.at[i]->identity == stage.identity) {
            *added = plan->stages.at[i];
            return ENSUE_OK;
        }
    cli_stage *kept = *added = ens_copy(plan->arena, &stage, 1, sizeof stage);
    ENS_TRY(kept ? ENS_PUSH(plan->arena, plan->stages, kept) : ENSUE_NO_MEMORY);
    if (effect->after_simulation)
        ENS_TRY(add_simulation(plan, kept, step - 1));
    // A frame of a stored simulation is the same whichever others are made.
    const char *prefix =
        prefix_in(plan, effect->name, effect->after_simulation ? digest : stage.identity);
    const cli_task all = {CLI_BAKE, kept, NULL, stage.shot.first, stage.shot.last};
    return is_per_frame(effect) ? add_blocks(plan, step, prefix, all, &kept->blocks)
                                : add_task(plan, step, prefix, all, &kept->blocks);
}

static void cover(ens_shot *shot, double time) {
    const double rounding = 1e-6;
    if (!isfinite(time))
        return;
    shot->first = (int)fmin(shot->first, floor(time * shot->fps + rounding));
    shot->last = (int)fmax(shot->last, ceil(time * shot->fps - rounding));
}

// An effect may look at its whole clip, its start and its rest pose, whichever frames are written.
// So a stage that feeds another is baked for all of those.
static ensue_status stage_shot(const cli_plan *plan, const cli_take *take, size_t number,
                               ens_shot *shot) {
    const cli_stage_settings *stages = take->settings->stages;
    ENS_TRY(cli_shot_for(plan->context, &plan->input, &stages[number].options, shot));
    for (size_t s = number + 1; s < plan->file.stages.count; s++) {
        ens_shot clip, later;
        ENS_TRY(cli_default_shot(plan->context, &plan->input, shot->fps, &clip));
        ENS_TRY(cli_shot_for(plan->context, &plan->input, &stages[s].options, &later));
        const double times[] = {ens_frame_time(shot, clip.first), ens_frame_time(shot, clip.last),
                                later.start, later.rest};
        for (size_t i = 0; i < ENS_COUNT(times); i++)
            cover(shot, times[i]);
    }
    return ENSUE_OK;
}

// `step` comes as the last before this stage, and leaves as its own last.
static ensue_status plan_stage(cli_plan *plan, size_t number, size_t *step) {
    const cli_section *section = &plan->file.stages.at[number];
    const char *simulate = ens_format(plan->arena, "%s.simulate", section->name);
    const char *frames = ens_format(plan->arena, "%s.frames", section->name);
    if (section->effect->has_history)
        ENS_TRY(add_step(plan, (cli_step){simulate, true, *step}, step));
    if (is_per_frame(section->effect))
        ENS_TRY(add_step(plan, (cli_step){frames, false, *step}, step));
    for (cli_take *take = plan->takes.at; take < plan->takes.at + plan->takes.count; take++) {
        ens_settings *settings = &take->settings->stages[number].settings;
        cli_stage stage = {section, settings, take->last};
        ENS_TRY(cli_load_maps(plan->context, plan->arena, settings));
        ENS_TRY(stage_shot(plan, take, number, &stage.shot));
        ENS_TRY(add_stage(plan, stage, *step, &take->last));
    }
    return ENSUE_OK;
}

// Outputs

// Each take of a wedge writes in a folder of its own, beside where the file would have been.
static const char *path_of_take(ens_arena *arena, const cli_take *take, const char *path) {
    const char *name = ens_path_name(path), *label = take->settings->label;
    return label ? ens_format(arena, "%.*s%s/%s", (int)(name - path), path, label, name) : path;
}

static ensue_status add_output(cli_plan *plan, size_t step, cli_task task, cli_digest digest) {
    ENS_SCRATCH(scratch);
    const char *place = ens_format(&scratch, "%s/", plan->cache);
    if (!place || !task.path)
        return ENSUE_NO_MEMORY;
    const ens_names paths = {&task.path, task.kind != CLI_REPORT};
    ENS_TRY(cli_check_outputs(plan->context, &paths, paths.count ? NULL : task.path, &plan->shot));
    ENS_TRY(cli_path_from(plan->context, &scratch, place, task.path, &place));
    const char *prefix = prefix_in(plan, "output", cli_digest_text(digest, place));
    cli_tasks *list = task.take && task.kind != CLI_REPORT ? &task.take->tasks : NULL;
    task.first = plan->shot.first;
    task.last = plan->shot.last;
    return task.kind != CLI_REPORT && ens_path_is_sequence(task.path)
               ? add_blocks(plan, step, prefix, task, list)
               : add_task(plan, step, prefix, task, list);
}

static ensue_status plan_scene_outputs(cli_plan *plan, cli_take *take, const output_steps *steps) {
    const cli_options *options = &take->settings->options;
    const double choices[] = {options->result_only, take->last ? 0 : options->subdivide};
    cli_digest digest = take->last ? take->last->identity : plan->input_identity;
    digest = cli_digest_bytes(digest_frames(digest, &plan->shot), choices, sizeof choices);
    for (size_t i = 0; i < options->objects.count; i++)
        digest = cli_digest_text(digest, options->objects.at[i]);
    take->identity = digest;
    for (size_t i = 0; i < options->outputs.count; i++) {
        const char *path = options->outputs.at[i];
        if (!ens_is_preview_path(path))
            ENS_TRY(add_output(
                plan, ens_path_is_sequence(path) ? steps->sequences : steps->files,
                (cli_task){CLI_WRITE, NULL, take, .path = path_of_take(plan->arena, take, path)},
                digest));
    }
    return ENSUE_OK;
}

// Finds a mistake in the picture's settings before any work is done. Only a stage's result can say
// whether there is something to look at.
static ensue_status check_picture_settings(cli_plan *plan, const ens_settings *given) {
    ENS_SCRATCH(scratch);
    ens_settings settings = {given->table};
    for (size_t i = 0; i < given->assignments.count; i++)
        if (strcmp(given->assignments.at[i].parameter->name, "look-at") != 0)
            ENS_TRY(ENS_PUSH(&scratch, settings.assignments, given->assignments.at[i]));
    ens_preview_options options;
    ENS_TRY(ens_read_preview_options(plan->context, &scratch, &plan->input, &settings, &options));
    plan->tiles = options.tiles;
    return ENSUE_OK;
}

static ensue_status plan_render(cli_plan *plan, cli_take *take, size_t step, cli_digest framing,
                                bool only_sheets) {
    static const char *const NOT_IN_A_FRAME[] = {"tiles", NULL};
    const cli_digest digest =
        cli_digest_settings(cli_digest_bytes(framing, &take->identity, sizeof take->identity),
                            &take->settings->pictures, NOT_IN_A_FRAME);
    const char *prefix = prefix_in(plan, "pictures", digest);
    take->frames = prefix ? ens_format(plan->arena, "%s/%s####.png", plan->cache, prefix) : NULL;
    if (!take->frames)
        return ENSUE_NO_MEMORY;
    for (const cli_take *earlier = plan->takes.at; earlier < take; earlier++)
        if (strcmp(earlier->frames, take->frames) == 0)
            return ENSUE_OK;
    cli_task task = {CLI_RENDER, NULL, take, plan->shot.first, plan->shot.last, take->frames};
    if (!only_sheets)
        return add_blocks(plan, step, prefix, task, &take->tasks);
    const int tiles = (int)fmin((double)plan->tiles, (double)ens_shot_frame_count(&plan->shot));
    for (int tile = 0; tile < tiles; tile++) {
        task.first = task.last = ens_tile_frame(&plan->shot, tile, tiles);
        ENS_TRY(add_task(plan, step, prefix, task, &take->tasks));
    }
    return ENSUE_OK;
}

// `digest` leaves as that of all the pictures.
static ensue_status plan_pictures(cli_plan *plan, const output_steps *steps, cli_digest *digest) {
    const ens_names *outputs = &plan->takes.at[0].settings->options.outputs;
    ens_names paths = {0};
    bool only_sheets = true;
    for (size_t i = 0; i < outputs->count; i++)
        if (ens_is_preview_path(outputs->at[i])) {
            only_sheets &= ens_path_has_extension(outputs->at[i], ".png") &&
                           !ens_path_is_sequence(outputs->at[i]);
            ENS_TRY(ENS_PUSH(plan->arena, paths, outputs->at[i]));
        }
    cli_digest framing = 0; // all takes share one
    for (size_t t = 0; t < plan->takes.count; t++)
        framing = cli_digest_bytes(framing, &plan->takes.at[t].identity, sizeof framing);
    *digest = 0;
    for (size_t t = 0; paths.count && t < plan->takes.count; t++) {
        cli_take *take = &plan->takes.at[t];
        ENS_TRY(check_picture_settings(plan, &take->settings->pictures));
        ENS_TRY(plan_render(plan, take, steps->render, framing, only_sheets));
        *digest = cli_digest_text(cli_digest_text(*digest, take->frames + strlen(plan->cache)),
                                  take->settings->label);
    }
    for (size_t i = 0; i < paths.count; i++)
        ENS_TRY(add_output(plan, steps->pictures,
                           (cli_task){CLI_ASSEMBLE, NULL, plan->takes.at, .path = paths.at[i]},
                           cli_digest_number(*digest, (double)plan->tiles)));
    return ENSUE_OK;
}

static ensue_status plan_outputs(cli_plan *plan, size_t after) {
    const cli_options *options = &plan->takes.at[0].settings->options;
    if (!options->outputs.count && !options->report)
        return ens_fail(plan->context, ENSUE_BAD_SETTING,
                        "%s has nothing to write; add \"outputs: result.glb\", or give -o",
                        plan->file.path);
    ENS_TRY(cli_check_outputs(plan->context, &options->outputs, options->report, &plan->shot));
    output_steps steps;
    ENS_TRY(add_step(plan, (cli_step){"files", .after = after}, &steps.files));
    ENS_TRY(add_step(plan, (cli_step){"sequences", .after = after}, &steps.sequences));
    ENS_TRY(add_step(plan, (cli_step){"render", .after = after}, &steps.render));
    ENS_TRY(add_step(plan, (cli_step){"pictures", .after = steps.render}, &steps.pictures));
    ENS_TRY(add_step(plan, (cli_step){"report", .after_all = true}, &steps.report));
    for (size_t t = 0; t < plan->takes.count; t++)
        ENS_TRY(plan_scene_outputs(plan, &plan->takes.at[t], &steps));
    cli_digest pictures;
    ENS_TRY(plan_pictures(plan, &steps, &pictures));
    for (size_t t = 0; options->report && t < plan->takes.count; t++) {
        cli_take *take = &plan->takes.at[t];
        const cli_task task = {CLI_REPORT, NULL, take,
                               .path = path_of_take(plan->arena, take, options->report)};
        ENS_TRY(add_output(plan, steps.report, task,
                           cli_digest_bytes(pictures, &take->identity, sizeof pictures)));
    }
    return ENSUE_OK;
}

static void cool(void *plan) { ens_arena_free(&((cli_plan *)plan)->warm.arena); }

ensue_status cli_plan_create(ensue_context *context, ens_arena *arena, const cli_shot_file *file,
                             const char *cache, cli_plan **plan) {
    cli_plan *made = *plan = ens_copy(arena, &(cli_plan){context, arena, *file}, 1, sizeof *made);
    if (!made)
        return ENSUE_NO_MEMORY;
    cli_takes takes;
    ENS_TRY(cli_shot_takes(context, arena, &made->file, &takes));
    for (size_t t = 0; t < takes.count; t++)
        ENS_TRY(ENS_PUSH(arena, made->takes, (cli_take){&takes.at[t]}));
    made->wedge_columns = takes.last_wedge;
    made->farm = takes.at[0].farm;
    made->cache = cache ? cache : takes.at[0].options.cache;
    const char *stem = ens_path_stem(arena, file->path);
    const char *own = stem ? ens_format(arena, "%s.cache", stem) : NULL;
    if (!made->cache && own)
        made->cache = ens_path_beside(arena, file->path, own);
    if (!made->cache)
        return ENSUE_NO_MEMORY;

    ENS_TRY(cli_plan_read_inputs(made, &takes.at[0].options));
    size_t step = CLI_NO_STEP;
    for (size_t s = 0; s < file->stages.count; s++)
        ENS_TRY(plan_stage(made, s, &step));
    ENS_TRY(plan_outputs(made, step));
    ENS_TRY(ens_arena_defer(arena, cool, made));
    return cli_find_missing(made);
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
