#include "cli/help/help.h"

#include "cli/help/flag_text.h"
#include <stdio.h>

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
            cli_print_wrapped(6, flag->help);
        }
    }
    if (command->effect) {
        printf("\n");
        cli_print_wrapped(0, cli_value_forms);
    }
}
