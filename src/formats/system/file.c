#include "formats/system/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_GIGABYTES = 16 };

ensue_status ens_fail_lfs_pointer(ensue_context *context, const char *path) {
    return ens_fail(context, ENSUE_BAD_INPUT,
                    "%s is a Git LFS pointer, not the file itself; run `git lfs pull`", path);
}

static void close_stream(void *stream) { fclose(stream); }

static ensue_status fail_reading(ensue_context *context, const char *path, const char *cause) {
    return ens_fail(context, ENSUE_BAD_INPUT, "%s cannot be read: %s; check the path", path, cause);
}

ensue_status ens_read_file(ensue_context *context, ens_arena *arena, const char *path,
                           ens_bytes *bytes) {
    ENS_SCRATCH(scratch);
    struct stat info;
    if (stat(path, &info) != 0)
        return fail_reading(context, path, strerror(errno));
    if (!S_ISREG(info.st_mode)) // a pipe or device may never end
        return fail_reading(context, path,
                            S_ISDIR(info.st_mode) ? "it is a folder" : "it is not a plain file");
    if (info.st_size > (off_t)MOST_GIGABYTES << 30)
        return ens_fail(context, ENSUE_BAD_INPUT, "%s is over the limit of %d GB; split it", path,
                        MOST_GIGABYTES);
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return fail_reading(context, path, strerror(errno));
    ENS_TRY(ens_arena_defer(&scratch, close_stream, stream));
    size_t size = (size_t)info.st_size;
    *bytes = (ens_bytes){ENS_NEW_RAW(arena, uint8_t, size + 1), size, size + 1};
    if (!bytes->at)
        return ENSUE_NO_MEMORY;
    if (fread(bytes->at, 1, size, stream) != size)
        return fail_reading(context, path, ferror(stream) ? strerror(errno) : "it has shrunk");
    bytes->at[size] = 0;
    if (strncmp((const char *)bytes->at, ENS_LFS_POINTER, strlen(ENS_LFS_POINTER)) == 0)
        return ens_fail_lfs_pointer(context, path);
    return ENSUE_OK;
}
