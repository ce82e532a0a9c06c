// Flags in words, as the help, the reference, the man page and completion all give them.
#pragma once

#include "cli/command.h"

typedef struct cli_line {
    char text[2048];
} cli_line;

// "--friction [NAME=]NUMBER"
cli_line cli_flag_usage(const ens_parameter_table *table, const ens_parameter *flag);
// "0 to 1 m; default 0.5; keyable"
cli_line cli_flag_facts(const ens_parameter *flag);
bool cli_is_on_by_default(const ens_parameter *flag);

// A paragraph on maps, keys and NAME=VALUE.
extern const char cli_value_forms[];

// Whether an earlier command has this group of flags too.
bool cli_is_shown_before(size_t command_index, const ens_parameter_table *table);

// Prints a paragraph on standard output.
void cli_print_wrapped(int indent, const char *text);
