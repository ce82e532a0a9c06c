// `ensue demo`: writes a generated scene, then runs its shot file as an ordinary command.
#include "cli/input.h"
#include "cli/shot/shot_file.h"
#include "formats/formats.h"
#include <stdio.h>
#include <string.h>

static const char FIRST_DEMO[] = "chop";

static const struct {
    const char *name, *text;
} EXAMPLES[] = {
#include "examples.inc"
};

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

ensue_status cli_write_demo_scene(ensue_context *context, const char *name, const char *path) {
    ENS_SCRATCH(scratch);
    const ens_sample *sample;
    ENS_TRY(find_sample(context, name, &sample));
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

static ensue_status read_example(ensue_context *context, ens_arena *arena, const char *name,
                                 cli_shot_file *file) {
    const char *text = "";
    for (size_t i = 0; i < ENS_COUNT(EXAMPLES); i++)
        text = strcmp(EXAMPLES[i].name, name) == 0 ? EXAMPLES[i].text : text;
    ENS_TRY(cli_shot_parse(context, arena, name, (const uint8_t *)text, strlen(text), file));
    if (file->stages.count != 1)
        return ens_fail(context, ENSUE_FAILED, "examples/%s.yaml must have one effect", name);
    return ENSUE_OK;
}

static ensue_status add_flag(ens_arena *arena, const cli_entry *entry, const char *text,
                             ens_names *command) {
    const char *name = entry->parameter->name;
    if (entry->parameter->type == ENS_BOOL)
        return ENS_PUSH(arena, *command,
                        ens_format(arena, "--%s%s", strcmp(text, "true") == 0 ? "" : "no-", name));
    ENS_TRY(ENS_PUSH(arena, *command,
                     strcmp(name, "outputs") == 0 ? "-o" : ens_format(arena, "--%s", name)));
    return ENS_PUSH(arena, *command,
                    entry->target ? ens_format(arena, "%s=%s", entry->target, text) : text);
}

static ensue_status add_flags(ens_arena *arena, const cli_section *section, bool with_outputs,
                              ens_names *command) {
    for (size_t i = 0; i < section->entries.count; i++) {
        const cli_entry *entry = &section->entries.at[i];
        const char *name = entry->parameter->name;
        if (strcmp(name, "demo") == 0 || (strcmp(name, "outputs") == 0 && !with_outputs))
            continue;
        for (size_t t = 0; t < entry->values.at[0].count; t++)
            ENS_TRY(add_flag(arena, entry, entry->values.at[0].at[t], command));
    }
    return ens_arena_status(arena);
}

ensue_status cli_prepare_demo(ensue_context *context, ens_arena *arena, ens_names *words) {
    bool named = words->count > 1 && words->at[1][0] != '-';
    const ens_sample *sample;
    ENS_TRY(find_sample(context, named ? words->at[1] : FIRST_DEMO, &sample));
    const char *input = ens_format(arena, "out/%s-input.glb", sample->name);
    ENS_TRY(ens_arena_status(arena));

    cli_shot_file file;
    ENS_TRY(read_example(context, arena, sample->name, &file));
    ens_names command = {0};
    ENS_TRY(ENS_PUSH(arena, command, file.stages.at[0].effect->name));
    ENS_TRY(ENS_PUSH(arena, command, input));
    const cli_section *const sections[] = {file.stages.at, &file.pictures, &file.top};
    for (size_t i = 0; i < ENS_COUNT(sections); i++)
        ENS_TRY(add_flags(arena, sections[i], !names_an_output(words), &command));
    for (size_t i = 1 + named; i < words->count; i++)
        ENS_TRY(ENS_PUSH(arena, command, words->at[i]));
    *words = command;

    cli_call call; // parsed now so that a mistyped flag writes nothing
    ENS_TRY(cli_parse(context, arena, &command, &call));
    if (call.wants_help)
        return ENSUE_OK;
    for (size_t i = 0; i < command.count && !call.options.quiet; i++)
        fprintf(stderr, "%s%s%c", i ? "" : "ensue ", command.at[i],
                i + 1 < command.count ? ' ' : '\n');
    return cli_write_demo_scene(context, sample->name, input);
}
