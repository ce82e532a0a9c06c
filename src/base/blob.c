#include "base/blob.h"

#include "base/random.h"
#include <string.h>

enum { WORD = 4, SHORTEST_RUN = 4, LONGEST_RUN = 512 };
static const uint32_t REPEATS = 0x80000000u; // in a run's first word, beside its length
static const float LARGEST = 1e18f;          // whose square is still finite

typedef struct header {
    char magic[8];
    uint32_t version, kind;
    int64_t tick;
    uint64_t key;
} header;

uint64_t ens_hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    const uint8_t *at = bytes;
    hash = ens_hash(hash + size);
    for (; size >= sizeof hash; size -= sizeof hash, at += sizeof hash) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 32;
    }
    for (; size; size--)
        hash = ens_hash(hash + *at++);
    return hash;
}

ensue_status ens_blob_begin(ens_arena *arena, const ens_blob_format *format, ens_blob_label label,
                            ens_blob *blob) {
    *blob = (ens_blob){.arena = arena};
    header first = {
        .version = format->version, .kind = label.kind, .tick = label.tick, .key = label.key};
    memcpy(first.magic, format->magic, sizeof first.magic);
    return ens_bytes_append(arena, &blob->written, &first, sizeof first);
}

void ens_blob_set_tick(ens_blob *blob, int64_t tick) {
    memcpy(blob->written.at + offsetof(header, tick), &tick, sizeof tick);
}

ensue_status ens_blob_finish(ens_blob *blob) {
    const uint64_t checksum = ens_hash_bytes(0, blob->written.at, blob->written.count);
    return ens_bytes_append(blob->arena, &blob->written, &checksum, sizeof checksum);
}

const char *ens_blob_open(const ens_blob_format *format, const void *bytes, size_t size,
                          ens_blob_label *label, ens_blob *blob) {
    header first;
    uint64_t checksum;
    if (size < sizeof first + sizeof checksum ||
        memcmp(bytes, format->magic, sizeof first.magic) != 0)
        return format->if_foreign;
    memcpy(&first, bytes, sizeof first);
    if (first.version != format->version)
        return "is from another version of Ensue";
    *blob = (ens_blob){.is_reading = true,
                       .next = (const uint8_t *)bytes + sizeof first,
                       .end = (const uint8_t *)bytes + size - sizeof checksum};
    memcpy(&checksum, blob->end, sizeof checksum);
    if (checksum != ens_hash_bytes(0, bytes, size - sizeof checksum))
        return "is damaged";
    *label = (ens_blob_label){first.kind, first.tick, first.key};
    return NULL;
}

static size_t repeats_at(const uint8_t *at, size_t left) {
    size_t count = 1;
    while (count < left && count < LONGEST_RUN && memcmp(at, at + count * WORD, WORD) == 0)
        count++;
    return count;
}

static ensue_status write_words(ens_blob *blob, const uint8_t *at, size_t left) {
    while (left) {
        size_t count = repeats_at(at, left);
        const bool repeats = count >= SHORTEST_RUN;
        while (!repeats && count < left && count < LONGEST_RUN &&
               repeats_at(at + count * WORD, left - count) < SHORTEST_RUN)
            count++;
        const uint32_t run = (uint32_t)count | (repeats ? REPEATS : 0);
        ENS_TRY(ens_bytes_append(blob->arena, &blob->written, &run, WORD));
        ENS_TRY(ens_bytes_append(blob->arena, &blob->written, at, repeats ? WORD : count * WORD));
        at += count * WORD;
        left -= count;
    }
    return ENSUE_OK;
}

static ensue_status read_words(ens_blob *blob, uint8_t *at, size_t left) {
    while (left) {
        uint32_t run;
        if (blob->end - blob->next < WORD)
            return ENSUE_BAD_INPUT;
        memcpy(&run, blob->next, WORD);
        blob->next += WORD;
        const size_t count = run & ~REPEATS, stored = run & REPEATS ? WORD : count * WORD;
        if (!count || count > left || count > LONGEST_RUN ||
            stored > (size_t)(blob->end - blob->next))
            return ENSUE_BAD_INPUT;
        for (size_t done = 0; done < count * WORD; done += stored)
            memcpy(at + done, blob->next, stored);
        blob->next += stored;
        at += count * WORD;
        left -= count;
    }
    return ENSUE_OK;
}

ensue_status ens_blob_words(ens_blob *blob, void *words, size_t size) {
    return blob->is_reading ? read_words(blob, words, size / WORD)
                            : write_words(blob, words, size / WORD);
}

ensue_status ens_blob_floats(ens_blob *blob, void *floats, size_t size) {
    ENS_TRY(ens_blob_words(blob, floats, size));
    const float *values = floats;
    bool is_sound = true;
    for (size_t i = 0; blob->is_reading && i < size / sizeof *values; i++)
        is_sound &= fabsf(values[i]) < LARGEST;
    return is_sound ? ENSUE_OK : ENSUE_BAD_INPUT;
}

ensue_status ens_blob_doubles(ens_blob *blob, void *doubles, size_t size) {
    ENS_TRY(ens_blob_words(blob, doubles, size));
    const double *values = doubles;
    bool is_sound = true;
    for (size_t i = 0; blob->is_reading && i < size / sizeof *values; i++)
        is_sound &= fabs(values[i]) < (double)LARGEST * LARGEST; // a mass is a length cubed
    return is_sound ? ENSUE_OK : ENSUE_BAD_INPUT;
}

ensue_status ens_blob_index(ens_blob *blob, uint32_t *index, size_t limit) {
    uint32_t word = *index;
    ENS_TRY(ens_blob_words(blob, &word, sizeof word));
    if (blob->is_reading && word >= limit)
        return ENSUE_BAD_INPUT;
    *index = word;
    return ENSUE_OK;
}

ensue_status ens_blob_flags(ens_blob *blob, bool *const *flags, size_t count) {
    uint32_t word = 0;
    for (size_t i = 0; i < count; i++)
        word |= (uint32_t)*flags[i] << i;
    ENS_TRY(ens_blob_words(blob, &word, sizeof word));
    for (size_t i = 0; i < count; i++)
        *flags[i] = word >> i & 1;
    return ENSUE_OK;
}

ensue_status ens_blob_array(ens_blob *blob, ens_arena *arena, void *array, size_t count,
                            size_t size) {
    void *items;
    if (blob->is_reading) {
        // Two words hold a run at most, so a count that the rest cannot back is refused unread.
        const size_t most_runs = (size_t)(blob->end - blob->next) / WORD / 2;
        if (count > most_runs * LONGEST_RUN * WORD / size)
            return ENSUE_BAD_INPUT;
        items = ens_alloc_raw(arena, count, size);
        if (!items)
            return ENSUE_NO_MEMORY;
        memcpy(array, &items, sizeof items);
    }
    memcpy(&items, array, sizeof items);
    return ens_blob_words(blob, items, count * size);
}
