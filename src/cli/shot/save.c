// A shot as YAML.
#include "cli/shot/shot_file.h"

#include "cli/paths.h"
#include "cli/terminal.h"
#include "formats/system/file.h"
#include <stdio.h>
#include <string.h>
#include <yaml.h>

typedef struct writer {
    ensue_context *context;
    ens_arena *arena;
    const char *path;
    yaml_emitter_t emitter;
    yaml_event_t event;
    ens_bytes *text;
    ensue_status status; // of the first failure, after which nothing more is written
} writer;

static void note(writer *w, ensue_status status) {
    w->status = w->status == ENSUE_OK ? status : w->status;
}

static int keep_bytes(void *user, unsigned char *bytes, size_t size) {
    const writer *w = user;
    return ens_bytes_append(w->arena, w->text, bytes, size) == ENSUE_OK;
}

static void emit(writer *w, int is_made) {
    if (is_made && w->status != ENSUE_OK)
        yaml_event_delete(&w->event);
    else if (!is_made || !yaml_emitter_emit(&w->emitter, &w->event))
        note(w, ENSUE_NO_MEMORY);
}

static void open_mapping(writer *w, yaml_mapping_style_t style) {
    emit(w, yaml_mapping_start_event_initialize(&w->event, NULL, NULL, true, style));
}

static void close_mapping(writer *w) { emit(w, yaml_mapping_end_event_initialize(&w->event)); }

static void open_list(writer *w, yaml_sequence_style_t style) {
    emit(w, yaml_sequence_start_event_initialize(&w->event, NULL, NULL, true, style));
}

static void close_list(writer *w) { emit(w, yaml_sequence_end_event_initialize(&w->event)); }

static void put_scalar(writer *w, const char *text, yaml_scalar_style_t style) {
    const int is_made = yaml_scalar_event_initialize(&w->event, NULL, NULL, (yaml_char_t *)text,
                                                     (int)strlen(text), true, true, style);
    if (!is_made && w->status == ENSUE_OK)
        note(w, ens_fail(w->context, ENSUE_BAD_SETTING,
                         "\"%s\" is not UTF-8, so a shot file cannot hold it; rename it", text));
    emit(w, is_made);
}

static void put_word(writer *w, const char *text) { put_scalar(w, text, YAML_PLAIN_SCALAR_STYLE); }

// In quotes if any reader of YAML could take it for something other than text.
static void put_text(writer *w, const char *text) {
    static const char *const SPECIAL[] = {"",    "~", "null", "true", "false", "yes",  "no",  "on",
                                          "off", "y", "n",    "=",    "<<",    ".inf", ".nan"};
    bool is_special = !text[strspn(text, "0123456789+-._:eE")] && !strchr(text + !!*text, '-');
    double number;
    const char *rest = ens_read_number(text, &number);
    is_special |= rest && !*rest;
    for (size_t i = 0; i < ENS_COUNT(SPECIAL); i++)
        is_special |= ens_equal_ignoring_case(text, SPECIAL[i]);
    put_scalar(w, text, is_special ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE);
}

static void put_number(writer *w, double number) {
    ENS_SCRATCH(scratch);
    const char *text = "";
    double read = NAN;
    for (int digits = 15; digits <= 17 && read != number; digits++) {
        text = ens_format(&scratch, "%.*g", digits, number);
        if (!text) {
            note(w, ENSUE_NO_MEMORY);
            return;
        }
        ens_read_number(text, &read);
    }
    put_word(w, text);
}

static void put_numbers(writer *w, const ens_parameter *parameter, const double numbers[3]) {
    if (parameter->type != ENS_VECTOR) {
        put_number(w, numbers[0]);
        return;
    }
    open_list(w, YAML_FLOW_SEQUENCE_STYLE);
    for (int i = 0; i < 3; i++)
        put_number(w, numbers[i]);
    close_list(w);
}

static void put_assignment(writer *w, const ens_assignment *given) {
    if (given->keys.count) {
        open_mapping(w, YAML_FLOW_MAPPING_STYLE);
        for (size_t i = 0; i < given->keys.count; i++) {
            put_number(w, given->keys.at[i].frame);
            put_numbers(w, given->parameter, given->keys.at[i].value);
        }
        close_mapping(w);
    } else if (given->parameter->type == ENS_BOOL) {
        put_word(w, given->text);
    } else if (cli_is_numeric(given)) {
        put_numbers(w, given->parameter, given->value);
    } else {
        put_text(w, given->text);
    }
}

static void put_value(writer *w, const cli_section *section, const cli_entry *entry,
                      const ens_names *texts) {
    const bool is_list =
        entry->parameter->type == ENS_NAMES && (texts->count != 1 || entry->values.count > 1);
    if (is_list)
        open_list(w, YAML_FLOW_SEQUENCE_STYLE);
    for (size_t i = 0; i < texts->count && w->status == ENSUE_OK; i++) {
        ENS_SCRATCH(scratch);
        ens_assignment given = {0};
        note(w, cli_entry_assign(w->context, &scratch, section, entry, texts->at[i], &given));
        if (w->status == ENSUE_OK && cli_is_path(entry->parameter, texts->at[i]) &&
            *texts->at[i] != '/')
            note(w, cli_path_from(w->context, &scratch, w->path, given.text, &given.text));
        if (w->status == ENSUE_OK)
            put_assignment(w, &given);
    }
    if (is_list)
        close_list(w);
}

static void put_entry(writer *w, const cli_section *section, const cli_entry *entry) {
    put_word(w, entry->parameter->name);
    if (entry->values.count > 1)
        open_list(w, YAML_FLOW_SEQUENCE_STYLE);
    for (size_t i = 0; i < entry->values.count; i++)
        put_value(w, section, entry, &entry->values.at[i]);
    if (entry->values.count > 1)
        close_list(w);
}

// Whether the entry continues the overrides of the one `before`, which may be NULL.
static bool continues(const cli_section *stage, const cli_entry *before, const cli_entry *entry) {
    for (const cli_entry *earlier = stage->entries.at; earlier < entry; earlier++)
        if (earlier->target && earlier->parameter == entry->parameter &&
            strcmp(earlier->target, entry->target) == 0)
            return false;
    return before && strcmp(before->target, entry->target) == 0;
}

// Later overrides win, so their order is kept, even if a name must then come twice.
static bool repeats_a_name(const cli_section *stage) {
    const cli_entry *before = NULL, *end = stage->entries.at + stage->entries.count;
    for (const cli_entry *entry = stage->entries.at; entry < end; entry++) {
        if (!entry->target)
            continue;
        const bool starts = !continues(stage, before, entry);
        for (const cli_entry *earlier = stage->entries.at; starts && earlier < entry; earlier++)
            if (earlier->target && strcmp(earlier->target, entry->target) == 0)
                return true;
        before = entry;
    }
    return false;
}

static void put_overrides(writer *w, const cli_section *stage) {
    const bool is_list = repeats_a_name(stage);
    const cli_entry *before = NULL;
    put_word(w, "overrides");
    if (is_list)
        open_list(w, YAML_BLOCK_SEQUENCE_STYLE);
    open_mapping(w, YAML_BLOCK_MAPPING_STYLE);
    for (size_t i = 0; i < stage->entries.count; i++) {
        const cli_entry *entry = &stage->entries.at[i];
        if (!entry->target)
            continue;
        if (!continues(stage, before, entry)) {
            if (before)
                close_mapping(w);
            if (before && is_list) {
                close_mapping(w);
                open_mapping(w, YAML_BLOCK_MAPPING_STYLE);
            }
            put_text(w, entry->target);
            open_mapping(w, YAML_BLOCK_MAPPING_STYLE);
        }
        put_entry(w, stage, entry);
        before = entry;
    }
    close_mapping(w);
    close_mapping(w);
    if (is_list)
        close_list(w);
}

static void put_section(writer *w, const cli_section *section) {
    put_word(w, section->effect ? section->effect->name : section->name);
    open_mapping(w, YAML_BLOCK_MAPPING_STYLE);
    if (section->effect && strcmp(section->name, section->effect->name) != 0) {
        put_word(w, "name");
        put_text(w, section->name);
    }
    bool has_overrides = false;
    for (size_t i = 0; i < section->entries.count; i++) {
        has_overrides |= section->entries.at[i].target != NULL;
        if (!section->entries.at[i].target)
            put_entry(w, section, &section->entries.at[i]);
    }
    if (has_overrides)
        put_overrides(w, section);
    close_mapping(w);
}

static void put_file(writer *w, const cli_shot_file *file) {
    emit(w, yaml_stream_start_event_initialize(&w->event, YAML_UTF8_ENCODING));
    emit(w, yaml_document_start_event_initialize(&w->event, NULL, NULL, NULL, true));
    open_mapping(w, YAML_BLOCK_MAPPING_STYLE);
    put_word(w, "version");
    put_number(w, CLI_SHOT_VERSION);
    for (size_t i = 0; i < file->top.entries.count; i++)
        put_entry(w, &file->top, &file->top.entries.at[i]);
    if (file->stages.count) {
        put_word(w, "effects");
        open_list(w, YAML_BLOCK_SEQUENCE_STYLE);
        for (size_t i = 0; i < file->stages.count; i++) {
            open_mapping(w, YAML_BLOCK_MAPPING_STYLE);
            put_section(w, &file->stages.at[i]);
            close_mapping(w);
        }
        close_list(w);
    }
    if (file->pictures.entries.count)
        put_section(w, &file->pictures);
    if (file->farm.entries.count)
        put_section(w, &file->farm);
    close_mapping(w);
    emit(w, yaml_document_end_event_initialize(&w->event, true));
    emit(w, yaml_stream_end_event_initialize(&w->event));
}

ensue_status cli_shot_format(ensue_context *context, ens_arena *arena, const cli_shot_file *file,
                             const char *path, ens_bytes *text) {
    *text = (ens_bytes){0};
    writer w = {context, arena, path, .text = text};
    if (!yaml_emitter_initialize(&w.emitter))
        return ENSUE_NO_MEMORY;
    yaml_emitter_set_output(&w.emitter, keep_bytes, &w);
    yaml_emitter_set_unicode(&w.emitter, true);
    yaml_emitter_set_width(&w.emitter, -1);
    put_file(&w, file);
    yaml_emitter_delete(&w.emitter);
    return w.status;
}

ensue_status cli_save_shot(ensue_context *context, const cli_call *call,
                           const cli_shot_file *file) {
    ENS_SCRATCH(scratch);
    const char *path = call->options.save;
    if (!ens_path_has_extension(path, ".yaml") && !ens_path_has_extension(path, ".yml"))
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "--save %s: a shot file's name ends in .yaml or .yml", path);
    ens_bytes text;
    ENS_TRY(cli_shot_format(context, &scratch, file, path, &text));
    ENS_TRY(ens_write_file(context, path, text.at, text.count));
    cli_say(call->terminal, "wrote %s", path);
    return ENSUE_OK;
}

ensue_status cli_save_call(ensue_context *context, ens_arena *arena, const cli_call *call) {
    cli_shot_file file;
    ENS_TRY(cli_shot_create(arena, "", &file));
    ENS_TRY(cli_shot_take_flags(arena, call, &file));
    return cli_save_shot(context, call, &file);
}
