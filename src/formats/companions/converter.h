// Formats that a companion program converts to and from the scene cache, so that their large
// libraries stay out of this process. tools/converter.c is the other end. It is run as
//     PROGRAM read  FILE CACHE THREADS FPS UNIT Z_UP
//     PROGRAM write CACHE FILE THREADS FPS FIRST LAST SAMPLES
// and answers in lines that start with the words below.
#pragma once

#include "formats/formats.h"

#define ENS_SAYS_ERROR "error: "
#define ENS_SAYS_WARNING "warning: "
#define ENS_SAYS_INPUT "input: " // a file that it read
#define ENS_SAYS_MADE "made: "   // a further file that it wrote, as seen from FILE

enum { ENS_EXIT_NO_MEMORY = 3 }; // a program's exit status, which needs no words

typedef struct ens_converter {
    const char *program;
    const char *format; // its name, for messages
    const char *remedy; // the command that builds the program
} ens_converter;

// Fails, with the remedy, if the program is not installed.
ensue_status ens_converter_check(ensue_context *context, const ens_converter *converter,
                                 const char *path);

ensue_status ens_converter_read(ensue_context *context, ens_arena *arena,
                                const ens_converter *converter, const char *path,
                                const ens_read_options *options, ens_scene *scene);
// The program gets `margin` more frames at each end than it is to write.
ensue_status ens_converter_write(ensue_context *context, const ens_converter *converter,
                                 const char *path, const ens_scene *scene, const ens_shot *shot,
                                 int margin);
