#include "formats/file.h"

#include "base/text.h"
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

const char *ens_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool ens_path_has_extension(const char *path, const char *ending) {
    size_t length = strlen(path), ending_length = strlen(ending);
    return length >= ending_length &&
           ens_equal_ignoring_case(path + length - ending_length, ending);
}

char *ens_path_stem(ens_arena *arena, const char *path) {
    const char *name = ens_path_name(path), *dot = strrchr(name, '.');
    size_t whole = dot && dot > name ? (size_t)(dot - name) : strlen(name), length = whole;
    while (length > 0 && name[length - 1] == '#')
        length--;
    if (length > 0 && length < whole && strchr("._-", name[length - 1]))
        length--;
    return ens_text_copy(arena, name, length ? length : whole);
}

char *ens_path_beside(ens_arena *arena, const char *path, const char *relative) {
    int folder = *relative == '/' ? 0 : (int)(ens_path_name(path) - path);
    return ens_format(arena, "%.*s%s", folder, path, relative);
}

bool ens_path_is_sequence(const char *path) { return strchr(ens_path_name(path), '#') != NULL; }

char *ens_path_for_frame(ens_arena *arena, const char *path, int frame) {
    const char *last = strrchr(ens_path_name(path), '#'), *first = last;
    if (!last)
        return ens_text_copy(arena, path, strlen(path));
    while (first > path && first[-1] == '#')
        first--;
    return ens_format(arena, "%.*s%.*d%s", (int)(first - path), path, (int)(last - first) + 1,
                      frame, last + 1);
}
