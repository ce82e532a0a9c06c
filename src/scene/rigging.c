#include "scene/rigging.h"

#include "scene/deform.h"

// Adds a weight to the sorted entries from `first` up to `end`, and gives their new end.
static uint32_t add_influence(uint32_t *joints, float *weights, uint32_t first, uint32_t end,
                              uint32_t joint, float weight) {
    uint32_t at = first;
    while (at < end && joints[at] < joint)
        at++;
    if (at < end && joints[at] == joint) {
        weights[at] += weight;
        return end;
    }
    for (uint32_t i = end; i > at; i--) {
        joints[i] = joints[i - 1];
        weights[i] = weights[i - 1];
    }
    joints[at] = joint;
    weights[at] = weight;
    return end + 1;
}

ensue_status ens_skin_set_weights(ens_arena *arena, uint32_t point_count, uint32_t width,
                                  const uint32_t *joints, const float *weights, ens_skin *skin) {
    const size_t most = (size_t)point_count * width;
    uint32_t *start = ENS_NEW(arena, uint32_t, (size_t)point_count + 1);
    uint32_t *kept_joints = ENS_NEW_RAW(arena, uint32_t, most);
    float *kept_weights = ENS_NEW_RAW(arena, float, most);
    if (!start || !kept_joints || !kept_weights || most > UINT32_MAX)
        return ENSUE_NO_MEMORY;
    for (size_t point = 0; point < point_count; point++) {
        const uint32_t first = start[point];
        uint32_t end = first;
        for (size_t i = point * width; i < (point + 1) * width; i++)
            if (weights[i] > 0)
                end = add_influence(kept_joints, kept_weights, first, end, joints[i], weights[i]);
        if (end == first)
            end = add_influence(kept_joints, kept_weights, first, end, joints[point * width], 1);
        double sum = 0;
        for (uint32_t i = first; i < end; i++)
            sum += kept_weights[i];
        for (uint32_t i = first; i < end; i++)
            kept_weights[i] = (float)(kept_weights[i] / sum);
        start[point + 1] = end;
    }
    skin->start = start;
    skin->joints = kept_joints;
    skin->weights = kept_weights;
    return ENSUE_OK;
}

ensue_status ens_skin_create(ens_arena *arena, const ens_hierarchy *hierarchy, uint32_t point_count,
                             uint32_t width, const uint32_t *joints, const float *weights,
                             const ens_skin **skin) {
    ens_skin *made = ENS_NEW(arena, ens_skin, 1);
    uint32_t *nodes = ENS_NEW(arena, uint32_t, hierarchy->node_count);
    ens_affine *inverse_binds = ENS_NEW(arena, ens_affine, hierarchy->node_count);
    if (!made || !nodes || !inverse_binds)
        return ENSUE_NO_MEMORY;
    for (uint32_t node = 0; node < hierarchy->node_count; node++) {
        const ens_affine world = ens_node_world(hierarchy, node, ENS_BIND_TIME);
        affine_invert(&world, &inverse_binds[node]);
        nodes[node] = node;
    }
    *made = (ens_skin){hierarchy->node_count, nodes, inverse_binds};
    *skin = made;
    return ens_skin_set_weights(arena, point_count, width, joints, weights, made);
}

uint32_t ens_skin_top(const ens_skin *skin, uint32_t point_count) {
    uint32_t top = ENS_NONE;
    for (uint32_t entry = 0; entry < skin->start[point_count]; entry++)
        if (top == ENS_NONE || skin->joint_nodes[skin->joints[entry]] < skin->joint_nodes[top])
            top = skin->joints[entry];
    return top;
}

// A rigging, and what is worked out from it once.
typedef struct rig_player {
    ens_rigging rigging;
    ens_indices skeleton; // the joints' nodes and all above them, parents first
    ens_groups point_corners;
    // Skinned points are given in the bind pose's space, so that a mirrored or scaled character
    // keeps its winding and its precision.
    ens_affine from_world;
} rig_player;

static ensue_status play_morphs(ens_arena *arena, const ens_rigging *rigging, double time,
                                ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    double *weights = ENS_NEW_RAW(&scratch, double, rigging->morph_count);
    if (!weights)
        return ENSUE_NO_MEMORY;
    for (uint32_t morph = 0; morph < rigging->morph_count; morph++)
        weights[morph] = rigging->morphs[morph].weight;
    if (time != ENS_BIND_TIME)
        ens_track_sample(&rigging->morph_weights, rigging->morph_count,
                         ens_hierarchy_time(rigging->hierarchy, time), weights);
    return ens_deform_by_morphs(arena, rigging, weights, mesh);
}

static ensue_status play_skin(ensue_context *context, ens_arena *arena, const rig_player *player,
                              double time, ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    const ens_hierarchy *hierarchy = player->rigging.hierarchy;
    const ens_skin *skin = player->rigging.skin;
    ens_affine *placed = ENS_NEW_RAW(&scratch, ens_affine, hierarchy->node_count);
    ens_affine *transforms = ENS_NEW_RAW(&scratch, ens_affine, skin->joint_count);
    if (!placed || !transforms)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < player->skeleton.count; i++) {
        const uint32_t node = player->skeleton.at[i], parent = hierarchy->nodes[node].parent;
        const ens_affine local = affine_from_trs(ens_node_local(hierarchy, node, time));
        placed[node] =
            affine_mul(parent == ENS_NONE ? &player->from_world : &placed[parent], &local);
    }
    for (uint32_t joint = 0; joint < skin->joint_count; joint++)
        transforms[joint] =
            affine_mul(&placed[skin->joint_nodes[joint]], &skin->inverse_binds[joint]);
    return ens_deform_by_skin(context, arena, skin, transforms, &player->point_corners, mesh);
}

static ensue_status deform(ensue_context *context, ens_arena *arena, const rig_player *player,
                           double time, ens_mesh *mesh) {
    if (player->rigging.morph_count)
        ENS_TRY(play_morphs(arena, &player->rigging, time, mesh));
    if (player->rigging.skin && time != ENS_BIND_TIME)
        ENS_TRY(play_skin(context, arena, player, time, mesh));
    return ENSUE_OK;
}

// Gives a node's transform, and whether it shows. A hidden one's can still be inverted.
static bool place_on_node(const ens_rigging *rigging, double time, ens_affine *to_world) {
    *to_world = ens_node_world(rigging->hierarchy, rigging->node, time);
    if (d3_length(to_world->x) + d3_length(to_world->y) + d3_length(to_world->z) != 0)
        return true;
    *to_world = affine_rigid(quat_identity(), to_world->origin);
    return false;
}

// A skin is hidden by scaling all of its joints to nothing.
static bool has_size(const ens_rigging *rigging, double time) {
    for (uint32_t joint = 0; joint < rigging->skin->joint_count; joint++) {
        const ens_affine at =
            ens_node_world(rigging->hierarchy, rigging->skin->joint_nodes[joint], time);
        if (d3_length(at.x) + d3_length(at.y) + d3_length(at.z) != 0)
            return true;
    }
    return false;
}

static ensue_status pose_rigged(ensue_context *context, const ens_object *object, double time,
                                ens_arena *arena, ens_pose *pose) {
    const rig_player *player = object->state;
    pose->visible = player->rigging.skin ? has_size(&player->rigging, time)
                                         : place_on_node(&player->rigging, time, &pose->to_world);
    return object->motion == ENS_DEFORMING ? deform(context, arena, player, time, &pose->mesh)
                                           : ENSUE_OK;
}

// Lists the skeleton, and names the joints and their nearest joints above for the effects.
static ensue_status describe_skin(ens_arena *arena, rig_player *player, ens_object *object) {
    ENS_SCRATCH(scratch);
    const ens_hierarchy *hierarchy = player->rigging.hierarchy;
    const ens_skin *skin = player->rigging.skin;
    uint32_t *node_joint = ens_alloc_none(&scratch, hierarchy->node_count);
    bool *needed = ENS_NEW(&scratch, bool, hierarchy->node_count);
    const char **names = ENS_NEW(arena, const char *, skin->joint_count);
    uint32_t *parents = ens_alloc_none(arena, skin->joint_count);
    ens_skin_weights *weights = ENS_NEW(arena, ens_skin_weights, 1);
    if (!node_joint || !needed || !names || !parents || !weights)
        return ENSUE_NO_MEMORY;
    for (uint32_t joint = 0; joint < skin->joint_count; joint++)
        node_joint[skin->joint_nodes[joint]] = joint;
    for (uint32_t joint = 0; joint < skin->joint_count; joint++) {
        const ens_node *node = &hierarchy->nodes[skin->joint_nodes[joint]];
        names[joint] = node->name;
        needed[skin->joint_nodes[joint]] = true;
        for (uint32_t above = node->parent; above != ENS_NONE && parents[joint] == ENS_NONE;
             above = hierarchy->nodes[above].parent) {
            needed[above] = true;
            parents[joint] = node_joint[above];
        }
    }
    for (uint32_t node = 0; node < hierarchy->node_count; node++)
        if (needed[node])
            ENS_TRY(ENS_PUSH(arena, player->skeleton, node));
    *weights = (ens_skin_weights){skin->joint_count, names,        parents,
                                  skin->start,       skin->joints, skin->weights};
    object->skin = weights;
    return ens_group_by(arena, object->mesh.corner_point, object->mesh.corner_count,
                        object->mesh.point_count, &player->point_corners);
}

// Puts the undeformed mesh where the topmost joint that moves it would at bind time.
static void place_skin(rig_player *player, ens_object *object) {
    const ens_skin *skin = player->rigging.skin;
    const uint32_t top = ens_skin_top(skin, object->mesh.point_count);
    object->to_world = affine_identity();
    if (top != ENS_NONE) {
        const ens_affine joint =
            ens_node_world(player->rigging.hierarchy, skin->joint_nodes[top], ENS_BIND_TIME);
        object->to_world = affine_mul(&joint, &skin->inverse_binds[top]);
    }
    if (!affine_invert(&object->to_world, &player->from_world))
        object->to_world = affine_identity();
}

static bool shape_changes(const ens_rigging *rigging) {
    for (uint32_t joint = 0; rigging->skin && joint < rigging->skin->joint_count; joint++)
        if (ens_node_moves(rigging->hierarchy, rigging->skin->joint_nodes[joint]))
            return true;
    return ens_track_moves(&rigging->morph_weights, rigging->morph_count);
}

ensue_status ens_object_rig(ensue_context *context, ens_arena *arena, ens_object *object,
                            const ens_rigging *rigging) {
    rig_player *player = ENS_NEW(arena, rig_player, 1);
    if (!player)
        return ENSUE_NO_MEMORY;
    player->rigging = *rigging;
    player->rigging.mesh = object->mesh;

    const double start = rigging->hierarchy->start;
    bool travels = false;
    if (rigging->skin) {
        ENS_TRY(describe_skin(arena, player, object));
        place_skin(player, object);
    } else {
        travels = ens_node_moves(rigging->hierarchy, rigging->node) ||
                  !place_on_node(rigging, start, &object->to_world);
    }
    object->motion = shape_changes(rigging) ? ENS_DEFORMING : travels ? ENS_RIGID : ENS_STILL;
    object->pose = object->motion == ENS_STILL ? NULL : pose_rigged;
    object->state = player;
    object->rigging = &player->rigging;
    if (object->pose && !rigging->skin)
        place_on_node(rigging, ENS_BIND_TIME, &object->to_world);
    return object->motion == ENS_DEFORMING ? ENSUE_OK
                                           : deform(context, arena, player, start, &object->mesh);
}
