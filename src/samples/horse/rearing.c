#include "samples/horse/rearing.h"

enum { KEYS = 10 };

static const double FPS = 24;
static const int FRAMES[KEYS] = {0, 8, 22, 32, 42, 56, 65, 74, 88, 96};

typedef struct joint {
    const char *name;
    uint32_t parent;
    ens_d3 place;      // in the world, at rest
    float nods[KEYS];  // degrees about x, which lower the nose and swing a hanging leg back
    float turns[KEYS]; // degrees about y
} joint;

// clang-format off
static const joint JOINTS[HORSE_JOINTS] = {
    {"hind hooves", ENS_NONE,         {0, 0, -0.72}},
    {"hind cannons", HORSE_HIND_HOOVES, {0, 0.15, -0.76}, {0, 0, 0, 0, -3, -12, -13, -12, -2, 0}},
    {"gaskins", HORSE_HIND_CANNONS,   {0, 0.56, -0.8},  {0, 0, 0, 0, 8, 30, 32, 29, 5, 0}},
    {"thighs", HORSE_GASKINS,         {0, 0.95, -0.52}, {0, 0, 0, 0, -9, -38, -40, -37, -6, 0}},
    {"hips", HORSE_THIGHS,            {0, 1.27, -0.58}, {0, 0, 0, 0, 1, -16, -19, -15, 1, 0}},
    {"barrel", HORSE_HIPS,            {0, 1.3, -0.25},  {0, 0, 0, 0, 1, -7, -8, -6, 0, 0},
                                                        {0, 0, 0, 0, 0, 3, 5, 2, 0, 0}},
    {"chest", HORSE_BARREL,           {0, 1.3, 0.12},   {0, 0, 0, 0, 2, -4, -5, -3, 1, 0},
                                                        {0, 0, 0, 0, 0, 4, 5, 2, 0, 0}},
    {"neck", HORSE_CHEST,             {0, 1.42, 0.5},   {0, 0, -12, -4, 14, 8, 14, 12, 10, 0},
                                                        {0, 0, 12, 16, 0, 6, 14, -6, 0, 4}},
    {"crest", HORSE_NECK,             {0, 1.78, 0.72},  {0, 0, -12, 2, 14, 4, 16, 14, 4, -4},
                                                        {0, 0, 16, 20, 0, 8, 16, -8, 0, 8}},
    {"head", HORSE_CREST,             {0, 1.98, 0.95},  {0, 0, -16, 4, 8, -6, 14, 6, -4, -4},
                                                        {0, 0, 10, 10, 0, 4, 8, -6, 0, 6}},
    {"dock", HORSE_HIPS,              {0, 1.44, -0.78}, {0, 0, 0, 8, 22, 50, 56, 50, 26, 12},
                                                        {0, 0, 0, -8, 10, -10, 12, -10, 8, 0}},
    {"tail", HORSE_DOCK,              {0, 1.25, -1.06}, {0, 0, 0, 2, 6, 10, 20, 6, 18, 2},
                                                        {0, 0, 0, 0, -12, 14, -16, 14, -8, 0}},
    {"arm.l", HORSE_CHEST,            {0.17, 1.22, 0.52}, {0, 0, 0, -14, -3, -8, -20, -4, -6, 0}},
    {"forearm.l", HORSE_ARM,          {0.17, 0.93, 0.42}, {0, 0, -6, -52, -8, -34, -48, -18, -12, 0}},
    {"cannon.l", HORSE_FOREARM,       {0.15, 0.52, 0.44}, {0, 0, 12, 88, 22, 100, 55, 105, 20, 0}},
    {"hoof.l", HORSE_CANNON,          {0.15, 0.16, 0.43}, {0, 0, 6, 40, 8, 42, 25, 45, 6, 0}},
    {"arm.r", HORSE_CHEST,            {-0.17, 1.22, 0.52}, {0, 0, 0, 0, 0, -18, -4, -20, -6, 0}},
    {"forearm.r", HORSE_RIGHT_ARM,    {-0.17, 0.93, 0.42}, {0, 0, 0, 0, -3, -46, -16, -46, -8, 0}},
    {"cannon.r", HORSE_RIGHT_ARM + 1, {-0.15, 0.52, 0.44}, {0, 0, 0, 0, 8, 62, 108, 50, 10, 0}},
    {"hoof.r", HORSE_RIGHT_ARM + 2,   {-0.15, 0.16, 0.43}, {0, 0, 0, 0, 0, 30, 45, 22, 2, 0}},
};
// clang-format on

// How much wider its ribs are as it draws breath. All that they carry widens with them.
static const float BREATHS[KEYS] = {0, 0, 0.03f, 0.13f, 0.07f, 0.15f, 0.16f, 0.14f, 0.1f, 0.12f};

// The slope at a key, for each frame: level where the motion turns back or rests.
static double slope_at(const float keys[KEYS], int key) {
    if (key == 0 || key == KEYS - 1 ||
        (keys[key] - keys[key - 1]) * (keys[key + 1] - keys[key]) <= 0)
        return 0;
    const double before = (keys[key] - keys[key - 1]) / (double)(FRAMES[key] - FRAMES[key - 1]);
    const double after = (keys[key + 1] - keys[key]) / (double)(FRAMES[key + 1] - FRAMES[key]);
    return 2 * before * after / (before + after);
}

static double value_at(const float keys[KEYS], int frame) {
    float frames[KEYS], curve[KEYS][3];
    for (int key = 0; key < KEYS; key++) {
        frames[key] = (float)FRAMES[key];
        curve[key][0] = curve[key][2] = (float)slope_at(keys, key);
        curve[key][1] = keys[key];
    }
    double value = 0;
    ens_track_sample(&(ens_track){KEYS, frames, (const float *)curve, ENS_KEYS_CUBIC}, 1, frame,
                     &value);
    return value;
}

ensue_status ens_horse_rear(ens_arena *arena, ens_hierarchy *hierarchy) {
    const uint32_t count = (uint32_t)FRAMES[KEYS - 1] + 1;
    ens_node *nodes = ENS_NEW(arena, ens_node, HORSE_JOINTS);
    float *times = ENS_NEW(arena, float, count),
          *next = ENS_NEW(arena, float, 4 * HORSE_JOINTS * count);
    ens_v3 *swells = ENS_NEW(arena, ens_v3, count);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t frame = 0; frame < count; frame++) {
        times[frame] = (float)(frame / FPS);
        swells[frame] = v3(1 + (float)value_at(BREATHS, (int)frame), 1, 1);
    }
    for (const joint *own = JOINTS; own < JOINTS + HORSE_JOINTS; own++) {
        ens_node *node = &nodes[own - JOINTS];
        *node =
            ens_node_at(own->name, own->parent,
                        own == JOINTS ? own->place : d3_sub(own->place, JOINTS[own->parent].place));
        node->rotation = (ens_track){count, times, next};
        for (int frame = 0; frame < (int)count; frame++, next += 4) {
            const ens_quat q =
                quat_mul(quat_about(d3(0, 1, 0), value_at(own->turns, frame) * ENS_PI / 180),
                         quat_about(d3(1, 0, 0), value_at(own->nods, frame) * ENS_PI / 180));
            next[0] = (float)q.x, next[1] = (float)q.y, next[2] = (float)q.z, next[3] = (float)q.w;
        }
    }
    nodes[HORSE_BARREL].scale = (ens_track){count, times, (const float *)swells};
    *hierarchy = (ens_hierarchy){HORSE_JOINTS, nodes, 0, times[count - 1]};
    return ENSUE_OK;
}
