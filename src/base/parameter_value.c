#include "base/parameter_value.h"

#include <limits.h>
#include <string.h>

// How many numbers the parameter has a range for: 0, 1 or 3.
static int width_of(const ens_parameter *parameter) {
    switch (parameter->type) {
    case ENS_VECTOR:
        return 3;
    case ENS_INTEGER:
    case ENS_NUMBER:
    case ENS_MAP:
    case ENS_CHOICE:
        return 1;
    default:
        return 0;
    }
}

static const char *skip_spaces(const char *text) { return text + strspn(text, " \t"); }

// Reads `count` finite numbers with commas between. Gives what follows them, or NULL.
static const char *read_numbers(const char *text, int count, double *values) {
    for (int i = 0; i < count; i++) {
        if (i > 0 && *text++ != ',')
            return NULL;
        text = ens_read_number(skip_spaces(text), &values[i]);
        if (!text || !isfinite(values[i]))
            return NULL;
        text = skip_spaces(text);
    }
    return text;
}

static bool parse_keys(ens_arena *arena, ens_assignment *assignment) {
    const char *text = assignment->text;
    do {
        ens_key key = {0};
        text = read_numbers(text, 1, &key.frame);
        if (!text || *text != ':')
            return false;
        text = read_numbers(text + 1, width_of(assignment->parameter), key.value);
        size_t count = assignment->keys.count;
        if (!text || (count && key.frame <= assignment->keys.at[count - 1].frame) ||
            ENS_PUSH(arena, assignment->keys, key) != ENSUE_OK)
            return false;
    } while (*text++ == ',');
    return text[-1] == '\0';
}

static bool parse_numbers(ens_arena *arena, ens_assignment *assignment) {
    const ens_parameter *parameter = assignment->parameter;
    double first;
    const char *rest = read_numbers(assignment->text, 1, &first);
    if (rest && *rest == ':')
        return arena && (parameter->flags & ENS_KEYABLE) && parse_keys(arena, assignment);
    rest = read_numbers(assignment->text, width_of(parameter), assignment->value);
    return rest && !*rest;
}

// Whether a map's text was meant as a number or keys, rather than as a name such as "2k.png".
static bool looks_numeric(const char *text) {
    double number;
    const char *rest = ens_read_number(text, &number);
    return rest && (!*rest || *rest == ':' || *rest == ',');
}

// The position of `word` in "a|b|c", or -1.
static int choice_index(const char *choices, const char *word) {
    for (int index = 0;; index++) {
        size_t length = strcspn(choices, "|");
        if (length == strlen(word) && strncmp(choices, word, length) == 0)
            return index;
        if (!choices[length])
            return -1;
        choices += length + 1;
    }
}

bool ens_value_parse(ens_arena *arena, ens_assignment *assignment) {
    const ens_parameter *parameter = assignment->parameter;
    double *value = assignment->value;
    switch (parameter->type) {
    case ENS_BOOL:
    case ENS_CHOICE:
        *value = choice_index(parameter->type == ENS_BOOL ? "false|true" : parameter->choices,
                              assignment->text);
        return *value >= 0;
    case ENS_INTEGER:
        return parse_numbers(arena, assignment) && *value == floor(*value) &&
               fabs(*value) <= INT_MAX;
    case ENS_MAP:
        assignment->is_source = *assignment->text && !looks_numeric(assignment->text);
        *value = 1;
        return assignment->is_source || parse_numbers(arena, assignment);
    case ENS_NUMBER:
    case ENS_VECTOR:
        return parse_numbers(arena, assignment);
    default:
        return *assignment->text != '\0';
    }
}

const char *ens_value_form(ens_arena *arena, const ens_parameter *parameter) {
    static const char *const FORMS[] = {
        [ENS_BOOL] = "true or false",
        [ENS_INTEGER] = "a whole number",
        [ENS_NUMBER] = "a number such as 0.5",
        [ENS_VECTOR] = "three numbers such as 0,-1,0",
        [ENS_CHOICE] = "one of ",
        [ENS_TEXT] = "some text",
        [ENS_NAMES] = "a name",
        [ENS_MAP] = "a number, an attribute's name or an image file",
        [ENS_PRESET] = "a preset's name",
    };
    const char *form = ens_format(
        arena, "%s%s%s", FORMS[parameter->type], parameter->choices ? parameter->choices : "",
        parameter->flags & ENS_KEYABLE ? ", or FRAME:VALUE,FRAME:VALUE with rising frames" : "");
    return form ? form : FORMS[parameter->type];
}

static ensue_status check_number(ensue_context *context, const ens_parameter *parameter,
                                 double value) {
    double low = parameter->low, high = parameter->high;
    if (parameter->type == ENS_CHOICE) {
        low = high = 0;
        for (const char *at = parameter->choices; *at; at++)
            high += *at == '|';
    } else if (low == 0 && high == 0) {
        low = parameter->flags & ENS_ABOVE_LOW ? 0 : -INFINITY;
        high = INFINITY;
    }
    bool open = parameter->flags & ENS_ABOVE_LOW;
    if (isfinite(value) && (open ? value > low : value >= low) && value <= high)
        return ENSUE_OK;
    const char *name = parameter->name, *space = parameter->unit ? " " : "";
    const char *unit = parameter->unit ? parameter->unit : "";
    if (!isfinite(value))
        return ens_fail(context, ENSUE_BAD_SETTING, "--%s is %g; give a finite number", name,
                        value);
    if (isinf(high))
        return ens_fail(context, ENSUE_BAD_SETTING, "--%s %g is out of range; give %s %g%s%s", name,
                        value, open ? "more than" : "at least", low, space, unit);
    return ens_fail(context, ENSUE_BAD_SETTING, "--%s %g is out of range; give %s %g %s %g%s%s",
                    name, value, open ? "more than" : "from", low, open ? "and at most" : "to",
                    high, space, unit);
}

ensue_status ens_value_check(ensue_context *context, const ens_parameter *parameter,
                             const double value[3]) {
    for (int i = 0; i < width_of(parameter); i++)
        ENS_TRY(check_number(context, parameter, value[i]));
    return ENSUE_OK;
}

static void value_at(const ens_assignment *assignment, double frame, double value[3]) {
    if (!assignment->keys.count) {
        memcpy(value, assignment->value, sizeof assignment->value);
        return;
    }
    const ens_key *from = assignment->keys.at, *last = from + assignment->keys.count - 1;
    while (from < last && from[1].frame <= frame)
        from++;
    const ens_key *to = from < last ? from + 1 : from;
    double share = from < last ? ens_smoothstep(from->frame, to->frame, frame) : 0;
    for (int i = 0; i < 3; i++)
        value[i] = ens_lerp(from->value[i], to->value[i], share);
}

void ens_value_store(const ens_assignment *assignment, double frame, void *fields) {
    void *field = (char *)fields + assignment->parameter->offset;
    double value[3];
    value_at(assignment, frame, value);
    switch (assignment->parameter->type) {
    case ENS_BOOL:
        *(bool *)field = value[0] > 0;
        break;
    case ENS_INTEGER:
    case ENS_CHOICE:
        *(int *)field = isnan(value[0]) ? 0 : (int)lround(value[0]);
        break;
    case ENS_NUMBER:
    case ENS_VECTOR:
        memcpy(field, value, (size_t)width_of(assignment->parameter) * sizeof *value);
        break;
    case ENS_MAP:
        *(ens_map *)field = (ens_map){
            .value = value[0],
            .attribute = assignment->is_source && !assignment->image ? assignment->text : NULL,
            .image = assignment->image};
        break;
    case ENS_TEXT:
    case ENS_PRESET:
        *(const char **)field = assignment->text;
        break;
    case ENS_NAMES:
        break;
    }
}

void ens_value_load(const ens_parameter *parameter, const void *fields, double value[3]) {
    const void *field = (const char *)fields + parameter->offset;
    if (parameter->type == ENS_INTEGER || parameter->type == ENS_CHOICE)
        value[0] = *(const int *)field;
    else // a map starts with its number
        memcpy(value, field, (size_t)width_of(parameter) * sizeof *value);
}
