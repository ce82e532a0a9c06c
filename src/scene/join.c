// ens_objects_join: several objects as one.
#include "geometry/combine.h"
#include "scene/select.h"
#include <string.h>

static size_t material_slots(const ens_object *part) {
    return part->materials.count ? part->materials.count : 1;
}

// Moves a part's material labels to where its materials lie in the joined list.
static ensue_status relabel(ens_arena *arena, const ens_object *part, size_t first_material,
                            ens_mesh *mesh) {
    const ens_attribute *own = ens_mesh_find(mesh, ENS_MATERIAL);
    int32_t *labels = ens_mesh_add_labels(arena, mesh, ENS_MATERIAL, ENS_ON_FACES);
    if (!labels)
        return ENSUE_NO_MEMORY;
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        int32_t label = own ? own->labels[f] : 0;
        bool listed = label >= 0 && (size_t)label < material_slots(part);
        labels[f] = listed ? (int32_t)first_material + label : INT32_MAX;
    }
    return ENSUE_OK;
}

// The result is hidden when all of its parts are.
static ensue_status merge_parts(ensue_context *context, const ens_objects *parts, double time,
                                bool keep_hidden, ens_arena *arena, ens_mesh *merged,
                                bool *visible) {
    *visible = false;
    ENS_SCRATCH(scratch);
    ens_mesh *meshes = ENS_NEW(&scratch, ens_mesh, parts->count);
    ENS_TRY(ens_arena_status(&scratch));
    size_t count = 0, first_material = 0;
    for (size_t i = 0; i < parts->count; first_material += material_slots(parts->at[i++])) {
        ens_pose pose;
        ENS_TRY(ens_object_world_pose(context, parts->at[i], time, &scratch, &pose));
        *visible |= pose.visible;
        if (!pose.visible && !keep_hidden)
            continue;
        ENS_TRY(relabel(&scratch, parts->at[i], first_material, &pose.mesh));
        meshes[count++] = pose.mesh;
    }
    ENS_TRY(ens_mesh_merge(arena, meshes, count, merged));
    for (uint32_t a = 0; a < merged->attribute_count; a++) { // the names may be in `scratch`
        const char *name = merged->attributes[a].name;
        merged->attributes[a].name = ens_text_copy(arena, name, strlen(name));
    }
    return ens_arena_status(arena);
}

static ensue_status pose_joined(ensue_context *context, const ens_object *object, double time,
                                ens_arena *arena, ens_pose *pose) {
    return merge_parts(context, object->state, time, object->motion != ENS_CHANGING, arena,
                       &pose->mesh, &pose->visible);
}

// The joined skeleton and weights as they are gathered. Joints of one name are one joint.
typedef struct skin_lists {
    ens_names names;
    ens_indices parents, start, joints;
    ENS_LIST(float) weights;
} skin_lists;

static uint32_t find_joint(const skin_lists *skin, const char *name) {
    for (size_t j = 0; j < skin->names.count; j++)
        if (strcmp(skin->names.at[j], name) == 0)
            return (uint32_t)j;
    return ENS_NONE;
}

static ensue_status add_joint(ens_arena *arena, skin_lists *skin, const char *name) {
    if (find_joint(skin, name) != ENS_NONE)
        return ENSUE_OK;
    ENS_TRY(ENS_PUSH(arena, skin->names, name));
    return ENS_PUSH(arena, skin->parents, ENS_NONE);
}

static ensue_status add_skeleton(ens_arena *arena, skin_lists *skin, const ens_skin_weights *own) {
    for (uint32_t j = 0; j < own->joint_count; j++)
        ENS_TRY(add_joint(arena, skin, own->joint_names[j]));
    for (uint32_t j = 0; j < own->joint_count; j++) {
        if (own->joint_parents[j] == ENS_NONE)
            continue;
        uint32_t joint = find_joint(skin, own->joint_names[j]);
        uint32_t parent = find_joint(skin, own->joint_names[own->joint_parents[j]]);
        uint32_t above = parent; // repeated names must not make a loop
        while (above != ENS_NONE && above != joint)
            above = skin->parents.at[above];
        if (above == ENS_NONE)
            skin->parents.at[joint] = parent;
    }
    return ENSUE_OK;
}

static ensue_status add_weight(ens_arena *arena, skin_lists *skin, uint32_t joint, float weight) {
    ENS_TRY(ENS_PUSH(arena, skin->joints, joint));
    return ENS_PUSH(arena, skin->weights, weight);
}

static ensue_status add_skinned(ens_arena *arena, skin_lists *skin, const ens_object *part) {
    const ens_skin_weights *own = part->skin;
    uint32_t *joined = ENS_NEW(arena, uint32_t, own->joint_count);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t j = 0; j < own->joint_count; j++)
        joined[j] = find_joint(skin, own->joint_names[j]);
    for (uint32_t p = 0; p < part->mesh.point_count; p++) {
        for (uint32_t i = own->start[p]; i < own->start[p + 1]; i++)
            ENS_TRY(add_weight(arena, skin, joined[own->joints[i]], own->weights[i]));
        ENS_TRY(ENS_PUSH(arena, skin->start, (uint32_t)skin->joints.count));
    }
    return ENSUE_OK;
}

// A part with no skin belongs wholly to the joint that it hangs from, or is a joint of its own.
static ensue_status add_unskinned(ens_arena *arena, skin_lists *skin, const ens_object *part) {
    uint32_t joint = ENS_NONE;
    for (size_t g = 0; g < part->groups.count && joint == ENS_NONE; g++)
        joint = find_joint(skin, part->groups.at[g]);
    if (joint == ENS_NONE) {
        ENS_TRY(add_joint(arena, skin, part->name));
        joint = find_joint(skin, part->name);
    }
    for (uint32_t p = 0; p < part->mesh.point_count; p++) {
        ENS_TRY(add_weight(arena, skin, joint, 1));
        ENS_TRY(ENS_PUSH(arena, skin->start, (uint32_t)skin->joints.count));
    }
    return ENSUE_OK;
}

static ensue_status join_skins(ens_arena *arena, const ens_objects *parts, ens_object *joined) {
    skin_lists skin = {0};
    for (size_t i = 0; i < parts->count; i++)
        if (parts->at[i]->skin)
            ENS_TRY(add_skeleton(arena, &skin, parts->at[i]->skin));
    if (!skin.names.count)
        return ENSUE_OK;
    ENS_TRY(ENS_PUSH(arena, skin.start, 0));
    for (size_t i = 0; i < parts->count; i++)
        ENS_TRY((parts->at[i]->skin ? add_skinned : add_unskinned)(arena, &skin, parts->at[i]));
    ens_skin_weights weights = {(uint32_t)skin.names.count,
                                skin.names.at,
                                skin.parents.at,
                                skin.start.at,
                                skin.joints.at,
                                skin.weights.at};
    joined->skin = ens_copy(arena, &weights, 1, sizeof weights);
    return ens_arena_status(arena);
}

static ensue_status absorb(ens_arena *arena, const ens_object *part, ens_object *joined) {
    if (part->motion == ENS_CHANGING || part->forward_only)
        joined->motion = ENS_CHANGING;
    else if (part->motion != ENS_STILL && joined->motion == ENS_STILL)
        joined->motion = ENS_DEFORMING;
    joined->forward_only |= part->forward_only;
    for (size_t m = 0; m < material_slots(part); m++)
        ENS_TRY(ENS_PUSH(arena, joined->materials, ens_object_material(part, (int32_t)m)));
    return ens_object_names(arena, part, &joined->groups);
}

ensue_status ens_objects_join(ensue_context *context, ens_arena *arena, const ens_objects *objects,
                              const char *name, const ens_object **joined) {
    if (objects->count == 1) {
        *joined = objects->at[0];
        return ENSUE_OK;
    }
    ens_object *object = ens_object_create(arena, name, NULL);
    ens_objects *parts = ENS_NEW(arena, ens_objects, 1);
    ENS_TRY(ens_arena_status(arena));
    for (size_t i = 0; i < objects->count; i++) {
        ENS_TRY(ENS_PUSH(arena, *parts, objects->at[i]));
        ENS_TRY(absorb(arena, objects->at[i], object));
    }
    if (object->motion != ENS_STILL) {
        object->pose = pose_joined;
        object->state = parts;
    }
    *joined = object;
    if (object->motion == ENS_CHANGING)
        return ENSUE_OK;
    ENS_TRY(merge_parts(context, parts, ENS_BIND_TIME, true, arena, &object->mesh, &(bool){0}));
    return join_skins(arena, parts, object);
}
