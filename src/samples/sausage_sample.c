// A skinned sausage tries to wriggle away, and is sliced as it does.
#include "samples/kitchen/props.h"
#include "samples/sample.h"
#include "scene/rigging.h"

enum { JOINTS = 7, SLICES = 4, KEYS_PER_SECOND = 24, KEYS = 3 * KEYS_PER_SECOND + 1 };

#define LENGTH 0.2
#define RADIUS 0.016
#define BONE (LENGTH / JOINTS)
#define SWING 0.3 // radians at each joint
#define SLICE 0.024
#define STROKE_TIME 0.6 // seconds

static ens_d3 sausage_point(const void *user, double u, double v) {
    (void)user;
    const double end = 0.2; // the share of the rows on each round end
    const double turn = ENS_PI / 2 * fmin(fmin(v, 1 - v) / end, 1);
    const double middle = ens_clamp((v - end) / (1 - 2 * end), 0, 1);
    const double x =
        ens_lerp(RADIUS, LENGTH - RADIUS, middle) + copysign(RADIUS, v - 0.5) * cos(turn);
    return d3(x - LENGTH / 2, RADIUS * (1 + sin(turn) * cos(2 * ENS_PI * u)),
              RADIUS * sin(turn) * sin(2 * ENS_PI * u));
}

// A wave runs down the chain of joints, starting from straight.
static ensue_status key_joint(ens_arena *arena, uint32_t joint, ens_node *node) {
    float *times = ENS_NEW(arena, float, KEYS), *turns = ENS_NEW(arena, float, 4 * KEYS);
    const char *name = ens_format(arena, "Joint%u", joint);
    if (!times || !turns || !name)
        return ENSUE_NO_MEMORY;
    for (int k = 0; k < KEYS; k++) {
        times[k] = (float)k / KEYS_PER_SECOND;
        const double angle = SWING * ens_smoothstep(0, 0.3, times[k]) * sin(5.0 * times[k] - joint);
        turns[4 * k + 1] = (float)sin(angle / 2);
        turns[4 * k + 3] = (float)cos(angle / 2);
    }
    *node = joint ? ens_node_at(name, joint - 1, d3(BONE, 0, 0))
                  : ens_node_at(name, ENS_NONE, d3(-LENGTH / 2, RADIUS, 0));
    node->rotation = (ens_track){KEYS, times, turns};
    return ENSUE_OK;
}

static ensue_status rig_sausage(ensue_context *context, ens_arena *arena, ens_object *sausage) {
    const ens_mesh *mesh = &sausage->mesh;
    ens_node *nodes = ENS_NEW(arena, ens_node, JOINTS);
    ens_hierarchy *hierarchy = ENS_NEW(arena, ens_hierarchy, 1);
    uint32_t *joints = ENS_NEW(arena, uint32_t, 2 * (size_t)mesh->point_count);
    float *weights = ENS_NEW(arena, float, 2 * (size_t)mesh->point_count);
    if (!nodes || !hierarchy || !joints || !weights)
        return ENSUE_NO_MEMORY;
    for (uint32_t joint = 0; joint < JOINTS; joint++)
        ENS_TRY(key_joint(arena, joint, &nodes[joint]));
    *hierarchy = (ens_hierarchy){JOINTS, nodes, .end = (KEYS - 1.0) / KEYS_PER_SECOND};
    for (size_t p = 0; p < mesh->point_count; p++) {
        const double place =
            ens_clamp((mesh->points[p].x + LENGTH / 2) / BONE - 0.5, 0, JOINTS - 1);
        joints[2 * p] = (uint32_t)fmin(place, JOINTS - 2);
        joints[2 * p + 1] = joints[2 * p] + 1;
        weights[2 * p + 1] = (float)(place - joints[2 * p]);
        weights[2 * p] = 1 - weights[2 * p + 1];
    }
    ens_rigging rigging = {hierarchy, ENS_NONE};
    ENS_TRY(
        ens_skin_create(arena, hierarchy, mesh->point_count, 2, joints, weights, &rigging.skin));
    return ens_object_rig(context, arena, sausage, &rigging);
}

static ensue_status move_knife(ensue_context *context, const ens_object *object, double time,
                               ens_arena *arena, ens_pose *pose) {
    (void)context, (void)object, (void)arena;
    const double beat = ens_clamp(time / STROKE_TIME, 0, SLICES), phase = beat - floor(beat);
    const double sunk = ens_smoothstep(0.35, 0.6, phase) - ens_smoothstep(0.6, 0.85, phase);
    const double slices = floor(beat) + ens_smoothstep(0.85, 1, phase);
    pose->to_world =
        affine_rigid(quat_identity(), d3(0.06 - SLICE * slices, 0.06 - 0.066 * sunk, -0.08));
    return ENSUE_OK;
}

static ensue_status build(ensue_context *context, ens_arena *arena, ens_scene *scene) {
    ens_object *board, *knife, *sausage;
    ens_prop meat = {arena};
    if (!ens_prop_material(&meat, "Sausage", d3(0.66, 0.27, 0.17), 0.3))
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_prop_add(&meat, sausage_point, NULL, ENS_WRAP_SPHERE, 20, 40, 60));
    ENS_TRY(ens_prop_finish(&meat, "Sausage", &sausage));
    ENS_TRY(rig_sausage(context, arena, sausage));
    ENS_TRY(ens_prop_board(arena, &board));
    ENS_TRY(ens_prop_knife(arena, &knife));
    knife->motion = ENS_RIGID;
    knife->pose = move_knife;
    ens_scene_span(scene, 0, (KEYS - 1.0) / KEYS_PER_SECOND);
    ENS_TRY(ENS_PUSH(arena, scene->objects, board));
    ENS_TRY(ENS_PUSH(arena, scene->objects, knife));
    return ENS_PUSH(arena, scene->objects, sausage);
}

const ens_sample ens_sausage_sample = {"sausage", "A skinned sausage is sliced as it wriggles",
                                       build};
