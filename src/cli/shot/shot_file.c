// Which keys each section has, and what their texts mean.
#include "cli/shot/shot_file.h"

#include "formats/image.h"
#include "formats/system/file.h"
#include "preview/preview.h"
#include <string.h>
#include <unistd.h>

// The shared keys that each stage may have its own value for.
static const char *const OF_ANY_STAGE[] = {"subdivide", "rest", "seed", NULL};
static const char *const OF_SIMULATIONS[] = {"start", "gravity", "wind", "time-scale", NULL};

// Adds those of the table's keys that are `only`, or else all.
static ensue_status add_keys(ens_arena *arena, cli_section *section,
                             const ens_parameter_table *table, const char *const *only) {
    for (const ens_parameter *key = table->parameters; key < table->parameters + table->count;
         key++)
        if (only ? cli_is_among(key->name, only) : strcmp(key->name, "output") != 0)
            ENS_TRY(ENS_PUSH(arena, section->keys, key));
    return ENSUE_OK;
}

ensue_status cli_shot_create(ens_arena *arena, const char *path, cli_shot_file *file) {
    *file = (cli_shot_file){path, .pictures = {"pictures", .own = &ens_preview_parameters},
                            .farm = {"farm", .own = &cli_farm_keys}};
    const ens_parameter_table *const top[] = {&cli_file_keys, &cli_input_flags, &cli_run_flags,
                                              &cli_simulation_flags, &cli_object_flags};
    for (size_t i = 0; i < ENS_COUNT(top); i++)
        ENS_TRY(add_keys(arena, &file->top, top[i], NULL));
    ENS_TRY(add_keys(arena, &file->pictures, file->pictures.own, NULL));
    return add_keys(arena, &file->farm, file->farm.own, NULL);
}

ensue_status cli_shot_add_stage(ens_arena *arena, cli_shot_file *file, const ens_effect *effect) {
    cli_section stage = {effect->name, file->path, effect, effect->parameters};
    ENS_TRY(add_keys(arena, &stage, stage.own, NULL));
    ENS_TRY(add_keys(arena, &stage, &cli_run_flags, OF_ANY_STAGE));
    if (effect->has_history)
        ENS_TRY(add_keys(arena, &stage, &cli_simulation_flags, OF_SIMULATIONS));
    return ENS_PUSH(arena, file->stages, stage);
}

cli_section *cli_shot_section(const cli_shot_file *file, size_t index) {
    const size_t stages = file->stages.count;
    if (index >= 1 && index <= stages)
        return &file->stages.at[index - 1];
    const cli_section *const others[] = {&file->top, &file->pictures, &file->farm};
    index = index ? index - stages : 0;
    return index < ENS_COUNT(others) ? (cli_section *)others[index] : NULL;
}

const ens_parameter *cli_section_key(const cli_section *section, const char *name) {
    for (size_t i = 0; i < section->keys.count; i++)
        if (strcmp(section->keys.at[i]->name, name) == 0)
            return section->keys.at[i];
    return NULL;
}

bool cli_section_owns(const cli_section *section, const ens_parameter *parameter) {
    return section->own && ens_parameter_find(section->own, parameter->name) == parameter;
}

bool cli_can_wedge(const cli_section *section, const ens_parameter *parameter) {
    static const char *const OF_THE_PAGE[] = {"size", "tiles", NULL};
    if (section->own == &ens_preview_parameters)
        return !cli_is_among(parameter->name, OF_THE_PAGE);
    return section->effect || (!section->own && (cli_is_among(parameter->name, OF_ANY_STAGE) ||
                                                 cli_is_among(parameter->name, OF_SIMULATIONS)));
}

bool cli_is_path(const ens_parameter *parameter, const char *text) {
    static const char *const PATHS[] = {"inputs", "outputs", "report", "cache", NULL};
    return parameter->type == ENS_MAP ? ens_is_image_path(text)
                                      : cli_is_among(parameter->name, PATHS);
}

// A file written on Windows parts its folders with backslashes.
static const char *place_path(ens_arena *arena, const char *beside, const char *text) {
    char *path = ens_path_beside(arena, beside, text);
    if (!path || !*beside || !strchr(text, '\\') || access(path, F_OK) == 0)
        return path;
    for (char *at = path + strlen(path) - strlen(text); *at; at++)
        *at = *at == '\\' ? '/' : *at;
    return path;
}

ensue_status cli_entry_assign(ensue_context *context, ens_arena *arena, const cli_section *section,
                              const cli_entry *entry, const char *text,
                              ens_assignment *assignment) {
    ens_parameter plain = *entry->parameter;
    plain.flags &= ~(unsigned)ENS_PER_NAME; // the target is apart already
    ens_parameter_table table = section->own ? *section->own : (ens_parameter_table){0};
    table.parameters = &plain;
    table.count = 1;
    ens_settings settings = {&table, arena};
    const ensue_status status = ens_settings_set(context, &settings, plain.name, text);
    if (status == ENSUE_BAD_SETTING && entry->origin) {
        const char *cause = ensue_context_message(context, status);
        return ens_fail(context, status, "%s: %s", entry->origin, cause + strspn(cause, "-"));
    }
    ENS_TRY(status);
    *assignment = settings.assignments.at[0];
    ens_release(arena, settings.assignments.at);
    assignment->parameter = entry->parameter;
    assignment->target = entry->target;
    if (cli_is_path(entry->parameter, text))
        assignment->text = place_path(arena, entry->beside, text);
    return ens_arena_status(arena);
}

ensue_status cli_blame(ensue_context *context, const cli_section *section, ensue_status status) {
    if (status == ENSUE_OK || status == ENSUE_NO_MEMORY || status == ENSUE_CANCELLED)
        return status;
    const char *cause = ensue_context_message(context, status);
    for (size_t i = 0; strncmp(cause, "--", 2) == 0 && i < section->entries.count; i++) {
        const cli_entry *entry = &section->entries.at[i];
        const size_t length = strlen(entry->parameter->name);
        if (entry->origin && strcspn(cause + 2, " :") == length &&
            strncmp(cause + 2, entry->parameter->name, length) == 0)
            return ens_fail(context, status, "%s: %s", entry->origin, cause + 2);
    }
    return section->effect
               ? ens_fail(context, status, "%s: %s: %s", section->origin, section->name, cause)
               : status;
}
