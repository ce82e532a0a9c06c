// A scene cache's header and index into a scene.
#include "formats/cache/cache.h"
#include "formats/cache/reader.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_CAMERA_POSES = 10000000 };

static void close_file(void *reader) { close(((ens_cache_reader *)reader)->file); }

static ensue_status open_file(ensue_context *context, ens_arena *arena, ens_cache_reader *reader,
                              ens_span *index) {
    reader->file = open(reader->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (reader->file < 0)
        return ens_fail(context, ENSUE_BAD_INPUT, "%s: %s; check the path", reader->path,
                        strerror(errno));
    ENS_TRY(ens_arena_defer(arena, close_file, reader));
    struct stat info;
    reader->size = fstat(reader->file, &info) == 0 ? (uint64_t)info.st_size : 0;
    ens_cache_header header = {0};
    if (reader->size >= sizeof header)
        ENS_TRY(ens_cache_read_at(context, reader, (ens_span){0, sizeof header}, &header));
    if (memcmp(header.signature, ENS_CACHE_SIGNATURE, sizeof header.signature) != 0)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s does not start as a scene cache does; write it again", reader->path);
    if (header.version != ENS_CACHE_VERSION)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s is a scene cache of version %u, and this Ensue reads version %d; use "
                        "the Ensue that wrote it, or a later one",
                        reader->path, header.version, ENS_CACHE_VERSION);
    const uint64_t end = reader->size - sizeof *index;
    ENS_TRY(ens_cache_read_at(context, reader, (ens_span){end, sizeof *index}, index));
    if (index->offset >= sizeof header && index->offset < end && index->size <= end - index->offset)
        return ENSUE_OK;
    return ens_fail(context, ENSUE_BAD_INPUT, "%s was cut short; write or copy it again",
                    reader->path);
}

static ensue_status read_samples(ensue_context *context, ens_cache_reader *reader, ens_arena *arena,
                                 const json_t *index) {
    ens_cached_array times, tables;
    ENS_TRY(ens_cache_load_array(context, reader, arena, index, "times", sizeof(double), &times));
    ENS_TRY(
        ens_cache_load_array(context, reader, arena, index, "poses", sizeof(uint64_t), &tables));
    reader->sample_count = times.count;
    reader->times = times.data;
    reader->tables = tables.data;
    bool is_sound = times.count && times.count == tables.count;
    for (size_t i = 0; is_sound && i < times.count; i++)
        is_sound = isfinite((float)reader->times[i]) && reader->tables[i] <= reader->size &&
                   (i == 0 || reader->times[i] > reader->times[i - 1]);
    return is_sound ? ENSUE_OK : ens_cache_damaged(context, reader, "its list of samples");
}

static ensue_status read_clip(ensue_context *context, ens_cache_reader *reader, ens_arena *arena,
                              const json_t *json, ens_scene *scene) {
    ens_clip *clip = &reader->clip;
    *clip = (ens_clip){NULL, NAN, NAN};
    ENS_TRY(
        ens_cache_copy_text(context, reader, arena, json_object_get(json, "name"), &clip->name));
    if (!ens_cache_number(json_object_get(json, "start"), &clip->start) ||
        !ens_cache_number(json_object_get(json, "end"), &clip->end) || !(clip->start <= clip->end))
        return ens_cache_damaged(context, reader, "its clip");
    ens_scene_span(scene, clip->start, clip->end);
    return ENS_PUSH(arena, scene->clips, *clip);
}

static ensue_status read_settings(ensue_context *context, const ens_cache_reader *reader,
                                  const json_t *index, ens_scene *scene) {
    static const char *const axes[] = {"y", "z", NULL};
    int z_up = false;
    if (!ens_cache_number(json_object_get(index, "fps"), &scene->fps) || scene->fps < 0 ||
        !ens_cache_number(json_object_get(index, "unit"), &scene->source_unit) ||
        scene->source_unit < 0 || !ens_cache_word(json_object_get(index, "up"), axes, &z_up))
        return ens_cache_damaged(context, reader, "its frame rate, unit or axis");
    scene->source_z_up = z_up;
    if (z_up && scene->source_unit == 0)
        scene->source_unit = 1;
    return ENSUE_OK;
}

static bool read_matrix(const json_t *json, ens_affine *matrix) {
    double rows[ENS_MATRIX_SIZE] = {0};
    bool is_sound = json_array_size(json) == ENS_MATRIX_SIZE;
    for (size_t i = 0; is_sound && i < ENS_MATRIX_SIZE; i++)
        is_sound = ens_cache_number(json_array_get(json, i), &rows[i]);
    return is_sound && ens_matrix_from_rows(rows, matrix);
}

static bool read_voxels(const json_t *json, ens_object *object) {
    const json_t *centre = json_object_get(json, "voxel_centre");
    return ens_cache_number(json_object_get(json, "voxel"), &object->voxel) && object->voxel >= 0 &&
           ens_cache_number(json_array_get(centre, 0), &object->voxel_centre.x) &&
           ens_cache_number(json_array_get(centre, 1), &object->voxel_centre.y) &&
           ens_cache_number(json_array_get(centre, 2), &object->voxel_centre.z);
}

static ensue_status add_object(ensue_context *context, ens_cache_reader *reader, ens_arena *arena,
                               const json_t *json, const ens_materials *materials,
                               ens_scene *scene) {
    const char *name = json_string_value(json_object_get(json, "name"));
    const json_t *positions = json_object_get(json, "materials");
    ens_object *object = ens_object_create(arena, name ? name : "", NULL);
    if (!object)
        return ENSUE_NO_MEMORY;
    int motion = -1;
    ens_cache_word(json_object_get(json, "motion"), ens_motion_words, &motion);
    if (!name || motion < 0 || !ens_cache_is_list(positions) || !read_voxels(json, object) ||
        !read_matrix(json_object_get(json, "to_world"), &object->to_world))
        return ens_cache_damaged(context, reader, "an object's description");
    object->motion = motion;
    object->is_result = json_is_true(json_object_get(json, "result"));
    ENS_TRY(ens_cache_copy_names(context, reader, arena, json_object_get(json, "groups"),
                                 &object->groups));
    for (size_t i = 0, at; i < json_array_size(positions); i++) {
        if (!ens_cache_position(json_array_get(positions, i), materials->count, &at))
            return ens_cache_damaged(context, reader, "an object's materials");
        ENS_TRY(ENS_PUSH(arena, object->materials, materials->at[at]));
    }
    ENS_TRY(
        ens_cache_read_mesh(context, reader, arena, json_object_get(json, "mesh"), &object->mesh));
    if (json_object_get(json, "skin"))
        ENS_TRY(ens_cache_read_skin(context, reader, arena, json_object_get(json, "skin"), object));
    if (motion != ENS_STILL)
        ENS_TRY(ens_cache_play_object(reader, arena, scene->objects.count, object));
    return ENS_PUSH(arena, scene->objects, object);
}

static ensue_status add_camera(ensue_context *context, ens_cache_reader *reader, ens_arena *arena,
                               const json_t *json, ens_scene *scene) {
    ens_camera *camera = ENS_NEW(arena, ens_camera, 1);
    if (!camera)
        return ENSUE_NO_MEMORY;
    ENS_TRY(
        ens_cache_copy_text(context, reader, arena, json_object_get(json, "name"), &camera->name));
    if (!ens_cache_number(json_object_get(json, "field_of_view"), &camera->field_of_view) ||
        !ens_cache_number(json_object_get(json, "height"), &camera->height) ||
        !ens_cache_number(json_object_get(json, "aspect"), &camera->aspect) || camera->aspect < 0 ||
        camera->field_of_view < 0 || camera->field_of_view >= M_PI ||
        (camera->field_of_view == 0 && camera->height <= 0))
        return ens_cache_damaged(context, reader, "a camera");
    ENS_TRY(ens_cache_play_camera(context, reader, arena,
                                  scene->objects.count + scene->cameras.count, camera));
    return ENS_PUSH(arena, scene->cameras, camera);
}

static ensue_status read_index(ensue_context *context, ens_cache_reader *reader, ens_arena *arena,
                               const json_t *index, ens_scene *scene) {
    const json_t *objects = json_object_get(index, "objects");
    const json_t *cameras = json_object_get(index, "cameras");
    ENS_TRY(read_samples(context, reader, arena, index));
    if (!json_is_array(objects) || !ens_cache_is_list(cameras) ||
        json_array_size(cameras) * reader->sample_count > MOST_CAMERA_POSES)
        return ens_cache_damaged(context, reader, "its list of objects or cameras");
    ENS_TRY(read_settings(context, reader, index, scene));
    if (json_object_get(index, "clip"))
        ENS_TRY(read_clip(context, reader, arena, json_object_get(index, "clip"), scene));
    ens_materials materials = {0};
    ENS_TRY(ens_cache_read_materials(context, reader, arena, index, &materials));
    for (size_t i = 0; i < json_array_size(objects); i++)
        ENS_TRY(add_object(context, reader, arena, json_array_get(objects, i), &materials, scene));
    for (size_t i = 0; i < json_array_size(cameras); i++)
        ENS_TRY(add_camera(context, reader, arena, json_array_get(cameras, i), scene));
    return ENSUE_OK;
}

ensue_status ens_cache_read(ensue_context *context, ens_arena *arena, const char *path,
                            const ens_read_options *options, ens_scene *scene) {
    ENS_SCRATCH(scratch);
    ens_cache_reader *reader = ENS_NEW(arena, ens_cache_reader, 1);
    path = ens_text_copy(arena, path, strlen(path));
    if (!reader || !path)
        return ENSUE_NO_MEMORY;
    reader->path = path;
    ens_span span = {0};
    const json_t *index;
    ENS_TRY(open_file(context, arena, reader, &span));
    ENS_TRY(ens_cache_load_json(context, reader, &scratch, span, &index));
    ENS_TRY(read_index(context, reader, arena, index, scene));
    reader->loop = options->loop && scene->animated;
    reader->is_open = true;
    return ENSUE_OK;
}
