// The steps that bake the stages.
#include "cli/bake/planning.h"

#include "cli/input.h"
#include "cli/output.h"
#include <string.h>

static cli_digest digest_stage(const cli_plan *plan, const cli_stage *stage,
                               const char *const *left_out) {
    return cli_digest_effect(stage->before ? stage->before->identity : plan->input_identity,
                             stage->section->effect, &stage->shot, stage->settings, left_out);
}

static ensue_status add_store(cli_plan *plan, cli_stage *stage, const char **folder) {
    stage->store_key = digest_stage(plan, stage, stage->section->effect->after_simulation);
    *folder = cli_plan_folder(plan, "simulation", stage->store_key);
    stage->store = *folder ? ens_format(plan->arena, "%s/%s", plan->cache, *folder) : NULL;
    return stage->store ? ENSUE_OK : ENSUE_NO_MEMORY;
}

static ensue_status add_simulation(cli_plan *plan, cli_stage *stage, const char *folder,
                                   size_t step) {
    const cli_tasks *tasks = &plan->steps.at[step].tasks;
    for (size_t i = 0; i < tasks->count; i++)
        if (strcmp(tasks->at[i]->stage->store, stage->store) == 0 &&
            tasks->at[i]->last >= stage->shot.last) {
            stage->simulation = tasks->at[i];
            return ENSUE_OK;
        }
    const int first = (int)floor(stage->shot.start * stage->shot.fps + 1e-6);
    cli_tasks made = {0};
    ENS_TRY(cli_add_task(plan, step, ens_format(plan->arena, "%s/", folder),
                         (cli_task){CLI_SIMULATE, stage, NULL, first, stage->shot.last}, &made));
    stage->simulation = made.at[0];
    return ENSUE_OK;
}

// The blocks are in no step, since they can only be made in order. Each repeats the result's
// mesh, so where nothing can resume there is only one.
static ensue_status add_play(cli_plan *plan, cli_task all, const char *prefix, size_t step) {
    cli_stage *stage = all.stage;
    ENS_TRY(plan->is_temporary ? cli_add_task(plan, CLI_NO_STEP, prefix, all, &stage->blocks)
                               : cli_add_blocks(plan, CLI_NO_STEP, prefix, all, &stage->blocks));
    all.kind = CLI_PLAY;
    cli_tasks made = {0};
    ENS_TRY(cli_add_task(plan, step, ens_format(plan->arena, "%sall_", prefix), all, &made));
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
    stage.identity = cli_digest_frames(digest, &stage.shot);
    for (size_t i = 0; i < plan->stages.count; i++)
        if (plan->stages.at[i]->identity == stage.identity) {
            *added = plan->stages.at[i];
            return ENSUE_OK;
        }
    cli_stage *kept = *added = ens_copy(plan->arena, &stage, 1, sizeof stage);
    ENS_TRY(kept ? ENS_PUSH(plan->arena, plan->stages, kept) : ENSUE_NO_MEMORY);
    const char *store = NULL;
    if (effect->after_simulation || (effect->journal && !plan->is_temporary))
        ENS_TRY(add_store(plan, kept, &store));
    if (effect->after_simulation)
        ENS_TRY(add_simulation(plan, kept, store, step - 1));
    // A frame of a stored simulation is the same whichever others are made.
    const char *prefix =
        cli_prefix_in(plan, effect->name, effect->after_simulation ? digest : stage.identity);
    const cli_task all = {CLI_BAKE, kept, NULL, stage.shot.first, stage.shot.last};
    if (effect->journal == ENS_JOURNAL_AS_POSED)
        return add_play(plan, all, prefix, step);
    return is_per_frame(effect) ? cli_add_blocks(plan, step, prefix, all, &kept->blocks)
                                : cli_add_task(plan, step, prefix, all, &kept->blocks);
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
    if (!plan->file.stages.at[number].effect->after_simulation) { // a liquid has its velocities
        const int margin = cli_output_margin(&take->settings->options.outputs, shot);
        shot->first -= margin;
        shot->last += margin;
    }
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

ensue_status cli_plan_stage(cli_plan *plan, size_t number, size_t *step) {
    const cli_section *section = &plan->file.stages.at[number];
    const char *simulate = ens_format(plan->arena, "%s.simulate", section->name);
    const char *frames = ens_format(plan->arena, "%s.frames", section->name);
    if (section->effect->has_history)
        ENS_TRY(cli_add_step(plan, (cli_step){simulate, true, *step}, step));
    if (is_per_frame(section->effect))
        ENS_TRY(cli_add_step(plan, (cli_step){frames, false, *step}, step));
    for (cli_take *take = plan->takes.at; take < plan->takes.at + plan->takes.count; take++) {
        ens_settings *settings = &take->settings->stages[number].settings;
        cli_stage stage = {section, settings, take->last};
        ENS_TRY(
            cli_blame(plan->context, section, cli_load_maps(plan->context, plan->arena, settings)));
        ENS_TRY(cli_blame(plan->context, section, stage_shot(plan, take, number, &stage.shot)));
        ENS_TRY(add_stage(plan, stage, *step, &take->last));
    }
    return ENSUE_OK;
}
