#include "formats/system/inputs.h"

#include "formats/system/file.h"
#include "formats/system/numbered.h"
#include <string.h>
#include <sys/stat.h>

// The time tells a file from a later one that was given the number of its inode.
typedef struct identity {
    uint64_t inode, device;
    int64_t seconds, nanoseconds;
} identity;

struct ens_inputs {
    ensue_context *context;
    ens_arena arena;
    ens_names paths;
    ENS_LIST(identity) files;
};

static void end_guard(void *thing) {
    struct ens_inputs *inputs = thing;
    *ens_context_inputs(inputs->context) = NULL;
    ens_arena_free(&inputs->arena);
}

ensue_status ens_guard_inputs(ensue_context *context, ens_arena *arena) {
    if (*ens_context_inputs(context))
        return ENSUE_OK;
    struct ens_inputs *inputs = ENS_NEW(arena, struct ens_inputs, 1);
    if (!inputs)
        return ENSUE_NO_MEMORY;
    inputs->context = context;
    *ens_context_inputs(context) = inputs;
    return ens_arena_defer(arena, end_guard, inputs);
}

static bool identify(const char *path, identity *file) {
    struct stat info;
    if (stat(path, &info) != 0)
        return false;
    *file = (identity){info.st_ino, info.st_dev, info.st_mtim.tv_sec, info.st_mtim.tv_nsec};
    return true;
}

ensue_status ens_note_input(ensue_context *context, const char *path) {
    struct ens_inputs *inputs = *ens_context_inputs(context);
    identity file;
    if (!inputs || !identify(path, &file))
        return ENSUE_OK;
    const char *copy = ens_text_copy(&inputs->arena, path, strlen(path));
    ENS_TRY(copy ? ENS_PUSH(&inputs->arena, inputs->paths, copy) : ENSUE_NO_MEMORY);
    return ENS_PUSH(&inputs->arena, inputs->files, file);
}

ens_names ens_noted_inputs(ensue_context *context) {
    const struct ens_inputs *inputs = *ens_context_inputs(context);
    return inputs ? inputs->paths : (ens_names){0};
}

const char *ens_changed_input(ensue_context *context, size_t first) {
    const struct ens_inputs *inputs = *ens_context_inputs(context);
    for (size_t i = first; inputs && i < inputs->files.count; i++) {
        identity now;
        if (!identify(inputs->paths.at[i], &now) ||
            memcmp(&inputs->files.at[i], &now, sizeof now) != 0)
            return inputs->paths.at[i];
    }
    return NULL;
}

bool ens_is_input(ensue_context *context, const char *path) {
    const struct ens_inputs *inputs = *ens_context_inputs(context);
    identity file;
    if (!inputs || !identify(path, &file))
        return false;
    for (size_t i = 0; i < inputs->files.count; i++)
        if (inputs->files.at[i].inode == file.inode &&
            memcmp(&inputs->files.at[i], &file, sizeof file) == 0)
            return true;
    return false;
}

ensue_status ens_check_spares_inputs(ensue_context *context, const char *path) {
    if (ens_is_input(context, path))
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "%s is also an input, and would be lost; write to another name", path);
    return ENSUE_OK;
}

// It goes through the files that are there, since a shot may have far more frames.
ensue_status ens_check_frames_spare_inputs(ensue_context *context, const char *path, int first,
                                           int last) {
    if (!ens_path_is_sequence(path))
        return ens_check_spares_inputs(context, path);
    ENS_SCRATCH(scratch);
    ens_numbered_files there = {0};
    ENS_TRY(ens_numbered_files_list(&scratch, path, &there));
    for (size_t i = 0; i < there.count; i++) {
        if (there.at[i].frame < first || there.at[i].frame > last)
            continue;
        const char *written = ens_path_for_frame(&scratch, path, there.at[i].frame);
        ENS_TRY(written ? ens_check_spares_inputs(context, written) : ENSUE_NO_MEMORY);
    }
    return ENSUE_OK;
}
