#include "cli/shot/takes.h"

#include "cli/paths.h"
#include <string.h>

enum { LONGEST_CHOICE = 32, LONGEST_LABEL = 200 };

typedef struct wedge {
    const cli_section *section;
    const cli_entry *entry;
    size_t chosen;
} wedge;

typedef struct expansion {
    ensue_context *context;
    ens_arena *arena;
    const cli_shot_file *file;
    ENS_LIST(wedge) wedges;
} expansion;

static char *joined(ens_arena *arena, const ens_names *texts, const char *between) {
    ens_bytes text = {0};
    for (size_t i = 0; i < texts->count; i++) {
        ens_bytes_append(arena, &text, between, i ? strlen(between) : 0);
        ens_bytes_append(arena, &text, texts->at[i], strlen(texts->at[i]));
    }
    return ENS_PUSH(arena, text, 0) == ENSUE_OK && !arena->failed ? (char *)text.at : NULL;
}

static ensue_status check_distinct(const expansion *e, const cli_entry *entry) {
    ENS_SCRATCH(scratch);
    ens_names texts = {0};
    for (size_t i = 0; i < entry->values.count; i++) {
        const char *text = joined(&scratch, &entry->values.at[i], ", ");
        if (!text)
            return ENSUE_NO_MEMORY;
        for (size_t j = 0; j < texts.count; j++)
            if (strcmp(text, texts.at[j]) == 0)
                return ens_fail(e->context, ENSUE_BAD_SETTING,
                                "%s: the wedge of %s has %s twice; remove one", entry->origin,
                                entry->parameter->name, text);
        ENS_TRY(ENS_PUSH(&scratch, texts, text));
    }
    return ENSUE_OK;
}

static ensue_status find_wedges(expansion *e, cli_takes *takes) {
    *takes = (cli_takes){.count = 1, .last_wedge = 1};
    const cli_section *section;
    for (size_t s = 0; (section = cli_shot_section(e->file, s)); s++)
        for (size_t i = 0; i < section->entries.count; i++) {
            const cli_entry *entry = &section->entries.at[i];
            if (entry->values.count == 1)
                continue;
            takes->last_wedge = entry->values.count;
            takes->count *= entry->values.count;
            if (takes->count > CLI_MOST_TAKES)
                return ens_fail(e->context, ENSUE_BAD_SETTING,
                                "%s: with %s the wedges make more than %d takes; list fewer values",
                                entry->origin, entry->parameter->name, CLI_MOST_TAKES);
            ENS_TRY(check_distinct(e, entry));
            ENS_TRY(ENS_PUSH(e->arena, e->wedges, (wedge){section, entry}));
        }
    return ENSUE_OK;
}

// The value itself, unless one in the list is long, or two would look alike: then its position.
static const char *value_label(ens_arena *arena, const wedge *w) {
    ENS_SCRATCH(scratch);
    ens_names labels = {0};
    bool is_clear = true;
    for (size_t i = 0; i < w->entry->values.count; i++) {
        const char *label = cli_plain_name(joined(&scratch, &w->entry->values.at[i], "+"));
        if (!label || ENS_PUSH(&scratch, labels, label) != ENSUE_OK)
            return NULL;
        is_clear &= strlen(label) <= LONGEST_CHOICE;
        for (size_t j = 0; j < i; j++)
            is_clear &= !ens_equal_ignoring_case(label, labels.at[j]);
    }
    return is_clear && w->chosen < labels.count
               ? joined(arena, &w->entry->values.at[w->chosen], "+")
               : ens_format(arena, "no.%zu", w->chosen + 1);
}

static const char *choice_label(const expansion *e, const wedge *w) {
    const char *key = w->entry->parameter->name, *target = w->entry->target;
    bool is_shared = false;
    for (const wedge *other = e->wedges.at; other < e->wedges.at + e->wedges.count; other++)
        is_shared |=
            other->section != w->section && strcmp(other->entry->parameter->name, key) == 0;
    const char *section = is_shared ? w->section->name : NULL, *value = value_label(e->arena, w);
    return value
               ? ens_format(e->arena, "%s%s%.*s%s%s=%s", section ? section : "", section ? "." : "",
                            LONGEST_CHOICE, target ? target : "", target ? "." : "", key, value)
               : NULL;
}

// Adds a section's values to its `own` settings or to the `shared` ones.
static ensue_status assign_section(const expansion *e, const cli_section *section,
                                   ens_settings *own, ens_settings *shared) {
    *own = (ens_settings){section->own, e->arena};
    for (size_t i = 0; i < section->entries.count; i++) {
        const cli_entry *entry = &section->entries.at[i];
        const ens_names *texts = entry->values.at;
        for (size_t w = 0; w < e->wedges.count; w++)
            texts += e->wedges.at[w].entry == entry ? e->wedges.at[w].chosen : 0;
        ens_settings *settings = cli_section_owns(section, entry->parameter) ? own : shared;
        for (size_t t = 0; t < texts->count; t++) {
            ens_assignment given;
            ENS_TRY(cli_entry_assign(e->context, e->arena, section, entry, texts->at[t], &given));
            ENS_TRY(ENS_PUSH(e->arena, settings->assignments, given));
        }
    }
    return ENSUE_OK;
}

static ensue_status make_take(const expansion *e, size_t number, cli_take_settings *take) {
    const cli_shot_file *file = e->file;
    ens_settings none, farm, shared[2] = {0};
    ENS_TRY(assign_section(e, &file->top, &none, &shared[0]));
    ENS_TRY(cli_resolve_options(e->arena, shared, 1, &take->options));
    ENS_TRY(assign_section(e, &file->pictures, &take->pictures, &none));
    ENS_TRY(assign_section(e, &file->farm, &farm, &none));
    ENS_TRY(ens_settings_resolve(&farm, 0, NULL, e->arena, &take->farm));
    take->stages = ENS_NEW(e->arena, cli_stage_settings, file->stages.count);
    ENS_TRY(ens_arena_status(e->arena));
    for (size_t s = 0; s < file->stages.count; s++) {
        cli_stage_settings *stage = &take->stages[s];
        shared[1] = (ens_settings){0};
        ENS_TRY(assign_section(e, &file->stages.at[s], &stage->settings, &shared[1]));
        ENS_TRY(cli_resolve_options(e->arena, shared, 2, &stage->options));
        if (s > 0 && !ens_settings_has(&shared[1], "subdivide"))
            stage->options.subdivide = 0; // the top level's is for the first stage alone
    }
    for (size_t w = 0; w < e->wedges.count; w++) {
        const char *choice = choice_label(e, &e->wedges.at[w]);
        ENS_TRY(choice ? ENS_PUSH(e->arena, take->choices, choice) : ENSUE_NO_MEMORY);
    }
    if (e->wedges.count)
        take->label = cli_plain_name(joined(e->arena, &take->choices, ","));
    if (take->label && strlen(take->label) > LONGEST_LABEL)
        take->label = ens_format(e->arena, "take%zu", number + 1);
    return ens_arena_status(e->arena);
}

ensue_status cli_shot_takes(ensue_context *context, ens_arena *arena, const cli_shot_file *file,
                            cli_takes *takes) {
    expansion e = {context, arena, file};
    ENS_TRY(find_wedges(&e, takes));
    takes->at = ENS_NEW(arena, cli_take_settings, takes->count);
    ENS_TRY(ens_arena_status(arena));
    for (size_t t = 0; t < takes->count; t++) {
        for (size_t w = e.wedges.count, rest = t; w-- > 0;
             rest /= e.wedges.at[w].entry->values.count)
            e.wedges.at[w].chosen = rest % e.wedges.at[w].entry->values.count;
        ENS_TRY(make_take(&e, t, &takes->at[t]));
    }
    return ENSUE_OK;
}
