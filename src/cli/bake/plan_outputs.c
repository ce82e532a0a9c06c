// The steps that follow the stages: scene files, pictures and the report.
#include "cli/bake/planning.h"

#include "cli/output.h"
#include "cli/paths.h"
#include "formats/system/file.h"
#include "preview/options.h"
#include "preview/preview.h"
#include "preview/sink.h"
#include <string.h>

typedef struct output_steps {
    size_t sequences, files, framing, render, pictures, report;
} output_steps;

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
    const char *prefix = cli_prefix_in(plan, "output", cli_digest_text(digest, place));
    cli_tasks *list = task.take && task.kind != CLI_REPORT ? &task.take->tasks : NULL;
    task.first = plan->shot.first;
    task.last = plan->shot.last;
    return task.kind != CLI_REPORT && ens_path_is_sequence(task.path)
               ? cli_add_blocks(plan, step, prefix, task, list)
               : cli_add_task(plan, step, prefix, task, list);
}

static ensue_status plan_scene_outputs(cli_plan *plan, cli_take *take, const output_steps *steps) {
    const cli_options *options = &take->settings->options;
    const double choices[] = {options->result_only, take->last ? 0 : options->subdivide};
    cli_digest digest = take->last ? take->last->identity : plan->input_identity;
    digest = cli_digest_bytes(cli_digest_frames(digest, &plan->shot), choices, sizeof choices);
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

// One survey serves all the takes that show the same field.
static ensue_status plan_framing(cli_plan *plan, cli_take *take, size_t step, cli_digest digest) {
    const ens_settings *pictures = &take->settings->pictures;
    for (size_t i = 0; i < pictures->assignments.count; i++)
        if (strcmp(pictures->assignments.at[i].parameter->name, "color") == 0)
            digest = cli_digest_text(digest, pictures->assignments.at[i].text);
    const char *prefix = cli_prefix_in(plan, "framing", digest);
    for (const cli_take *earlier = plan->takes.at; prefix && earlier < take; earlier++)
        if (strncmp(earlier->framing->id, prefix, strlen(prefix)) == 0) {
            take->framing = earlier->framing;
            return ENSUE_OK;
        }
    const cli_task task = {CLI_FRAME, NULL, take, plan->shot.first, plan->shot.last};
    ENS_TRY(cli_add_task(plan, step, prefix, task, &take->tasks));
    take->framing = take->tasks.at[take->tasks.count - 1];
    return ENSUE_OK;
}

static ensue_status plan_render(cli_plan *plan, cli_take *take, size_t step, cli_digest framing,
                                bool only_sheets) {
    static const char *const NOT_IN_A_FRAME[] = {"tiles", NULL};
    const cli_digest digest =
        cli_digest_settings(cli_digest_bytes(framing, &take->identity, sizeof take->identity),
                            &take->settings->pictures, NOT_IN_A_FRAME);
    const char *prefix = cli_prefix_in(plan, "pictures", digest);
    take->frames = prefix ? ens_format(plan->arena, "%s/%s####.png", plan->cache, prefix) : NULL;
    if (!take->frames)
        return ENSUE_NO_MEMORY;
    for (const cli_take *earlier = plan->takes.at; earlier < take; earlier++)
        if (strcmp(earlier->frames, take->frames) == 0)
            return ENSUE_OK;
    cli_task task = {CLI_RENDER, NULL, take, plan->shot.first, plan->shot.last, take->frames};
    if (!only_sheets)
        return cli_add_blocks(plan, step, prefix, task, &take->tasks);
    const int tiles = (int)fmin((double)plan->tiles, (double)ens_shot_frame_count(&plan->shot));
    for (int tile = 0; tile < tiles; tile++) {
        task.first = task.last = ens_tile_frame(&plan->shot, tile, tiles);
        ENS_TRY(cli_add_task(plan, step, prefix, task, &take->tasks));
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
        ENS_TRY(cli_blame(plan->context, &plan->file.pictures,
                          check_picture_settings(plan, &take->settings->pictures)));
        ENS_TRY(plan_framing(plan, take, steps->framing, framing));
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

ensue_status cli_plan_outputs(cli_plan *plan, size_t after) {
    const cli_options *options = &plan->takes.at[0].settings->options;
    if (!options->outputs.count && !options->report)
        return ens_fail(plan->context, ENSUE_BAD_SETTING,
                        "%s has nothing to write; add \"outputs: result.glb\", or give -o",
                        plan->file.path);
    ENS_TRY(cli_check_outputs(plan->context, &options->outputs, options->report, &plan->shot));
    output_steps steps;
    ENS_TRY(cli_add_step(plan, (cli_step){"files", .after = after}, &steps.files));
    ENS_TRY(cli_add_step(plan, (cli_step){"sequences", .after = after}, &steps.sequences));
    ENS_TRY(cli_add_step(plan, (cli_step){"framing", .after = after}, &steps.framing));
    ENS_TRY(cli_add_step(plan, (cli_step){"render", .after = steps.framing}, &steps.render));
    ENS_TRY(cli_add_step(plan, (cli_step){"pictures", .after = steps.render}, &steps.pictures));
    ENS_TRY(cli_add_step(plan, (cli_step){"report", .after_all = true}, &steps.report));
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
