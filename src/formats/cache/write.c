// A scene into a scene cache: the objects as they are with no animation, each sample, the index.
#include "formats/cache/cache.h"
#include "formats/cache/writer.h"
#include "formats/fields.h"

#define ARRAY(writer, data, count) ens_cache_store_array(writer, data, count, sizeof *(data))

// Arrays are stored a statement at a time, so that their order in the file is not the compiler's.
static json_t *mesh_json(ens_cache_writer *writer, const ens_mesh *mesh) {
    json_t *json = json_object(), *attributes = json_array();
    const size_t starts = mesh->face_count ? (size_t)mesh->face_count + 1 : 0;
    ens_json_set(&json, "points", ARRAY(writer, mesh->points, mesh->point_count));
    ens_json_set(&json, "face_start", ARRAY(writer, mesh->face_start, starts));
    ens_json_set(&json, "corner_point", ARRAY(writer, mesh->corner_point, mesh->corner_count));
    ens_json_set(&json, "edges", ARRAY(writer, mesh->edges, mesh->edge_count));
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        const ens_attribute *attribute = &mesh->attributes[i];
        const size_t count = (size_t)ens_domain_size(mesh, attribute->domain) * attribute->width;
        ens_json_append(&attributes,
                        json_pack("{so ss ss si so}", "name", ens_json_text(attribute->name),
                                  "domain", ens_domain_words[attribute->domain], "role",
                                  ens_role_words[attribute->role], "width", (int)attribute->width,
                                  "values", ARRAY(writer, attribute->values, count)));
    }
    ens_json_set(&json, "attributes", attributes);
    return json;
}

static json_t *names_json(const char *const *names, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        ens_json_append(&list, ens_json_text(names[i]));
    return list;
}

static json_t *skin_json(ens_cache_writer *writer, const ens_skin_weights *skin, size_t points) {
    json_t *parents = json_array();
    for (uint32_t j = 0; j < skin->joint_count; j++)
        ens_json_append(&parents, json_integer((int32_t)skin->joint_parents[j]));
    json_t *json = json_pack("{so so}", "joints", names_json(skin->joint_names, skin->joint_count),
                             "parents", parents);
    ens_json_set(&json, "start", ARRAY(writer, skin->start, points + 1));
    ens_json_set(&json, "indices", ARRAY(writer, skin->joints, skin->start[points]));
    ens_json_set(&json, "weights", ARRAY(writer, skin->weights, skin->start[points]));
    return json;
}

static ensue_status put_matrix(ensue_context *context, const char *name, const ens_affine *matrix,
                               double rows[ENS_MATRIX_SIZE]) {
    ens_affine same;
    ens_matrix_rows(matrix, rows);
    if (ens_matrix_from_rows(rows, &same))
        return ENSUE_OK;
    return ens_fail(context, ENSUE_BAD_INPUT,
                    "the transform of %s is NaN or infinite; correct it in the scene", name);
}

static ensue_status add_object(ensue_context *context, ens_cache_writer *writer,
                               const ens_object *object, json_t **objects) {
    // A rig's own mesh is in the space of its joints, and only a pose puts it in place.
    ens_pose bind = {true, object->to_world, object->mesh};
    if (object->rigging || object->motion == ENS_STILL)
        ENS_TRY(ens_object_pose(context, object, ENS_BIND_TIME, &writer->current.arena, &bind));
    double rows[ENS_MATRIX_SIZE];
    ENS_TRY(put_matrix(context, object->name, &bind.to_world, rows));
    json_t *matrix = json_array();
    for (size_t i = 0; i < ENS_MATRIX_SIZE; i++)
        ens_json_append(&matrix, json_real(rows[i]));
    json_t *json =
        json_pack("{so so ss sb so so so}", "name", ens_json_text(object->name), "groups",
                  names_json(object->groups.at, object->groups.count), "motion",
                  ens_motion_words[object->motion], "result", object->is_result, "to_world", matrix,
                  "materials", ens_cache_material_positions(writer, object), "mesh",
                  mesh_json(writer, &bind.mesh));
    if (object->voxel > 0) {
        const ens_d3 centre = object->voxel_centre;
        ens_json_set(&json, "voxel", json_real(object->voxel));
        ens_json_set(&json, "voxel_centre", json_pack("[fff]", centre.x, centre.y, centre.z));
    }
    if (object->skin && object->motion != ENS_CHANGING)
        ens_json_set(&json, "skin", skin_json(writer, object->skin, bind.mesh.point_count));
    ens_json_append(objects, json);
    return ENSUE_OK;
}

static json_t *cameras_json(const ens_scene *scene) {
    json_t *list = json_array();
    for (size_t i = 0; i < scene->cameras.count; i++) {
        const ens_camera *camera = scene->cameras.at[i];
        ens_json_append(&list, json_pack("{so sf sf sf}", "name", ens_json_text(camera->name),
                                         "field_of_view", camera->field_of_view, "height",
                                         camera->height, "aspect", camera->aspect));
    }
    return list;
}

static void add_conventions(const ens_scene *scene, json_t **index) {
    if (scene->fps > 0)
        ens_json_set(index, "fps", json_real(scene->fps));
    const char *clip = scene->clips.count == 1 ? scene->clips.at[0].name : "Shot";
    if (scene->animated)
        ens_json_set(index, "clip",
                     json_pack("{so sf sf}", "name", ens_json_text(clip), "start", scene->start,
                               "end", scene->end));
    if (scene->source_unit > 0) {
        ens_json_set(index, "unit", json_real(scene->source_unit));
        ens_json_set(index, "up", json_string(scene->source_z_up ? "z" : "y"));
    }
}

// Everything in the index but the samples. What it stores is the lasting generation.
static ensue_status describe_scene(ensue_context *context, ens_cache_writer *writer,
                                   const ens_scene *scene, json_t **index) {
    json_t *objects = json_array();
    ensue_status status = ENSUE_OK;
    for (size_t i = 0; i < scene->objects.count && status == ENSUE_OK; i++)
        status = add_object(context, writer, scene->objects.at[i], &objects);
    *index = json_pack("{so so}", "objects", objects, "cameras", cameras_json(scene));
    ens_cache_add_materials(writer, index);
    add_conventions(scene, index);
    writer->lasting = writer->current;
    writer->current = (ens_generation){0};
    return status == ENSUE_OK ? ens_arena_status(&writer->lasting.arena) : status;
}

static ensue_status write_sample(ensue_context *context, ens_cache_writer *writer,
                                 const ens_scene *scene, double time, uint64_t *table_offset) {
    ens_arena_free(&writer->previous.arena);
    writer->previous = writer->current;
    writer->current = (ens_generation){0};
    ens_arena *arena = &writer->current.arena;
    ens_pose *poses;
    ENS_TRY(ens_scene_pose(context, scene, time, arena, &poses));
    const size_t objects = scene->objects.count, count = objects + scene->cameras.count;
    ens_cached_pose *table = ENS_NEW(arena, ens_cached_pose, count);
    if (!table)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < objects; i++) {
        const ens_object *object = scene->objects.at[i];
        table[i].visible = poses[i].visible;
        ENS_TRY(put_matrix(context, object->name, &poses[i].to_world, table[i].rows));
        if (poses[i].visible && object->motion >= ENS_DEFORMING)
            ENS_TRY(
                ens_cache_store_json(writer, mesh_json(writer, &poses[i].mesh), &table[i].mesh));
    }
    for (size_t i = objects; i < count; i++) {
        const ens_camera *camera = scene->cameras.at[i - objects];
        const ens_affine to_world = camera->to_world(camera, time);
        table[i].visible = true;
        ENS_TRY(put_matrix(context, camera->name, &to_world, table[i].rows));
    }
    *table_offset = ens_cache_store(writer, table, count * sizeof *table).offset;
    return ens_arena_status(arena);
}

static ensue_status write_contents(ensue_context *context, ens_arena *arena,
                                   ens_cache_writer *writer, const ens_scene *scene,
                                   const double *times, size_t count, json_t **index) {
    uint64_t *tables = ENS_NEW(arena, uint64_t, count);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(describe_scene(context, writer, scene, index));
    for (size_t sample = 0; sample < count && !ferror(writer->output->stream); sample++) {
        ENS_TRY(ens_progress(context, "writing", (double)sample / (double)count));
        ENS_TRY(write_sample(context, writer, scene, times[sample], &tables[sample]));
    }
    ens_json_set(index, "times", ARRAY(writer, times, count));
    ens_json_set(index, "poses", ARRAY(writer, tables, count));
    ens_span span;
    ENS_TRY(ens_cache_store_json(writer, json_incref(*index), &span));
    fwrite(&span, sizeof span, 1, writer->output->stream);
    return ENSUE_OK;
}

ensue_status ens_cache_write_times(ensue_context *context, const char *path, const ens_scene *scene,
                                   const double *times, size_t count) {
    ENS_SCRATCH(scratch);
    const ens_cache_header header = {ENS_CACHE_SIGNATURE, ENS_CACHE_VERSION};
    ens_cache_writer writer = {.size = sizeof header};
    ENS_TRY(ens_output_open(context, &scratch, path, &writer.output));
    fwrite(&header, sizeof header, 1, writer.output->stream);
    json_t *index = NULL;
    const ensue_status status =
        write_contents(context, &scratch, &writer, scene, times, count, &index);
    json_decref(index);
    ens_arena_free(&writer.current.arena);
    ens_arena_free(&writer.previous.arena);
    ens_arena_free(&writer.lasting.arena);
    return status == ENSUE_OK ? ens_output_commit(context, writer.output) : status;
}

ensue_status ens_cache_write(ensue_context *context, const char *path, const ens_scene *scene,
                             const ens_shot *shot) {
    ENS_SCRATCH(scratch);
    const size_t count = ens_shot_sample_count(shot);
    double *times = ENS_NEW(&scratch, double, count);
    if (!times)
        return ENSUE_NO_MEMORY;
    for (size_t sample = 0; sample < count; sample++)
        times[sample] = ens_sample_time(shot, sample);
    ens_scene timed = *scene;
    timed.animated = scene->animated || shot->first || shot->last;
    timed.start = times[0];
    timed.end = times[count - 1];
    timed.fps = shot->fps;
    return ens_cache_write_times(context, path, &timed, times, count);
}
