#include "samples/monster/performance.h"

static const double FPS = 24;

static const struct {
    const char *name;
    uint32_t parent;
    ens_d3 place; // in the world, at rest
} JOINTS[MONSTER_JOINTS] = {
    {"feet", ENS_NONE, {0, 0, 0}},
    {"hips", MONSTER_FEET, {0, 0.7, 0}},
    {"chest", MONSTER_HIPS, {0, 1.1, 0}},
    {"head", MONSTER_CHEST, {0, 1.58, 0.12}},
    {"jaw", MONSTER_HEAD, {0, 1.7, 0.14}},
    {"brow.l", MONSTER_HEAD, {0.17, 1.92, 0.24}},
    {"brow.r", MONSTER_HEAD, {-0.17, 1.92, 0.24}},
    {"arm.l", MONSTER_CHEST, {0.45, 1.46, 0}},
    {"arm.r", MONSTER_CHEST, {-0.45, 1.46, 0}},
    {"forearm.l", MONSTER_ARM, {0.74, 1.15, -0.02}},
    {"forearm.r", MONSTER_RIGHT_ARM, {-0.74, 1.15, -0.02}},
};

// Each joint's turn in degrees: it nods about x, leans about z, then twists about y. Those on the
// right are mirrored, so that the same numbers make the same gesture.
typedef struct key_pose {
    int frame;
    ens_d3 hips, chest, head, jaw, brows[2], arms[2], forearms[2];
} key_pose;

// clang-format off
static const key_pose POSES[] = {
    // It glowers, and looks to one side with a brow raised.
    {0,  {3, 0, 0},    {5, 0, 0},     {2, -6, 0},     {-7, 0, 0}, {{0, 0, 4}, {0, 0, 4}},
         {{-8, 0, 0}, {-8, 0, 0}},       {{-22, 0, 0}, {-22, 0, 0}}},
    {9,  {3, 3, -1},   {5, 6, 0},     {-2, 16, -7},   {-4, 0, 0}, {{-9, 0, -16}, {2, 0, 7}},
         {{-4, 0, 3}, {-14, 0, 2}},      {{-26, 0, 0}, {-32, 0, 0}}},
    // It gathers itself, rears up and roars, shaking its head.
    {17, {7, 0, 0},    {12, 0, 0},    {6, 0, 0},      {-9, 0, 0}, {{3, 0, 9}, {3, 0, 9}},
         {{-18, 0, -4}, {-18, 0, -4}},   {{-55, 0, 0}, {-55, 0, 0}}},
    {27, {-3, 0, 0},   {-8, 0, 0},    {-2, -10, 5},   {24, 0, 0}, {{-8, 0, -8}, {-8, 0, -8}},
         {{-42, 25, 42}, {-42, 25, 42}}, {{-62, 0, 20}, {-62, 0, 20}}},
    {34, {-2, 0, 1},   {-6, 3, 0},    {0, 12, -6},    {28, 0, 0}, {{0, 0, 8}, {0, 0, 8}},
         {{-46, 28, 46}, {-46, 28, 46}}, {{-70, 0, 24}, {-70, 0, 24}}},
    // It draws back its right arm, swipes, and is left panting.
    {42, {0, -8, 2},   {-2, -18, 3},  {2, 24, 0},     {6, 0, 0},  {{3, 0, 10}, {3, 0, 10}},
         {{-25, 5, 14}, {-45, 50, 52}},  {{-45, 0, 0}, {-55, 0, 20}}},
    {50, {6, 9, -2},   {10, 20, -4},  {-10, -20, 4},  {16, 0, 0}, {{3, 0, 11}, {3, 0, 11}},
         {{8, 0, 12}, {-52, -22, 4}},    {{-30, 0, 0}, {-16, 0, 0}}},
    {60, {4, 2, 0},    {6, 5, 0},     {-4, -2, -3},   {4, 0, 0},  {{-3, 0, -4}, {1, 0, 6}},
         {{-6, 0, 4}, {-20, 0, 6}},      {{-26, 0, 0}, {-30, 0, 0}}},
};
// clang-format on

static ens_quat turn_of(const key_pose *pose, uint32_t joint) {
    const ens_d3 turns[MONSTER_JOINTS] = {
        {0},           pose->hips,        pose->chest,      pose->head,
        pose->jaw,     pose->brows[0],    pose->brows[1],   pose->arms[0],
        pose->arms[1], pose->forearms[0], pose->forearms[1]};
    const double side = ens_monster_mirror(joint) < joint ? -1 : 1;
    const ens_d3 radians = d3_scale(turns[joint], ENS_PI / 180);
    return quat_mul(
        quat_about(d3(0, side, 0), radians.y),
        quat_mul(quat_about(d3(0, 0, side), radians.z), quat_about(d3(1, 0, 0), radians.x)));
}

ensue_status ens_monster_perform(ens_arena *arena, ens_hierarchy *hierarchy) {
    enum { KEYS = ENS_COUNT(POSES) };
    ens_node *nodes = ENS_NEW(arena, ens_node, MONSTER_JOINTS);
    float *times = ENS_NEW(arena, float, KEYS);
    // Cubic keys with no slope in or out, so that every pose is eased.
    float(*values)[KEYS][3][4] = ens_alloc(arena, MONSTER_JOINTS, sizeof *values);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t joint = 0; joint < MONSTER_JOINTS; joint++) {
        const uint32_t parent = JOINTS[joint].parent;
        const ens_d3 from = parent == ENS_NONE ? d3(0, 0, 0) : JOINTS[parent].place;
        nodes[joint] = ens_node_at(JOINTS[joint].name, parent, d3_sub(JOINTS[joint].place, from));
        nodes[joint].rotation =
            (ens_track){KEYS, times, (const float *)values[joint], ENS_KEYS_CUBIC};
        for (int key = 0; key < KEYS; key++) {
            const ens_quat turn = turn_of(&POSES[key], joint);
            const double parts[4] = {turn.x, turn.y, turn.z, turn.w};
            times[key] = (float)(POSES[key].frame / FPS);
            for (int i = 0; i < 4; i++)
                values[joint][key][1][i] = (float)parts[i];
        }
    }
    *hierarchy = (ens_hierarchy){MONSTER_JOINTS, nodes, 0, times[KEYS - 1]};
    return ENSUE_OK;
}
