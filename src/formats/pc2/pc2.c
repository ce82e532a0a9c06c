#include "formats/pc2/pc2.h"

#include "formats/frames.h"
#include "formats/system/file.h"
#include "geometry/smoothing.h"
#include "scene/between.h"
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are copied to memory as they are");

#define SIGNATURE "POINTCACHE2"
enum { LARGEST_FRAME = 1000000000 };

// The samples follow it, each as x, y and z of every point.
typedef struct header {
    char signature[12];
    int32_t version;
    int32_t point_count;
    float first_frame;
    float frames_a_sample;
    int32_t sample_count;
} header;

// Reading

typedef struct point_cache {
    const char *path;
    FILE *file;
    header head;
    bool is_big_endian;
    ens_affine to_world;
    double start, end; // seconds
    bool loop;
} point_cache;

typedef struct cached_object {
    const point_cache *cache;
    size_t first_point;
    const ens_smoothing *smoothing; // NULL if the mesh has no normals
} cached_object;

static void close_file(void *file) { fclose(file); }

static void swap_words(void *words, size_t size) {
    for (char *at = words; at < (char *)words + size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, at, sizeof word);
        word = __builtin_bswap32(word);
        memcpy(at, &word, sizeof word);
    }
}

static ensue_status read_sample(ensue_context *context, const ens_object *object, size_t sample,
                                ens_arena *arena, ens_pose *pose) {
    const cached_object *state = object->state;
    ens_mesh *mesh = &pose->mesh;
    const point_cache *cache = state->cache;
    mesh->points = ENS_NEW_RAW(arena, ens_v3, mesh->point_count);
    if (!mesh->points)
        return ENSUE_NO_MEMORY;
    const size_t first = sample * cache->head.point_count + state->first_point;
    if (fseeko(cache->file, (off_t)(sizeof(header) + first * sizeof(ens_v3)), SEEK_SET) != 0 ||
        fread(mesh->points, sizeof(ens_v3), mesh->point_count, cache->file) != mesh->point_count)
        return ens_fail(context, ENSUE_BAD_INPUT, "%s: cannot read sample %zu; copy the file again",
                        cache->path, sample);
    if (cache->is_big_endian)
        swap_words(mesh->points, mesh->point_count * sizeof(ens_v3));
    for (uint32_t i = 0; i < mesh->point_count; i++) {
        mesh->points[i] = to_v3(affine_point(&cache->to_world, to_d3(mesh->points[i])));
        if (!v3_finite(mesh->points[i]))
            return ens_fail(
                context, ENSUE_BAD_INPUT,
                "%s: point %zu of sample %zu is NaN or infinite; export the cache again",
                cache->path, state->first_point + i, sample);
    }
    return ENSUE_OK;
}

static ensue_status pose_cached(ensue_context *context, const ens_object *object, double time,
                                ens_arena *arena, ens_pose *pose) {
    const cached_object *state = object->state;
    const point_cache *cache = state->cache;
    if (time == ENS_BIND_TIME)
        return ENSUE_OK;
    const size_t count = cache->head.sample_count;
    const double elapsed =
        ens_clip_time(cache->start, cache->end, cache->loop, time) - cache->start;
    const ens_interval at = ens_interval_at(
        count > 1 ? elapsed / (cache->end - cache->start) * (double)(count - 1) : 0, count);
    const ens_sample_pair pair = {at.sample, at.sample + 1, at.share};
    ENS_TRY(ens_pose_between(context, object, read_sample, pair, arena, pose));
    return state->smoothing ? ens_smoothing_apply(context, arena, state->smoothing, &pose->mesh)
                            : ENSUE_OK;
}

static ensue_status open_cache(ensue_context *context, ens_arena *arena, point_cache *cache) {
    cache->file = fopen(cache->path, "rbe");
    if (!cache->file)
        return ens_fail(context, ENSUE_BAD_INPUT, "%s: %s", cache->path, strerror(errno));
    ENS_TRY(ens_arena_defer(arena, close_file, cache->file));
    const header *head = &cache->head;
    struct stat info;
    if (fread(&cache->head, sizeof *head, 1, cache->file) != 1 ||
        memcmp(head->signature, SIGNATURE, sizeof head->signature) != 0 ||
        fstat(fileno(cache->file), &info) != 0)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s does not start as a PC2 point cache does; export it again",
                        cache->path);
    cache->is_big_endian = head->version == 1 << 24;
    if (cache->is_big_endian)
        swap_words((char *)&cache->head + sizeof head->signature,
                   sizeof *head - sizeof head->signature);
    const double span = (double)head->frames_a_sample * (head->sample_count - 1.0);
    if (head->version != 1 || head->point_count < 1 || head->sample_count < 1 ||
        !(span > 0 || head->sample_count == 1) ||
        !(fabsf(head->first_frame) + span < LARGEST_FRAME))
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s: the header is damaged (version %d, %d points, %d samples %g frames "
                        "apart from frame %g); export the cache again",
                        cache->path, head->version, head->point_count, head->sample_count,
                        head->frames_a_sample, head->first_frame);
    const size_t held = (info.st_size - sizeof *head) / sizeof(ens_v3) / head->point_count;
    if (held < (size_t)head->sample_count)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s: the header claims %d samples but the file holds %zu; it was cut "
                        "short, so export or copy it again",
                        cache->path, head->sample_count, held);
    return ENSUE_OK;
}

// The object keeps its hard edges, but its normals follow the cache.
static ensue_status follow_normals(ensue_context *context, ens_arena *arena, ens_mesh *mesh,
                                   cached_object *state) {
    ENS_TRY(ens_mesh_remove(arena, mesh, ENS_TANGENT));
    const ens_attribute *normals = ens_mesh_find(mesh, ENS_NORMAL);
    if (!normals)
        return ENSUE_OK;
    if (normals->domain == ENS_ON_FACES)
        return ens_mesh_remove(arena, mesh, ENS_NORMAL);
    ens_smoothing *smoothing = ENS_NEW(arena, ens_smoothing, 1);
    if (!smoothing)
        return ENSUE_NO_MEMORY;
    state->smoothing = smoothing;
    const float *keys = normals->domain == ENS_ON_CORNERS ? normals->values : NULL;
    ENS_TRY(ens_smoothing_create(arena, mesh, keys, sizeof(ens_v3), smoothing));
    return ens_smoothing_apply(context, arena, smoothing, mesh);
}

static ensue_status animate_object(ensue_context *context, ens_arena *arena, cached_object cached,
                                   const ens_object **object) {
    const ens_object *source = *object;
    if (source->motion == ENS_CHANGING)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s cannot move %s, whose topology changes; give it a single mesh file",
                        cached.cache->path, source->name);
    ens_pose rest;
    ENS_TRY(ens_object_world_pose(context, source, ENS_BIND_TIME, arena, &rest));
    ens_object *made = ens_object_create(arena, source->name, &rest.mesh);
    cached_object *state = ens_copy(arena, &cached, 1, sizeof cached);
    if (!made || !state)
        return ENSUE_NO_MEMORY;
    made->groups = source->groups;
    made->materials = source->materials;
    made->skin = source->skin;
    made->motion = ENS_DEFORMING;
    made->pose = pose_cached;
    made->state = state;
    *object = made;
    return follow_normals(context, arena, &made->mesh, state);
}

ensue_status ens_pc2_read(ensue_context *context, ens_arena *arena, const char *path,
                          const ens_read_options *options, ens_scene *scene) {
    point_cache *cache = ENS_NEW(arena, point_cache, 1);
    const char *stem = ens_path_stem(arena, path);
    path = ens_text_copy(arena, path, strlen(path));
    if (!cache || !stem || !path)
        return ENSUE_NO_MEMORY;
    *cache = (point_cache){path, .to_world = ens_file_to_world(options), .loop = options->loop};
    ENS_TRY(open_cache(context, arena, cache));
    const header *head = &cache->head;
    const double fps = options->fps > 0 ? options->fps : ENS_DEFAULT_FPS;
    // A third of a frame is not exact as a float, and the error would add up over the samples.
    const double samples_a_frame = round(1.0 / head->frames_a_sample);
    const bool whole = (float)(1 / samples_a_frame) == head->frames_a_sample;
    const double step = whole ? 1 / samples_a_frame : head->frames_a_sample;
    cache->start = head->first_frame / fps;
    cache->end = (head->first_frame + step * (head->sample_count - 1)) / fps;

    size_t point_count = 0;
    for (size_t i = 0; i < scene->objects.count; i++) {
        ENS_TRY(animate_object(context, arena, (cached_object){cache, point_count},
                               &scene->objects.at[i]));
        point_count += scene->objects.at[i]->mesh.point_count;
    }
    if (point_count != (size_t)head->point_count)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s has %d points but the mesh file beside it has %zu; export both from "
                        "the same objects, with the same modifiers",
                        path, head->point_count, point_count);
    scene->animated = false;
    scene->clips.count = 0;
    ens_scene_span(scene, cache->start, cache->end);
    return ENS_PUSH(arena, scene->clips, (ens_clip){stem, cache->start, cache->end});
}

// Writing

// Writes the header too, if it has no points yet.
static ensue_status write_sample(ensue_context *context, const ens_scene *scene,
                                 const ens_shot *shot, size_t sample, header *head,
                                 ens_output *output) {
    ENS_SCRATCH(scratch);
    const double time = ens_sample_time(shot, sample);
    ens_pose *poses = NULL;
    ENS_TRY(ens_scene_pose(context, scene, time, &scratch, &poses));
    ENS_LIST(ens_v3) points = {0};
    for (size_t i = 0; i < scene->objects.count; i++) {
        const ens_mesh *mesh = &poses[i].mesh;
        const uint32_t count = poses[i].visible ? mesh->point_count : 0;
        ENS_TRY(ENS_RESERVE(&scratch, points, points.count + count));
        for (uint32_t p = 0; p < count; p++)
            points.at[points.count++] =
                to_v3(affine_point(&poses[i].to_world, to_d3(mesh->points[p])));
    }
    if (sample == 0) {
        head->point_count = (int32_t)points.count;
        fwrite(head, sizeof *head, 1, output->stream);
    }
    if (points.count != (size_t)head->point_count)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s: the number of points changes from %d to %zu at frame %g, which a "
                        "point cache cannot hold; write .glb or a .ply sequence",
                        output->path, head->point_count, points.count, time * shot->fps);
    if (points.count)
        fwrite(points.at, sizeof *points.at, points.count, output->stream);
    return ENSUE_OK;
}

ensue_status ens_pc2_write(ensue_context *context, const char *path, const ens_scene *scene,
                           const ens_shot *shot) {
    ENS_SCRATCH(scratch);
    const size_t count = ens_shot_sample_count(shot);
    header head = {SIGNATURE,     1, 0, (float)shot->first, (float)(1.0 / shot->samples),
                   (int32_t)count};
    ens_output *output = NULL;
    ENS_TRY(ens_output_open(context, &scratch, path, &output));
    for (size_t sample = 0; sample < count; sample++) {
        ENS_TRY(ens_progress(context, "writing", (double)sample / (double)count));
        ENS_TRY(write_sample(context, scene, shot, sample, &head, output));
    }
    return ens_output_commit(context, output);
}
