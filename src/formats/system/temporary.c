#include "formats/system/temporary.h"

#include "base/disk.h"
#include "base/text.h"
#include "formats/system/locks.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16 };

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind, (void)place;
    remove(path);
    return 0;
}

void ens_remove_folder(const char *path) {
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

typedef struct held_folder {
    char *path;
    int lock; // -1 until the folder is this run's
} held_folder;

static void release_folder(void *thing) {
    const held_folder *folder = thing;
    if (folder->lock < 0)
        return;
    ens_remove_folder(folder->path);
    close(folder->lock);
}

static int open_folder(const char *path) {
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void remove_abandoned(const char *parent, const char *prefix) {
    DIR *listing = opendir(parent);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char path[PATH_MAX];
        if (strncmp(entry->d_name, prefix, strlen(prefix)) != 0 ||
            snprintf(path, sizeof path, "%s/%s", parent, entry->d_name) >= PATH_MAX)
            continue;
        const int folder = open_folder(path);
        if (folder < 0)
            continue;
        if (ens_lock_abandoned(folder, path))
            ens_remove_folder(path);
        close(folder);
    }
    if (listing)
        closedir(listing);
}

ensue_status ens_temporary_folder(ensue_context *context, ens_arena *arena, const char **path) {
    const char *parent = ens_temporary_root();
    const char *prefix = ens_format(arena, "ensue-%016" PRIx64 "-", ens_temporary_key(""));
    held_folder *folder = ens_copy(arena, &(held_folder){.lock = -1}, 1, sizeof *folder);
    ENS_TRY(prefix && folder ? ens_arena_defer(arena, release_folder, folder) : ENSUE_NO_MEMORY);
    remove_abandoned(parent, prefix);
    while (folder->lock < 0) {
        *path = folder->path = ens_format(arena, "%s/%sXXXXXX", parent, prefix);
        if (!folder->path)
            return ENSUE_NO_MEMORY;
        const bool is_made = mkdtemp(folder->path);
        const int lock = is_made ? open_folder(folder->path) : -1;
        if (!is_made || (lock < 0 && errno != ENOENT))
            return ens_fail(context, ENSUE_FAILED,
                            "cannot make a folder in %s: %s; set TMPDIR to a folder with room",
                            parent, strerror(errno));
        if (lock >= 0 && ens_lock_new(lock, folder->path))
            folder->lock = lock;
        else if (lock >= 0)
            close(lock);
    }
    return ENSUE_OK;
}
