#include "cli/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MEGABYTE = 1 << 20 };

// Solvers free and allocate the same large arrays at every step. By default glibc would hand them
// back to the system each time, and then fault every page in again.
static void keep_freed_memory(void) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 16 * MEGABYTE);
    mallopt(M_TRIM_THRESHOLD, 128 * MEGABYTE);
#endif
}

// A short run spends a fifth of its time on page faults and TLB misses, unless the start of the
// heap has huge pages. Linux gives those only where it is asked to.
static void ask_for_huge_pages(void) {
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
    mallopt(M_TOP_PAD, 64 * MEGABYTE);
    char *start = sbrk(0);
    void *volatile grower = malloc(MEGABYTE);
    free(grower);
    const char *end = sbrk(0);
    start += -(uintptr_t)start % (uintptr_t)getpagesize();
    if (end > start)
        madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
#endif
}

void cli_tune_heap(void) {
    keep_freed_memory();
    ask_for_huge_pages();
}
