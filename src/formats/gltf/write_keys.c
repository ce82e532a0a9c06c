#include "formats/gltf/writer.h"
#include <float.h>
#include <stdlib.h>
#include <string.h>

// Both in samples. Players round times in their own ways, so a step that is meant for a sample
// comes LEAD before it, and no other key comes nearer to a sample than GAP.
static const double LEAD = 0.05, GAP = 0.02;

static const char *const path_names[] = {"translation", "rotation", "scale", "weights"};

static double time_at(const ens_shot *shot, double place) {
    return ens_frame_time(shot, shot->first + place / shot->samples);
}

static double place_at(const ens_shot *shot, double time) {
    return (time * shot->fps - shot->first) * shot->samples;
}

ensue_status ens_glb_sampled_keys(ens_arena *arena, size_t count, ens_glb_path path, uint32_t width,
                                  ens_glb_keys *keys) {
    *keys = (ens_glb_keys){path, width, .count = count, .places = ENS_NEW(arena, double, count),
                           .values = ens_alloc(arena, count, width * sizeof(float))};
    if (!keys->places || !keys->values)
        return ENSUE_NO_MEMORY;
    for (size_t sample = 0; sample < count; sample++)
        keys->places[sample] = (double)sample;
    return ENSUE_OK;
}

static float *value_of(const ens_glb_keys *keys, size_t key) {
    return keys->values + key * keys->width;
}

static bool keys_equal(const ens_glb_keys *keys, size_t a, size_t b) {
    for (size_t k = 0; k < keys->width; k++)
        if (value_of(keys, a)[k] != value_of(keys, b)[k])
            return false;
    return true;
}

// Whether a key adds nothing between an earlier one and the next.
static bool is_redundant(const ens_glb_keys *keys, size_t before, size_t key) {
    if (keys->steps)
        return keys_equal(keys, before, key);
    if (keys->path == ENS_GLB_ROTATION) // players differ in how they blend these
        return keys_equal(keys, before, key) && keys_equal(keys, key, key + 1);
    const double *places = keys->places;
    const double share = (places[key] - places[before]) / (places[key + 1] - places[before]);
    for (size_t k = 0; k < keys->width; k++) {
        const double from = value_of(keys, before)[k], to = value_of(keys, key + 1)[k];
        // One rounding, and less for a long run of dropped keys, whose errors add up.
        const double tolerance =
            FLT_EPSILON * fmin(fmax(fabs(from), fabs(to)), fabs(to - from) * 4);
        if (fabs(ens_lerp(from, to, share) - value_of(keys, key)[k]) > tolerance)
            return false;
    }
    return true;
}

static void keep_key(ens_glb_keys *keys, size_t key, size_t *kept, double place) {
    keys->places[*kept] = place;
    memmove(value_of(keys, (*kept)++), value_of(keys, key), keys->width * sizeof(float));
}

// The first and last stay, so that the clip spans the shot.
static void drop_redundant(ens_glb_keys *keys) {
    size_t kept = 1;
    for (size_t key = 1; key + 1 < keys->count; key++)
        if (!is_redundant(keys, kept - 1, key))
            keep_key(keys, key, &kept, keys->places[key]);
    keep_key(keys, keys->count - 1, &kept, keys->places[keys->count - 1]);
    keys->count = kept;
}

// A quaternion and its negative are one rotation, but not every player takes the short way.
static void align_rotations(ens_glb_keys *keys) {
    for (size_t key = 1; key < keys->count; key++) {
        float *value = value_of(keys, key), dot = 0;
        for (int k = 0; k < 4; k++)
            dot += value[k] * value_of(keys, key - 1)[k];
        for (int k = 0; dot < 0 && k < 4; k++)
            value[k] = -value[k];
    }
}

typedef ENS_LIST(float) float_list;

static uint32_t share_times(ens_glb_writer *writer, const float_list *times) {
    for (size_t i = 0; i < writer->key_times.count; i++) {
        const ens_track *written = writer->key_times.at[i].source;
        if (times->count && written->key_count == times->count &&
            memcmp(written->times, times->at, times->count * sizeof(float)) == 0)
            return writer->key_times.at[i].index;
    }
    const uint32_t accessor = ens_glb_floats(writer, times->at, times->count, 1, ENS_GLB_BOUNDED);
    const ens_track track = {(uint32_t)times->count,
                             ens_copy(writer->arena, times->at, times->count, sizeof(float))};
    const ens_track *kept = ens_copy(writer->arena, &track, 1, sizeof track);
    if (ens_glb_note(writer, ens_arena_status(writer->arena)))
        ens_glb_remember(writer, &writer->key_times, kept, accessor);
    return accessor;
}

// Adds a key unless it rounds to the time of the one before.
static ensue_status add_key(const ens_glb_writer *writer, ens_arena *arena,
                            const ens_glb_keys *keys, size_t key, double place, float_list *times,
                            float_list *values) {
    const float time = (float)fmax(time_at(writer->shot, place) + writer->delay, 0);
    if (times->count && time <= times->at[times->count - 1])
        return ENSUE_OK;
    for (size_t k = 0; k < keys->width; k++)
        ENS_TRY(ENS_PUSH(arena, *values, value_of(keys, key)[k]));
    return ENS_PUSH(arena, *times, time);
}

static ensue_status write_channel(ens_glb_writer *writer, uint32_t node, const ens_glb_keys *keys) {
    ENS_SCRATCH(scratch);
    float_list times = {0}, values = {0};
    for (size_t key = 0; key < keys->count; key++) {
        const double place = keys->places[key];
        const bool leads = keys->steps && key > 0 && place == round(place) &&
                           place - LEAD > keys->places[key - 1] && !keys_equal(keys, key - 1, key);
        if (leads)
            ENS_TRY(add_key(writer, &scratch, keys, key, place - LEAD, &times, &values));
        if (!leads || key + 1 == keys->count)
            ENS_TRY(add_key(writer, &scratch, keys, key, place, &times, &values));
    }
    const uint32_t input = share_times(writer, &times);
    const uint32_t output =
        keys->path == ENS_GLB_WEIGHTS
            ? ens_glb_floats(writer, values.at, values.count, 1, ENS_GLB_SPARSE)
            : ens_glb_floats(writer, values.at, times.count, keys->width, ENS_GLB_PLAIN);
    uint32_t index;
    if (!writer->animation) {
        writer->animation = ens_glb_add(writer, "animations", &index);
        ens_glb_put(writer, writer->animation, "name", json_string("Shot"));
    }
    const uint32_t sampler = ens_glb_append(
        writer, writer->animation, "samplers",
        json_pack("{s:i, s:i, s:s}", "input", input, "output", output, "interpolation",
                  ens_gltf_interpolations[keys->steps ? ENS_KEYS_STEP : ENS_KEYS_LINEAR]));
    ens_glb_append(writer, writer->animation, "channels",
                   json_pack("{s:i, s:{s:i, s:s}}", "sampler", sampler, "target", "node", node,
                             "path", path_names[keys->path]));
    return writer->status;
}

// Leaves out a part of a transform that is glTF's default.
static void set_property(ens_glb_writer *writer, uint32_t node, ens_glb_path path,
                         const float *values, uint32_t width) {
    static const float defaults[][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    json_t *json = ens_glb_item(writer, "nodes", node);
    bool is_default = path != ENS_GLB_WEIGHTS;
    for (size_t k = 0; is_default && k < width; k++)
        is_default = values[k] == defaults[path][k];
    if (is_default)
        json_object_del(json, path_names[path]);
    else
        ens_glb_put(writer, json, path_names[path], ens_glb_numbers(values, width));
}

void ens_glb_set_rest(ens_glb_writer *writer, uint32_t node, ens_trs rest) {
    float values[4];
    for (ens_glb_path path = ENS_GLB_TRANSLATION; path <= ENS_GLB_SCALE; path++)
        set_property(writer, node, path, values, ens_glb_trs_part(&rest, path, values));
}

uint32_t ens_glb_trs_part(const ens_trs *trs, ens_glb_path path, float *values) {
    const ens_quat q = quat_unit(trs->rotation);
    const ens_d3 vector = path == ENS_GLB_TRANSLATION ? trs->translation
                          : path == ENS_GLB_SCALE     ? trs->scale
                                                      : d3(q.x, q.y, q.z);
    for (int k = 0; k < 3; k++)
        values[k] = (float)d3_at(vector, k);
    if (path != ENS_GLB_ROTATION)
        return 3;
    values[3] = (float)q.w;
    return 4;
}

bool ens_glb_keys_move(const ens_glb_keys *keys) {
    for (size_t key = 1; key < keys->count; key++)
        if (!keys_equal(keys, 0, key))
            return true;
    return false;
}

ensue_status ens_glb_animate(ens_glb_writer *writer, uint32_t node, ens_glb_keys keys) {
    for (size_t i = 0; i < keys.count * keys.width; i++)
        if (!isfinite(keys.values[i]))
            return ens_fail(
                writer->context, ENSUE_FAILED,
                "%s: the %s of %s is NaN or infinite, which glTF cannot hold; check its keys",
                writer->path, path_names[keys.path],
                json_string_value(json_object_get(ens_glb_item(writer, "nodes", node), "name")));
    if (keys.path == ENS_GLB_ROTATION)
        align_rotations(&keys);
    const bool moves = ens_glb_keys_move(&keys);
    if (!moves || !keys.has_rest)
        set_property(writer, node, keys.path, keys.values, keys.width);
    if (!moves)
        return writer->status;
    drop_redundant(&keys);
    return write_channel(writer, node, &keys);
}

typedef ENS_LIST(double) place_list;

// Adds a place between samples, if it is within the shot.
static ensue_status add_place(const ens_shot *shot, ens_arena *arena, double place, bool steps,
                              place_list *places) {
    const double past_sample = place - round(place);
    if (fabs(past_sample) < GAP && (!steps || past_sample < 0))
        return ENSUE_OK;
    if (fabs(past_sample) <
        GAP) // a step that the sample has just missed must not wait for the next
        place = round(place) + GAP;
    if (place <= 0 || place >= (double)ens_shot_sample_count(shot) - 1)
        return ENSUE_OK;
    return ENS_PUSH(arena, *places, place);
}

static int compare_places(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

// Every sample, so that players which blend differently agree there, and the track's own keys.
static ensue_status choose_places(const ens_shot *shot, ens_arena *arena,
                                  const ens_hierarchy *hierarchy, const ens_track *track,
                                  place_list *places) {
    const size_t sample_count = ens_shot_sample_count(shot);
    places->at = ENS_NEW_RAW(arena, double, sample_count);
    if (!places->at)
        return ENSUE_NO_MEMORY;
    places->count = places->capacity = sample_count;
    for (size_t sample = 0; sample < sample_count; sample++)
        places->at[sample] = (double)sample;
    const double start = place_at(shot, hierarchy->start);
    const double length = place_at(shot, hierarchy->end) - start;
    const bool steps = track->interpolation == ENS_KEYS_STEP;
    if (hierarchy->loop && length < 1)
        return ENSUE_OK;
    const double first_lap = hierarchy->loop ? floor(-start / length) : 0;
    const size_t laps = hierarchy->loop ? (size_t)((double)sample_count / length) + 2 : 1;
    for (size_t lap = 0; lap < laps; lap++) {
        const double shift = (first_lap + (double)lap) * length;
        for (uint32_t key = 0; key < track->key_count; key++)
            ENS_TRY(
                add_place(shot, arena, place_at(shot, track->times[key]) + shift, steps, places));
        // The pose may jump where the clip starts again.
        for (int side = -1; hierarchy->loop && side <= 1; side += 2)
            ENS_TRY(add_place(shot, arena, start + shift + side * LEAD, steps, places));
    }
    qsort(places->at, places->count, sizeof(double), compare_places);
    size_t kept = 1;
    for (size_t i = 1; i < places->count; i++)
        if (places->at[i] > places->at[kept - 1])
            places->at[kept++] = places->at[i];
    places->count = kept;
    return ENSUE_OK;
}

ensue_status ens_glb_replay(ens_glb_writer *writer, uint32_t node, ens_glb_path path,
                            uint32_t width, const ens_hierarchy *hierarchy,
                            const ens_track *track) {
    if (!track->key_count)
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    place_list places = {0};
    ENS_TRY(choose_places(writer->shot, &scratch, hierarchy, track, &places));
    const ens_glb_keys keys = {.path = path,
                               .width = width,
                               .steps = track->interpolation == ENS_KEYS_STEP,
                               .has_rest = true,
                               .count = places.count,
                               .places = places.at,
                               .values = ens_alloc(&scratch, places.count, width * sizeof(float))};
    double *values = ENS_NEW(&scratch, double, width);
    if (!keys.values || !values)
        return ENSUE_NO_MEMORY;
    for (size_t key = 0; key < keys.count; key++) {
        const double time = ens_hierarchy_time(hierarchy, time_at(writer->shot, keys.places[key]));
        if (path == ENS_GLB_ROTATION) {
            ens_trs turned = {0};
            ens_track_rotation(track, time, &turned.rotation);
            ens_glb_trs_part(&turned, path, value_of(&keys, key));
            continue;
        }
        ens_track_sample(track, width, time, values);
        for (size_t k = 0; k < width; k++)
            value_of(&keys, key)[k] = (float)values[k];
    }
    return ens_glb_animate(writer, node, keys);
}
