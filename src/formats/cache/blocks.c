#include "formats/cache/blocks.h"

#include <string.h>

#define GOLDEN 0x9e3779b97f4a7c15u
enum { SAMPLED_BYTES = 1024, FIRST_CAPACITY = 64 };

static size_t first_slot(const ens_blocks *blocks, uint64_t key) {
    return (key * GOLDEN >> 32) & (blocks->capacity - 1);
}

static void place(ens_blocks *blocks, ens_known_block block) {
    size_t slot = first_slot(blocks, block.key);
    while (blocks->slots[slot].data)
        slot = (slot + 1) & (blocks->capacity - 1);
    blocks->slots[slot] = block;
    blocks->count++;
}

ensue_status ens_blocks_add(ens_arena *arena, ens_blocks *blocks, ens_known_block block) {
    if (blocks->count * 2 >= blocks->capacity) {
        const size_t capacity = blocks->capacity ? blocks->capacity * 2 : FIRST_CAPACITY;
        ens_blocks grown = {ENS_NEW(arena, ens_known_block, capacity), 0, capacity};
        if (!grown.slots)
            return ENSUE_NO_MEMORY;
        for (size_t i = 0; i < blocks->capacity; i++)
            if (blocks->slots[i].data)
                place(&grown, blocks->slots[i]);
        ens_release(arena, blocks->slots);
        *blocks = grown;
    }
    place(blocks, block);
    return ENSUE_OK;
}

const ens_known_block *ens_blocks_find(const ens_blocks *blocks, uint64_t key, size_t size,
                                       const void *data) {
    if (!blocks->capacity)
        return NULL;
    for (size_t slot = first_slot(blocks, key); blocks->slots[slot].data;
         slot = (slot + 1) & (blocks->capacity - 1)) {
        const ens_known_block *block = &blocks->slots[slot];
        if (block->key == key && block->span.size == size &&
            (!data || data == block->data || memcmp(data, block->data, size) == 0))
            return block;
    }
    return NULL;
}

uint64_t ens_block_key(const void *data, size_t size) {
    const size_t stride = size / SAMPLED_BYTES | 1; // odd, to meet every byte of a float
    uint64_t key = size;
    for (size_t i = 0; i < size; i += stride)
        key = (key ^ ((const uint8_t *)data)[i]) * GOLDEN;
    return key;
}
