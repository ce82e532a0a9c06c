#include "volume/rle.h"

#include <stdlib.h>
#include <string.h>

static const ens_run BEGINNING = {INT32_MIN, ENS_RUN_OUTSIDE, 0};

// Makes the run that holds x one of this kind.
static ensue_status continue_as(ens_arena *arena, ens_encoder *encoder, int32_t x,
                                ens_run_kind kind) {
    const size_t count = encoder->runs.count;
    if (kind == (count ? encoder->runs.at[count - 1].kind : ENS_RUN_OUTSIDE))
        return ENSUE_OK;
    return ENS_PUSH(arena, encoder->runs, (ens_run){x, kind, (uint32_t)encoder->values.count});
}

static ensue_status start_piece(ens_arena *arena, ens_encoder *encoder, int32_t x, int count) {
    if (x != encoder->end)
        ENS_TRY(continue_as(arena, encoder, encoder->end, ENS_RUN_OUTSIDE));
    encoder->end = x + count;
    return ENSUE_OK;
}

ensue_status ens_encode_samples(ens_arena *arena, ens_encoder *encoder, float band, int32_t x,
                                const float *samples, int count) {
    ENS_TRY(start_piece(arena, encoder, x, count));
    for (int i = 0; i < count; i++) {
        const ens_run_kind kind = fabsf(samples[i]) < band ? ENS_RUN_VALUES
                                  : samples[i] < 0         ? ENS_RUN_INSIDE
                                                           : ENS_RUN_OUTSIDE;
        ENS_TRY(continue_as(arena, encoder, x + i, kind));
        if (kind == ENS_RUN_VALUES)
            ENS_TRY(ENS_PUSH(arena, encoder->values, samples[i]));
    }
    return ENSUE_OK;
}

ensue_status ens_encode_inside(ens_arena *arena, ens_encoder *encoder, int32_t x, int count) {
    ENS_TRY(start_piece(arena, encoder, x, count));
    return continue_as(arena, encoder, x, ENS_RUN_INSIDE);
}

ensue_status ens_rle_add_lines(ens_arena *arena, ens_rle *rle, const ens_encoder *encoders,
                               int side, int32_t y, int32_t z) {
    size_t run_count = 0, value_count = 0;
    for (int i = 0; i < side * side; i++) {
        run_count += encoders[i].runs.count ? encoders[i].runs.count + 2 : 0;
        value_count += encoders[i].values.count;
    }
    ens_run *runs = ENS_NEW_RAW(arena, ens_run, run_count);
    float *values = ENS_NEW_RAW(arena, float, value_count);
    if (!runs || !values)
        return ENSUE_NO_MEMORY;

    for (int i = 0; i < side * side; i++) {
        const ens_encoder *encoder = &encoders[i];
        uint32_t count = (uint32_t)encoder->runs.count;
        if (!count)
            continue;
        runs[0] = BEGINNING;
        memcpy(runs + 1, encoder->runs.at, count * sizeof *runs);
        if (runs[count++].kind != ENS_RUN_OUTSIDE)
            runs[count++] = (ens_run){encoder->end, ENS_RUN_OUTSIDE, 0};
        if (encoder->values.count)
            memcpy(values, encoder->values.at, encoder->values.count * sizeof *values);
        ENS_TRY(ENS_PUSH(arena, rle->lines,
                         (ens_line){y + i % side, z + i / side, count, runs, values}));
        runs += count;
        values += encoder->values.count;
    }
    return ENSUE_OK;
}

static int compare_lines(const void *first, const void *second) {
    const ens_line *a = first, *b = second;
    return a->z != b->z ? (a->z > b->z) - (a->z < b->z) : (a->y > b->y) - (a->y < b->y);
}

void ens_rle_sort(ens_rle *rle) {
    if (rle->lines.count)
        qsort(rle->lines.at, rle->lines.count, sizeof(ens_line), compare_lines);
}

uint32_t ens_rle_find(const ens_rle *rle, int32_t y, int32_t z) {
    if (!rle->lines.count)
        return ENS_NONE;
    const ens_line key = {.y = y, .z = z};
    const ens_line *line =
        bsearch(&key, rle->lines.at, rle->lines.count, sizeof key, compare_lines);
    return line ? (uint32_t)(line - rle->lines.at) : ENS_NONE;
}

ens_cursor ens_cursor_at(const ens_rle *rle, uint32_t line) {
    if (line == ENS_NONE)
        return (ens_cursor){&BEGINNING, &BEGINNING, NULL, rle->band};
    const ens_line *found = &rle->lines.at[line];
    return (ens_cursor){found->runs, found->runs + found->run_count - 1, found->values, rle->band};
}
