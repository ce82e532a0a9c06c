// Help on standard output, all of it made from the parameter tables.
#pragma once

#include "cli/command.h"

void cli_print_overview(void);
void cli_print_help(const cli_command *command);
// Every flag of every command as Markdown: docs/reference.md.
void cli_print_reference(void);
void cli_print_man_page(void);
void cli_print_completion(void);
