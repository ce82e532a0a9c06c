#include "formats/program.h"

#include "formats/file.h"
#include "formats/locks.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 100, OPEN_FOLDERS = 16, SIGNAL_EXIT = 128 };

static bool is_file(const char *path, int permission) {
    struct stat about;
    return path && stat(path, &about) == 0 && S_ISREG(about.st_mode) &&
           access(path, permission) == 0;
}

const char *ens_find_program(ens_arena *arena, const char *name) {
    for (const char *folder = getenv("PATH"); folder && *folder;) {
        const size_t length = strcspn(folder, ":");
        const char *path = ens_format(arena, "%.*s/%s", (int)length, folder, name);
        if (length && is_file(path, X_OK))
            return path;
        folder += length + (folder[length] == ':');
    }
    return NULL;
}

const char *ens_find_companion(ens_arena *arena, const char *name) {
    static const char *const folders[] = {"", "../libexec/ensue/"};
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) <= 0)
        return NULL;
    const int length = (int)(ens_path_name(program) - program);
    for (size_t i = 0; i < ENS_COUNT(folders); i++) {
        const char *path = ens_format(arena, "%.*s%s%s", length, program, folders[i], name);
        if (is_file(path, R_OK))
            return path;
    }
    return NULL;
}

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
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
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

// Gives 0 or an error number.
static int start(const char *const *words, int output, pid_t *child) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    error = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO && !error; stream++)
        error = posix_spawn_file_actions_adddup2(&actions, output, stream);
    if (!error)
        error = posix_spawn(child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static ensue_status listen_to(ensue_context *context, ens_arena *arena, int stream,
                              const char *stage, ens_bytes *heard) {
    for (;;) {
        ENS_TRY(ens_progress(context, stage, 0));
        if (poll(&(struct pollfd){stream, POLLIN}, 1, POLL_MILLISECONDS) <= 0)
            continue;
        char chunk[BUFSIZ];
        const ssize_t got = read(stream, chunk, sizeof chunk);
        if (got > 0)
            ENS_TRY(ens_bytes_append(arena, heard, chunk, (size_t)got));
        else if (got == 0 || errno != EINTR)
            return ENS_PUSH(arena, *heard, 0);
    }
}

static int await_exit(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFSIGNALED(status) ? SIGNAL_EXIT + WTERMSIG(status) : WEXITSTATUS(status);
}

static ensue_status fail_to_start(ensue_context *context, const char *program, int error) {
    return ens_fail(context, ENSUE_FAILED, "%s does not start: %s; install it again", program,
                    strerror(error));
}

ensue_status ens_run_program(ensue_context *context, ens_arena *arena, const ens_names *words,
                             const char *stage, ens_program_result *result) {
    const char **ended = ENS_NEW(arena, const char *, words->count + 1);
    if (!ended)
        return ENSUE_NO_MEMORY;
    memcpy(ended, words->at, words->count * sizeof *ended);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_to_start(context, ended[0], errno);
    pid_t child = 0;
    const int error = start(ended, ends[1], &child);
    close(ends[1]);
    ens_bytes heard = {0};
    const ensue_status status = error ? fail_to_start(context, ended[0], error)
                                      : listen_to(context, arena, ends[0], stage, &heard);
    close(ends[0]);
    if (error)
        return status;
    if (status != ENSUE_OK)
        kill(child, SIGKILL);
    *result = (ens_program_result){await_exit(child), (const char *)heard.at};
    return status;
}
