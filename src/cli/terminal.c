#include "cli/terminal.h"

#include "base/context.h"
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };
static const double REDRAW_SECONDS = 0.1;

static volatile sig_atomic_t interrupted;

static void note_interrupt(int signal_number) { interrupted = signal_number; }

// The first signal cancels the run, which removes its unfinished files; a second ends it at once.
static void catch_signals(void) {
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    signal(SIGXFSZ, SIG_IGN); // the write then fails, with a message
}

static void erase_bar(cli_terminal *terminal) {
    if (terminal->bar_is_drawn)
        fputs("\r\033[K", stderr);
    terminal->bar_is_drawn = false;
}

void cli_put_text(FILE *stream, const char *text) {
    enum { DELETE = 0x7f, C1_LEAD = 0xc2, C1_END = 0xa0 }; // the C1 controls, in UTF-8
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        const bool is_c1 = at[0] == C1_LEAD && at[1] > DELETE && at[1] < C1_END;
        at += is_c1;
        if (*at == '\n')
            fputs("\n  ", stream);
        else if (is_c1 || *at == DELETE || (*at < ' ' && *at != '\t'))
            fprintf(stream, "\\x%02x", *at);
        else
            fputc(*at, stream);
    }
}

// Standard error has no buffer, and other programs may share it, so a line goes out at once.
static void put_line(const char *opening, const char *text) {
    char line[BUFSIZ] = "";
    FILE *stream = fmemopen(line, sizeof line - 1, "w");
    if (stream) {
        cli_put_text(stream, text);
        fclose(stream);
    }
    fprintf(stderr, "%s%s\n", opening, stream ? line : "out of memory");
}

static void show_warnings(cli_terminal *terminal) {
    const char *warning;
    while ((warning = ensue_context_warning(terminal->context, terminal->warnings_shown))) {
        erase_bar(terminal);
        put_line("ensue: warning: ", warning);
        terminal->warnings_shown++;
    }
}

static void draw_bar(cli_terminal *terminal, double done, double now) {
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < done * BAR_WIDTH ? '#' : '.';
    fprintf(stderr, "\r%-12.24s [%s] %3.0f%%", terminal->stage, bar, 100 * done);
    double spent = now - terminal->stage_began, gained = done - terminal->done_at_first;
    if (spent > 1 && gained > 0) {
        double left = ceil(spent * (1 - done) / gained);
        fprintf(stderr, "  %.0f:%02.0f left", floor(left / 60), fmod(left, 60));
    }
    fputs("\033[K", stderr);
    terminal->bar_is_drawn = true;
}

static bool on_progress(void *user, const char *stage, double done) {
    cli_terminal *terminal = user;
    show_warnings(terminal);
    if (terminal->span) {
        stage = terminal->span;
        done = ens_lerp(terminal->span_from, terminal->span_to, done);
    }
    double now = ens_now();
    if (strncmp(stage, terminal->stage, sizeof terminal->stage - 1) != 0) {
        snprintf(terminal->stage, sizeof terminal->stage, "%s", stage);
        terminal->stage_began = now;
        terminal->done_at_first = done;
    }
    if (now - terminal->drawn_at >= REDRAW_SECONDS) {
        if (terminal->prints_lines)
            fprintf(stderr, "progress %.3f %s\n", ens_clamp(done, 0, 1), stage);
        else if (terminal->has_bar)
            draw_bar(terminal, ens_clamp(done, 0, 1), now);
        terminal->drawn_at = now;
    }
    return !interrupted;
}

void cli_terminal_attach(cli_terminal *terminal, ensue_context *context,
                         const cli_options *options) {
    *terminal =
        (cli_terminal){context, .prints_lines = options->progress, .is_quiet = options->quiet,
                       .has_bar = !options->quiet && isatty(STDERR_FILENO)};
    ensue_context_on_progress(context, on_progress, terminal);
    catch_signals();
}

void cli_say(cli_terminal *terminal, const char *format, ...) {
    show_warnings(terminal);
    if (terminal->is_quiet)
        return;
    erase_bar(terminal);
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
}

void cli_terminal_finish(cli_terminal *terminal, ensue_status status) {
    erase_bar(terminal);
    show_warnings(terminal);
    if (status != ENSUE_OK)
        put_line("ensue: ", ensue_context_message(terminal->context, status));
}
