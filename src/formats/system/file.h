// Whole files in, and files out that appear under their name only when whole.
#pragma once

#include "base/context.h"
#include <stdio.h>

// How the few lines begin that stand in for a file which Git LFS has not fetched.
#define ENS_LFS_POINTER "version https://git-lfs"
ensue_status ens_fail_lfs_pointer(ensue_context *context, const char *path);

// The bytes are followed by a zero, which `count` leaves out. Refuses a Git LFS pointer.
ensue_status ens_read_file(ensue_context *context, ens_arena *arena, const char *path,
                           ens_bytes *bytes);

typedef struct ens_output {
    FILE *stream; // failed writes are reported by ens_output_commit
    const char *path;
    const char *temporary; // beside `path`, with the same extension
    int lock;              // keeps `temporary` locked until it is renamed
} ens_output;

// Fails, making nothing, if the path is plainly one that could not be written.
ensue_status ens_check_writable(ensue_context *context, const char *path);
// Makes the folders and opens a temporary file, which is removed when `arena` is freed. Refuses to
// replace a guarded input; see inputs.h.
ensue_status ens_output_open(ensue_context *context, ens_arena *arena, const char *path,
                             ens_output **output);
// Closes the file and gives it its name.
ensue_status ens_output_commit(ensue_context *context, ens_output *output);
ensue_status ens_write_file(ensue_context *context, const char *path, const void *bytes,
                            size_t size);

// Paths. Those that allocate give NULL when memory runs out.
const char *ens_path_name(const char *path);                       // after the last folder
bool ens_path_has_extension(const char *path, const char *ending); // ".glb", in either case
// The name without its extension, or a sequence's # and the separator before them.
char *ens_path_stem(ens_arena *arena, const char *path);
// `relative` as seen from the folder that holds `path`; an absolute one is kept.
char *ens_path_beside(ens_arena *arena, const char *path, const char *relative);
bool ens_path_is_sequence(const char *path); // its name holds a #
// The last run of # in the name replaced by the frame, padded with zeros to at least its width.
char *ens_path_for_frame(ens_arena *arena, const char *path, int frame);
