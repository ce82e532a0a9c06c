#include "formats/system/locks.h"

#include "base/random.h"
#include <errno.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

uint64_t ens_temporary_key(const char *name) {
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    uint64_t key = 0;
    for (const char *c = host; *c; c++)
        key = ens_hash(key + (uint8_t)*c);
    for (const char *c = name; *c; c++)
        key = ens_hash(key + (uint8_t)*c);
    return key;
}

static bool is_at(int file, const char *path) {
    struct stat opened, named;
    return fstat(file, &opened) == 0 && lstat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

bool ens_lock_new(int file, const char *path) {
    return (flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) && is_at(file, path);
}

bool ens_lock_abandoned(int file, const char *path) {
    struct stat info;
    return fstat(file, &info) == 0 && info.st_uid == geteuid() &&
           flock(file, LOCK_EX | LOCK_NB) == 0 && is_at(file, path);
}
