// Standard error: warnings, the progress bar, and stopping on Ctrl-C.
#pragma once

#include "cli/options.h"

typedef struct cli_terminal {
    ensue_context *context;
    bool has_bar, bar_is_drawn, prints_lines;
    size_t warnings_shown;
    char stage[64];
    double stage_began, done_at_first, drawn_at; // times are readings of ens_now
} cli_terminal;

// Shows the context's progress and warnings from now on. `terminal` must last while it works.
void cli_terminal_attach(cli_terminal *terminal, ensue_context *context,
                         const cli_options *options);
// Takes the bar away, then prints the remaining warnings, and the error if there was one.
void cli_terminal_finish(cli_terminal *terminal, ensue_status status);
