// KHR_node_visibility: an object shows only while its node and all above it do.
#include "formats/gltf/reader.h"

typedef struct switched {
    ens_object inner;
    const ens_hierarchy *hierarchy;
    bool is_hidden; // by a node that has no keys
    ENS_LIST(ens_track) tracks;
} switched;

static ensue_status pose_switched(ensue_context *context, const ens_object *object, double time,
                                  ens_arena *arena, ens_pose *pose) {
    const switched *own = object->state;
    ENS_TRY(ens_object_pose(context, &own->inner, time, arena, pose));
    if (time == ENS_BIND_TIME)
        return ENSUE_OK;
    pose->visible &= !own->is_hidden;
    for (size_t i = 0; i < own->tracks.count; i++) {
        double shows = 1;
        ens_track_sample(&own->tracks.at[i], 1, ens_hierarchy_time(own->hierarchy, time), &shows);
        pose->visible &= shows != 0;
    }
    return ENSUE_OK;
}

ensue_status ens_gltf_apply_visibility(ens_gltf_reader *reader, const ens_gltf_tree *tree,
                                       uint32_t index, ens_object *object) {
    switched own = {*object, tree->hierarchy};
    for (; index != ENS_NONE; index = tree->nodes[index].parent) {
        const ens_gltf_node *node = &tree->nodes[index];
        if (node->visibility.key_count)
            ENS_TRY(ENS_PUSH(reader->arena, own.tracks, node->visibility));
        else
            own.is_hidden |= node->is_hidden;
    }
    if (!own.is_hidden && !own.tracks.count)
        return ENSUE_OK;
    object->motion = object->motion == ENS_STILL ? ENS_RIGID : object->motion;
    object->pose = pose_switched;
    object->state = ens_copy(reader->arena, &own, 1, sizeof own);
    object->rigging = NULL;
    return ens_arena_status(reader->arena);
}
