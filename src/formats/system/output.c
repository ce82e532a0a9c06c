// A file is written under a hidden name that follows from its own, so that the next run to write it
// finds what a killed one left.
#include "formats/system/file.h"

#include "base/text.h"
#include "formats/system/inputs.h"
#include "formats/system/locks.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static ensue_status fail_writing(ensue_context *context, const char *path, int error) {
    const char *remedy = error == ENOSPC || error == EDQUOT ? "free some space"
                         : error == EFBIG ? "raise the limit on file size, or write a sequence"
                                          : "choose another path";
    return ens_fail(context, ENSUE_FAILED, "%s cannot be written: %s; %s", path, strerror(error),
                    remedy);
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
    if (output->lock >= 0)
        close(output->lock);
}

static void remove_if_abandoned(const char *path) {
    const int file = open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return;
    if (ens_lock_abandoned(file, path))
        unlink(path);
    close(file);
}

// Gives -1 on failure, with EEXIST if another run has the name.
static int create_locked(const char *path) {
    remove_if_abandoned(path);
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0 || ens_lock_new(file, path))
        return file;
    close(file);
    errno = EEXIST;
    return -1;
}

static ensue_status create_temporary(ensue_context *context, ens_arena *arena, ens_output *output) {
    const char *name = ens_path_name(output->path), *extension = strrchr(name, '.');
    for (uint64_t key = ens_temporary_key(name);; key++) {
        const char *path =
            ens_format(arena, "%.*s.ensue-%016" PRIx64 "%s", (int)(name - output->path),
                       output->path, key, extension ? extension : "");
        if (!path)
            return ENSUE_NO_MEMORY;
        output->lock = create_locked(path);
        if (output->lock >= 0) {
            output->temporary = path;
            return ENSUE_OK;
        }
        if (errno != EEXIST)
            return fail_writing(context, output->path, errno);
    }
}

ensue_status ens_output_open(ensue_context *context, ens_arena *arena, const char *path,
                             ens_output **output) {
    ens_output *opened = ENS_NEW(arena, ens_output, 1);
    char *own_path = ens_text_copy(arena, path, strlen(path));
    if (!opened || !own_path)
        return ENSUE_NO_MEMORY;
    *opened = (ens_output){.path = own_path, .lock = -1};
    ENS_TRY(ens_arena_defer(arena, discard_output, opened));
    if (!*ens_path_name(path))
        return fail_writing(context, path, EISDIR);
    ENS_TRY(ens_check_spares_inputs(context, path));
    make_folders(own_path);
    ENS_TRY(create_temporary(context, arena, opened));
    const int file = fcntl(opened->lock, F_DUPFD_CLOEXEC, 0);
    opened->stream = file < 0 ? NULL : fdopen(file, "wb");
    if (!opened->stream) {
        const int error = errno;
        if (file >= 0)
            close(file);
        return fail_writing(context, path, error);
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
    close(output->lock);
    output->lock = -1;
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
