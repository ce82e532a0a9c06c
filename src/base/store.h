// Somewhere that keeps named bytes from one run to the next. Effects open no files, so whoever
// runs one supplies this for its checkpoints and cached frames.
#pragma once

#include "base/context.h"

typedef struct ens_store ens_store;

// Names are plain: letters, digits, dots and dashes.
struct ens_store {
    const char *label; // for messages
    // Leaves `bytes` empty when nothing has that name.
    ensue_status (*load)(const ens_store *store, ensue_context *context, ens_arena *arena,
                         const char *name, ens_bytes *bytes);
    // Replaces what has that name, wholly or not at all.
    ensue_status (*save)(const ens_store *store, ensue_context *context, const char *name,
                         const ens_bytes *bytes);
    void *state;
};
