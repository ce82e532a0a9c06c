// The flag reference, in Markdown.
#include "cli/help/flag_text.h"
#include "cli/help/help.h"
#include <stdio.h>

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
    cli_print_wrapped(0, cli_value_forms);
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
