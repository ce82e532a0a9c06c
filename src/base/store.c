#include "base/store.h"

ensue_status ens_store_open(const ens_store *store, ensue_context *context, ens_arena *arena,
                            const ens_blob_format *format, const char *name, ens_blob_label *label,
                            ens_blob *blob) {
    ens_bytes bytes;
    *blob = (ens_blob){0};
    ENS_TRY(store->load(store, context, arena, name, &bytes));
    const char *fault = bytes.at ? ens_blob_open(format, bytes.at, bytes.count, label, blob) : NULL;
    if (fault) {
        ens_store_warn(store, context, name, fault);
        *blob = (ens_blob){0};
    }
    return ENSUE_OK;
}

void ens_store_warn(const ens_store *store, ensue_context *context, const char *name,
                    const char *fault) {
    ens_warn(context, "%s/%s %s, so it is simulated again", store->label, name, fault);
}
