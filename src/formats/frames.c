#include "formats/frames.h"

#include "base/pixels.h"
#include "formats/system/file.h"
#include "geometry/combine.h"
#include "scene/between.h"
#include <string.h>

ens_affine ens_file_to_world(const ens_read_options *options) {
    const double unit = options->unit > 0 ? options->unit : 1;
    if (options->z_up)
        return (ens_affine){.x = {unit, 0, 0}, .y = {0, 0, -unit}, .z = {0, unit, 0}};
    return (ens_affine){.x = {unit, 0, 0}, .y = {0, unit, 0}, .z = {0, 0, unit}};
}

static ensue_status transform_fields(ens_arena *arena, const ens_affine *change,
                                     const char *const names[3], ens_mesh *mesh) {
    const float *x = ens_point_field(mesh, names[0]), *y = ens_point_field(mesh, names[1]),
                *z = ens_point_field(mesh, names[2]);
    for (int axis = 0; x && y && z && axis < 3; axis++) {
        float *values =
            ens_mesh_add_values(arena, mesh, names[axis], ENS_ON_POINTS, ENS_ROLE_VALUE, 1);
        for (uint32_t p = 0; values && p < mesh->point_count; p++)
            values[p] = (float)d3_at(affine_vector(change, d3(x[p], y[p], z[p])), axis);
    }
    return ens_arena_status(arena);
}

ensue_status ens_mesh_change_space(ens_arena *arena, const ens_affine *change, ens_mesh *mesh) {
    static const char *const vectors[][3] = {
        {"vx", "vy", "vz"}, {"rest_x", "rest_y", "rest_z"}, {"rest2_x", "rest2_y", "rest2_z"}};
    const ens_affine identity = affine_identity();
    if (affine_equal(change, &identity))
        return ENSUE_OK;
    for (size_t i = 0; i < ENS_COUNT(vectors); i++)
        ENS_TRY(transform_fields(arena, change, vectors[i], mesh));
    return ens_mesh_transform(arena, mesh, change, mesh);
}

ensue_status ens_mesh_from_file_space(ens_arena *arena, const ens_read_options *options,
                                      ens_mesh *mesh) {
    const ens_affine to_world = ens_file_to_world(options);
    return ens_mesh_change_space(arena, &to_world, mesh);
}

ensue_status ens_snapshot_take(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                               double time, ens_snapshot *snapshot) {
    ens_pose *poses = NULL;
    ENS_TRY(ens_scene_pose(context, scene, time, arena, &poses));
    *snapshot = (ens_snapshot){0, ENS_NEW(arena, const ens_object *, scene->objects.count),
                               ENS_NEW(arena, ens_mesh, scene->objects.count)};
    if (!snapshot->objects || !snapshot->meshes)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < scene->objects.count; i++) {
        if (!poses[i].visible || !poses[i].mesh.point_count)
            continue;
        ens_mesh *mesh = &snapshot->meshes[snapshot->count];
        snapshot->objects[snapshot->count++] = scene->objects.at[i];
        ENS_TRY(ens_mesh_transform(arena, &poses[i].mesh, &poses[i].to_world, mesh));
    }
    return ENSUE_OK;
}

static ensue_status write_frame(ensue_context *context, const char *path, const ens_scene *scene,
                                double time, ens_frame_encoder encode, void *user) {
    ENS_SCRATCH(scratch);
    ens_snapshot snapshot;
    ENS_TRY(ens_snapshot_take(context, &scratch, scene, time, &snapshot));
    ens_chunks chunks = {0};
    ENS_TRY(encode(context, &scratch, &snapshot, user, &chunks));
    ens_output *output = NULL;
    ENS_TRY(ens_output_open(context, &scratch, path, &output));
    for (size_t i = 0; i < chunks.count; i++)
        if (chunks.at[i].count)
            fwrite(chunks.at[i].at, 1, chunks.at[i].count, output->stream);
    return ens_output_commit(context, output);
}

ensue_status ens_write_frames(ensue_context *context, const char *path, const ens_scene *scene,
                              const ens_shot *shot, ens_frame_encoder encode, void *user) {
    const size_t count = ens_shot_frame_count(shot);
    for (size_t i = 0; i < count; i++) {
        ENS_SCRATCH(scratch);
        ENS_TRY(ens_progress(context, "writing", (double)i / (double)count));
        const int frame = shot->first + (int)i;
        const char *numbered =
            ens_path_is_sequence(path) ? ens_path_for_frame(&scratch, path, frame) : path;
        if (!numbered)
            return ENSUE_NO_MEMORY;
        ENS_TRY(write_frame(context, numbered, scene, ens_frame_time(shot, frame), encode, user));
    }
    return ENSUE_OK;
}

size_t ens_material_position(const ens_materials *materials, const ens_material *material) {
    size_t position = 0;
    while (position < materials->count && materials->at[position] != material)
        position++;
    return position;
}

ensue_status ens_scene_materials(ens_arena *arena, const ens_scene *scene,
                                 ens_materials *materials) {
    for (size_t i = 0; i < scene->objects.count; i++) {
        const ens_materials *own = &scene->objects.at[i]->materials;
        for (size_t k = 0; k < own->count; k++)
            if (own->at[k] && ens_material_position(materials, own->at[k]) == materials->count)
                ENS_TRY(ENS_PUSH(arena, *materials, own->at[k]));
    }
    return ENSUE_OK;
}

int32_t *ens_face_materials(ens_arena *arena, const ens_object *object, const ens_mesh *mesh,
                            const ens_materials *materials) {
    const ens_materials *own = &object->materials;
    int32_t *of_label = ENS_NEW_RAW(arena, int32_t, own->count);
    int32_t *of_face = ENS_NEW_RAW(arena, int32_t, mesh->face_count);
    if (!of_label || !of_face)
        return NULL;
    for (size_t label = 0; label < own->count; label++)
        of_label[label] = (int32_t)ens_material_position(materials, own->at[label]);
    const ens_attribute *labels = ens_mesh_find(mesh, ENS_MATERIAL);
    const bool labelled = labels && labels->domain == ENS_ON_FACES;
    for (uint32_t face = 0; face < mesh->face_count; face++) {
        const uint32_t label = labelled ? labels->labels[face] : 0;
        of_face[face] = label < own->count ? of_label[label] : (int32_t)materials->count;
    }
    return of_face;
}

float *ens_point_colors_srgb(ens_arena *arena, const ens_mesh *mesh, const ens_attribute *color) {
    const size_t count = (size_t)mesh->point_count * 4;
    float *colors = ENS_NEW_RAW(arena, float, count);
    if (!colors)
        return NULL;
    const bool on_points = color->domain == ENS_ON_POINTS;
    for (size_t i = 0; i < count; i++)
        colors[i] = on_points ? color->values[i] : 1;
    for (uint32_t face = 0; !on_points && face < mesh->face_count; face++)
        for (uint32_t c = mesh->face_start[face]; c < mesh->face_start[face + 1]; c++)
            memcpy(colors + (size_t)mesh->corner_point[c] * 4,
                   color->values + (size_t)ens_element_at(mesh, color, face, c) * 4,
                   4 * sizeof *colors);
    for (size_t i = 0; i < count; i++) {
        const float value = colors[i] > 0 ? fminf(colors[i], 1) : 0;
        colors[i] = i % 4 == 3 || value == 1 ? value : ens_linear_to_srgb(value);
    }
    return colors;
}
