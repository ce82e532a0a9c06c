// Running other programs. Arguments go to them as they are, never through a shell.
#pragma once

#include "base/text.h"
#include <sys/types.h>

// The path of a program on PATH; NULL when there is none, or memory runs out.
const char *ens_find_program(ens_arena *arena, const char *name);
// The path of a file that comes with Ensue: beside the running program, as in the build folder, or
// in ../libexec/ensue from there, as installed. NULL when there is none, or memory runs out.
const char *ens_find_companion(ens_arena *arena, const char *name);

// Starts `words`, which end with NULL, reading `input` (-1 for nothing) and printing to `output`.
// Gives 0 or an error number.
int ens_start_program(const char *const *words, int input, int output, pid_t *child);
// Waits for it to end, and gives its exit status: 128 and the signal's number if one ended it.
int ens_await_program(pid_t child);

typedef struct ens_program_result {
    int exit_status;    // as from ens_await_program
    const char *output; // its standard output and error, as they came
} ens_program_result;

// Runs `words`, the first being the program's path, and waits. It fails only if the program cannot
// be started, or if the host cancels, which stops the program. `stage` names the wait.
ensue_status ens_run_program(ensue_context *context, ens_arena *arena, const ens_names *words,
                             const char *stage, ens_program_result *result);
