#include "cli/heap.h"
#include "cli/help/help.h"
#include "cli/shot/shot_file.h"
#include "cli/terminal.h"
#include "formats/system/inputs.h"
#include <stdio.h>
#include <string.h>

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_BAD_USAGE = 2 };

static int exit_status(ensue_status status) {
    return status == ENSUE_OK            ? EXIT_DONE
           : status == ENSUE_BAD_SETTING ? EXIT_BAD_USAGE
                                         : EXIT_FAILED;
}

static int out_of_memory(void) {
    fputs("ensue: out of memory\n", stderr);
    return EXIT_FAILED;
}

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static int run_call(cli_call *call) {
    ensue_context *context = ensue_context_create(call->options.threads);
    if (!context)
        return out_of_memory();
    cli_terminal terminal;
    cli_terminal_attach(&terminal, context, &call->options);
    call->terminal = &terminal;
    ens_arena arena = {0};
    ensue_status status = ens_guard_inputs(context, &arena);
    if (status == ENSUE_OK)
        status = call->command.run(context, &arena, call);
    ens_arena_free(&arena);
    cli_terminal_finish(&terminal, status);
    call->terminal = NULL;
    ensue_context_destroy(context);
    return exit_status(status);
}

// Parsing has a context of its own, since the flags say how many threads the run's will have.
static int run_words(ens_names words) {
    ensue_context *context = ensue_context_create(1);
    if (!context)
        return out_of_memory();
    ENS_SCRATCH(arena);
    cli_call call;
    ensue_status status =
        strcmp(words.at[0], "demo") == 0 ? cli_prepare_demo(context, &arena, &words) : ENSUE_OK;
    if (status == ENSUE_OK)
        status = cli_parse(context, &arena, &words, &call);
    cli_terminal_finish(&(cli_terminal){context}, status);
    ensue_context_destroy(context);
    if (status != ENSUE_OK)
        return exit_status(status);
    if (!call.wants_help)
        return run_call(&call);
    cli_print_help(&call.command);
    return EXIT_DONE;
}

int main(int argc, char **argv) {
    cli_tune_heap();
    int status = EXIT_DONE;
    if (argc < 2 || is_help(argv[1]) ||
        (argc == 3 && !strcmp(argv[1], "demo") && is_help(argv[2]))) {
        cli_print_overview();
        status = argc < 2 ? EXIT_BAD_USAGE : EXIT_DONE;
    } else if (strcmp(argv[1], "--version") == 0) {
        printf("ensue %s\n", ensue_version());
    } else if (strcmp(argv[1], "--reference") == 0) {
        cli_print_reference();
    } else if (strcmp(argv[1], "--man") == 0) {
        cli_print_man_page();
    } else if (strcmp(argv[1], "--completion") == 0) {
        cli_print_completion();
    } else if (strcmp(argv[1], "--schema") == 0) {
        status = cli_print_schema() == ENSUE_OK ? EXIT_DONE : out_of_memory();
    } else {
        status = run_words((ens_names){(const char **)argv + 1, (size_t)argc - 1});
    }
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    perror("ensue: standard output");
    return EXIT_FAILED;
}
