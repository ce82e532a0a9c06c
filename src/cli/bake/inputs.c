// What a plan is made from: the shot file, and the scenes that it names.
#include "cli/bake/plan.h"

#include "cli/input.h"
#include "cli/report.h"
#include "formats/file.h"
#include "formats/inputs.h"
#include <string.h>
#include <unistd.h>

ensue_status cli_read_shot_call(ensue_context *context, ens_arena *arena, const cli_call *call,
                                cli_shot_file *file) {
    if (call->scenes.count != 1)
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "%s takes one shot file, and was also given %s; put each change after a "
                        "--set",
                        call->command.name, call->scenes.at[1]);
    ENS_TRY(cli_shot_read(context, arena, call->scenes.at[0], file));
    ENS_TRY(ens_note_input(context, file->path));
    ENS_TRY(cli_shot_take_flags(arena, call, file));
    for (size_t i = 0; i < call->options.sets.count; i++)
        ENS_TRY(cli_shot_set(context, arena, file, call->options.sets.at[i]));
    return ENSUE_OK;
}

static ensue_status generate_demo(cli_plan *plan, const char *name, cli_digest build,
                                  const char **path) {
    const char *folder = cli_plan_folder(plan, "demo", build);
    *path =
        folder ? ens_format(plan->arena, "%s/%s/%s-input.glb", plan->cache, folder, name) : NULL;
    if (!*path)
        return ENSUE_NO_MEMORY;
    return access(*path, R_OK) == 0 && !strchr(name, '/')
               ? ENSUE_OK
               : cli_write_demo_scene(plan->context, name, *path);
}

// Names count as well as contents: a stem selects objects, and a number places a frame.
static ensue_status digest_files(cli_plan *plan, size_t from, cli_digest *digest) {
    const ens_names read = ens_noted_inputs(plan->context);
    for (size_t i = from; i < read.count; i++) {
        const bool is_repeat = i > from && strcmp(read.at[i], read.at[i - 1]) == 0;
        // What is gone was a temporary conversion of a file that counts itself.
        if (is_repeat || access(read.at[i], F_OK) != 0)
            continue;
        *digest = cli_digest_text(*digest, ens_path_name(read.at[i]));
        ENS_TRY(cli_digest_file(plan->context, read.at[i], digest));
    }
    return ENSUE_OK;
}

ensue_status cli_plan_read_inputs(cli_plan *plan, const cli_options *options) {
    ensue_context *context = plan->context;
    // Only one build is sure to give the same bytes, so the program is an input too.
    cli_digest digest = CLI_CACHE_VERSION;
    ENS_TRY(cli_digest_file(context, "/proc/self/exe", &digest));
    ens_names paths = {0};
    const char *demo = NULL;
    if (options->demo) {
        ENS_TRY(generate_demo(plan, options->demo, digest, &demo));
        ENS_TRY(ENS_PUSH(plan->arena, paths, demo));
    }
    for (size_t i = 0; i < options->inputs.count; i++)
        ENS_TRY(ENS_PUSH(plan->arena, paths, options->inputs.at[i]));
    if (!paths.count)
        return ens_fail(context, ENSUE_BAD_INPUT, "%s names no scene; add \"inputs: scene.glb\"",
                        plan->file.path);

    const size_t noted = ens_noted_inputs(context).count;
    ENS_TRY(cli_read_input(context, plan->arena, &paths, options, &plan->input, &plan->shot));
    plan->reading = cli_json_keep(plan->arena, cli_report(context, NULL, &plan->shot));
    if (!plan->reading)
        return ENSUE_NO_MEMORY;
    ENS_TRY(digest_files(plan, noted, &digest));
    for (size_t i = 0; i < paths.count; i++)
        digest = cli_digest_text(digest, ens_path_name(paths.at[i]));
    const double reading[] = {options->loop, plan->shot.fps, options->unit, options->up};
    plan->input_identity =
        cli_digest_bytes(cli_digest_text(digest, options->clip), reading, sizeof reading);
    return ENSUE_OK;
}
