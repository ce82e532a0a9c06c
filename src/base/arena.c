// Each allocation is its own heap block on the arena's list. That lets lists grow in place and
// large arrays go early, and the sanitizers see every overrun.
#include "base/arena.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct ens_block {
    _Alignas(16) struct ens_block *newer;
    struct ens_block *older;
    void (*destroy)(void *);
    void *thing;
} ens_block;

static ens_block *block_of(void *memory) { return (ens_block *)memory - 1; }

// False when the size overflows.
static bool block_size(size_t count, size_t size, size_t *total) {
    return !__builtin_mul_overflow(count, size, total) &&
           !__builtin_add_overflow(*total, sizeof(ens_block), total) && *total <= PTRDIFF_MAX;
}

// Points a block's neighbours at it, after it was made or moved.
static void *link_block(ens_arena *arena, ens_block *block) {
    *(block->newer ? &block->newer->older : &arena->blocks) = block;
    if (block->older)
        block->older->newer = block;
    return block + 1;
}

// A block this large comes fresh from the system every time, and faulting it in by small pages
// takes longer than filling it. Zeroed blocks are left alone, since they may be used only here and
// there.
static void ask_for_huge_pages(ens_block *block, size_t total) {
#ifdef MADV_HUGEPAGE
    enum { LARGE = 8 << 20 };
    if (total < LARGE)
        return;
    const size_t into_page = (uintptr_t)block % (uintptr_t)getpagesize();
    madvise((char *)block - into_page, total + into_page, MADV_HUGEPAGE);
#else
    (void)block, (void)total;
#endif
}

static void *allocate(ens_arena *arena, size_t count, size_t size, bool zeroed) {
    size_t total;
    ens_block *block = NULL;
    if (block_size(count, size, &total))
        block = zeroed ? calloc(1, total) : malloc(total);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    if (!zeroed)
        ask_for_huge_pages(block, total);
    *block = (ens_block){.older = arena->blocks};
    return link_block(arena, block);
}

void *ens_alloc(ens_arena *arena, size_t count, size_t size) {
    return allocate(arena, count, size, true);
}

void *ens_alloc_raw(ens_arena *arena, size_t count, size_t size) {
    return allocate(arena, count, size, false);
}

void *ens_copy(ens_arena *arena, const void *from, size_t count, size_t size) {
    void *copy = ens_alloc_raw(arena, count, size);
    if (copy && count && size)
        memcpy(copy, from, count * size);
    return copy;
}

uint32_t *ens_alloc_none(ens_arena *arena, size_t count) {
    uint32_t *indices = ENS_NEW_RAW(arena, uint32_t, count);
    if (indices)
        memset(indices, 0xff, count * sizeof *indices);
    return indices;
}

void ens_release(ens_arena *arena, void *memory) {
    if (!memory)
        return;
    ens_block *block = block_of(memory);
    *(block->newer ? &block->newer->older : &arena->blocks) = block->older;
    if (block->older)
        block->older->newer = block->newer;
    free(block);
}

ensue_status ens_arena_defer(ens_arena *arena, void (*destroy)(void *), void *thing) {
    if (!ens_alloc_raw(arena, 0, 0)) {
        destroy(thing);
        return ENSUE_NO_MEMORY;
    }
    arena->blocks->destroy = destroy;
    arena->blocks->thing = thing;
    return ENSUE_OK;
}

void ens_arena_adopt(ens_arena *arena, ens_arena *from) {
    ens_block *oldest = from->blocks;
    if (oldest) {
        while (oldest->older)
            oldest = oldest->older;
        oldest->older = arena->blocks;
        if (arena->blocks)
            arena->blocks->newer = oldest;
        arena->blocks = from->blocks;
    }
    arena->failed |= from->failed;
    *from = (ens_arena){0};
}

void ens_arena_free(ens_arena *arena) {
    // The arena may itself live in one of its blocks.
    ens_block *newest = arena->blocks;
    *arena = (ens_arena){0};
    for (ens_block *block = newest; block; block = block->older)
        if (block->destroy)
            block->destroy(block->thing);
    while (newest) {
        ens_block *older = newest->older;
        free(newest);
        newest = older;
    }
}

static void *resize(ens_arena *arena, void *memory, size_t count, size_t size) {
    if (!memory)
        return ens_alloc_raw(arena, count, size);
    size_t total;
    ens_block *block = block_size(count, size, &total) ? realloc(block_of(memory), total) : NULL;
    arena->failed |= !block;
    return block ? link_block(arena, block) : NULL;
}

ensue_status ens_list_grow(ens_arena *arena, void *at, size_t *capacity, size_t total,
                           size_t size) {
    size_t doubled = *capacity < 4 ? 8 : *capacity * 2;
    size_t count = total > doubled ? total : doubled;
    void *items;
    memcpy(&items, at, sizeof items);
    items = resize(arena, items, count, size);
    if (!items)
        return ENSUE_NO_MEMORY;
    memcpy(at, &items, sizeof items);
    *capacity = count;
    return ENSUE_OK;
}

ensue_status ens_bytes_append(ens_arena *arena, ens_bytes *bytes, const void *data, size_t size) {
    if (!size)
        return ENSUE_OK;
    ENS_TRY(ENS_RESERVE(arena, *bytes, bytes->count + size));
    memcpy(bytes->at + bytes->count, data, size);
    bytes->count += size;
    return ENSUE_OK;
}
