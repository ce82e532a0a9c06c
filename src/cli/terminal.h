// Standard error: warnings, the progress bar, and stopping on Ctrl-C.
#pragma once

#include "cli/options.h"
#include <stdio.h>

typedef struct cli_terminal {
    ensue_context *context;
    bool has_bar, bar_is_drawn, prints_lines, is_quiet;
    size_t warnings_shown;
    char stage[64];
    double stage_began, done_at_first, drawn_at; // times are readings of ens_now
    // While this is set, all progress is shown under it, as a part of its whole.
    const char *span;
    double span_from, span_to;
} cli_terminal;

// Shows the context's progress and warnings from now on. `terminal` must last while it works.
void cli_terminal_attach(cli_terminal *terminal, ensue_context *context,
                         const cli_options *options);
// For text that may hold names from a file. Control characters are spelt out, and further lines are
// indented, so that no name can steer the terminal or pass for a message.
void cli_put_text(FILE *stream, const char *text);
// Prints a line, unless the run is quiet.
void cli_say(cli_terminal *terminal, const char *format, ...) ENS_PRINTF(2);
// Takes the bar away, then prints the remaining warnings, and the error if there was one.
void cli_terminal_finish(cli_terminal *terminal, ensue_status status);
