#include "faults/faults.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

enum { SLOTS = 1 << 17, ALIGNMENT = 16 };

// Open addressing. The addresses are inverted, so that LeakSanitizer sees no pointers here.
static uintptr_t slots[SLOTS];
static size_t count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static size_t home_of(uintptr_t key) {
    return (key / ALIGNMENT * 0x9e3779b97f4a7c15u >> 32) % SLOTS;
}

static size_t slot_of(uintptr_t key) {
    size_t slot = home_of(key);
    while (slots[slot] && slots[slot] != key)
        slot = (slot + 1) % SLOTS;
    return slot;
}

void blocks_add(const void *block) {
    if (!block)
        return;
    pthread_mutex_lock(&lock);
    if (++count == SLOTS)
        abort();
    slots[slot_of(~(uintptr_t)block)] = ~(uintptr_t)block;
    pthread_mutex_unlock(&lock);
}

void blocks_remove(const void *block) {
    pthread_mutex_lock(&lock);
    size_t slot = slot_of(~(uintptr_t)block);
    if (slots[slot]) {
        count--;
        slots[slot] = 0;
        // Those that follow may have stepped over it.
        while (slots[slot = (slot + 1) % SLOTS]) {
            const uintptr_t key = slots[slot];
            slots[slot] = 0;
            slots[slot_of(key)] = key;
        }
    }
    pthread_mutex_unlock(&lock);
}

size_t blocks_count(void) { return count; }
