// Somewhere that keeps named bytes from one run to the next. Effects open no files, so whoever
// runs one supplies this for its checkpoints and cached frames.
#pragma once

#include "base/blob.h"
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
    // A hash of the inputs and settings, whichever frames are written, for an effect's own key.
    uint64_t key;
};

// Opens the blob of that name, whose bytes go in `arena`. `blob` is left not reading if there is
// none, or, with a warning, if it is damaged or of another format or version.
ensue_status ens_store_open(const ens_store *store, ensue_context *context, ens_arena *arena,
                            const ens_blob_format *format, const char *name, ens_blob_label *label,
                            ens_blob *blob);
// Says why what has that name is not used: `fault` is as in "it ...".
void ens_store_warn(const ens_store *store, ensue_context *context, const char *name,
                    const char *fault);
