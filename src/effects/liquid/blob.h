// Versioned, checksummed bytes, for checkpoints and cached frames. One function describes a record
// for both writing and reading, so the two cannot disagree. Values are 32-bit words in the
// machine's own order, and runs of one word are stored once.
#pragma once

#include "volume/grid.h"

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

ensue_status ens_blob_begin(ens_arena *arena, ens_blob_label label, ens_blob *blob);
ensue_status ens_blob_finish(ens_blob *blob);

// NULL if the bytes are whole and of this version; else what is wrong with them, as in "it ...".
const char *ens_blob_open(const void *bytes, size_t size, ens_blob_label *label, ens_blob *blob);

// Each writes or reads. Reading fails with ENSUE_BAD_INPUT, and no message, on nonsense.
// `size` is in bytes, and a multiple of 4.
ensue_status ens_blob_words(ens_blob *blob, void *words, size_t size);
// `array` is the address of a pointer; reading allocates what it points to.
ensue_status ens_blob_array(ens_blob *blob, ens_arena *arena, void *array, size_t count,
                            size_t size);
// Reading refuses values that are NaN or absurdly large.
ensue_status ens_blob_field(ens_blob *blob, ens_arena *arena, const ens_grid *grid, float **field);
ensue_status ens_blob_grid(ens_blob *blob, ens_arena *arena, ens_grid *grid);
