#include "formats/gltf/reader.h"
#include <stdlib.h>
#include <string.h>

typedef struct clip_reader {
    ens_gltf_reader *reader;
    ens_gltf_tree *tree;
    double delay;     // seconds that Ensue added to every key, since glTF has no negative times
    ens_track *times; // by accessor, since samplers share them
} clip_reader;

static ensue_status read_times(const clip_reader *clips, const json_t *sampler, ens_track *track) {
    ens_gltf_reader *reader = clips->reader;
    const uint32_t accessor = ens_gltf_whole(reader, sampler, "input", ENS_NONE);
    json_t *json;
    ENS_TRY(ens_gltf_item(reader, "accessors", accessor, &json));
    if (!clips->times[accessor].times) {
        ens_gltf_array array = {.width = 1};
        ENS_TRY(ens_gltf_finite_floats(reader, reader->arena, accessor, &array));
        for (uint32_t key = 0; key < array.count; key++) {
            array.values[key] = (float)(array.values[key] - clips->delay);
            if (key > 0 && array.values[key] < array.values[key - 1])
                return ens_gltf_damaged(reader, "the key times in accessor %u go backwards",
                                        accessor);
        }
        clips->times[accessor] = (ens_track){array.count, array.values};
    }
    *track = clips->times[accessor];
    return ENSUE_OK;
}

static ensue_status describe_clip(const clip_reader *clips, const json_t *json, uint32_t index,
                                  ens_clip *clip) {
    *clip = (ens_clip){ens_gltf_name(clips->reader, json, "clip", index), INFINITY, -INFINITY};
    const json_t *samplers = ens_gltf_list(clips->reader, json, "samplers");
    for (size_t i = 0; i < json_array_size(samplers); i++) {
        ens_track track;
        ENS_TRY(read_times(clips, json_array_get(samplers, i), &track));
        if (track.key_count) {
            clip->start = fmin(clip->start, track.times[0]);
            clip->end = fmax(clip->end, track.times[track.key_count - 1]);
        }
    }
    if (clip->start > clip->end)
        clip->start = clip->end = 0;
    return clip->name ? ENSUE_OK : ENSUE_NO_MEMORY;
}

static uint32_t morph_count_of(const ens_gltf_reader *reader, const json_t *node) {
    const json_t *mesh = json_array_get(json_object_get(reader->root, "meshes"),
                                        ens_gltf_as_index(json_object_get(node, "mesh")));
    const json_t *primitives = json_object_get(mesh, "primitives");
    size_t most = 0;
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        const size_t count =
            json_array_size(json_object_get(json_array_get(primitives, i), "targets"));
        most = count > most ? count : most;
    }
    return (uint32_t)most;
}

// The node that a channel moves, or ENS_NONE, and its property. KHR_animation_pointer gives both as
// one path, such as /nodes/3/rotation.
static uint32_t target_of(ens_gltf_reader *reader, const json_t *channel, const char **path) {
    const json_t *target = json_object_get(channel, "target");
    *path = ens_gltf_text(reader, target, "path", "");
    if (strcmp(*path, "pointer") != 0)
        return ens_gltf_whole(reader, target, "node", ENS_NONE);
    const char *pointer =
        ens_gltf_text(reader, ens_gltf_extension(target, "KHR_animation_pointer"), "pointer", "");
    if (!ens_glob_match("/nodes/[0-9]*/*", pointer))
        return ENS_NONE;
    char *end;
    const unsigned long long index = strtoull(pointer + strlen("/nodes/"), &end, 10);
    *path = end + 1;
    return *end == '/' && index < ENS_NONE ? (uint32_t)index : ENS_NONE;
}

static ensue_status ignore_pointer(const ens_gltf_reader *reader) {
    ens_warn(reader->context,
             "%s: keys on anything but nodes' places, morphs and visibility are ignored",
             reader->path);
    return ENSUE_OK;
}

// Finds the track that a channel plays, and its width. The track is NULL if Ensue has none.
static ensue_status find_target(const clip_reader *clips, const json_t *channel, ens_track **track,
                                uint32_t *width, const char **path) {
    ens_gltf_reader *reader = clips->reader;
    const uint32_t index = target_of(reader, channel, path);
    const bool is_pointer =
        ens_gltf_extension(json_object_get(channel, "target"), "KHR_animation_pointer");
    *track = NULL;
    if (index == ENS_NONE)
        return is_pointer ? ignore_pointer(reader) : ENSUE_OK;
    json_t *json;
    ENS_TRY(ens_gltf_item(reader, "nodes", index, &json));
    ens_gltf_node *node = &clips->tree->nodes[index];
    ens_node *placed = &clips->tree->placed.at[node->placed];
    node->morph_width = morph_count_of(reader, json);
    const struct {
        const char *path;
        ens_track *track;
        uint32_t width;
    } targets[] = {{"translation", &placed->translation, 3},
                   {"rotation", &placed->rotation, 4},
                   {"scale", &placed->scale, 3},
                   {"weights", &node->morph_weights, node->morph_width},
                   {"extensions/KHR_node_visibility/visible", &node->visibility, 1}};
    for (size_t i = 0; i < ENS_COUNT(targets); i++)
        if (strcmp(*path, targets[i].path) == 0) {
            *track = targets[i].width ? targets[i].track : NULL;
            *width = targets[i].width;
            return ENSUE_OK;
        }
    if (is_pointer)
        return ignore_pointer(reader);
    return ens_gltf_damaged(reader, "a clip animates the unknown property \"%s\"", *path);
}

static ensue_status read_track(const clip_reader *clips, const json_t *sampler, uint32_t width,
                               bool is_weights, ens_track *track) {
    ens_gltf_reader *reader = clips->reader;
    ENS_TRY(read_times(clips, sampler, track));
    track->interpolation =
        ens_gltf_choice(reader, sampler, "interpolation", ens_gltf_interpolations);
    const size_t count = (size_t)track->key_count * (is_weights ? width : 1) *
                         (track->interpolation == ENS_KEYS_CUBIC ? 3 : 1);
    if (count >= ENS_NONE)
        return ens_gltf_damaged(reader, "a clip claims more keys than the file holds");
    ens_gltf_array array = {(uint32_t)count, is_weights ? 1 : width};
    ENS_TRY(ens_gltf_finite_floats(reader, reader->arena,
                                   ens_gltf_whole(reader, sampler, "output", ENS_NONE), &array));
    track->values = array.values;
    return ENSUE_OK;
}

// Where two clips play the same track, the first keeps it.
static ensue_status play_clip(const clip_reader *clips, const json_t *json) {
    ens_gltf_reader *reader = clips->reader;
    const json_t *channels = ens_gltf_list(reader, json, "channels");
    for (size_t i = 0; i < json_array_size(channels); i++) {
        const json_t *channel = json_array_get(channels, i);
        ens_track *track;
        uint32_t width = 0;
        const char *path;
        ENS_TRY(find_target(clips, channel, &track, &width, &path));
        if (!track || track->key_count)
            continue;
        const json_t *sampler =
            json_array_get(json_object_get(json, "samplers"),
                           ens_gltf_whole(reader, channel, "sampler", ENS_NONE));
        if (!sampler)
            return ens_gltf_damaged(reader, "a clip refers to a sampler that it does not have");
        ENS_TRY(read_track(clips, sampler, width, strcmp(path, "weights") == 0, track));
    }
    return ENSUE_OK;
}

// Blender writes one clip an object unless told otherwise, and they are meant to play together.
static ensue_status warn_of_companions(const clip_reader *clips, const json_t *animations) {
    ENS_SCRATCH(scratch);
    uint32_t *owner = ens_alloc_none(&scratch, clips->tree->count);
    if (!owner)
        return ENSUE_NO_MEMORY;
    for (uint32_t clip = 0; clip < json_array_size(animations); clip++) {
        const json_t *channels = json_object_get(json_array_get(animations, clip), "channels");
        for (size_t i = 0; i < json_array_size(channels); i++) {
            const char *path;
            const uint32_t node = target_of(clips->reader, json_array_get(channels, i), &path);
            if (node >= clips->tree->count)
                continue;
            if (owner[node] != ENS_NONE && owner[node] != clip)
                return ENSUE_OK;
            owner[node] = clip;
        }
    }
    ens_warn(clips->reader->context,
             "%s: its %zu clips move different objects, and only the first plays; --clip all "
             "plays them together",
             clips->reader->path, json_array_size(animations));
    return ENSUE_OK;
}

// The clip that `word` names or numbers; ENS_NONE for all of them.
static uint32_t choose_clip(const ens_clip *clips, uint32_t count, const char *word) {
    if (!word)
        return 0;
    for (uint32_t index = 0; index < count; index++)
        if (strcmp(clips[index].name, word) == 0)
            return index;
    double number;
    const char *end = ens_read_number(word, &number);
    if (end && !*end && number >= 0 && number < count && number == floor(number))
        return (uint32_t)number;
    return strcmp(word, "all") == 0 ? ENS_NONE : 0;
}

ensue_status ens_gltf_read_clips(ens_gltf_reader *reader, const ens_read_options *options,
                                 ens_gltf_tree *tree, ens_scene *scene) {
    const json_t *animations = ens_gltf_list(reader, reader->root, "animations");
    const uint32_t count = (uint32_t)json_array_size(animations);
    if (!count)
        return ENSUE_OK;
    const json_t *notes = ens_gltf_notes(reader, json_object_get(reader->root, "asset"));
    const size_t accessor_count = json_array_size(json_object_get(reader->root, "accessors"));
    const clip_reader clips = {reader, tree, ens_gltf_number(reader, notes, "delay", 0),
                               ENS_NEW(reader->scratch, ens_track, accessor_count)};
    ens_clip *listed = ENS_NEW(reader->scratch, ens_clip, count);
    if (!clips.times || !listed)
        return ENSUE_NO_MEMORY;
    for (uint32_t index = 0; index < count; index++) {
        ENS_TRY(describe_clip(&clips, json_array_get(animations, index), index, &listed[index]));
        ENS_TRY(ENS_PUSH(reader->arena, scene->clips, listed[index]));
    }

    const uint32_t chosen = choose_clip(listed, count, options->clip);
    ens_hierarchy *hierarchy = tree->hierarchy;
    hierarchy->start = INFINITY;
    hierarchy->end = -INFINITY;
    hierarchy->loop = options->loop;
    for (uint32_t index = 0; index < count; index++) {
        if (chosen != ENS_NONE && index != chosen)
            continue;
        ENS_TRY(play_clip(&clips, json_array_get(animations, index)));
        hierarchy->start = fmin(hierarchy->start, listed[index].start);
        hierarchy->end = fmax(hierarchy->end, listed[index].end);
    }
    ens_scene_span(scene, hierarchy->start, hierarchy->end);
    return count > 1 && !options->clip ? warn_of_companions(&clips, animations) : ENSUE_OK;
}
