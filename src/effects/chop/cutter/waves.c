#include "effects/chop/cutter/waves.h"

#include "base/pool.h"
#include "effects/chop/cutter/patch.h"

enum { WAVE_SIZE = 32 };

// One sheet's share of the work.
typedef struct stroke {
    ens_arena arena;
    const ens_mesh *mesh;
    uint32_t number;
    ens_near_pairs pairs;
    ens_segments segments;
    ENS_LIST(struct body_cut) bodies;
} stroke;

typedef struct body_cut {
    ens_arena arena;
    ens_body_segments segments;
    ens_patch patch;
} body_cut;

// The strokes that are prepared but not yet applied. Each has the sheet at its place.
typedef struct wave {
    ens_cut_solid *solid;
    stroke strokes[WAVE_SIZE];
    ens_cut_sheet sheets[WAVE_SIZE];
    size_t count, prepared_before;
} wave;

static void free_stroke(stroke *s) {
    for (size_t i = 0; i < s->bodies.count; i++)
        ens_arena_free(&s->bodies.at[i].arena);
    ens_arena_free(&s->arena);
}

static void free_wave(void *user) {
    wave *w = user;
    for (size_t i = 0; i < w->count; i++)
        free_stroke(&w->strokes[i]);
}

static ensue_status prepare_sheet(void *user, size_t begin, size_t end) {
    wave *w = user;
    for (size_t i = w->prepared_before + begin; i < w->prepared_before + end; i++)
        ENS_TRY(ens_cut_sheet_prepare(&w->strokes[i].arena, w->solid, w->strokes[i].mesh,
                                      &w->sheets[i]));
    return ENSUE_OK;
}

static ensue_status search_sheet(void *user, size_t begin, size_t end) {
    wave *w = user;
    for (size_t i = begin; i < end; i++)
        ENS_TRY(ens_find_near_pairs(&w->strokes[i].arena, w->solid, &w->sheets[i],
                                    &w->strokes[i].pairs));
    return ENSUE_OK;
}

// How many of the first sheets have boxes that keep apart.
static size_t count_apart(const wave *w) {
    for (size_t i = 1; i < w->count; i++)
        for (size_t j = 0; j < i; j++)
            if (box_overlaps(ens_sheet_reach(w->solid, &w->sheets[i]),
                             ens_sheet_reach(w->solid, &w->sheets[j])))
                return i;
    return w->count;
}

// How many of the first `count` strokes come near no triangle in common.
static ensue_status count_independent(const wave *w, size_t *count) {
    ENS_SCRATCH(scratch);
    if (*count == 1)
        return ENSUE_OK;
    uint8_t *claims = ENS_NEW(&scratch, uint8_t, w->solid->triangles.count);
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t i = 0; i < *count; i++)
        for (size_t p = 0; p < w->strokes[i].pairs.count; p++) {
            uint8_t *claim = &claims[w->strokes[i].pairs.at[p].food];
            if (*claim && *claim != i + 1) {
                *count = i;
                return ENSUE_OK;
            }
            *claim = (uint8_t)(i + 1);
        }
    return ENSUE_OK;
}

typedef struct stroke_task {
    const wave *wave;
    size_t index;
} stroke_task;

static ensue_status patch_body(void *user, size_t begin, size_t end) {
    const stroke_task *task = user;
    const stroke *s = &task->wave->strokes[task->index];
    for (body_cut *cut = s->bodies.at + begin; cut < s->bodies.at + end; cut++)
        ENS_TRY(ens_patch_make(&cut->arena, task->wave->solid, &task->wave->sheets[task->index],
                               s->number, &cut->segments, &cut->patch));
    return ENSUE_OK;
}

// A closed sheet also takes a core out of each body that holds it without being crossed.
static ensue_status add_holders(const ens_cut_solid *solid, const ens_cut_sheet *sheet, stroke *s) {
    ens_indices holders = {0};
    ENS_TRY(ens_bodies_around(&s->arena, solid, sheet->grid[sheet->walk.at[0].point], &holders));
    for (size_t h = 0; h < holders.count; h++) {
        bool is_crossed = false;
        for (size_t i = 0; i < s->bodies.count; i++)
            is_crossed |= s->bodies.at[i].segments.body == holders.at[h];
        if (!is_crossed)
            ENS_TRY(ENS_PUSH(&s->arena, s->bodies, (body_cut){.segments = {holders.at[h]}}));
    }
    return ENSUE_OK;
}

static ensue_status patch_stroke(wave *w, size_t index) {
    stroke *s = &w->strokes[index];
    ENS_TRY(ens_find_segments(&s->arena, w->solid, &w->sheets[index], &s->pairs, &s->segments));
    for (uint32_t first = 0, end = 0; first < s->segments.count; first = end) {
        while (end < s->segments.count && s->segments.at[end].body == s->segments.at[first].body)
            end++;
        ENS_TRY(ENS_PUSH(&s->arena, s->bodies,
                         (body_cut){.segments = {s->segments.at[first].body, end - first,
                                                 s->segments.at + first}}));
    }
    if (w->sheets[index].is_closed)
        ENS_TRY(add_holders(w->solid, &w->sheets[index], s));
    ENS_TRY(ens_parallel_for(w->solid->context, s->bodies.count, 1, patch_body,
                             &(stroke_task){w, index}));
    ens_release(&s->arena, s->segments.at); // the next stroke can use the same memory
    return ENSUE_OK;
}

static ensue_status patch_strokes(void *user, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++)
        ENS_TRY(patch_stroke(user, i));
    return ENSUE_OK;
}

// Gives the stroke's new triangles their layer.
static ensue_status sum_up_stroke(ens_arena *arena, ens_cut_solid *solid, const stroke *s,
                                  ens_cut *cut, ens_indices *bodies) {
    ens_box box = box_empty();
    size_t triangle_count = 0;
    *cut = (ens_cut){0};
    for (size_t i = 0; i < s->bodies.count; i++) {
        const body_cut *body = &s->bodies.at[i];
        ENS_TRY(ENS_PUSH(arena, *bodies, body->segments.body));
        cut->area += body->patch.area;
        cut->centre = d3_add(cut->centre, body->patch.moment);
        box = box_union(box, body->patch.box);
        triangle_count += body->patch.triangles.count;
    }
    bool only_touched = cut->area <= ENS_FLUSH_HAIRS * solid->hair * box_diagonal(solid->box);
    *cut = only_touched ? (ens_cut){0} : (ens_cut){cut->area, d3_scale(cut->centre, 1 / cut->area)};
    return ens_cut_solid_add_layer(solid, (uint32_t)triangle_count, box);
}

static ensue_status apply_strokes(const wave *w, size_t count) {
    ENS_SCRATCH(scratch);
    ENS_LIST(const ens_patch *) patches = {0};
    for (const stroke *s = w->strokes; s < w->strokes + count; s++)
        for (size_t i = 0; i < s->bodies.count; i++)
            ENS_TRY(ENS_PUSH(&scratch, patches, &s->bodies.at[i].patch));
    return ens_patches_apply(w->solid, patches.at, patches.count);
}

// Cuts by the first of the prepared sheets and as many more as can go with it. Gives their count.
static ensue_status run_wave(ens_arena *arena, wave *w, ens_cut *cuts, ens_indices *bodies,
                             size_t *count) {
    ens_cut_solid *solid = w->solid;
    *count = count_apart(w);
    ENS_TRY(ens_index_layers(solid, w->sheets, *count));
    ENS_TRY(ens_parallel_for(solid->context, *count, 1, search_sheet, w));
    ENS_TRY(count_independent(w, count));
    for (size_t i = 0; i < *count; i++)
        ENS_TRY(ens_yield_flush_faces(solid, &w->strokes[i].pairs));
    ENS_TRY(ens_parallel_for(solid->context, *count, 1, patch_strokes, w));
    uint32_t first_new = (uint32_t)solid->triangles.count;
    ENS_TRY(apply_strokes(w, *count));
    for (size_t i = 0; i < *count; i++)
        ENS_TRY(sum_up_stroke(arena, solid, &w->strokes[i], &cuts[i], bodies));
    ENS_TRY(ens_cut_solid_tidy(solid, first_new));
    return ens_cut_solid_close_layers(solid);
}

static void drop_first(wave *w, size_t count) {
    for (size_t i = 0; i < w->count; i++) {
        if (i < count) {
            free_stroke(&w->strokes[i]);
        } else {
            w->strokes[i - count] = w->strokes[i];
            w->sheets[i - count] = w->sheets[i];
        }
    }
    w->count -= count;
}

ensue_status ens_cut_in_waves(ens_arena *arena, ens_cut_solid *solid, const ens_mesh *sheets,
                              size_t count, uint32_t first_number, ens_cut *cuts,
                              ens_indices *bodies) {
    ENS_SCRATCH(scratch);
    for (size_t i = 0; i < count; i++)
        ENS_TRY(ens_cut_sheet_check(solid, &sheets[i]));
    wave *w = ENS_NEW(&scratch, wave, 1);
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_arena_defer(&scratch, free_wave, w));
    w->solid = solid;
    for (size_t done = 0, cut_now; done < count; done += cut_now) {
        w->prepared_before = w->count;
        for (; w->count < WAVE_SIZE && done + w->count < count; w->count++)
            w->strokes[w->count] = (stroke){.mesh = &sheets[done + w->count],
                                            .number = first_number + (uint32_t)(done + w->count)};
        ENS_TRY(
            ens_parallel_for(solid->context, w->count - w->prepared_before, 1, prepare_sheet, w));
        ENS_TRY(run_wave(arena, w, cuts + done, bodies, &cut_now));
        drop_first(w, cut_now);
        if (count > 1)
            ENS_TRY(ens_progress(solid->context, "cut", (double)(done + cut_now) / (double)count));
    }
    return ENSUE_OK;
}
