#include "cli/paths.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool cli_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

// Folders are kept without their final slash, so the root is empty.
static const char *enter(ens_arena *arena, const char *folder, const char *name, int length) {
    if (length == 0 || (length == 1 && *name == '.'))
        return folder;
    if (length == 2 && strncmp(name, "..", 2) == 0)
        return ens_text_copy(arena, folder, *folder ? (size_t)(strrchr(folder, '/') - folder) : 0);
    char real[PATH_MAX];
    const char *inner = ens_format(arena, "%s/%.*s", folder, length, name);
    return inner && realpath(inner, real) ? ens_format(arena, "%s", real + !real[1]) : inner;
}

ensue_status cli_path_absolute(ensue_context *context, ens_arena *arena, const char *path,
                               const char **absolute) {
    ENS_SCRATCH(scratch);
    char here[PATH_MAX] = "/";
    if (strlen(path) >= PATH_MAX)
        return ens_fail(context, ENSUE_BAD_INPUT, "%.80s... is too long for a path", path);
    if (*path != '/' && !realpath(".", here))
        return ens_fail(context, ENSUE_FAILED, "the current folder is lost: %s; change to another",
                        strerror(errno));
    const char *folder = here + !here[1];
    for (const char *slash; folder && (slash = strchr(path, '/')); path = slash + 1)
        folder = enter(&scratch, folder, path, (int)(slash - path));
    *absolute = folder ? ens_format(arena, "%s/%s", folder, path) : NULL;
    return *absolute ? ENSUE_OK : ENSUE_NO_MEMORY;
}

ensue_status cli_path_from(ensue_context *context, ens_arena *arena, const char *from,
                           const char *path, const char **relative) {
    ENS_TRY(cli_path_absolute(context, arena, from, &from));
    ENS_TRY(cli_path_absolute(context, arena, path, &path));
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == path[i]; i++)
        shared = from[i] == '/' ? i + 1 : shared;
    *relative = path + shared;
    for (const char *at = from + shared; *at && *relative; at++)
        if (*at == '/')
            *relative = ens_format(arena, "../%s", *relative);
    if (*relative && !**relative)
        *relative = ".";
    return ens_arena_status(arena);
}

char *cli_plain_name(char *text) {
    static const char SAFE[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.,+-=";
    for (char *at = text; at && *at; at++)
        if (!strchr(SAFE, *at))
            *at = '_';
    return text;
}
