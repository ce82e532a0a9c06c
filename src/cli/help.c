#include "cli/help.h"

#include "cli/flag_text.h"
#include <stdio.h>
#include <string.h>

enum { PAGE_WIDTH = 96 };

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

void cli_print_overview(void) {
    printf("Ensue: an animator gives the performance, and the effects ensue.\n\n"
           "usage: ensue COMMAND SCENE... [FLAGS] -o FILE\n"
           "       ensue run|submit SHOT.yaml [--set KEY=VALUE]...\n"
           "       ensue COMMAND --help\n"
           "       ensue demo [NAME] [FLAGS]\n"
           "       ensue --version | --reference | --schema | --man | --completion\n\nCommands:\n");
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
            cli_line usage = cli_flag_usage(table, flag), facts = cli_flag_facts(flag);
            printf(*facts.text ? "  %s  (%s)\n" : "  %s%s\n", usage.text, facts.text);
            print_wrapped(6, flag->help);
        }
    }
    if (command->effect) {
        printf("\n");
        print_wrapped(0, cli_value_forms);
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
        cli_line usage = cli_flag_usage(table, &table->parameters[i]);
        cli_line facts = cli_flag_facts(&table->parameters[i]);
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

void cli_print_reference(void) {
    printf("# Flag reference\n\nWritten by `ensue --reference` from the parameter tables.\n\n");
    print_wrapped(0, cli_value_forms);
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
            if (!cli_is_shown_before(i, command.groups[g].table)) {
                printf("\n## %s\n", command.groups[g].title);
                print_table(command.groups[g].table);
            }
}
