// The course of every command that evaluates a scene: read, apply the effect, write.
#include "cli/bake/digest.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/report.h"
#include "cli/shot/shot_file.h"
#include "cli/terminal.h"
#include "formats/formats.h"
#include "formats/system/file.h"
#include "formats/system/folder_store.h"
#include "formats/system/inputs.h"
#include "preview/preview.h"
#include "scene/spool.h"

typedef struct job {
    ensue_context *context;
    ens_arena *arena;
    cli_call *call;
    ens_scene scene;
    ens_shot shot;
    ens_names scene_outputs, pictures;
} job;

static ensue_status sort_outputs(job *j) {
    const cli_options *options = &j->call->options;
    ENS_TRY(cli_check_outputs(j->context, &options->outputs, options->report, &j->shot));
    for (size_t i = 0; i < options->outputs.count; i++) {
        const char *path = options->outputs.at[i];
        ens_names *kind = ens_is_preview_path(path) ? &j->pictures : &j->scene_outputs;
        ENS_TRY(ENS_PUSH(j->arena, *kind, path));
    }
    return ENSUE_OK;
}

// `noted` is how many files had been read before the scenes.
static ensue_status open_store(job *j, size_t noted) {
    cli_call *call = j->call;
    const ens_effect *effect = call->command.effect;
    cli_digest key = 0;
    if (effect && effect->journal) {
        ENS_TRY(
            cli_digest_inputs(j->context, &call->scenes, noted, &call->options, &j->shot, &key));
        key = cli_digest_effect(key, effect, &j->shot, cli_settings_for(call, effect->parameters),
                                NULL);
    }
    return ens_folder_store(j->arena, call->options.cache, key, &j->shot.store);
}

static ensue_status apply_effect(job *j, const ens_effect *effect) {
    ens_settings *settings = cli_settings_for(j->call, effect->parameters);
    const ens_scene *input = ens_copy(j->arena, &j->scene, 1, sizeof j->scene);
    ENS_TRY(ens_arena_status(j->arena));
    j->scene = (ens_scene){0};
    return effect->apply(j->context, j->arena, input, settings, &j->shot, &j->scene);
}

// Gives the number of frames that were computed, even on a failure.
static ensue_status compute_frames(const job *j, size_t *done) {
    size_t count = ens_shot_frame_count(&j->shot);
    for (*done = 0; *done < count;) {
        ENS_SCRATCH(scratch);
        ens_pose *poses;
        double time = ens_frame_time(&j->shot, j->shot.first + (double)*done);
        ENS_TRY(ens_scene_pose(j->context, &j->scene, time, &scratch, &poses));
        ENS_TRY(ens_progress(j->context, "frames", (double)++*done / (double)count));
    }
    return ENSUE_OK;
}

static ensue_status write_frames(job *j, const ens_shot *shot) {
    for (size_t i = 0; i < j->scene_outputs.count; i++) {
        double began = cli_timing_begins(j->context);
        ENS_TRY(ens_write_scene(j->context, j->scene_outputs.at[i], &j->scene, shot));
        cli_timing_ends(j->context, "write", began);
    }
    if (j->pictures.count) {
        double began = cli_timing_begins(j->context);
        ENS_TRY(ens_write_previews(j->context, &j->pictures, &j->scene, shot,
                                   cli_settings_for(j->call, &ens_preview_parameters)));
        cli_timing_ends(j->context, "preview", began);
    }
    return ENSUE_OK;
}

static bool simulates(const ens_scene *scene, ens_motion motion) {
    for (size_t i = 0; i < scene->objects.count; i++)
        if (scene->objects.at[i]->forward_only && scene->objects.at[i]->motion == motion)
            return true;
    return false;
}

// Whether a solve that diverges would take good frames with it, if they were written as they came.
static bool risks_frames(const job *j) {
    const ens_names *outputs = &j->call->options.outputs;
    if (outputs->count == 1 && !j->pictures.count && ens_path_is_sequence(outputs->at[0]))
        return false;
    return simulates(&j->scene, ENS_CHANGING) && j->shot.last > j->shot.first;
}

// Simulates first, and then writes as many frames as there are.
static ensue_status write_what_solves(job *j) {
    size_t done;
    const ensue_status status = compute_frames(j, &done);
    if (status != ENSUE_FAILED || !done)
        return status == ENSUE_OK ? write_frames(j, &j->shot) : status;
    const char *cause = ens_format(j->arena, "%s", ensue_context_message(j->context, status));
    ENS_TRY(ens_arena_status(j->arena));
    ens_shot kept = j->shot;
    kept.last = kept.first + (int)done - 1;
    ENS_TRY(write_frames(j, &kept));
    return ens_fail(j->context, status, "%s. The frames up to %d were written", cause, kept.last);
}

static ensue_status write_outputs(job *j) {
    const bool is_at_risk = risks_frames(j);
    const int margin = cli_output_margin(&j->scene_outputs, &j->shot);
    ens_shot kept = j->shot;
    if (simulates(&j->scene, ENS_DEFORMING)) { // a changing mesh has velocities of its own
        kept.first -= margin;
        kept.last += margin;
    }
    if (is_at_risk || margin || j->pictures.count || j->scene_outputs.count > 1)
        ENS_TRY(ens_scene_spool(j->arena, &kept, &j->scene));
    return is_at_risk ? write_what_solves(j) : write_frames(j, &j->shot);
}

ensue_status cli_run_job(ensue_context *context, ens_arena *arena, cli_call *call) {
    const cli_options *options = &call->options;
    if (options->save)
        return cli_save_call(context, arena, call);
    if (!options->outputs.count && !options->report)
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "there is nothing to write; add -o result.glb, -o sheet.png or --report");
    job *j = ENS_NEW(arena, job, 1); // the effect keeps pointers into it
    ENS_TRY(ens_arena_status(arena));
    *j = (job){context, arena, call};
    const size_t noted = ens_noted_inputs(context).count;
    ENS_TRY(cli_read_input(context, arena, &call->scenes, options, &j->scene, &j->shot));
    if (call->command.effect)
        ENS_TRY(cli_load_maps(context, arena,
                              cli_settings_for(call, call->command.effect->parameters)));
    ENS_TRY(sort_outputs(j));
    j->shot.skips_textures = options->outputs.count > 0;
    for (size_t i = 0; i < options->outputs.count; i++)
        j->shot.skips_textures &= ens_write_lacks_textures(options->outputs.at[i]);
    if (options->cache)
        ENS_TRY(open_store(j, noted));

    double began = cli_timing_begins(j->context);
    if (call->command.effect)
        ENS_TRY(apply_effect(j, call->command.effect));
    ENS_TRY(cli_choose_objects(context, arena, options, call->command.effect != NULL, &j->scene));
    cli_timing_ends(j->context, "setup", began);

    size_t done;
    ENS_TRY(options->outputs.count ? write_outputs(j) : compute_frames(j, &done));
    if (options->report)
        ENS_TRY(cli_json_write(context, options->report, cli_report(context, NULL, &j->shot)));
    for (size_t i = 0; i < options->outputs.count; i++)
        cli_say(call->terminal, "wrote %s", options->outputs.at[i]);
    return ENSUE_OK;
}
