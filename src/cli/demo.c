// `ensue demo`: writes a generated scene, then runs an ordinary command on that file.
#include "cli/input.h"
#include "formats/formats.h"
#include <stdio.h>
#include <string.h>

static const char FIRST_DEMO[] = "chop";

static ensue_status find_sample(ensue_context *context, const char *name,
                                const ens_sample **sample) {
    ENS_SCRATCH(scratch);
    ens_names known = {0};
    for (size_t i = 0; (*sample = cli_sample_at(i)); i++) {
        if (strcmp((*sample)->name, name) == 0)
            return ENSUE_OK;
        ENS_TRY(ENS_PUSH(&scratch, known, (*sample)->name));
    }
    return ens_fail(context, ENSUE_BAD_SETTING, "there is no demo \"%s\"; choose from %s", name,
                    ens_join_names(&scratch, &known));
}

static ensue_status write_sample(ensue_context *context, const ens_sample *sample,
                                 const char *path) {
    ENS_SCRATCH(scratch);
    ens_scene scene = {0};
    ens_shot shot;
    ENS_TRY(sample->build(context, &scratch, &scene));
    ENS_TRY(cli_default_shot(context, &scene, NAN, &shot));
    return ens_write_scene(context, path, &scene, &shot);
}

static bool names_an_output(const ens_names *words) {
    for (size_t i = 0; i < words->count; i++)
        if (strcmp(words->at[i], "-o") == 0 || strncmp(words->at[i], "--output", 8) == 0)
            return true;
    return false;
}

static ensue_status add_default_outputs(ens_arena *arena, const char *name, ens_names *command) {
    static const char *const EXTENSIONS[] = {"glb", "gif"};
    for (size_t i = 0; i < ENS_COUNT(EXTENSIONS); i++) {
        ENS_TRY(ENS_PUSH(arena, *command, "-o"));
        ENS_TRY(ENS_PUSH(arena, *command, ens_format(arena, "out/%s.%s", name, EXTENSIONS[i])));
    }
    return ens_arena_status(arena);
}

ensue_status cli_prepare_demo(ensue_context *context, ens_arena *arena, ens_names *words) {
    bool named = words->count > 1 && words->at[1][0] != '-';
    const ens_sample *sample;
    ENS_TRY(find_sample(context, named ? words->at[1] : FIRST_DEMO, &sample));
    const char *input = ens_format(arena, "out/%s-input.glb", sample->name);
    ENS_TRY(ens_arena_status(arena));

    ens_names command = {0};
    ENS_TRY(ENS_PUSH(arena, command, sample->command[0]));
    ENS_TRY(ENS_PUSH(arena, command, input));
    for (const char *const *word = sample->command + 1; *word; word++)
        ENS_TRY(ENS_PUSH(arena, command, *word));
    for (size_t i = 1 + named; i < words->count; i++)
        ENS_TRY(ENS_PUSH(arena, command, words->at[i]));
    if (!names_an_output(words))
        ENS_TRY(add_default_outputs(arena, sample->name, &command));
    *words = command;

    cli_call call; // parsed now so that a mistyped flag writes nothing
    ENS_TRY(cli_parse(context, arena, &command, &call));
    if (call.wants_help)
        return ENSUE_OK;
    for (size_t i = 0; i < command.count && !call.options.quiet; i++)
        fprintf(stderr, "%s%s%c", i ? "" : "ensue ", command.at[i],
                i + 1 < command.count ? ' ' : '\n');
    return write_sample(context, sample, input);
}
