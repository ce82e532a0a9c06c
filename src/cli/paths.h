// Comparing paths, and writing one as seen from another.
#pragma once

#include "base/text.h"

// Whether both exist and are one file.
bool cli_same_file(const char *a, const char *b);
// The path from the root, with the links among its folders followed. It need not exist.
ensue_status cli_path_absolute(ensue_context *context, ens_arena *arena, const char *path,
                               const char **absolute);
// `path` as seen from the folder that holds the file `from`.
ensue_status cli_path_from(ensue_context *context, ens_arena *arena, const char *from,
                           const char *path, const char **relative);
// Puts _ for all that is not safe in a file's name on any system, and in a shell. NULL stays NULL.
char *cli_plain_name(char *text);
