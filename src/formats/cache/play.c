// Objects and cameras that play a scene cache's samples.
#include "formats/cache/reader.h"
#include "geometry/compare.h"
#include "scene/between.h"

typedef struct player {
    ens_cache_reader *reader;
    size_t row;
    const ens_affine *path;   // a camera's, which cannot fail to pose and so is read at the start
    const ens_object *object; // as it was read, since an effect may pose an altered copy
} player;

static ens_interval interval_at(const ens_cache_reader *reader, double time) {
    if (reader->loop)
        time = ens_clip_time(reader->clip.start, reader->clip.end, true, time);
    if (reader->sample_count == 1)
        return (ens_interval){0};
    size_t low = 0;
    for (size_t high = reader->sample_count - 1; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        if (reader->times[middle] <= time)
            low = middle;
        else
            high = middle;
    }
    const double *times = reader->times + low;
    ens_interval at = ens_interval_at((time - times[0]) / (times[1] - times[0]), 2);
    at.sample += low;
    return at;
}

static ensue_status read_record(ensue_context *context, const player *state, size_t sample,
                                ens_cached_pose *record, ens_affine *to_world) {
    const ens_span span = {state->reader->tables[sample] + state->row * sizeof *record,
                           sizeof *record};
    ENS_TRY(ens_cache_read_at(context, state->reader, span, record));
    return ens_matrix_from_rows(record->rows, to_world) && record->visible <= ENS_UNSAMPLED
               ? ENSUE_OK
               : ens_cache_damaged(context, state->reader, "a pose");
}

static ensue_status load_pose(ensue_context *context, const ens_object *object, size_t sample,
                              ens_arena *arena, ens_pose *pose) {
    ENS_SCRATCH(scratch);
    const player *state = object->state;
    ens_cached_pose record = {0};
    ENS_TRY(read_record(context, state, sample, &record, &pose->to_world));
    pose->visible = record.visible;
    pose->mesh = object->mesh;
    if (!record.mesh.size)
        return ENSUE_OK;
    const json_t *json;
    ENS_TRY(ens_cache_load_json(context, state->reader, &scratch, record.mesh, &json));
    ENS_TRY(ens_cache_read_mesh(context, state->reader, arena, json, &pose->mesh));
    if (object->motion == ENS_CHANGING ||
        (object->motion == ENS_DEFORMING && ens_same_faces(&pose->mesh, &object->mesh)))
        return ENSUE_OK;
    return ens_fail(context, ENSUE_BAD_INPUT,
                    "%s is damaged: %s is %s, but its faces change; write the file again",
                    state->reader->path, object->name, ens_motion_words[object->motion]);
}

// Moves `sample` by `step` until it is one at which the object was sampled.
static ensue_status find_sampled(ensue_context *context, const player *state, int step,
                                 size_t *sample) {
    for (; *sample < state->reader->sample_count; *sample += (size_t)step) {
        ens_cached_pose record = {0};
        ENS_TRY(read_record(context, state, *sample, &record, &(ens_affine){0}));
        if (record.visible != ENS_UNSAMPLED)
            return ENSUE_OK;
    }
    return ens_cache_damaged(context, state->reader, "an object that lacks a first or last pose");
}

static ensue_status pose_object(ensue_context *context, const ens_object *object, double time,
                                ens_arena *arena, ens_pose *pose) {
    object = ((const player *)object->state)->object;
    if (time == ENS_BIND_TIME && object->motion != ENS_CHANGING)
        return ENSUE_OK;
    const ens_cache_reader *reader = ((const player *)object->state)->reader;
    const ens_interval at = interval_at(reader, time);
    size_t before = at.sample, after = at.sample + (at.share > 0);
    const double *times = reader->times;
    const double now = times[before] + at.share * (times[after] - times[before]);
    ENS_TRY(find_sampled(context, object->state, -1, &before));
    ENS_TRY(find_sampled(context, object->state, 1, &after));
    if (before == after)
        return load_pose(context, object, before, arena, pose);
    const double step = times[after] - times[before];
    const double share = after == before + 1 ? at.share : (now - times[before]) / step;
    return ens_pose_between(context, object, load_pose,
                            (ens_sample_pair){before, after, share, step}, arena, pose);
}

ensue_status ens_cache_play_object(ens_cache_reader *reader, ens_arena *arena, size_t row,
                                   ens_object *object) {
    ens_object *as_read = ENS_NEW(arena, ens_object, 1);
    object->pose = pose_object;
    object->state = ens_copy(arena, &(player){reader, row, .object = as_read}, 1, sizeof(player));
    if (as_read)
        *as_read = *object;
    return ens_arena_status(arena);
}

static ens_affine pose_camera(const ens_camera *camera, double time) {
    const player *state = camera->state;
    const ens_interval at = interval_at(state->reader, time);
    const ens_affine *from = &state->path[at.sample];
    return at.share == 0 ? *from : affine_blend(from, from + 1, at.share);
}

ensue_status ens_cache_play_camera(ensue_context *context, ens_cache_reader *reader,
                                   ens_arena *arena, size_t row, ens_camera *camera) {
    ens_affine *path = ENS_NEW_RAW(arena, ens_affine, reader->sample_count);
    const player *state = ens_copy(arena, &(player){reader, row, path}, 1, sizeof(player));
    if (!path || !state)
        return ENSUE_NO_MEMORY;
    for (size_t sample = 0; sample < reader->sample_count; sample++)
        ENS_TRY(read_record(context, state, sample, &(ens_cached_pose){0}, &path[sample]));
    camera->to_world = pose_camera;
    camera->state = state;
    return ENSUE_OK;
}
