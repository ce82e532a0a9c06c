// A hash table of a cache's blocks that are also in memory, so that none is written or read twice.
#pragma once

#include "formats/cache/layout.h"

typedef struct ens_known_block {
    uint64_t key;
    const void *data; // NULL in a free slot
    ens_span span;
} ens_known_block;

// All zeros is empty.
typedef struct ens_blocks {
    ens_known_block *slots;
    size_t count, capacity;
} ens_blocks;

// Always grow a table in the same arena.
ensue_status ens_blocks_add(ens_arena *arena, ens_blocks *blocks, ens_known_block block);
// A block of this key and size, and with these bytes unless `data` is NULL; NULL if there is none.
const ens_known_block *ens_blocks_find(const ens_blocks *blocks, uint64_t key, size_t size,
                                       const void *data);
// A key from a sampling of the bytes: quick, and good enough to choose what to compare.
uint64_t ens_block_key(const void *data, size_t size);
