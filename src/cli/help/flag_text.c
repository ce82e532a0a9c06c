#include "cli/help/flag_text.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { PAGE_WIDTH = 96 };

#define APPEND(to, ...)                                                                            \
    snprintf((to)->text + strlen((to)->text), sizeof(to)->text - strlen((to)->text), __VA_ARGS__)

bool cli_is_on_by_default(const ens_parameter *flag) {
    return flag->type == ENS_BOOL && flag->fallback && strcmp(flag->fallback, "true") == 0;
}

cli_line cli_flag_usage(const ens_parameter_table *table, const ens_parameter *flag) {
    static const char *const VALUES[] = {
        [ENS_BOOL] = "",        [ENS_INTEGER] = "N", [ENS_NUMBER] = "NUMBER",
        [ENS_VECTOR] = "X,Y,Z", [ENS_CHOICE] = "",   [ENS_TEXT] = "TEXT",
        [ENS_NAMES] = "NAME",   [ENS_MAP] = "MAP",   [ENS_PRESET] = ""};
    cli_line usage = {""};
    APPEND(&usage, "--%s%s", cli_is_on_by_default(flag) ? "[no-]" : "", flag->name);
    if (flag->type != ENS_BOOL)
        APPEND(&usage, " %s%s%s", flag->flags & ENS_PER_NAME ? "[NAME=]" : "", VALUES[flag->type],
               flag->choices ? flag->choices : "");
    for (size_t i = 0; flag->type == ENS_PRESET && i < table->preset_count; i++)
        APPEND(&usage, "%s%s", i ? "|" : "", table->presets[i].name);
    return usage;
}

cli_line cli_flag_facts(const ens_parameter *flag) {
    cli_line facts = {""};
    bool open = flag->flags & ENS_ABOVE_LOW;
    if (flag->low < flag->high && flag->high < INT_MAX)
        APPEND(&facts, "%s%g to %g", open ? "above " : "", flag->low, flag->high);
    else if (open || flag->low < flag->high)
        APPEND(&facts, "%s %g", open ? "above" : "from", flag->low);
    if (flag->unit)
        APPEND(&facts, "%s%s", *facts.text ? " " : "", flag->unit);
    if (flag->fallback && flag->type != ENS_BOOL)
        APPEND(&facts, "%sdefault %s", *facts.text ? "; " : "", flag->fallback);
    if (flag->flags & ENS_KEYABLE)
        APPEND(&facts, "%skeyable", *facts.text ? "; " : "");
    if (flag->type == ENS_NAMES)
        APPEND(&facts, "%srepeatable", *facts.text ? "; " : "");
    return facts;
}

const char cli_value_forms[] =
    "A MAP is a number, an attribute's name or an image file read through the UVs. A keyable value "
    "may be FRAME:VALUE,FRAME:VALUE, eased between its keys. NAME=VALUE sets a value for the "
    "objects or parts that NAME matches, and may be repeated.";

bool cli_is_shown_before(size_t command_index, const ens_parameter_table *table) {
    cli_command earlier;
    for (size_t i = 0; i < command_index && cli_command_at(i, &earlier); i++)
        for (size_t g = 0; g < earlier.group_count; g++)
            if (earlier.groups[g].table == table)
                return true;
    return false;
}

void cli_print_wrapped(int indent, const char *text) {
    while (*text) {
        size_t length = strlen(text), room = (size_t)(PAGE_WIDTH - indent);
        if (length > room) {
            const char *space = memrchr(text, ' ', room + 1);
            length = space ? (size_t)(space - text) : room;
        }
        printf("%*s%.*s\n", indent, "", (int)length, text);
        text += length + strspn(text + length, " ");
    }
}
