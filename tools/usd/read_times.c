// When a stage is sampled.
#include "formats/frames.h"
#include "formats/system/file.h"
#include "reader.h"
#include <stdlib.h>

enum { MOST_SAMPLES = 1000000, SLOWEST_FPS = 10, FASTEST_FPS = 120 };
static const double SAME_SAMPLE = 1e-3; // frames

// The first of the ordered codes that is not below `code`.
static size_t place_of(const double *codes, size_t count, double code) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (codes[middle] < code)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Multiplying back could fall just short of a sample, and so get the one before's faces.
double usd_code_at(const usd_reader *reader, double time) {
    const double code = time * reader->stage.codes_per_second;
    const size_t at = place_of(reader->codes.at, reader->codes.count, code - 1e-12 * fabs(code));
    return time == ENS_BIND_TIME || at == reader->codes.count ? reader->first
                                                              : reader->codes.at[at];
}

static int compare_codes(const void *first, const void *second) {
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

// Adds the codes that are farther than `tolerance` from all others, and keeps the list in order.
static ensue_status merge_codes(ens_arena *arena, const double *codes, size_t count,
                                double tolerance, usd_code_list *list) {
    const size_t known = list->count;
    for (size_t i = 0; i < count; i++) {
        const size_t at = place_of(list->at, known, codes[i] - tolerance);
        const bool is_known =
            (at < known && list->at[at] <= codes[i] + tolerance) ||
            (list->count > known && list->at[list->count - 1] >= codes[i] - tolerance);
        if (!is_known && isfinite(codes[i]))
            ENS_TRY(ENS_PUSH(arena, *list, codes[i]));
    }
    if (list->count > known)
        qsort(list->at, list->count, sizeof *list->at, compare_codes);
    return ENSUE_OK;
}

ensue_status usd_note_samples(usd_reader *reader, const usd_prim *prim) {
    ENS_SCRATCH(scratch);
    const usd_codes codes = prim ? usd_sample_codes(&scratch, prim) : (usd_codes){0};
    return merge_codes(reader->arena, codes.at, codes.count, 0, &reader->authored);
}

// Time codes are usually frames, but some files count seconds or ticks in them.
double usd_fps_of(const usd_stage_info *stage) {
    const double codes = stage->codes_per_second;
    if (stage->fps > 0 && isfinite(stage->fps))
        return stage->fps;
    return codes >= SLOWEST_FPS && codes <= FASTEST_FPS ? codes : ENS_DEFAULT_FPS;
}

static ensue_status add_frames(usd_reader *reader, double fps, double start, double end,
                               usd_code_list *codes) {
    ENS_SCRATCH(scratch);
    const double step = reader->stage.codes_per_second / fps;
    const double first = ceil(start / step - SAME_SAMPLE), last = floor(end / step + SAME_SAMPLE);
    if (!(last - first < MOST_SAMPLES))
        return ens_fail(reader->context, ENSUE_BAD_INPUT,
                        "%s runs from frame %g to %g, which is too long; correct its startTimeCode "
                        "and endTimeCode",
                        reader->path, first, last);
    usd_code_list frames = {0};
    for (int i = 0; i <= last - first; i++)
        ENS_TRY(ENS_PUSH(&scratch, frames, (first + i) * reader->stage.codes_per_second / fps));
    return merge_codes(reader->arena, frames.at, frames.count, SAME_SAMPLE * step, codes);
}

ensue_status usd_choose_samples(usd_reader *reader, double shot_fps, ens_scene *scene) {
    const usd_code_list *authored = &reader->authored;
    const double rate = reader->stage.codes_per_second, fps = scene->fps;
    double start = reader->stage.start, end = reader->stage.end;
    if (!(start <= end) && authored->count) {
        start = authored->at[0];
        end = authored->at[authored->count - 1];
    }
    usd_code_list codes = {0};
    if (start < end || (start == end && (start != 0 || authored->count))) {
        const ens_clip clip = {ens_path_stem(reader->arena, reader->path), start / rate,
                               end / rate};
        ens_scene_span(scene, clip.start, clip.end);
        ENS_TRY(ENS_PUSH(reader->arena, scene->clips, clip));
        ENS_TRY(add_frames(reader, fps, start, end, &codes));
        ENS_TRY(add_frames(reader, shot_fps > 0 ? shot_fps : fps, start, end, &codes));
        const size_t from = place_of(authored->at, authored->count, start);
        const size_t to = place_of(authored->at, authored->count, end);
        const double tolerance = SAME_SAMPLE * rate / fps;
        ENS_TRY(merge_codes(reader->arena, (double[]){start, end}, 2, tolerance, &codes));
        if (to > from)
            ENS_TRY(merge_codes(reader->arena, authored->at + from, to - from, tolerance, &codes));
    } else {
        ENS_TRY(ENS_PUSH(reader->arena, codes, 0));
    }
    reader->codes = codes;
    return ENSUE_OK;
}
