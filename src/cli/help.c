#include "cli/help.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { PAGE_WIDTH = 96, TEXT_SIZE = 2048 };

typedef struct line {
    char text[TEXT_SIZE];
} line;

#define APPEND(to, ...)                                                                            \
    snprintf((to)->text + strlen((to)->text), TEXT_SIZE - strlen((to)->text), __VA_ARGS__)

// "--friction [NAME=]NUMBER"
static line flag_usage(const ens_parameter_table *table, const ens_parameter *flag) {
    static const char *const VALUES[] = {
        [ENS_BOOL] = "",        [ENS_INTEGER] = "N", [ENS_NUMBER] = "NUMBER",
        [ENS_VECTOR] = "X,Y,Z", [ENS_CHOICE] = "",   [ENS_TEXT] = "TEXT",
        [ENS_NAMES] = "NAME",   [ENS_MAP] = "MAP",   [ENS_PRESET] = ""};
    line usage = {""};
    bool is_on = flag->type == ENS_BOOL && flag->fallback && strcmp(flag->fallback, "true") == 0;
    APPEND(&usage, "--%s%s", is_on ? "[no-]" : "", flag->name);
    if (flag->type != ENS_BOOL)
        APPEND(&usage, " %s%s%s", flag->flags & ENS_PER_NAME ? "[NAME=]" : "", VALUES[flag->type],
               flag->choices ? flag->choices : "");
    for (size_t i = 0; flag->type == ENS_PRESET && i < table->preset_count; i++)
        APPEND(&usage, "%s%s", i ? "|" : "", table->presets[i].name);
    return usage;
}

// "0 to 1 m; default 0.5; keyable"
static line flag_facts(const ens_parameter *flag) {
    line facts = {""};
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

static void print_wrapped(int indent, const char *text) {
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

static const char VALUE_FORMS[] =
    "A MAP is a number, an attribute's name or an image file read through the UVs. A keyable value "
    "may be FRAME:VALUE,FRAME:VALUE, eased between its keys. NAME=VALUE sets a value for the "
    "objects or parts that NAME matches, and may be repeated.";

void cli_print_overview(void) {
    printf("Ensue: an animator gives the performance, and the effects ensue.\n\n"
           "usage: ensue COMMAND SCENE... [FLAGS] -o FILE\n"
           "       ensue run|submit SHOT.yaml [--set KEY=VALUE]...\n"
           "       ensue COMMAND --help\n"
           "       ensue demo [NAME] [FLAGS]\n"
           "       ensue --version | --reference | --schema\n\nCommands:\n");
    cli_command command;
    for (size_t i = 0; cli_command_at(i, &command); i++)
        printf("  %-10s%s\n", command.name, command.summary);
    printf("\nDemos, written to out/:\n");
    for (size_t i = 0; cli_sample_at(i); i++)
        printf("  %-10s%s\n", cli_sample_at(i)->name, cli_sample_at(i)->summary);
}

void cli_print_help(const cli_command *command) {
    printf("%s\n\nusage: ensue %s %s [FLAGS]\n", command->summary, command->name,
           command->operands ? command->operands : "SCENE...");
    for (size_t g = 0; g < command->group_count; g++) {
        const ens_parameter_table *table = command->groups[g].table;
        printf("\n%s:\n", command->groups[g].title ? command->groups[g].title : "Flags");
        for (const ens_parameter *flag = table->parameters; flag < table->parameters + table->count;
             flag++) {
            line usage = flag_usage(table, flag), facts = flag_facts(flag);
            printf(*facts.text ? "  %s  (%s)\n" : "  %s%s\n", usage.text, facts.text);
            print_wrapped(6, flag->help);
        }
    }
    if (command->effect) {
        printf("\n");
        print_wrapped(0, VALUE_FORMS);
    }
}

static void print_cell(const char *before, const char *text, const char *after) {
    printf("| %s", before);
    for (; *text; text++)
        printf(*text == '|' ? "\\%c" : "%c", *text);
    printf("%s ", after);
}

static void print_table(const ens_parameter_table *table) {
    printf("\n| Flag | Values | What it does |\n|---|---|---|\n");
    for (size_t i = 0; i < table->count; i++) {
        line usage = flag_usage(table, &table->parameters[i]);
        line facts = flag_facts(&table->parameters[i]);
        print_cell("`", usage.text, "`");
        print_cell("", facts.text, "");
        print_cell("", table->parameters[i].help, "");
        printf("|\n");
    }
    if (table->preset_count)
        printf("\n| Preset | Sets |\n|---|---|\n");
    for (size_t i = 0; i < table->preset_count; i++)
        printf("| `%s` | `%s` |\n", table->presets[i].name, table->presets[i].values);
}

// Whether an earlier command has this group of flags too.
static bool is_shown_before(size_t command_index, const ens_parameter_table *table) {
    cli_command earlier;
    for (size_t i = 0; i < command_index && cli_command_at(i, &earlier); i++)
        for (size_t g = 0; g < earlier.group_count; g++)
            if (earlier.groups[g].table == table)
                return true;
    return false;
}

void cli_print_reference(void) {
    printf("# Flag reference\n\nWritten by `ensue --reference` from the parameter tables.\n\n");
    print_wrapped(0, VALUE_FORMS);
    cli_command command;
    for (size_t i = 0; cli_command_at(i, &command); i++) {
        printf("\n## ensue %s\n\n%s.%s", command.name, command.summary,
               command.group_count > 1 ? " It also takes these flags:" : "\n");
        for (size_t g = 1; g < command.group_count; g++)
            printf(" %s%s", command.groups[g].title, g + 1 < command.group_count ? "," : ".\n");
        print_table(command.groups[0].table);
    }
    for (size_t i = 0; cli_command_at(i, &command); i++)
        for (size_t g = 1; g < command.group_count; g++)
            if (!is_shown_before(i, command.groups[g].table)) {
                printf("\n## %s\n", command.groups[g].title);
                print_table(command.groups[g].table);
            }
}
