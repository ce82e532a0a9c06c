// A carrot is cut into coins by a rocking chef's knife.
#include "samples/kitchen/props.h"
#include "samples/sample.h"
#include "scene/rigging.h"

enum { STROKES = 12, KEYS_PER_SECOND = 48, KEYS = 4 * KEYS_PER_SECOND + 1 };
enum { KNIFE, CARROT, CAMERA, NODES };

#define FIRST_CUT 0.42   // seconds
#define STROKE_TIME 0.25 // seconds
#define CARROT_CROWN (-0.105)
#define FIRST_SLICE 0.017 // the tip
#define SLICE 0.0052
#define BIAS (-0.16)  // radians that the knife is turned from square
#define HEEL_GAP 0.05 // from the heel to the carrot's middle

// How far the knife must rise for its edge to stay on the board when it is tipped forward.
static double clearance(double pitch) {
    double lowest = 0;
    for (int k = 0; k <= 64; k++)
        lowest = fmin(lowest, ens_knife_belly(k / 64.0) * cos(pitch) -
                                  k / 64.0 * ENS_BLADE_LENGTH * sin(pitch));
    return -lowest;
}

// The knife rolls on its belly, sliding forward as it comes down, and steps along the carrot at the
// top of each stroke. At the end it is lifted away.
static ens_trs knife_at(double time) {
    const double beat = ens_clamp((time - FIRST_CUT) / STROKE_TIME, -0.5, STROKES - 0.5);
    const double phase = beat - floor(beat), lift = (1 - cos(2 * ENS_PI * phase)) / 2;
    const double slices = fmax(floor(beat) + ens_smoothstep(0.38, 0.62, phase), 0);
    const double last_cut = FIRST_CUT + (STROKES - 1) * STROKE_TIME;
    const double aloft = ens_smoothstep(FIRST_CUT - 0.08, 0, time) +
                         ens_smoothstep(last_cut + 0.08, last_cut + 0.7, time);
    const double pitch = 0.3 * lift - 0.14 * aloft;
    const ens_quat turn = quat_about(d3(0, 1, 0), BIAS + 0.03 * sin(1.7 * beat));
    const ens_d3 cut = d3(CARROT_CROWN + ENS_CARROT_LENGTH - FIRST_SLICE - SLICE * slices, 0, 0);
    const ens_d3 heel = d3(0, clearance(pitch) + 0.03 * lift + 0.016 * aloft,
                           -HEEL_GAP - 0.014 * lift - 0.02 * aloft);
    return (ens_trs){d3_add(cut, quat_rotate(turn, heel)),
                     quat_mul(turn, quat_about(d3(1, 0, 0), pitch)), d3(1, 1, 1)};
}

static ensue_status key_knife(ens_arena *arena, ens_node *node) {
    float *times = ENS_NEW(arena, float, KEYS);
    ens_v3 *places = ENS_NEW(arena, ens_v3, KEYS);
    float *turns = ENS_NEW(arena, float, 4 * KEYS);
    if (!times || !places || !turns)
        return ENSUE_NO_MEMORY;
    for (int k = 0; k < KEYS; k++) {
        times[k] = (float)k / KEYS_PER_SECOND;
        const ens_trs pose = knife_at(times[k]);
        const double turn[] = {pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w};
        places[k] = to_v3(pose.translation);
        for (int part = 0; part < 4; part++)
            turns[4 * k + part] = (float)turn[part];
    }
    *node = ens_node_at("Knife", ENS_NONE, d3(0, 0, 0));
    node->rest = knife_at(0);
    node->translation = (ens_track){KEYS, times, &places->x};
    node->rotation = (ens_track){KEYS, times, turns};
    return ENSUE_OK;
}

static ens_node camera_node(void) {
    const ens_quat aim = quat_mul(quat_about(d3(0, 1, 0), 0.42), quat_about(d3(1, 0, 0), -0.58));
    const ens_d3 subject = d3(-0.008, 0.026, 0.002);
    ens_node node =
        ens_node_at("Camera", ENS_NONE, d3_add(subject, quat_rotate(aim, d3(0, 0, 0.48))));
    node.rest.rotation = aim;
    return node;
}

static ensue_status place(ensue_context *context, ens_arena *arena, const ens_hierarchy *hierarchy,
                          uint32_t node, ens_object *object, ens_scene *scene) {
    ENS_TRY(ens_object_rig(context, arena, object,
                           &(ens_rigging){.hierarchy = hierarchy, .node = node}));
    return ENS_PUSH(arena, scene->objects, object);
}

static ensue_status build(ensue_context *context, ens_arena *arena, ens_scene *scene) {
    ens_node *nodes = ENS_NEW(arena, ens_node, NODES);
    ens_hierarchy *hierarchy = ENS_NEW(arena, ens_hierarchy, 1);
    ens_camera *camera = ENS_NEW(arena, ens_camera, 1);
    if (!nodes || !hierarchy || !camera)
        return ENSUE_NO_MEMORY;
    ENS_TRY(key_knife(arena, &nodes[KNIFE]));
    nodes[CARROT] = ens_node_at("Carrot", ENS_NONE, d3(CARROT_CROWN, 0, 0));
    nodes[CAMERA] = camera_node();
    *hierarchy = (ens_hierarchy){NODES, nodes, .end = (KEYS - 1.0) / KEYS_PER_SECOND};
    ens_scene_span(scene, hierarchy->start, hierarchy->end);

    ens_object *board, *knife, *carrot, *leaves;
    ENS_TRY(ens_prop_board(arena, &board));
    ENS_TRY(ens_prop_knife(arena, &knife));
    ENS_TRY(ens_prop_carrot(arena, 1, &carrot, &leaves));
    ENS_TRY(ENS_PUSH(arena, scene->objects, board));
    ENS_TRY(place(context, arena, hierarchy, KNIFE, knife, scene));
    ENS_TRY(place(context, arena, hierarchy, CARROT, carrot, scene));
    leaves->to_world = carrot->to_world;
    ENS_TRY(ENS_PUSH(arena, scene->objects, leaves));

    *camera = (ens_camera){.name = "Camera", .field_of_view = 0.42, .aspect = 16.0 / 9};
    ENS_TRY(ens_camera_mount(arena, hierarchy, CAMERA, camera));
    return ENS_PUSH(arena, scene->cameras, camera);
}

static const char *const COMMAND[] = {"chop",       "--food",      "Carrot", "--knife",
                                      "Knife",      "--collider",  "Board",  "--friction",
                                      "Board=0.04", "--variation", "0.35",   NULL};

const ens_sample ens_chop_sample = {"chop", "A chef's knife rocks through a carrot", build,
                                    COMMAND};
