#include "scene/hierarchy.h"

ens_node ens_node_at(const char *name, uint32_t parent, ens_d3 offset) {
    return (ens_node){
        .name = name, .parent = parent, .rest = {offset, quat_identity(), d3(1, 1, 1)}};
}

double ens_hierarchy_time(const ens_hierarchy *hierarchy, double time) {
    return ens_clip_time(hierarchy->start, hierarchy->end, hierarchy->loop, time);
}

ens_trs ens_node_local(const ens_hierarchy *hierarchy, uint32_t node, double time) {
    const ens_node *keyed = &hierarchy->nodes[node];
    ens_trs local = keyed->rest;
    if (time == ENS_BIND_TIME)
        return local;
    const double clip_time = ens_hierarchy_time(hierarchy, time);
    ens_track_vector(&keyed->translation, clip_time, &local.translation);
    ens_track_rotation(&keyed->rotation, clip_time, &local.rotation);
    ens_track_vector(&keyed->scale, clip_time, &local.scale);
    return local;
}

ens_affine ens_node_world(const ens_hierarchy *hierarchy, uint32_t node, double time) {
    ens_affine world = affine_identity();
    for (; node != ENS_NONE; node = hierarchy->nodes[node].parent) {
        if (time == ENS_BIND_TIME && hierarchy->nodes[node].bind)
            return affine_mul(hierarchy->nodes[node].bind, &world);
        const ens_affine local = affine_from_trs(ens_node_local(hierarchy, node, time));
        world = affine_mul(&local, &world);
    }
    return world;
}

bool ens_node_moves(const ens_hierarchy *hierarchy, uint32_t node) {
    for (; node != ENS_NONE; node = hierarchy->nodes[node].parent) {
        const ens_node *keyed = &hierarchy->nodes[node];
        if (ens_track_moves(&keyed->translation, 3) || ens_track_moves(&keyed->rotation, 4) ||
            ens_track_moves(&keyed->scale, 3))
            return true;
    }
    return false;
}

typedef struct camera_mount {
    const ens_hierarchy *hierarchy;
    uint32_t node;
} camera_mount;

static ens_affine mounted_to_world(const ens_camera *camera, double time) {
    const camera_mount *mount = camera->state;
    const ens_affine world = ens_node_world(mount->hierarchy, mount->node, time);
    const ens_trs parts = affine_to_trs(&world);
    return affine_rigid(parts.rotation, parts.translation);
}

ensue_status ens_camera_mount(ens_arena *arena, const ens_hierarchy *hierarchy, uint32_t node,
                              ens_camera *camera) {
    camera->state = ens_copy(arena, &(camera_mount){hierarchy, node}, 1, sizeof(camera_mount));
    camera->to_world = mounted_to_world;
    return camera->state ? ENSUE_OK : ENSUE_NO_MEMORY;
}
