#include "base/parameters.h"

#include "base/parameter_value.h"
#include <stdio.h>
#include <string.h>

const ens_parameter *ens_parameter_find(const ens_parameter_table *table, const char *name) {
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->parameters[i].name, name) == 0)
            return &table->parameters[i];
    return NULL;
}

static const ens_preset *find_preset(const ens_parameter_table *table, const char *name) {
    for (size_t i = 0; i < table->preset_count; i++)
        if (strcmp(table->presets[i].name, name) == 0)
            return &table->presets[i];
    return NULL;
}

static ensue_status check_preset(ensue_context *context, const ens_parameter_table *table,
                                 const char *name) {
    if (find_preset(table, name))
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    ens_names names = {0};
    for (size_t i = 0; i < table->preset_count; i++)
        ENS_TRY(ENS_PUSH(&scratch, names, table->presets[i].name));
    return ens_fail(context, ENSUE_BAD_SETTING, "there is no preset \"%s\"; choose from %s", name,
                    ens_join_names(&scratch, &names));
}

static ensue_status check_assignment(ensue_context *context, const ens_settings *settings,
                                     const ens_assignment *assignment) {
    const ens_parameter *parameter = assignment->parameter;
    if (parameter->type == ENS_PRESET)
        return check_preset(context, settings->table, assignment->text);
    for (size_t i = 0; i < assignment->keys.count; i++)
        ENS_TRY(ens_value_check(context, parameter, assignment->keys.at[i].value));
    if (assignment->keys.count || assignment->is_source)
        return ENSUE_OK;
    return ens_value_check(context, parameter, assignment->value);
}

ensue_status ens_settings_set(ensue_context *context, ens_settings *settings, const char *name,
                              const char *text) {
    ens_arena *arena = settings->arena;
    const ens_parameter *parameter = ens_parameter_find(settings->table, name);
    if (!parameter)
        return ens_fail(context, ENSUE_BAD_SETTING, "there is no setting \"%s\"; see --help", name);
    ens_assignment assignment = {.parameter = parameter};
    const char *equals = parameter->flags & ENS_PER_NAME ? strrchr(text, '=') : NULL;
    const char *value = equals ? equals + 1 : text;
    assignment.target = equals ? ens_text_copy(arena, text, (size_t)(equals - text)) : NULL;
    assignment.text = ens_text_copy(arena, value, strlen(value));
    ENS_TRY(ens_arena_status(arena));
    if (!ens_value_parse(arena, &assignment)) {
        ENS_TRY(ens_arena_status(arena));
        return ens_fail(context, ENSUE_BAD_SETTING, "--%s \"%s\": expected %s", name, text,
                        ens_value_form(arena, parameter));
    }
    ENS_TRY(check_assignment(context, settings, &assignment));
    return ENS_PUSH(arena, settings->assignments, assignment);
}

bool ens_settings_has(const ens_settings *settings, const char *name) {
    for (size_t i = 0; i < settings->assignments.count; i++)
        if (strcmp(settings->assignments.at[i].parameter->name, name) == 0)
            return true;
    return false;
}

// Stores one of the table's own texts, which `text` must outlast if the field is to keep it.
static void store_text(const ens_parameter *parameter, const char *text, void *fields) {
    ens_assignment assignment = {.parameter = parameter, .text = text, .value = {NAN, NAN, NAN}};
    if (!text || ens_value_parse(NULL, &assignment))
        ens_value_store(&assignment, 0, fields);
}

// With no arena to keep them in, the preset's texts and map names are passed over.
static void apply_preset(const ens_parameter_table *table, const ens_preset *preset,
                         ens_arena *arena, void *fields, size_t size) {
    char name[64], text[128];
    int used = 0;
    for (const char *at = preset->values; sscanf(at, " %63[^=]=%127s%n", name, text, &used) == 2;
         at += used) {
        const ens_parameter *parameter = ens_parameter_find(table, name);
        if (!parameter || parameter->offset >= size)
            continue;
        if (parameter->type != ENS_TEXT && parameter->type != ENS_MAP)
            store_text(parameter, text, fields);
        else if (arena)
            store_text(parameter, ens_text_copy(arena, text, strlen(text)), fields);
    }
}

static bool fill_defaults(const ens_parameter_table *table, const char *preset_name,
                          ens_arena *arena, void *fields, size_t size) {
    for (size_t i = 0; i < table->count; i++) {
        const ens_parameter *parameter = &table->parameters[i];
        if (parameter->type == ENS_PRESET && !preset_name)
            preset_name = parameter->fallback;
        if (parameter->offset < size)
            store_text(parameter, parameter->fallback, fields);
    }
    const ens_preset *preset = preset_name ? find_preset(table, preset_name) : NULL;
    if (preset)
        apply_preset(table, preset, arena, fields, size);
    return preset || !preset_name;
}

bool ens_parameters_default(const ens_parameter_table *table, const char *preset, void *fields,
                            size_t size) {
    return fill_defaults(table, preset, NULL, fields, size);
}

static bool matches_any(const char *pattern, const ens_names *names) {
    for (size_t i = 0; names && i < names->count; i++)
        if (ens_glob_match(pattern, names->at[i]))
            return true;
    return false;
}

static ensue_status apply(const ens_assignment *assignment, double frame, ens_arena *arena,
                          void *fields) {
    ens_value_store(assignment, frame, fields);
    if (assignment->parameter->type != ENS_NAMES)
        return ENSUE_OK;
    ens_names *list = (ens_names *)((char *)fields + assignment->parameter->offset);
    return ENS_PUSH(arena, *list, assignment->text);
}

ensue_status ens_settings_resolve(const ens_settings *settings, double frame,
                                  const ens_names *names, ens_arena *arena, void *fields) {
    const ens_assignment *given = settings->assignments.at;
    size_t count = settings->assignments.count;
    const char *preset = NULL;
    for (size_t i = 0; i < count; i++)
        if (given[i].parameter->type == ENS_PRESET)
            preset = given[i].text;
    memset(fields, 0, settings->table->struct_size);
    fill_defaults(settings->table, preset, arena, fields, settings->table->struct_size);
    for (size_t i = 0; i < count; i++)
        if (!given[i].target)
            ENS_TRY(apply(&given[i], frame, arena, fields));
    for (size_t i = 0; i < count; i++)
        if (given[i].target && matches_any(given[i].target, names))
            ENS_TRY(apply(&given[i], frame, arena, fields));
    return ens_arena_status(arena);
}

ensue_status ens_settings_check_targets(ensue_context *context, const ens_settings *settings,
                                        const ens_names *names) {
    ENS_SCRATCH(scratch);
    for (size_t i = 0; i < settings->assignments.count; i++) {
        const ens_assignment *given = &settings->assignments.at[i];
        if (given->target && !matches_any(given->target, names))
            return ens_fail(context, ENSUE_BAD_INPUT,
                            "--%s %s=%s: nothing is called \"%s\"; choose from %s",
                            given->parameter->name, given->target, given->text, given->target,
                            ens_join_names(&scratch, names));
    }
    return ENSUE_OK;
}

ensue_status ens_parameters_check(ensue_context *context, const ens_parameter_table *table,
                                  const void *fields, size_t size) {
    for (size_t i = 0; i < table->count; i++) {
        const ens_parameter *parameter = &table->parameters[i];
        if (parameter->offset >= size)
            continue;
        double value[3] = {0};
        ens_value_load(parameter, fields, value);
        bool unset = parameter->type == ENS_INTEGER ? value[0] == 0 : isnan(value[0]);
        if (parameter->fallback || !unset)
            ENS_TRY(ens_value_check(context, parameter, value));
    }
    return ENSUE_OK;
}
