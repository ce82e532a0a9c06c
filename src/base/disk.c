#include "base/disk.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

const char *ens_temporary_root(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

bool ens_read_at(int file, uint64_t offset, void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        errno = EIO; // stands if the file ends early
        const ssize_t got = pread(file, (char *)data + done, size - done, (off_t)(offset + done));
        if (got <= 0 && errno != EINTR)
            return false;
        done += got > 0 ? got : 0;
    }
    return true;
}
