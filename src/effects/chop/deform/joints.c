#include "effects/chop/deform/joints.h"

#include "scene/rigging.h"

// The root is scaled to nothing while the ribbon is not there.
static ensue_status key_root(const ens_chop *chop, const ens_food *food, const ens_flex *flex,
                             const float *times, ens_node *root) {
    const size_t count = ens_shot_sample_count(chop->shot);
    ens_v3 *scales = ENS_NEW(chop->arena, ens_v3, count);
    if (!scales)
        return ENSUE_NO_MEMORY;
    for (size_t k = 0; k < count; k++) {
        const double time = ens_sample_time(chop->shot, k);
        bool visible;
        ENS_TRY(ens_mover_is_visible(&food->mover, time, &visible));
        if (visible && flex->opens <= time && time < flex->closes)
            scales[k] = v3(1, 1, 1);
    }
    root->scale = (ens_track){(uint32_t)count, times, &scales->x, ENS_KEYS_STEP};
    return ENSUE_OK;
}

static ensue_status key_joints(const ens_chop *chop, const ens_food *food, const ens_flap *flap,
                               const float *times, ens_node *joints) {
    ENS_SCRATCH(scratch);
    const ens_spine *spine = &flap->spine;
    const size_t count = ens_shot_sample_count(chop->shot), total = count * spine->count;
    ens_affine *motions = ENS_NEW_RAW(&scratch, ens_affine, spine->count);
    ens_v3 *places = ENS_NEW_RAW(chop->arena, ens_v3, total);
    ens_v3 *scales = ENS_NEW_RAW(chop->arena, ens_v3, total);
    float *turns = ENS_NEW_RAW(chop->arena, float, 4 * total);
    if (!motions || !places || !scales || !turns)
        return ENSUE_NO_MEMORY;
    for (size_t sample = 0; sample < count; sample++) {
        const double time = ens_sample_time(chop->shot, sample);
        ens_affine carried;
        ENS_TRY(ens_mover_motion(&food->mover, time, &carried));
        ens_ribbon_pose(&flap->ribbon, spine, time, motions);
        for (uint32_t k = 0; k < spine->count; k++) {
            const ens_affine world = affine_mul(&carried, &motions[k]);
            const ens_trs parts = affine_to_trs(&world);
            const ens_quat turn = parts.rotation;
            const double values[] = {turn.x, turn.y, turn.z, turn.w};
            const size_t key = k * count + sample;
            places[key] = to_v3(affine_point(&world, ens_station_core(spine, k)));
            scales[key] =
                d3_distance(parts.scale, d3(1, 1, 1)) < 1e-5 ? v3(1, 1, 1) : to_v3(parts.scale);
            for (size_t part = 0; part < 4; part++)
                turns[4 * key + part] = (float)values[part];
        }
    }
    for (size_t k = 0; k < spine->count; k++) {
        joints[k].translation = (ens_track){(uint32_t)count, times, &places[k * count].x};
        joints[k].scale = (ens_track){(uint32_t)count, times, &scales[k * count].x};
        joints[k].rotation = (ens_track){(uint32_t)count, times, &turns[4 * k * count]};
    }
    return ENSUE_OK;
}

static ensue_status build_hierarchy(const ens_chop *chop, const ens_food *food,
                                    const ens_piece *piece, const char *name,
                                    ens_hierarchy *hierarchy) {
    const ens_spine *spine = &piece->flex->flap->spine;
    const size_t count = ens_shot_sample_count(chop->shot);
    ens_node *nodes = ENS_NEW(chop->arena, ens_node, 1 + spine->count);
    float *times = ENS_NEW(chop->arena, float, count);
    if (!nodes || !times)
        return ENSUE_NO_MEMORY;
    for (size_t k = 0; k < count; k++)
        times[k] = (float)ens_sample_time(chop->shot, k);
    nodes[0] = ens_node_at(ens_format(chop->arena, "%s joints", name), ENS_NONE, d3(0, 0, 0));
    for (uint32_t k = 0; k < spine->count; k++)
        nodes[1 + k] = ens_node_at(ens_format(chop->arena, "%s joint %u", name, k), 0,
                                   ens_station_core(spine, k));
    ENS_TRY(ens_arena_status(chop->arena));
    *hierarchy = (ens_hierarchy){1 + spine->count, nodes, times[0], times[count - 1]};
    ENS_TRY(key_root(chop, food, piece->flex, times, nodes));
    return key_joints(chop, food, piece->flex->flap, times, nodes + 1);
}

static ensue_status build_skin(ens_arena *arena, const ens_flap *flap, const ens_object *object,
                               ens_skin *skin) {
    ENS_SCRATCH(scratch);
    const uint32_t count = flap->spine.count, point_count = object->mesh.point_count;
    uint32_t *nodes = ENS_NEW(arena, uint32_t, count);
    ens_affine *binds = ENS_NEW(arena, ens_affine, count);
    uint32_t(*joints)[2] = ens_alloc(&scratch, point_count, sizeof *joints);
    float(*weights)[2] = ens_alloc(&scratch, point_count, sizeof *weights);
    if (!nodes || !binds || !joints || !weights)
        return ENSUE_NO_MEMORY;
    for (uint32_t k = 0; k < count; k++) {
        nodes[k] = 1 + k;
        binds[k] = affine_rigid(quat_identity(),
                                d3_sub(object->to_world.origin, ens_station_core(&flap->spine, k)));
    }
    // What is no part of the flap goes with the last station, which then never leaves the food.
    for (uint32_t p = 0; p < point_count; p++) {
        const float place = flap->places[p] < 0 ? (float)count - 1 : flap->places[p];
        joints[p][0] = (uint32_t)fmin(place, count - 2);
        joints[p][1] = joints[p][0] + 1;
        weights[p][1] = place - (float)joints[p][0];
        weights[p][0] = 1 - weights[p][1];
    }
    *skin = (ens_skin){count, nodes, binds};
    return ens_skin_set_weights(arena, point_count, 2, *joints, *weights, skin);
}

ensue_status ens_ribbon_rig(const ens_chop *chop, const ens_food *food, const ens_piece *piece,
                            ens_object *object) {
    const ens_flex *flex = piece->flex;
    if (!flex || !flex->flap || !flex->flap->spine.is_ribbon || flex->binding || flex->is_dented ||
        piece->keys.count)
        return ENSUE_OK;
    ens_hierarchy *hierarchy = ENS_NEW(chop->arena, ens_hierarchy, 1);
    ens_skin *skin = ENS_NEW(chop->arena, ens_skin, 1);
    ens_rigging *rigging = ENS_NEW(chop->arena, ens_rigging, 1);
    if (!hierarchy || !skin || !rigging)
        return ENSUE_NO_MEMORY;
    ENS_TRY(build_hierarchy(chop, food, piece, object->name, hierarchy));
    ENS_TRY(build_skin(chop->arena, flex->flap, object, skin));
    *rigging = (ens_rigging){hierarchy, ENS_NONE, skin, .mesh = object->mesh};
    object->rigging = rigging;
    return ENSUE_OK;
}
