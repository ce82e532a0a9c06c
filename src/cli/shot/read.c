// A shot file's tree into its sections.
#include "cli/shot/shot_file.h"

#include "formats/formats.h"
#include "formats/system/file.h"
#include <string.h>
#include <sys/stat.h>

enum { MOST_STAGES = 32, MOST_ENTRIES = 2000, LONGEST_NAME = 32 };

typedef struct reading {
    ensue_context *context;
    ens_arena *arena;
    cli_shot_file *file;
} reading;

#define FAIL(r, node, format, ...)                                                                 \
    ens_fail((r)->context, ENSUE_BAD_INPUT, "%s:%zu: " format, (r)->file->path, (node)->line,      \
             __VA_ARGS__)

static const cli_node *key_at(const cli_node *mapping, size_t i) {
    return mapping->items.at[2 * i];
}
static const cli_node *value_at(const cli_node *mapping, size_t i) {
    return mapping->items.at[2 * i + 1];
}
static size_t pair_count(const cli_node *node) {
    return node->kind == CLI_MAPPING ? node->items.count / 2 : 0;
}

static const char *origin_of(const reading *r, const cli_node *node) {
    return ens_format(r->arena, "%s:%zu", r->file->path, node->line);
}

static ensue_status expect_keys(const reading *r, const cli_node *key, const cli_node *value) {
    if (value->kind == CLI_MAPPING || value->kind == CLI_NOTHING)
        return ENSUE_OK;
    return FAIL(r, key, "%s holds lines of \"key: value\"; indent them under it, with no dashes",
                key->text);
}

// Where a key belongs that was put in another section; NULL if nowhere.
static const char *proper_place(const cli_shot_file *file, const char *key) {
    if (cli_section_key(&file->top, key))
        return "at the top level";
    if (cli_section_key(&file->pictures, key))
        return "under \"pictures\"";
    if (cli_section_key(&file->farm, key))
        return "under \"farm\"";
    cli_command command;
    for (size_t i = 0; cli_command_at(i, &command); i++)
        if (command.effect && ens_parameter_find(command.effect->parameters, key))
            return "under an effect that has it";
    return NULL;
}

static ensue_status fail_unknown(const reading *r, const cli_section *section,
                                 const cli_node *key) {
    static const char *const OF_TOP[] = {"version", "effects", "pictures", "farm"};
    static const char *const OF_STAGE[] = {"name", "overrides"};
    ENS_SCRATCH(scratch);
    ens_names known = {0};
    for (size_t i = 0; !section->name && i < ENS_COUNT(OF_TOP); i++)
        ENS_TRY(ENS_PUSH(&scratch, known, OF_TOP[i]));
    for (size_t i = 0; i < section->keys.count; i++)
        ENS_TRY(ENS_PUSH(&scratch, known, section->keys.at[i]->name));
    for (size_t i = 0; section->effect && i < ENS_COUNT(OF_STAGE); i++)
        ENS_TRY(ENS_PUSH(&scratch, known, OF_STAGE[i]));
    const char *owner = section->effect ? section->effect->name
                        : section->name ? section->name
                                        : "a shot";
    const char *nearest = ens_nearest_word(key->text, &known);
    const char *place = proper_place(r->file, key->text);
    if (nearest && strcmp(nearest, key->text) == 0)
        return FAIL(r, key, "\"%s\" cannot go under \"overrides\"; indent it less", key->text);
    if (place)
        return FAIL(r, key, "%s has no key \"%s\"; it goes %s", owner, key->text, place);
    if (nearest)
        return FAIL(r, key, "%s has no key \"%s\"; did you mean \"%s\"?", owner, key->text,
                    nearest);
    return FAIL(r, key, "%s has no key \"%s\"; choose from %s", owner, key->text,
                ens_join_names(&scratch, &known));
}

static ensue_status read_entry(const reading *r, cli_section *section, const char *target,
                               const cli_node *key, const cli_node *value) {
    cli_entry entry = {cli_section_key(section, key->text), target, .origin = origin_of(r, key),
                       .beside = r->file->path};
    ENS_TRY(ens_arena_status(r->arena));
    if (!entry.parameter)
        return fail_unknown(r, section, key);
    if (section->entries.count == MOST_ENTRIES)
        return FAIL(r, key, "a stage has at most %d values; use globs in its overrides",
                    MOST_ENTRIES);
    const ensue_status status = cli_entry_read(r->context, r->arena, section, value, &entry);
    ENS_TRY(status == ENSUE_BAD_SETTING ? ENSUE_BAD_INPUT : status);
    return ENS_PUSH(r->arena, section->entries, entry);
}

static ensue_status read_entries(const reading *r, cli_section *section, const char *target,
                                 const cli_node *key, const cli_node *value) {
    ENS_TRY(expect_keys(r, key, value));
    for (size_t i = 0; i < pair_count(value); i++)
        ENS_TRY(read_entry(r, section, target, key_at(value, i), value_at(value, i)));
    return ENSUE_OK;
}

// A list of mappings lets a name come twice, where their order matters.
static ensue_status read_overrides(const reading *r, cli_section *stage, const cli_node *key,
                                   const cli_node *value) {
    const bool is_list = value->kind == CLI_LIST;
    for (size_t m = 0; m < (is_list ? value->items.count : 1); m++) {
        const cli_node *names = is_list ? value->items.at[m] : value;
        ENS_TRY(expect_keys(r, key, names));
        for (size_t i = 0; i < pair_count(names); i++)
            ENS_TRY(read_entries(r, stage, key_at(names, i)->text, key_at(names, i),
                                 value_at(names, i)));
    }
    return ENSUE_OK;
}

static ensue_status read_name(const reading *r, cli_section *stage, const cli_node *key,
                              const cli_node *value) {
    static const char LETTERS[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    stage->name = value->kind == CLI_TEXT ? value->text : "";
    const size_t length = strspn(stage->name, LETTERS);
    if (length && length <= LONGEST_NAME && !stage->name[length])
        return ENSUE_OK;
    return FAIL(r, key, "a stage's name is 1 to %d letters, digits, _ and -", LONGEST_NAME);
}

static ensue_status add_stage(const reading *r, const cli_node *name) {
    ENS_SCRATCH(scratch);
    ens_names known = {0};
    cli_command command;
    for (size_t i = 0; cli_command_at(i, &command) && command.effect; i++) {
        if (strcmp(command.name, name->text) == 0)
            return cli_shot_add_stage(r->arena, r->file, command.effect);
        ENS_TRY(ENS_PUSH(&scratch, known, command.name));
    }
    const char *nearest = ens_nearest_word(name->text, &known);
    if (nearest)
        return FAIL(r, name, "there is no effect \"%s\"; did you mean \"%s\"?", name->text,
                    nearest);
    return FAIL(r, name, "there is no effect \"%s\"; choose from %s", name->text,
                ens_join_names(&scratch, &known));
}

static ensue_status read_stage_keys(const reading *r, cli_section *stage, const cli_node *effect,
                                    const cli_node *keys) {
    ENS_TRY(expect_keys(r, effect, keys));
    for (size_t i = 0; i < pair_count(keys); i++) {
        const cli_node *key = key_at(keys, i), *value = value_at(keys, i);
        ENS_TRY(strcmp(key->text, "name") == 0        ? read_name(r, stage, key, value)
                : strcmp(key->text, "overrides") == 0 ? read_overrides(r, stage, key, value)
                                                      : read_entry(r, stage, NULL, key, value));
    }
    return ENSUE_OK;
}

static ensue_status read_stage(const reading *r, const cli_node *item) {
    if (item->kind != CLI_TEXT && pair_count(item) != 1)
        return FAIL(r, pair_count(item) ? key_at(item, 1) : item, "%s",
                    "each dash takes one effect, such as \"- chop:\"; indent its settings further "
                    "than its name");
    const cli_node *effect = item->kind == CLI_TEXT ? item : key_at(item, 0);
    ENS_TRY(add_stage(r, effect));
    cli_section *stage = &r->file->stages.at[r->file->stages.count - 1];
    stage->origin = origin_of(r, effect);
    if (item->kind == CLI_MAPPING)
        ENS_TRY(read_stage_keys(r, stage, effect, value_at(item, 0)));
    const cli_section *other;
    for (size_t i = 1; (other = cli_shot_section(r->file, i)); i++)
        if (other != stage && strcmp(other->name, stage->name) == 0)
            return FAIL(r, effect, "\"%s\" is taken; give this stage a \"name\" of its own",
                        stage->name);
    return ens_arena_status(r->arena);
}

static ensue_status read_effects(const reading *r, const cli_node *key, const cli_node *value) {
    if (value->kind != CLI_LIST && value->kind != CLI_NOTHING)
        return FAIL(r, key, "%s is a list; start each with a dash, as in \"- chop:\"", key->text);
    if (value->items.count > MOST_STAGES)
        return FAIL(r, key, "there are more than %d effects; split the shot", MOST_STAGES);
    for (size_t i = 0; i < value->items.count; i++)
        ENS_TRY(read_stage(r, value->items.at[i]));
    return ENSUE_OK;
}

// Before all else, since a later version may have keys that this one does not know.
static ensue_status check_version(const reading *r, const cli_node *root, bool *is_stated) {
    for (size_t i = 0; i < pair_count(root); i++) {
        if (strcmp(key_at(root, i)->text, "version") != 0)
            continue;
        const cli_node *value = value_at(root, i);
        double version = 0;
        const char *rest = value->kind == CLI_TEXT ? ens_read_number(value->text, &version) : NULL;
        *is_stated = true;
        if (rest && !*rest && version > CLI_SHOT_VERSION)
            return FAIL(r, value,
                        "this is a shot file of version %s, and this Ensue reads version %d; use a "
                        "later Ensue",
                        value->text, CLI_SHOT_VERSION);
        if (!rest || *rest || version != CLI_SHOT_VERSION)
            return FAIL(r, key_at(root, i), "the version is the format's; write \"version: %d\"",
                        CLI_SHOT_VERSION);
    }
    return ENSUE_OK;
}

static ensue_status read_shot(ensue_context *context, ens_arena *arena, const char *path,
                              const cli_node *root, cli_shot_file *file) {
    const reading r = {context, arena, file};
    bool has_version = false;
    ENS_TRY(cli_shot_create(arena, path, file));
    ENS_TRY(check_version(&r, root, &has_version));
    for (size_t i = 0; i < pair_count(root); i++) {
        const cli_node *key = key_at(root, i), *value = value_at(root, i);
        if (strcmp(key->text, "effects") == 0)
            ENS_TRY(read_effects(&r, key, value));
        else if (strcmp(key->text, file->pictures.name) == 0)
            ENS_TRY(read_entries(&r, &file->pictures, NULL, key, value));
        else if (strcmp(key->text, file->farm.name) == 0)
            ENS_TRY(read_entries(&r, &file->farm, NULL, key, value));
        else if (strcmp(key->text, "version") != 0)
            ENS_TRY(read_entry(&r, &file->top, NULL, key, value));
    }
    return has_version ? ENSUE_OK
                       : FAIL(&r, root, "a shot file states its format; add \"version: %d\"",
                              CLI_SHOT_VERSION);
}

// Editors differ on how wide a tab is. A file must say the same at each width that makes a valid
// shot of it. If none does, the complaint is that of the last width tried.
ensue_status cli_shot_parse(ensue_context *context, ens_arena *arena, const char *path,
                            const uint8_t *bytes, size_t size, cli_shot_file *file) {
    static const size_t TAB_WIDTHS[] = {2, 8, 4};
    const size_t tries = size && memchr(bytes, '\t', size) ? ENS_COUNT(TAB_WIDTHS) : 1;
    const cli_node *valid = NULL;
    ensue_status status = ENSUE_OK;
    for (size_t i = 0; i < tries; i++) {
        const cli_node *root = NULL;
        status = cli_yaml_parse(context, arena, path, bytes, size, TAB_WIDTHS[i], &root);
        if (status == ENSUE_OK)
            status = read_shot(context, arena, path, root, valid ? &(cli_shot_file){0} : file);
        if (status == ENSUE_BAD_INPUT)
            continue;
        ENS_TRY(status);
        const size_t line = valid ? cli_yaml_difference(valid, root) : 0;
        if (line)
            return ens_fail(context, ENSUE_BAD_INPUT,
                            "%s:%zu: what this belongs to depends on the width of a tab; indent "
                            "with spaces",
                            path, line);
        valid = root;
    }
    if (valid || !size || !memmem(bytes, size, "\n\t", 2))
        return valid ? ENSUE_OK : status;
    return ens_fail(context, status, "%s (a tab was taken as 4 spaces)",
                    ensue_context_message(context, status));
}

ensue_status cli_shot_read(ensue_context *context, ens_arena *arena, const char *path,
                           cli_shot_file *file) {
    ENS_SCRATCH(scratch);
    struct stat about;
    const bool exists = stat(path, &about) == 0;
    if (exists && S_ISREG(about.st_mode))
        ENS_TRY(ens_check_scene_file(context, path));
    if (exists && about.st_size > CLI_YAML_MOST_BYTES)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s is over 1 MB, too large for a shot file; check the path", path);
    ens_bytes bytes;
    ENS_TRY(ens_read_file(context, &scratch, path, &bytes));
    return cli_shot_parse(context, arena, path, bytes.at, bytes.count, file);
}
