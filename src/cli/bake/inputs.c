// What a plan is made from: the shot file, and the scenes that it names.
#include "cli/bake/plan.h"

#include "cli/input.h"
#include "cli/paths.h"
#include "cli/report.h"
#include "formats/system/file.h"
#include "formats/system/inputs.h"
#include <stdlib.h>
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

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// Names count as well as contents: a stem selects objects, and a number places a frame. They are
// taken from the first scene's folder, so that a project can be moved.
static ensue_status digest_files(ensue_context *context, const ens_names *scenes,
                                 size_t noted_before, cli_digest *digest) {
    ENS_SCRATCH(scratch);
    const char *first = scenes->at[0], *name;
    for (size_t i = 0; i < scenes->count; i++) {
        ENS_TRY(cli_path_from(context, &scratch, first, scenes->at[i], &name));
        *digest = cli_digest_text(*digest, name);
    }
    const ens_names read = ens_noted_inputs(context);
    ens_names names = {0};
    for (size_t i = noted_before; i < read.count; i++) {
        ENS_TRY(cli_path_from(context, &scratch, first, read.at[i], &name));
        ENS_TRY(ENS_PUSH(&scratch, names, name));
    }
    if (names.count) // another program may list them in any order
        qsort(names.at, names.count, sizeof *names.at, by_text);
    for (size_t i = 0; i < names.count; i++) {
        if (i && strcmp(names.at[i], names.at[i - 1]) == 0)
            continue;
        const char *path = ens_path_beside(&scratch, first, names.at[i]);
        *digest = cli_digest_text(*digest, names.at[i]);
        ENS_TRY(path ? cli_digest_file(context, path, digest) : ENSUE_NO_MEMORY);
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
    ENS_TRY(digest_files(context, &paths, noted, &digest));
    // The old scene's results would be kept under the new one's digest, for good.
    const char *changed = ens_changed_input(context, noted);
    if (changed)
        return ens_fail(context, ENSUE_FAILED,
                        "%s changed while it was being read; run or submit the shot again",
                        changed);
    const double reading[] = {options->loop, plan->shot.fps, options->unit, options->up};
    plan->input_identity =
        cli_digest_bytes(cli_digest_text(digest, options->clip), reading, sizeof reading);
    return ENSUE_OK;
}
