#include "samples/kitchen/stage.h"

#include "samples/tripod.h"
#include "scene/rigging.h"

enum { KEYS_PER_SECOND = 48 };

static ensue_status key_node(ens_arena *arena, ens_move_fn move, uint32_t keys, ens_node *node) {
    float *times = ENS_NEW(arena, float, keys);
    ens_v3 *places = ENS_NEW(arena, ens_v3, keys);
    float *turns = ENS_NEW(arena, float, (size_t)4 * keys);
    if (!times || !places || !turns)
        return ENSUE_NO_MEMORY;
    for (uint32_t k = 0; k < keys; k++) {
        times[k] = (float)k / KEYS_PER_SECOND;
        const ens_trs pose = move(times[k]);
        const double turn[] = {pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w};
        places[k] = to_v3(pose.translation);
        for (int part = 0; part < 4; part++)
            turns[4 * k + part] = (float)turn[part];
    }
    node->rest = move(0);
    node->translation = (ens_track){keys, times, &places->x};
    node->rotation = (ens_track){keys, times, turns};
    return ENSUE_OK;
}

static ensue_status add_camera(ens_arena *arena, ens_kitchen_view view, ens_scene *scene) {
    const ens_quat aim =
        quat_mul(quat_about(d3(0, 1, 0), view.round), quat_about(d3(1, 0, 0), -view.raised));
    const ens_d3 place = d3_add(view.subject, quat_rotate(aim, d3(0, 0, view.distance)));
    return ens_add_still_camera(arena, place, aim, 0.42, 16.0 / 9, scene);
}

ensue_status ens_kitchen_stage(ensue_context *context, ens_arena *arena,
                               const ens_kitchen_role *roles, uint32_t role_count,
                               ens_kitchen_view view, double seconds, ens_scene *scene) {
    ens_node *nodes = ENS_NEW(arena, ens_node, role_count);
    ens_hierarchy *hierarchy = ENS_NEW(arena, ens_hierarchy, 1);
    if (!nodes || !hierarchy)
        return ENSUE_NO_MEMORY;
    const uint32_t keys = (uint32_t)lround(seconds * KEYS_PER_SECOND) + 1;
    uint32_t count = 0;
    for (const ens_kitchen_role *role = roles; role < roles + role_count; role++)
        if (role->move) {
            nodes[count] = ens_node_at(role->object->name, ENS_NONE, d3(0, 0, 0));
            ENS_TRY(key_node(arena, role->move, keys, &nodes[count++]));
        }
    *hierarchy = (ens_hierarchy){count, nodes, .end = (keys - 1.0) / KEYS_PER_SECOND};
    ens_scene_span(scene, hierarchy->start, hierarchy->end);

    uint32_t node = 0;
    for (const ens_kitchen_role *role = roles; role < roles + role_count; role++) {
        if (role->move)
            ENS_TRY(ens_object_rig(context, arena, role->object,
                                   &(ens_rigging){.hierarchy = hierarchy, .node = node++}));
        ENS_TRY(ENS_PUSH(arena, scene->objects, role->object));
    }
    return add_camera(arena, view, scene);
}
