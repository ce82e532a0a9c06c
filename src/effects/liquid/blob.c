#include "effects/liquid/blob.h"

#include "base/random.h"
#include <string.h>

// Goes up with every change to a record, or to what the simulation makes of the same input.
enum { VERSION = 2 };
enum { WORD = 4, SHORTEST_RUN = 4, LONGEST_RUN = ENS_TILE_CELLS };
static const uint32_t REPEATS = 0x80000000u; // in a run's first word, beside its length
static const char MAGIC[8] = "ENSUELIQ";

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

ensue_status ens_blob_begin(ens_arena *arena, ens_blob_label label, ens_blob *blob) {
    *blob = (ens_blob){.arena = arena};
    header first = {.version = VERSION, .kind = label.kind, .tick = label.tick, .key = label.key};
    memcpy(first.magic, MAGIC, sizeof MAGIC);
    return ens_bytes_append(arena, &blob->written, &first, sizeof first);
}

ensue_status ens_blob_finish(ens_blob *blob) {
    const uint64_t checksum = ens_hash_bytes(0, blob->written.at, blob->written.count);
    return ens_bytes_append(blob->arena, &blob->written, &checksum, sizeof checksum);
}

const char *ens_blob_open(const void *bytes, size_t size, ens_blob_label *label, ens_blob *blob) {
    header first;
    uint64_t checksum;
    if (size < sizeof first + sizeof checksum || memcmp(bytes, MAGIC, sizeof MAGIC) != 0)
        return "is not a saved liquid";
    memcpy(&first, bytes, sizeof first);
    if (first.version != VERSION)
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

ensue_status ens_blob_field(ens_blob *blob, ens_arena *arena, const ens_grid *grid, float **field) {
    const size_t count = ens_grid_cells(grid);
    ENS_TRY(ens_blob_array(blob, arena, field, count, sizeof(float)));
    const float largest = 1e18f; // whose square is still finite
    bool is_sound = true;
    for (size_t i = 0; blob->is_reading && i < count; i++)
        is_sound &= fabsf((*field)[i]) < largest;
    return is_sound ? ENSUE_OK : ENSUE_BAD_INPUT;
}

static bool is_in_order(const ens_place *places, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++)
            if (fabs((double)places[i].at[axis]) * ENS_TILE > ENS_GRID_LIMIT)
                return false;
        if (i && ens_place_compare(&places[i - 1], &places[i]) >= 0)
            return false;
    }
    return true;
}

ensue_status ens_blob_grid(ens_blob *blob, ens_arena *arena, ens_grid *grid) {
    ENS_SCRATCH(scratch);
    uint32_t count = blob->is_reading ? 0 : grid->tile_count - 1;
    ens_place *places = blob->is_reading ? NULL : grid->tiles.places.at + 1;
    ENS_TRY(ens_blob_words(blob, &count, sizeof count));
    ENS_TRY(ens_blob_array(blob, &scratch, &places, count, sizeof *places));
    if (!blob->is_reading)
        return ENSUE_OK;
    return is_in_order(places, count) ? ens_grid_create(arena, places, count, grid)
                                      : ENSUE_BAD_INPUT;
}
