// What a plan is made from: the shot file, and the scenes that it names.
#include "cli/bake/plan.h"

#include "cli/input.h"
#include "cli/report.h"
#include "formats/system/file.h"
#include "formats/system/inputs.h"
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

ensue_status cli_plan_read_inputs(cli_plan *plan, const cli_options *options) {
    ensue_context *context = plan->context;
    cli_digest digest;
    ENS_TRY(cli_digest_program(context, &digest));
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
    plan->input_identity = digest;
    return cli_digest_inputs(context, &paths, noted, options, &plan->shot, &plan->input_identity);
}
