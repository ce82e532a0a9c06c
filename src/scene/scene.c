#include "scene/scene.h"

#include "geometry/combine.h"
#include "scene/select.h"
#include <string.h>

ens_object *ens_object_create(ens_arena *arena, const char *name, const ens_mesh *mesh) {
    ens_object *object = ENS_NEW(arena, ens_object, 1);
    const char *own_name = ens_text_copy(arena, name, strlen(name));
    if (!object || !own_name)
        return NULL;
    object->name = own_name;
    object->to_world = affine_identity();
    if (mesh)
        object->mesh = *mesh;
    return object;
}

ens_object *ens_object_derive(ens_arena *arena, const ens_object *source) {
    ens_object *object = ens_object_create(arena, source->name, NULL);
    if (!object)
        return NULL;
    object->is_result = true;
    for (size_t i = 0; i < source->groups.count; i++)
        if (ENS_PUSH(arena, object->groups, source->groups.at[i]) != ENSUE_OK)
            return NULL;
    for (size_t i = 0; i < source->materials.count; i++)
        if (ENS_PUSH(arena, object->materials, source->materials.at[i]) != ENSUE_OK)
            return NULL;
    return object;
}

const ens_material *ens_object_material(const ens_object *object, int32_t label) {
    bool listed = label >= 0 && (size_t)label < object->materials.count;
    return listed && object->materials.at[label] ? object->materials.at[label]
                                                 : &ens_plain_material;
}

ensue_status ens_object_pose(ensue_context *context, const ens_object *object, double time,
                             ens_arena *arena, ens_pose *pose) {
    *pose = (ens_pose){.visible = true, .to_world = object->to_world, .mesh = object->mesh};
    return object->pose ? object->pose(context, object, time, arena, pose) : ENSUE_OK;
}

ensue_status ens_object_world_pose(ensue_context *context, const ens_object *object, double time,
                                   ens_arena *arena, ens_pose *pose) {
    ENS_TRY(ens_object_pose(context, object, time, arena, pose));
    ENS_TRY(ens_mesh_transform(arena, &pose->mesh, &pose->to_world, &pose->mesh));
    pose->to_world = affine_identity();
    return ENSUE_OK;
}

ensue_status ens_scene_pose(ensue_context *context, const ens_scene *scene, double time,
                            ens_arena *arena, ens_pose **poses) {
    // What the objects record as "frames" themselves is not counted twice.
    double since = ens_now() - ens_stage_seconds(context, "frames");
    *poses = ENS_NEW(arena, ens_pose, scene->objects.count);
    ENS_TRY(ens_arena_status(arena));
    for (size_t i = 0; i < scene->objects.count; i++)
        ENS_TRY(ens_object_pose(context, scene->objects.at[i], time, arena, &(*poses)[i]));
    ens_record_time(context, "frames", since + ens_stage_seconds(context, "frames"));
    return ENSUE_OK;
}

void ens_scene_span(ens_scene *scene, double start, double end) {
    scene->start = scene->animated ? fmin(scene->start, start) : start;
    scene->end = scene->animated ? fmax(scene->end, end) : end;
    scene->animated = true;
}

double ens_clip_time(double start, double end, bool loop, double time) {
    if (!loop || end <= start || !isfinite(time) || (time >= start && time <= end))
        return ens_clamp(time, start, end);
    double into = fmod(time - start, end - start);
    return into < 0 ? end + into : start + into;
}

ensue_status ens_scene_derive(ens_arena *arena, const ens_scene *input, const ens_objects *replaced,
                              ens_scene *result) {
    ens_scene scene = {.animated = input->animated,
                       .start = input->start,
                       .end = input->end,
                       .fps = input->fps,
                       .source_unit = input->source_unit,
                       .source_z_up = input->source_z_up};
    for (size_t i = 0; i < input->objects.count; i++)
        if (!ens_objects_contain(replaced, input->objects.at[i]))
            ENS_TRY(ENS_PUSH(arena, scene.objects, input->objects.at[i]));
    for (size_t i = 0; i < input->cameras.count; i++)
        ENS_TRY(ENS_PUSH(arena, scene.cameras, input->cameras.at[i]));
    for (size_t i = 0; i < input->clips.count; i++)
        ENS_TRY(ENS_PUSH(arena, scene.clips, input->clips.at[i]));
    *result = scene;
    return ENSUE_OK;
}
