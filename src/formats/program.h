// Running other programs. Arguments go to them as they are, never through a shell.
#pragma once

#include "base/text.h"

// The path of a program on PATH; NULL when there is none, or memory runs out.
const char *ens_find_program(ens_arena *arena, const char *name);
// The path of a file that comes with Ensue: beside the running program, as in the build folder, or
// in ../libexec/ensue from there, as installed. NULL when there is none, or memory runs out.
const char *ens_find_companion(ens_arena *arena, const char *name);

// Removes a folder and all it holds, as far as it can. Links are not followed.
void ens_remove_folder(const char *path);
// Makes an empty folder under TMPDIR, which is removed with all it holds when `arena` is freed.
// It also removes those that killed runs have left.
ensue_status ens_temporary_folder(ensue_context *context, ens_arena *arena, const char **path);

typedef struct ens_program_result {
    int exit_status;    // 128 and the signal's number if one ended it
    const char *output; // its standard output and error, as they came
} ens_program_result;

// Runs `words`, the first being the program's path, and waits. It fails only if the program cannot
// be started, or if the host cancels, which stops the program. `stage` names the wait.
ensue_status ens_run_program(ensue_context *context, ens_arena *arena, const ens_names *words,
                             const char *stage, ens_program_result *result);
