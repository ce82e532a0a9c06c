// Memory. Every allocation belongs to an arena and goes when the arena does, so that a function
// can return at the first error without leaking.
#pragma once

#include <ensue/context.h>
#include <stdint.h>

// Returns from the calling function unless `call` gives ENSUE_OK.
#define ENS_TRY(call)                                                                              \
    do {                                                                                           \
        const ensue_status tried_ = (call);                                                        \
        if (tried_ != ENSUE_OK)                                                                    \
            return tried_;                                                                         \
    } while (0)

#define ENS_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define ENS_NONE UINT32_MAX // an index that refers to nothing

// All zeros is an empty arena, and it may be moved by assignment. For one thread at a time.
typedef struct ens_arena {
    struct ens_block *blocks;
    bool failed; // an allocation has failed, so that several can share one check
} ens_arena;

// Declares an arena that is freed when it goes out of scope.
#define ENS_SCRATCH(name) __attribute__((cleanup(ens_arena_free))) ens_arena name = {0}

// An array of zeros, or of whatever was there; NULL on failure. 16-byte aligned.
#define ENS_NEW(arena, type, count) ((type *)ens_alloc(arena, count, sizeof(type)))
#define ENS_NEW_RAW(arena, type, count) ((type *)ens_alloc_raw(arena, count, sizeof(type)))

void *ens_alloc(ens_arena *arena, size_t count, size_t size);
void *ens_alloc_raw(ens_arena *arena, size_t count, size_t size);
void *ens_copy(ens_arena *arena, const void *from, size_t count, size_t size);
// `count` indices, each ENS_NONE.
uint32_t *ens_alloc_none(ens_arena *arena, size_t count);
// Frees one of the arena's allocations early. NULL is ignored.
void ens_release(ens_arena *arena, void *memory);

static inline ensue_status ens_arena_status(const ens_arena *arena) {
    return arena->failed ? ENSUE_NO_MEMORY : ENSUE_OK;
}

// Has `destroy(thing)` called when the arena is freed, latest first and before any of its memory
// goes; or at once, if that cannot be recorded.
ensue_status ens_arena_defer(ens_arena *arena, void (*destroy)(void *), void *thing);
// Moves everything in `from` to `arena`.
void ens_arena_adopt(ens_arena *arena, ens_arena *from);
// Leaves the arena empty and ready for use again.
void ens_arena_free(ens_arena *arena);

// A growing array. All zeros is an empty list; always grow it in the same arena.
#define ENS_LIST(type)                                                                             \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t count, capacity;                                                                    \
    }
typedef ENS_LIST(uint32_t) ens_indices;
typedef ENS_LIST(uint8_t) ens_bytes;

// Each gives an ensue_status. `list` is evaluated more than once.
#define ENS_RESERVE(arena, list, total)                                                            \
    ((total) <= (list).capacity                                                                    \
         ? ENSUE_OK                                                                                \
         : ens_list_grow(arena, &(list).at, &(list).capacity, total, sizeof *(list).at))
#define ENS_PUSH(arena, list, ...)                                                                 \
    (ENS_RESERVE(arena, list, (list).count + 1) != ENSUE_OK                                        \
         ? ENSUE_NO_MEMORY                                                                         \
         : ((list).at[(list).count] = (__VA_ARGS__), (list).count++, ENSUE_OK))

ensue_status ens_list_grow(ens_arena *arena, void *at, size_t *capacity, size_t total, size_t size);
ensue_status ens_bytes_append(ens_arena *arena, ens_bytes *bytes, const void *data, size_t size);
