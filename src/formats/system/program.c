#include "formats/system/program.h"

#include "formats/system/file.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 100, SIGNAL_EXIT = 128 };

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

int ens_start_program(const char *const *words, int input, int output, pid_t *child) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    error = input >= 0 ? posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO)
                       : posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null",
                                                          O_RDONLY, 0);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO && !error; stream++)
        error = posix_spawn_file_actions_adddup2(&actions, output, stream);
    if (!error)
        error = posix_spawn(child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

int ens_await_program(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFSIGNALED(status) ? SIGNAL_EXIT + WTERMSIG(status) : WEXITSTATUS(status);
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
    const int error = ens_start_program(ended, -1, ends[1], &child);
    close(ends[1]);
    ens_bytes heard = {0};
    const ensue_status status = error ? fail_to_start(context, ended[0], error)
                                      : listen_to(context, arena, ends[0], stage, &heard);
    close(ends[0]);
    if (error)
        return status;
    if (status != ENSUE_OK)
        kill(child, SIGKILL);
    *result = (ens_program_result){ens_await_program(child), (const char *)heard.at};
    return status;
}
