// Finding the files of a numbered sequence.
#pragma once

#include "base/text.h"

typedef struct ens_numbered_file {
    int frame;
    const char *path;
} ens_numbered_file;

typedef ENS_LIST(ens_numbered_file) ens_numbered_files;

// The files whose names have a number, however padded, in place of the pattern's last run of #.
ensue_status ens_numbered_files_list(ens_arena *arena, const char *pattern,
                                     ens_numbered_files *files);
// The same in order. Fails if there are none, or if a frame is missing or there twice.
ensue_status ens_numbered_files_find(ensue_context *context, ens_arena *arena, const char *pattern,
                                     ens_numbered_files *files);
