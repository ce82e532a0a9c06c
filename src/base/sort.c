#include "base/sort.h"

#include "base/random.h"

enum { SHORT_RUN = 20 };

static void insertion_sort(uint64_t *values, size_t count) {
    for (size_t i = 1; i < count; i++) {
        uint64_t value = values[i];
        size_t place = i;
        for (; place > 0 && values[place - 1] > value; place--)
            values[place] = values[place - 1];
        values[place] = value;
    }
}

// Moves the values below `bound` to the front, without a branch to mispredict. Gives their count.
static size_t partition(uint64_t *values, size_t count, uint64_t bound) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += value < bound;
    }
    return below;
}

void ens_sort(uint64_t *values, size_t count) {
    while (count > SHORT_RUN) {
        uint64_t pivot = values[ens_hash(values[0] + count) % count];
        size_t below = partition(values, count, pivot), done = below;
        if (below == 0) // the pivot is the least value: set it and its equals aside
            done = pivot == UINT64_MAX ? count : partition(values, count, pivot + 1);
        if (below <= count - done) { // recursing on the shorter side bounds the depth
            ens_sort(values, below);
            values += done;
            count -= done;
        } else {
            ens_sort(values + done, count - done);
            count = below;
        }
    }
    insertion_sort(values, count);
}

size_t ens_sorted_place(const uint64_t *values, size_t count, uint64_t value) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (values[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
