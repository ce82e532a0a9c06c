// What ensue-usd and ensue-vdb share. Each defines the first two functions, and converter.c has
// their main. src/formats/companions/converter.h is the other end.
#pragma once

#include "formats/formats.h"

// Turns the file at `path` into a scene cache.
ensue_status converter_read(ensue_context *context, ens_arena *arena, const char *path,
                            const ens_read_options *options, const char *cache);
// `path` is in a temporary folder, under the user's name for the file.
ensue_status converter_write(ensue_context *context, ens_arena *arena, const char *path,
                             const ens_scene *scene, const ens_shot *shot);

// Has Ensue deliver a further file, which is at `name` as seen from the one being written.
void converter_made(const char *name);
// Ends the program, and has Ensue say why.
__attribute__((noreturn)) void converter_out_of_memory(void);

// A file's units and axes.
typedef struct converter_space {
    double unit; // metres
    bool z_up;
    ens_affine to_world, to_file;
} converter_space;

// A unit of 0 is a metre.
converter_space converter_space_of(double unit, bool z_up);
