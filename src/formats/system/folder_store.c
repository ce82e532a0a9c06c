#include "formats/system/folder_store.h"

#include "base/text.h"
#include "formats/system/file.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

static ensue_status load_file(const ens_store *store, ensue_context *context, ens_arena *arena,
                              const char *name, ens_bytes *bytes) {
    ENS_SCRATCH(scratch);
    const char *path = ens_format(&scratch, "%s/%s", store->label, name);
    if (!path)
        return ENSUE_NO_MEMORY;
    *bytes = (ens_bytes){0};
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return ENSUE_OK;
    return ens_read_file(context, arena, path, bytes);
}

static ensue_status save_file(const ens_store *store, ensue_context *context, const char *name,
                              const ens_bytes *bytes) {
    ENS_SCRATCH(scratch);
    const char *path = ens_format(&scratch, "%s/%s", store->label, name);
    return path ? ens_write_file(context, path, bytes->at, bytes->count) : ENSUE_NO_MEMORY;
}

ensue_status ens_folder_store(ens_arena *arena, const char *folder, uint64_t key,
                              const ens_store **store) {
    const char *own = *folder ? ens_text_copy(arena, folder, strlen(folder)) : ".";
    *store =
        ens_copy(arena, &(ens_store){own, load_file, save_file, .key = key}, 1, sizeof **store);
    return ens_arena_status(arena);
}
