// Sorting, for loops that qsort is too slow for.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Sorts by `key` and then by `item`, which ens_sort_item gets back.
static inline uint64_t ens_sort_pair(uint32_t key, uint32_t item) {
    return (uint64_t)key << 32 | item;
}
static inline uint32_t ens_sort_key(uint64_t pair) { return (uint32_t)(pair >> 32); }
static inline uint32_t ens_sort_item(uint64_t pair) { return (uint32_t)pair; }

void ens_sort(uint64_t *values, size_t count); // ascending

// The first place in sorted `values` that holds `value` or more; `count` if there is none.
size_t ens_sorted_place(const uint64_t *values, size_t count, uint64_t value);
