#include "formats/file.h"

#include "base/text.h"
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
    return ENSUE_OK;
}

static ensue_status fail_writing(ensue_context *context, const char *path, int error) {
    return ens_fail(context, ENSUE_FAILED, "%s cannot be written: %s; %s", path, strerror(error),
                    error == ENOSPC || error == EDQUOT ? "free some space" : "choose another path");
}

ensue_status ens_check_writable(ensue_context *context, const char *path) {
    ENS_SCRATCH(scratch);
    struct stat info;
    if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
        return fail_writing(context, path, EISDIR);
    // The nearest folder that exists is the one that will be written in.
    for (int length = (int)strlen(path); length >= 0; length--) {
        if (length > 0 && path[length - 1] != '/')
            continue;
        const char *folder = ens_format(&scratch, "%.*s.", length, path);
        ENS_TRY(ens_arena_status(&scratch));
        if (access(folder, W_OK) == 0)
            return ENSUE_OK;
        if (errno != ENOENT)
            break;
    }
    return fail_writing(context, path, errno);
}

// A failure shows when the file is opened.
static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

static void discard_output(void *thing) {
    ens_output *output = thing;
    if (output->stream)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
}

ensue_status ens_output_open(ensue_context *context, ens_arena *arena, const char *path,
                             ens_output **output) {
    const char *name = ens_path_name(path), *extension = strrchr(name, '.');
    ens_output *opened = ENS_NEW(arena, ens_output, 1);
    char *own_path = ens_text_copy(arena, path, strlen(path));
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ens_arena_defer(arena, discard_output, opened));
    if (!*name)
        return fail_writing(context, path, EISDIR);
    make_folders(own_path);
    opened->path = own_path;
    for (unsigned attempt = 0; !opened->stream; attempt++) {
        const char *temporary = ens_format(arena, "%.*s.ensue-%d-%u%s", (int)(name - path), path,
                                           (int)getpid(), attempt, extension ? extension : "");
        if (!temporary)
            return ENSUE_NO_MEMORY;
        opened->stream = fopen(temporary, "wbxe");
        if (opened->stream)
            opened->temporary = temporary;
        else if (errno != EEXIST)
            return fail_writing(context, path, errno);
    }
    *output = opened;
    return ENSUE_OK;
}

ensue_status ens_output_commit(ensue_context *context, ens_output *output) {
    bool written = fflush(output->stream) == 0 && !ferror(output->stream);
    int error = errno;
    if (fclose(output->stream) != 0 && written) {
        written = false;
        error = errno;
    }
    output->stream = NULL;
    if (!written)
        return fail_writing(context, output->path, error);
    if (rename(output->temporary, output->path) != 0)
        return fail_writing(context, output->path, errno);
    output->temporary = NULL;
    return ENSUE_OK;
}

ensue_status ens_write_file(ensue_context *context, const char *path, const void *bytes,
                            size_t size) {
    ENS_SCRATCH(scratch);
    ens_output *output;
    ENS_TRY(ens_output_open(context, &scratch, path, &output));
    if (size)
        fwrite(bytes, 1, size, output->stream);
    return ens_output_commit(context, output);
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
