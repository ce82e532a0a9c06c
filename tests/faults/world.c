#include "faults/faults.h"

#include "base/random.h"
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_FILES = 64, OPEN_FOLDERS = 16 };

static void require(bool condition, const char *what) {
    if (!condition) {
        perror(what);
        abort();
    }
}

bool world_has_child(void) {
    siginfo_t info;
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

int world_threads(void) {
    enum { OWN_LINKS = 2 };
    struct stat tasks;
    require(stat("/proc/self/task", &tasks) == 0, "threads");
    return (int)tasks.st_nlink - OWN_LINKS;
}

int world_open_files(void) {
    int count = 0;
    for (int file = 0; file < MOST_FILES; file++)
        count += fcntl(file, F_GETFD) >= 0;
    return count;
}

static void copy_bytes(const char *path, int to) {
    const int from = open(path, O_RDONLY | O_CLOEXEC);
    require(from >= 0 && to >= 0, path);
    while (sendfile(to, from, NULL, INT_MAX) > 0)
        continue;
    close(from);
}

static const char *destination; // nftw passes nothing on

static int copy_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s/%s", destination, path + strlen("."));
    if (kind == FTW_D)
        return mkdir(copy, info->st_mode);
    // The inputs, which lie at the top, are linked: a copy would pass for a file saved meanwhile.
    if (place->level == 1)
        return link(path, copy);
    const int file = open(copy, O_WRONLY | O_CREAT | O_CLOEXEC, info->st_mode);
    copy_bytes(path, file);
    futimens(file, (struct timespec[]){info->st_atim, info->st_mtim});
    return close(file);
}

// Opens the file's copy under the same number and at the same place. One with no name is copied.
static void move_file(int file, const char *original, const char *copy) {
    char link[PATH_MAX], path[PATH_MAX] = "", moved[2 * PATH_MAX];
    struct stat info;
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (fstat(file, &info) != 0 || !S_ISREG(info.st_mode) ||
        readlink(link, path, sizeof path - 1) < 0)
        return;
    const bool is_inside = strncmp(path, original, strlen(original)) == 0;
    if (info.st_nlink && !is_inside)
        return;
    snprintf(moved, sizeof moved, "%s%s", copy, path + strlen(original));
    const int other = info.st_nlink ? open(moved, fcntl(file, F_GETFL) & (O_ACCMODE | O_APPEND))
                                    : memfd_create("nameless", 0);
    if (!info.st_nlink)
        copy_bytes(link, other);
    require(other >= 0 && lseek(other, lseek(file, 0, SEEK_CUR), SEEK_SET) >= 0 &&
                dup3(other, file, file > STDERR_FILENO ? O_CLOEXEC : 0) == file,
            path);
    close(other);
}

void world_move_to_copy(const char *copy) {
    char original[PATH_MAX];
    destination = copy;
    require(getcwd(original, sizeof original) && nftw(".", copy_entry, OPEN_FOLDERS, 0) == 0, copy);
    for (int file = 0; file < MOST_FILES; file++)
        move_file(file, original, copy);
    require(chdir(copy) == 0, copy);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info, (void)kind, (void)place;
    return remove(path);
}

void world_remove(const char *folder) {
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static FILE *listing;

static int list_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info, (void)place;
    if (kind != FTW_F)
        return 0;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    uint64_t hash = 0, words[1024];
    for (ssize_t size; (size = read(file, memset(words, 0, sizeof words), sizeof words)) > 0;)
        for (size_t i = 0; i * sizeof *words < (size_t)size; i++)
            hash = ens_hash(hash + words[i] + (uint64_t)size);
    fprintf(listing, "\t%s:%" PRIx64, path + strlen("./"), hash);
    return close(file);
}

void world_list_files(FILE *to) {
    listing = to;
    require(nftw(".", list_entry, OPEN_FOLDERS, 0) == 0, "listing");
}
