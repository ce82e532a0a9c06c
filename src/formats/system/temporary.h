// Temporary folders.
#pragma once

#include "base/context.h"

// Removes a folder and all it holds, as far as it can. Links are not followed.
void ens_remove_folder(const char *path);
// Makes an empty folder under TMPDIR, which is removed with all it holds when `arena` is freed.
// It also removes those that killed runs have left.
ensue_status ens_temporary_folder(ensue_context *context, ens_arena *arena, const char **path);
