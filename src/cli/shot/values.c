// A key's YAML value into the texts that its flag would take.
#include "cli/shot/shot_file.h"

#include <stdlib.h>
#include <string.h>

typedef struct reading {
    ensue_context *context;
    ens_arena *arena;
    const cli_entry *entry;
} reading;

static ensue_status fail(const reading *r, const char *what) {
    return ens_fail(r->context, ENSUE_BAD_SETTING, "%s: %s %s", r->entry->origin,
                    r->entry->parameter->name, what);
}

static ensue_status fail_shape(const reading *r, const cli_node *node) {
    if (node->kind == CLI_NOTHING)
        return fail(r, "lacks a value; give one, in quotes if it starts with #");
    const ens_parameter *parameter = r->entry->parameter;
    if (node->kind == CLI_MAPPING && parameter->flags & ENS_PER_NAME)
        return fail(r, "cannot be keyed; values for single objects go under \"overrides\"");
    if (node->kind == CLI_MAPPING)
        return fail(r, "cannot be keyed; give a plain value, in quotes if it has a colon");
    return fail(r, parameter->type == ENS_VECTOR ? "takes three numbers, such as [0, -1, 0]"
                                                 : "cannot take a list here; give a plain value");
}

static ensue_status append(const reading *r, ens_bytes *text, const char *before,
                           const char *more) {
    ENS_TRY(ens_bytes_append(r->arena, text, before, strlen(before)));
    return ens_bytes_append(r->arena, text, more, strlen(more));
}

static bool is_number(const cli_node *node, double *number) {
    const char *rest = node->kind == CLI_TEXT ? ens_read_number(node->text, number) : NULL;
    return rest && !*rest && isfinite(*number);
}

static const char *boolean_text(const char *text) {
    static const char *const WORDS[][2] = {{"false", "true"}, {"no", "yes"}, {"off", "on"}};
    for (size_t i = 0; i < ENS_COUNT(WORDS); i++)
        for (int truth = 0; truth < 2; truth++)
            if (ens_equal_ignoring_case(text, WORDS[i][truth]))
                return WORDS[0][truth];
    return text;
}

static ensue_status append_plain(const reading *r, const cli_node *node, ens_bytes *text) {
    const ens_parameter_type type = r->entry->parameter->type;
    if (node->kind == CLI_TEXT)
        return append(r, text, "", type == ENS_BOOL ? boolean_text(node->text) : node->text);
    if (node->kind != CLI_LIST || type != ENS_VECTOR || node->items.count != 3)
        return fail_shape(r, node);
    for (size_t i = 0; i < 3; i++) {
        double number;
        if (!is_number(node->items.at[i], &number))
            return fail_shape(r, node);
        ENS_TRY(append(r, text, i ? "," : "", node->items.at[i]->text));
    }
    return ENSUE_OK;
}

typedef struct key {
    double frame;
    const cli_node *name, *value;
} key;

static int by_frame(const void *a, const void *b) {
    const double first = ((const key *)a)->frame, second = ((const key *)b)->frame;
    return (first > second) - (first < second);
}

static ensue_status append_keys(const reading *r, const cli_node *node, ens_bytes *text) {
    ENS_SCRATCH(scratch);
    const size_t count = node->items.count / 2;
    key *keys = ENS_NEW(&scratch, key, count);
    if (!keys)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        keys[i] = (key){0, node->items.at[2 * i], node->items.at[2 * i + 1]};
        double value;
        if (!is_number(keys[i].name, &keys[i].frame) ||
            !(is_number(keys[i].value, &value) || keys[i].value->kind == CLI_LIST))
            return fail(r, r->entry->parameter->flags & ENS_PER_NAME
                               ? "is keyed as {1: 0, 24: 0.5}, with a space after each colon; "
                                 "values for single objects go under \"overrides\""
                               : "is keyed as {1: 0, 24: 0.5}, with a space after each colon");
    }
    qsort(keys, count, sizeof *keys, by_frame);
    for (size_t i = 0; i < count; i++) {
        if (i && keys[i].frame == keys[i - 1].frame)
            return fail(r, "has two keys on one frame; remove one");
        ENS_TRY(append(r, text, i ? "," : "", keys[i].name->text));
        ENS_TRY(append(r, text, ":", ""));
        ENS_TRY(append_plain(r, keys[i].value, text));
    }
    return ENSUE_OK;
}

static ensue_status add_text(const reading *r, const cli_node *node, ens_names *value) {
    ens_bytes text = {0};
    const bool is_keyed = node->kind == CLI_MAPPING && r->entry->parameter->flags & ENS_KEYABLE;
    ENS_TRY(is_keyed ? append_keys(r, node, &text) : append_plain(r, node, &text));
    ENS_TRY(ENS_PUSH(r->arena, text, 0));
    return ENS_PUSH(r->arena, *value, (const char *)text.at);
}

static ensue_status read_value(const reading *r, const cli_node *node, ens_names *value) {
    if (r->entry->parameter->type != ENS_NAMES || node->kind != CLI_LIST)
        return add_text(r, node, value);
    for (size_t i = 0; i < node->items.count; i++)
        ENS_TRY(add_text(r, node->items.at[i], value));
    return ENSUE_OK;
}

// Where one value is itself a list, a wedge is a list of lists.
static bool is_wedge(const ens_parameter *parameter, const cli_node *node) {
    if (node->kind != CLI_LIST || (parameter->type != ENS_NAMES && parameter->type != ENS_VECTOR))
        return node->kind == CLI_LIST;
    for (size_t i = 0; i < node->items.count; i++)
        if (node->items.at[i]->kind == CLI_LIST || node->items.at[i]->kind == CLI_MAPPING)
            return true;
    return false;
}

static ensue_status check_text(const reading *r, const cli_section *section, const char *text,
                               bool in_wedge) {
    ENS_SCRATCH(scratch);
    const ens_parameter *parameter = r->entry->parameter;
    if (parameter->flags & ENS_PER_NAME && !r->entry->target && strchr(text, '=') &&
        !cli_is_path(parameter, text))
        return fail(r,
                    "takes no NAME=VALUE here; values for single objects go under \"overrides\"");
    ens_assignment assignment;
    ENS_TRY(cli_entry_assign(r->context, &scratch, section, r->entry, text, &assignment));
    if (in_wedge && assignment.keys.count == 1)
        return fail(r, "is a list, which makes a wedge; to key it, write {1: 0, 24: 0.5}");
    return ENSUE_OK;
}

ensue_status cli_entry_read(ensue_context *context, ens_arena *arena, const cli_section *section,
                            const cli_node *node, cli_entry *entry) {
    const reading r = {context, arena, entry};
    if (entry->target && !(entry->parameter->flags & ENS_PER_NAME))
        return fail(&r, "is the same for every object; move it out of \"overrides\"");
    const bool wedged = is_wedge(entry->parameter, node);
    if (wedged && !cli_can_wedge(section, entry->parameter))
        return fail(&r, entry->parameter->type == ENS_NAMES
                            ? "takes a list of plain texts; put quotes round any that has a colon"
                            : "cannot be wedged; give one value, as on the command line");
    if (wedged && !node->items.count)
        return fail(&r, "is an empty list; give a value");
    for (size_t i = 0; i < (wedged ? node->items.count : 1); i++) {
        ens_names value = {0};
        ENS_TRY(read_value(&r, wedged ? node->items.at[i] : node, &value));
        for (size_t t = 0; t < value.count; t++)
            ENS_TRY(check_text(&r, section, value.at[t], wedged));
        ENS_TRY(ENS_PUSH(arena, entry->values, value));
    }
    return ENSUE_OK;
}
