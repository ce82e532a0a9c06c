// Changing a shot from the command line: with --set, and with ordinary flags.
#include "cli/shot/shot_file.h"

#include "preview/preview.h"
#include <string.h>

static const char OVERRIDES[] = "overrides.";

static bool same_place(const cli_entry *a, const cli_entry *b) {
    return a->parameter == b->parameter &&
           (a->target && b->target ? strcmp(a->target, b->target) == 0 : a->target == b->target);
}

// An entry takes the place of the last like it, but an override goes last, where it wins. One with
// no values only removes.
static ensue_status put_entry(ens_arena *arena, cli_section *section, const cli_entry *entry) {
    size_t kept = 0, last = SIZE_MAX;
    for (size_t i = 0; i < section->entries.count; i++)
        last = same_place(&section->entries.at[i], entry) ? i : last;
    last = entry->target || !entry->values.count ? SIZE_MAX : last;
    for (size_t i = 0; i < section->entries.count; i++)
        if (i == last || !same_place(&section->entries.at[i], entry))
            section->entries.at[kept++] = i == last ? *entry : section->entries.at[i];
    section->entries.count = kept;
    return last == SIZE_MAX && entry->values.count ? ENS_PUSH(arena, section->entries, *entry)
                                                   : ENSUE_OK;
}

// What the command line says for all stages would do nothing where the file gives a stage its own.
static void clear_stages(cli_shot_file *file, const ens_parameter *key) {
    const bool is_for_first = strcmp(key->name, "subdivide") == 0;
    for (size_t s = 0; s < file->stages.count && !(s && is_for_first); s++) {
        cli_section *stage = &file->stages.at[s];
        size_t kept = 0;
        for (size_t i = 0; i < stage->entries.count; i++)
            if (stage->entries.at[i].parameter != key || stage->entries.at[i].is_for_this_run)
                stage->entries.at[kept++] = stage->entries.at[i];
        stage->entries.count = kept;
    }
}

static ensue_status put_change(ens_arena *arena, cli_shot_file *file, cli_section *section,
                               cli_entry entry) {
    entry.is_for_this_run = true;
    if (section == &file->top)
        clear_stages(file, entry.parameter);
    return put_entry(arena, section, &entry);
}

static ensue_status fail_unknown(ensue_context *context, const cli_shot_file *file,
                                 const char *origin, const char *key) {
    ENS_SCRATCH(scratch);
    ens_names whole = {0}, bare = {0}, sections = {0};
    const cli_section *section;
    for (size_t s = 0; (section = cli_shot_section(file, s)); s++) {
        if (section->name)
            ENS_TRY(ENS_PUSH(&scratch, sections, section->name));
        for (size_t i = 0; i < section->keys.count; i++) {
            const char *name = section->keys.at[i]->name;
            ENS_TRY(ENS_PUSH(&scratch, bare, name));
            if (section->name)
                ENS_TRY(
                    ENS_PUSH(&scratch, whole, ens_format(&scratch, "%s.%s", section->name, name)));
        }
    }
    ENS_TRY(ens_arena_status(&scratch));
    const char *nearest = ens_nearest_word(key, strchr(key, '.') ? &whole : &bare);
    if (nearest)
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "%s: there is no key \"%s\"; did you mean \"%s\"?", origin, key, nearest);
    return ens_fail(context, ENSUE_BAD_SETTING,
                    "%s: there is no key \"%s\"; write KEY or SECTION.KEY, the sections being %s",
                    origin, key, ens_join_names(&scratch, &sections));
}

// A key with no section is the top level's, or else that of the one section that has it.
static ensue_status find_bare(ensue_context *context, const cli_shot_file *file, const char *key,
                              cli_entry *entry, cli_section **found) {
    cli_section *section;
    for (size_t s = 0; (section = cli_shot_section(file, s)) && *found != &file->top; s++) {
        const ens_parameter *parameter = cli_section_key(section, key);
        if (parameter && *found)
            return ens_fail(context, ENSUE_BAD_SETTING, "%s could mean %s.%s or %s.%s; write which",
                            entry->origin, (*found)->name, key, section->name, key);
        if (parameter) {
            *found = section;
            entry->parameter = parameter;
        }
    }
    return ENSUE_OK;
}

// SECTION.KEY, or STAGE.overrides.NAME.KEY, where the name may have dots of its own.
static ensue_status find_dotted(ens_arena *arena, const cli_shot_file *file, const char *key,
                                cli_entry *entry, cli_section **found) {
    const size_t length = strcspn(key, ".");
    const char *rest = key + length + 1, *last = strrchr(key, '.') + 1;
    const size_t skipped = strlen(OVERRIDES);
    if (strncmp(rest, OVERRIDES, skipped) == 0 && last > rest + skipped + 1) {
        entry->target = ens_text_copy(arena, rest + skipped, (size_t)(last - 1 - rest) - skipped);
        rest = last;
    }
    cli_section *section;
    for (size_t s = 1; (section = cli_shot_section(file, s)); s++)
        if (strlen(section->name) == length && strncmp(section->name, key, length) == 0) {
            *found = section;
            entry->parameter = cli_section_key(section, rest);
        }
    return ens_arena_status(arena);
}

// Brackets make a value YAML. So do commas, where no single value could have them.
static ensue_status parse_value(ensue_context *context, ens_arena *arena, const cli_entry *entry,
                                const char *text, const cli_node **node) {
    const ens_parameter_type type = entry->parameter->type;
    const bool is_bare_list = type != ENS_VECTOR && type != ENS_TEXT && type != ENS_NAMES &&
                              strchr(text, ',') && !strpbrk(text, ":[{");
    if (!is_bare_list && *text != '[' && *text != '{') {
        *node = ens_copy(arena, &(cli_node){CLI_TEXT, .text = text}, 1, sizeof **node);
        return ens_arena_status(arena);
    }
    const char *yaml = is_bare_list ? ens_format(arena, "[%s]", text) : text;
    ENS_TRY(ens_arena_status(arena));
    const ensue_status status =
        cli_yaml_parse(context, arena, entry->origin, (const uint8_t *)yaml, strlen(yaml), 1, node);
    return status == ENSUE_BAD_INPUT ? ENSUE_BAD_SETTING : status;
}

ensue_status cli_shot_set(ensue_context *context, ens_arena *arena, cli_shot_file *file,
                          const char *setting) {
    const char *equals = strchr(setting, '=');
    if (!equals)
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "--set %s: expected KEY=VALUE, such as plates.count=200", setting);
    const char *key = ens_text_copy(arena, setting, (size_t)(equals - setting)), *text = equals + 1;
    cli_entry entry = {.origin = ens_format(arena, "--set %s", setting), .beside = file->path};
    ENS_TRY(ens_arena_status(arena));
    cli_section *section = NULL;
    ENS_TRY(strchr(key, '.') ? find_dotted(arena, file, key, &entry, &section)
                             : find_bare(context, file, key, &entry, &section));
    if (!section || !entry.parameter)
        return fail_unknown(context, file, entry.origin, key);
    equals = strrchr(text, '=');
    if (equals && !entry.target && entry.parameter->flags & ENS_PER_NAME) {
        entry.target = ens_text_copy(arena, text, (size_t)(equals - text));
        text = equals + 1;
        ENS_TRY(ens_arena_status(arena));
    }
    if (*text) {
        const cli_node *node;
        ENS_TRY(parse_value(context, arena, &entry, text, &node));
        ENS_TRY(cli_entry_read(context, arena, section, node, &entry));
    }
    return put_change(arena, file, section, entry);
}

static ensue_status put_texts(ens_arena *arena, cli_shot_file *file, cli_section *section,
                              const char *key, const char *target, ens_names texts) {
    cli_entry entry = {cli_section_key(section, key), target, .beside = ""};
    ENS_TRY(ENS_PUSH(arena, entry.values, texts));
    return put_change(arena, file, section, entry);
}

// The texts of the flag at `place`: with those before it, if it may be repeated.
static ensue_status gather_texts(ens_arena *arena, const ens_settings *flags, size_t place,
                                 ens_names *texts) {
    const ens_parameter *flag = flags->assignments.at[place].parameter;
    for (size_t i = flag->type == ENS_NAMES ? 0 : place; i <= place; i++)
        if (flags->assignments.at[i].parameter == flag)
            ENS_TRY(ENS_PUSH(arena, *texts, flags->assignments.at[i].text));
    return ENSUE_OK;
}

ensue_status cli_shot_take_flags(ens_arena *arena, const cli_call *call, cli_shot_file *file) {
    cli_section *stage = NULL;
    if (call->command.effect) {
        ENS_TRY(cli_shot_add_stage(arena, file, call->command.effect));
        stage = &file->stages.at[file->stages.count - 1];
    }
    if (!call->command.operands)
        ENS_TRY(put_texts(arena, file, &file->top, "inputs", NULL, call->scenes));
    for (const ens_settings *flags = call->settings;
         flags < call->settings + call->command.group_count; flags++)
        for (size_t i = 0; i < flags->assignments.count; i++) {
            const ens_assignment *flag = &flags->assignments.at[i];
            const char *key = flag->parameter->name;
            key = strcmp(key, "output") == 0 ? "outputs" : key;
            cli_section *section = flags->table == &ens_preview_parameters ? &file->pictures
                                   : stage && cli_section_key(stage, key)  ? stage
                                                                           : &file->top;
            if (!cli_section_key(section, key))
                continue; // such as --threads, which is no part of a shot
            ens_names texts = {0};
            ENS_TRY(gather_texts(arena, flags, i, &texts));
            ENS_TRY(put_texts(arena, file, section, key, flag->target, texts));
        }
    return ENSUE_OK;
}
