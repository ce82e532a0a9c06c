// The script that completes commands, flags and their choices in bash.
#include "cli/help/flag_text.h"
#include "cli/help/help.h"
#include <stdio.h>

static void print_flags(const ens_parameter_table *table) {
    for (const ens_parameter *flag = table->parameters; flag < table->parameters + table->count;
         flag++)
        printf(cli_is_on_by_default(flag) ? " --no-%s" : " --%s", flag->name);
}

static void print_choices(const char *command, const ens_parameter_table *table) {
    for (const ens_parameter *flag = table->parameters; flag < table->parameters + table->count;
         flag++) {
        if (flag->type != ENS_CHOICE && flag->type != ENS_PRESET)
            continue;
        printf("    '%s --%s '*) words='", command, flag->name);
        for (const char *letter = flag->choices; letter && *letter; letter++)
            putchar(*letter == '|' ? ' ' : *letter);
        for (size_t i = 0; flag->type == ENS_PRESET && i < table->preset_count; i++)
            printf("%s%s", i ? " " : "", table->presets[i].name);
        printf("' ;;\n");
    }
}

static void print_command(const cli_command *command) {
    for (size_t g = 0; g < command->group_count; g++)
        print_choices(command->name, command->groups[g].table);
    printf("    '%s '*' -'*) words='--help", command->name);
    for (size_t g = 0; g < command->group_count; g++)
        print_flags(command->groups[g].table);
    printf("' ;;\n");
}

void cli_print_completion(void) {
    printf("# Completion for ensue in bash, written by `ensue --completion`.\n"
           "_ensue() {\n"
           "    local word=${COMP_WORDS[COMP_CWORD]} words= command=${COMP_WORDS[1]}\n"
           "    ((COMP_CWORD > 1)) || command=\n"
           "    case \"$command ${COMP_WORDS[COMP_CWORD - 1]} $word\" in\n"
           "    ' '*) words='--help --version demo");
    cli_command command;
    for (size_t i = 0; cli_command_at(i, &command); i++)
        printf(" %s", command.name);
    printf("' ;;\n    'demo demo '*) words='");
    for (size_t i = 0; cli_sample_at(i); i++)
        printf("%s%s", i ? " " : "", cli_sample_at(i)->name);
    printf("' ;;\n");
    for (size_t i = 0; cli_command_at(i, &command); i++)
        print_command(&command);
    printf("    esac\n"
           "    COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n"
           "}\n"
           "complete -o default -F _ensue ensue\n");
}
