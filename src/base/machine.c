#include "base/machine.h"

#include "base/text.h"
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

// Infinite outside a container.
static double container_limit(void) {
    char text[ENS_NUMBER_SIZE] = "";
    FILE *file = fopen("/sys/fs/cgroup/memory.max", "re");
    if (!file)
        return INFINITY;
    double limit = 0;
    const bool stated = fgets(text, sizeof text, file) && ens_read_number(text, &limit);
    fclose(file);
    return stated ? limit : INFINITY;
}

double ens_machine_bytes(void) {
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit cap;
    if (getrlimit(RLIMIT_AS, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY)
        bytes = fmin(bytes, (double)cap.rlim_cur);
    return fmin(bytes, container_limit());
}
