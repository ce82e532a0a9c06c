// The files that a run has read, so that none of its outputs replaces one. They are known by what
// they are on disk, whatever links or spellings lead to them.
#pragma once

#include "base/context.h"
#include "base/text.h"

// Until `arena` is freed. Without this nothing is noted, and nothing refused.
ensue_status ens_guard_inputs(ensue_context *context, ens_arena *arena);

// For scenes and all that they refer to. Not for use inside tasks.
ensue_status ens_note_input(ensue_context *context, const char *path);
// Their paths in the order that they were noted, repeats included.
ens_names ens_noted_inputs(ensue_context *context);
// One of those, from position `first` on, that has been written since it was noted; else NULL.
const char *ens_changed_input(ensue_context *context, size_t first);
bool ens_is_input(ensue_context *context, const char *path);

// Each fails with ENSUE_BAD_SETTING if writing there would replace an input. The second takes a
// path that may be a sequence's.
ensue_status ens_check_spares_inputs(ensue_context *context, const char *path);
ensue_status ens_check_frames_spare_inputs(ensue_context *context, const char *path, int first,
                                           int last);
