// For each sample the file holds the arrays that changed, and then one stored_pose an object. Only
// this process ever reads it, so its records may hold pointers.
#include "scene/spool.h"

#include "base/disk.h"
#include "scene/between.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct stored_array {
    void *resident; // the object's own array, when the pose shares it
    uint64_t offset, size;
} stored_array;

typedef struct stored_attribute {
    ens_attribute attribute;
    stored_array values;
} stored_attribute;

typedef struct stored_pose {
    ens_pose pose; // its mesh's pointers count only when `own_mesh` is set
    bool own_mesh;
    stored_array points, face_start, corner_point, edges;
    stored_array attributes; // of stored_attribute
} stored_pose;

// An object's latest sample, with which the next is compared.
typedef struct latest_sample {
    ens_mesh mesh;
    stored_pose stored;
    stored_attribute *attributes;
} latest_sample;

typedef struct spool {
    ens_shot shot;
    ens_objects sources;
    ens_arena arena; // what grows after the spool is made
    ens_names attribute_names;
    ENS_LIST(uint64_t) samples; // where each one's poses are
    ens_arena latest_arena;
    latest_sample *latest;
    int file; // -1 until needed
    uint64_t size;
    ensue_status failure; // why there will be no more samples
    const char *failure_message;
} spool;

typedef struct spooled {
    spool *cache;
    size_t index; // among the sources
} spooled;

static void close_spool(void *thing) {
    spool *cache = thing;
    if (cache->file >= 0)
        close(cache->file);
    ens_arena_free(&cache->latest_arena);
    ens_arena_free(&cache->arena);
}

static ensue_status file_failed(ensue_context *context) {
    return ens_fail(context, ENSUE_FAILED,
                    "cannot keep simulated frames in %s: %s; set TMPDIR to a folder with room",
                    ens_temporary_root(), strerror(errno));
}

static ensue_status open_file(ensue_context *context, spool *cache) {
    char *path = ens_format(&cache->arena, "%s/ensue-spool-XXXXXX", ens_temporary_root());
    if (!path)
        return ENSUE_NO_MEMORY;
    cache->file = mkostemp(path, O_CLOEXEC);
    // With no name, the file goes however the process ends.
    return cache->file >= 0 && unlink(path) == 0 ? ENSUE_OK : file_failed(context);
}

static ensue_status append(ensue_context *context, spool *cache, const void *data, size_t size,
                           stored_array *stored) {
    *stored = (stored_array){.offset = cache->size, .size = size};
    for (size_t done = 0; done < size;) {
        const ssize_t wrote = write(cache->file, (const char *)data + done, size - done);
        if (wrote < 0 && errno != EINTR)
            return file_failed(context);
        done += wrote > 0 ? wrote : 0;
    }
    cache->size += size;
    return ENSUE_OK;
}

static ensue_status read_at(ensue_context *context, const spool *cache, uint64_t offset, void *data,
                            size_t size) {
    return ens_read_at(cache->file, offset, data, size) ? ENSUE_OK : file_failed(context);
}

// Writes an array unless it is the object's `own`, or equals `before`, which `stored` describes.
static ensue_status store_array(ensue_context *context, spool *cache, void *array, size_t size,
                                const void *own, const void *before, stored_array *stored) {
    if (array && array == own) {
        *stored = (stored_array){.resident = array, .size = size};
        return ENSUE_OK;
    }
    if (array && before && stored->size == size && memcmp(array, before, size) == 0)
        return ENSUE_OK;
    return append(context, cache, array, size, stored);
}

// A copy of the name that lasts as long as the spool; NULL when memory runs out.
static const char *lasting_name(spool *cache, const char *name) {
    for (size_t i = 0; i < cache->attribute_names.count; i++)
        if (strcmp(cache->attribute_names.at[i], name) == 0)
            return cache->attribute_names.at[i];
    const char *copy = ens_text_copy(&cache->arena, name, strlen(name));
    return copy && ENS_PUSH(&cache->arena, cache->attribute_names, copy) == ENSUE_OK ? copy : NULL;
}

static ensue_status store_attributes(ensue_context *context, spool *cache, ens_arena *arena,
                                     const ens_mesh *own, const latest_sample *before,
                                     latest_sample *now) {
    const ens_mesh *mesh = &now->mesh;
    now->attributes = ENS_NEW(arena, stored_attribute, mesh->attribute_count);
    if (!now->attributes)
        return ENSUE_NO_MEMORY;
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        const ens_attribute *attribute = &mesh->attributes[i];
        const ens_attribute *owned = ens_mesh_find(own, attribute->name);
        const ens_attribute *earlier = ens_mesh_find(&before->mesh, attribute->name);
        stored_attribute *stored = &now->attributes[i];
        if (earlier)
            *stored = before->attributes[earlier - before->mesh.attributes];
        stored->attribute = *attribute;
        stored->attribute.name = lasting_name(cache, attribute->name);
        if (!stored->attribute.name)
            return ENSUE_NO_MEMORY;
        const size_t count = (size_t)ens_domain_size(mesh, attribute->domain) * attribute->width;
        ENS_TRY(store_array(context, cache, attribute->values, count * sizeof(float),
                            owned ? owned->values : NULL, earlier ? earlier->values : NULL,
                            &stored->values));
    }
    return append(context, cache, now->attributes, mesh->attribute_count * sizeof *now->attributes,
                  &now->stored.attributes);
}

static ensue_status store_pose(ensue_context *context, spool *cache, ens_arena *arena,
                               const ens_object *source, const ens_pose *pose,
                               const latest_sample *before, latest_sample *now) {
    stored_pose *stored = &now->stored;
    *stored = before->stored;
    stored->pose = *pose;
    stored->own_mesh = !pose->visible || source->motion < ENS_DEFORMING;
    if (stored->own_mesh) {
        stored->pose.mesh = source->mesh;
        return ENSUE_OK;
    }
    const ens_mesh *mesh = &pose->mesh, *own = &source->mesh, *earlier = &before->mesh;
    const size_t starts = mesh->face_start ? (size_t)mesh->face_count + 1 : 0;
    now->mesh = *mesh;
    ENS_TRY(store_array(context, cache, mesh->points, mesh->point_count * sizeof(ens_v3),
                        own->points, earlier->points, &stored->points));
    ENS_TRY(store_array(context, cache, mesh->face_start, starts * sizeof(uint32_t),
                        own->face_start, earlier->face_start, &stored->face_start));
    ENS_TRY(store_array(context, cache, mesh->corner_point, mesh->corner_count * sizeof(uint32_t),
                        own->corner_point, earlier->corner_point, &stored->corner_point));
    ENS_TRY(store_array(context, cache, mesh->edges, mesh->edge_count * sizeof(ens_edge),
                        own->edges, earlier->edges, &stored->edges));
    return store_attributes(context, cache, arena, own, before, now);
}

static ensue_status simulate_sample(ensue_context *context, spool *cache) {
    ENS_SCRATCH(scratch);
    if (cache->file < 0)
        ENS_TRY(open_file(context, cache));
    const size_t count = cache->sources.count;
    latest_sample *latest = ENS_NEW(&scratch, latest_sample, count);
    stored_pose *poses = ENS_NEW(&scratch, stored_pose, count);
    if (!latest || !poses)
        return ENSUE_NO_MEMORY;

    const double time = ens_sample_time(&cache->shot, cache->samples.count);
    const latest_sample nothing = {0};
    for (size_t i = 0; i < count; i++) {
        const ens_object *source = cache->sources.at[i];
        ens_pose pose;
        ENS_TRY(ens_object_pose(context, source, time, &scratch, &pose));
        ENS_TRY(store_pose(context, cache, &scratch, source, &pose,
                           cache->latest ? &cache->latest[i] : &nothing, &latest[i]));
        poses[i] = latest[i].stored;
    }
    stored_array table;
    ENS_TRY(append(context, cache, poses, count * sizeof *poses, &table));
    ENS_TRY(ENS_PUSH(&cache->arena, cache->samples, table.offset));
    ens_arena_free(&cache->latest_arena);
    ens_arena_adopt(&cache->latest_arena, &scratch);
    cache->latest = latest;
    return ENSUE_OK;
}

// A simulation that has failed is not run again: later samples fail in the same words.
static ensue_status simulate_through(ensue_context *context, spool *cache, size_t sample) {
    while (cache->samples.count <= sample && cache->failure == ENSUE_OK) {
        cache->failure = simulate_sample(context, cache);
        if (cache->failure != ENSUE_OK)
            cache->failure_message =
                ens_format(&cache->arena, "%s", ensue_context_message(context, cache->failure));
    }
    if (sample < cache->samples.count)
        return ENSUE_OK;
    return cache->failure_message ? ens_fail(context, cache->failure, "%s", cache->failure_message)
                                  : ENSUE_NO_MEMORY;
}

// `array` is the address of a pointer of any type.
static ensue_status load_array(ensue_context *context, const spool *cache, ens_arena *arena,
                               stored_array stored, void *array) {
    void *data = stored.resident ? stored.resident : ens_alloc_raw(arena, stored.size, 1);
    if (!data)
        return ENSUE_NO_MEMORY;
    memcpy(array, &data, sizeof data);
    return stored.resident ? ENSUE_OK : read_at(context, cache, stored.offset, data, stored.size);
}

static ensue_status load_pose(ensue_context *context, const ens_object *object, size_t sample,
                              ens_arena *arena, ens_pose *pose) {
    const spooled *state = object->state;
    spool *cache = state->cache;
    ENS_TRY(simulate_through(context, cache, sample));
    stored_pose stored = {0};
    ENS_TRY(read_at(context, cache, cache->samples.at[sample] + state->index * sizeof stored,
                    &stored, sizeof stored));
    *pose = stored.pose;
    if (stored.own_mesh)
        return ENSUE_OK;

    ens_mesh *mesh = &pose->mesh;
    ENS_TRY(load_array(context, cache, arena, stored.points, &mesh->points));
    ENS_TRY(load_array(context, cache, arena, stored.corner_point, &mesh->corner_point));
    ENS_TRY(load_array(context, cache, arena, stored.edges, &mesh->edges));
    if (mesh->face_start)
        ENS_TRY(load_array(context, cache, arena, stored.face_start, &mesh->face_start));
    stored_attribute *attributes = NULL;
    ENS_TRY(load_array(context, cache, arena, stored.attributes, &attributes));
    mesh->attributes = ENS_NEW(arena, ens_attribute, mesh->attribute_count);
    if (!mesh->attributes)
        return ENSUE_NO_MEMORY;
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        mesh->attributes[i] = attributes[i].attribute;
        ENS_TRY(
            load_array(context, cache, arena, attributes[i].values, &mesh->attributes[i].values));
    }
    return ENSUE_OK;
}

static ensue_status pose_spooled(ensue_context *context, const ens_object *object, double time,
                                 ens_arena *arena, ens_pose *pose) {
    const spooled *state = object->state;
    return ens_pose_from_samples(context, object, &state->cache->shot, load_pose, time, arena,
                                 pose);
}

ensue_status ens_scene_spool(ens_arena *arena, const ens_shot *shot, ens_scene *scene) {
    spool *cache = ENS_NEW(arena, spool, 1);
    if (!cache)
        return ENSUE_NO_MEMORY;
    *cache = (spool){.shot = *shot, .file = -1};
    ENS_TRY(ens_arena_defer(arena, close_spool, cache));

    ens_objects objects = {0}; // a new list, since copies of the scene share the old one
    for (size_t i = 0; i < scene->objects.count; i++) {
        const ens_object *source = scene->objects.at[i];
        ENS_TRY(ENS_PUSH(arena, objects, source));
        if (!source->forward_only)
            continue;
        ens_object *object = ens_copy(arena, source, 1, sizeof *object);
        spooled *state = ENS_NEW(arena, spooled, 1);
        if (!object || !state)
            return ENSUE_NO_MEMORY;
        *state = (spooled){cache, cache->sources.count};
        ENS_TRY(ENS_PUSH(arena, cache->sources, source));
        object->pose = pose_spooled;
        object->state = state;
        object->forward_only = false;
        object->rigging = NULL;
        objects.at[i] = object;
    }
    scene->objects = objects;
    return ENSUE_OK;
}
