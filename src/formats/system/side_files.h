// Finding the files that a scene refers to, by paths that were written on another machine.
#pragma once

#include "base/text.h"

// Finds the file that `from` calls `written`, allowing for quotes, backslashes, percent-escapes,
// the wrong case, accents in another encoding and another machine's folders. NULL if there is none.
ensue_status ens_find_side_file(ens_arena *arena, const char *from, const char *written,
                                const char **path);

// Replaces each %XX in place, and gives the new length.
size_t ens_decode_percents(char *text);
bool ens_is_plain_file(const char *path);
// Whether the file has one of these extensions, a list that ends with NULL, once links are
// followed.
bool ens_truly_has_extension(const char *path, const char *const *extensions);
