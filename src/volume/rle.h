// Run-length-encoded sparse level sets, after Houston, Wiebe and Batty 2004. Each line of samples
// along x is a list of runs: inside, outside, or near the surface with a value for each sample.
// Lines that are wholly outside take no room, so memory follows the surface's area.
#pragma once

#include "base/context.h"

typedef enum ens_run_kind { ENS_RUN_OUTSIDE, ENS_RUN_INSIDE, ENS_RUN_VALUES } ens_run_kind;

// It lasts until the next run starts.
typedef struct ens_run {
    int32_t start;
    uint32_t kind : 2;
    uint32_t first_value : 30;
} ens_run;

// Its first run starts at INT32_MIN and is outside. So is its last, which never ends.
typedef struct ens_line {
    int32_t y, z;
    uint32_t run_count;
    const ens_run *runs;
    const float *values;
} ens_line;

typedef struct ens_rle {
    float band;               // samples at least this far from the surface keep only their side
    ENS_LIST(ens_line) lines; // in order of z, then y, once sorted
} ens_rle;

// Encodes one line from pieces given from left to right; the gaps between them are outside.
// All zeros is an empty encoder.
typedef struct ens_encoder {
    ENS_LIST(ens_run) runs;
    ENS_LIST(float) values;
    int32_t end; // of the last piece
} ens_encoder;

ensue_status ens_encode_samples(ens_arena *arena, ens_encoder *encoder, float band, int32_t x,
                                const float *samples, int count);
// A piece that is all inside.
ensue_status ens_encode_inside(ens_arena *arena, ens_encoder *encoder, int32_t x, int count);

// Copies encoded lines into `rle`, in `arena`. Encoder number i is for y + i % side, z + i / side.
ensue_status ens_rle_add_lines(ens_arena *arena, ens_rle *rle, const ens_encoder *encoders,
                               int side, int32_t y, int32_t z);
// Needed after adding lines and before reading them.
void ens_rle_sort(ens_rle *rle);

// The line's position in `lines`, or ENS_NONE when it is wholly outside.
uint32_t ens_rle_find(const ens_rle *rle, int32_t y, int32_t z);

// Reads along a line, from left to right only.
typedef struct ens_cursor {
    const ens_run *run, *last;
    const float *values;
    float band;
} ens_cursor;

// `line` is a position in `lines`, or ENS_NONE.
ens_cursor ens_cursor_at(const ens_rle *rle, uint32_t line);

static inline float ens_cursor_read(ens_cursor *cursor, int32_t x) {
    while (cursor->run != cursor->last && cursor->run[1].start <= x)
        cursor->run++;
    if (cursor->run->kind == ENS_RUN_VALUES)
        return cursor->values[cursor->run->first_value + (x - cursor->run->start)];
    return cursor->run->kind == ENS_RUN_INSIDE ? -cursor->band : cursor->band;
}

// After reading at x, the next place at which the value may differ; INT32_MAX when there is none.
static inline int32_t ens_cursor_next(const ens_cursor *cursor, int32_t x) {
    if (cursor->run->kind == ENS_RUN_VALUES)
        return x + 1;
    return cursor->run == cursor->last ? INT32_MAX : cursor->run[1].start;
}
