// Versioned, checksummed bytes, for checkpoints and cached frames. One function describes a record
// for both writing and reading, so the two cannot disagree. Values are 32-bit words in the
// machine's own order, and runs of one word are stored once.
#pragma once

#include "base/arena.h"

typedef struct ens_blob_format {
    char magic[8];
    uint32_t version;
    const char *if_foreign; // what is wrong with bytes of another format, as in "it ..."
} ens_blob_format;

typedef enum ens_blob_kind { ENS_BLOB_CHECKPOINT = 1, ENS_BLOB_FRAME = 2 } ens_blob_kind;

// Says what a blob holds, before it is unpacked.
typedef struct ens_blob_label {
    ens_blob_kind kind;
    int64_t tick; // its place in time
    uint64_t key; // a hash of all that it was made from
} ens_blob_label;

typedef struct ens_blob {
    bool is_reading;
    ens_arena *arena; // holds the bytes when writing
    ens_bytes written;
    const uint8_t *next, *end;
} ens_blob;

// Continues a hash with more bytes.
uint64_t ens_hash_bytes(uint64_t hash, const void *bytes, size_t size);

ensue_status ens_blob_begin(ens_arena *arena, const ens_blob_format *format, ens_blob_label label,
                            ens_blob *blob);
// For one that is being written, and whose end was not known at its beginning.
void ens_blob_set_tick(ens_blob *blob, int64_t tick);
ensue_status ens_blob_finish(ens_blob *blob);

// NULL if the bytes are whole and of this version; else what is wrong with them, as in "it ...".
const char *ens_blob_open(const ens_blob_format *format, const void *bytes, size_t size,
                          ens_blob_label *label, ens_blob *blob);

// Each writes or reads. Reading fails with ENSUE_BAD_INPUT, and no message, on nonsense.
// `size` is in bytes, and a multiple of 4.
ensue_status ens_blob_words(ens_blob *blob, void *words, size_t size);
// The same for floats or doubles, of which reading refuses those that are NaN or absurdly large.
ensue_status ens_blob_floats(ens_blob *blob, void *floats, size_t size);
ensue_status ens_blob_doubles(ens_blob *blob, void *doubles, size_t size);
// Reading refuses one that is not below `limit`.
ensue_status ens_blob_index(ens_blob *blob, uint32_t *index, size_t limit);
// Up to 32, in one word.
ensue_status ens_blob_flags(ens_blob *blob, bool *const *flags, size_t count);
#define ENS_BLOB_FLAGS(blob, ...)                                                                  \
    ens_blob_flags(blob, (bool *const[]){__VA_ARGS__},                                             \
                   sizeof((bool *const[]){__VA_ARGS__}) / sizeof(bool *))
// `array` is the address of a pointer; reading allocates what it points to.
ensue_status ens_blob_array(ens_blob *blob, ens_arena *arena, void *array, size_t count,
                            size_t size);
