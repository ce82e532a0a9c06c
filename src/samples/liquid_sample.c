// `ensue demo liquid`: a monster two metres tall. Its eyes, teeth and tongue are objects of their
// own, which stay dry, and its "morph" attribute is white over the face.
#include "samples/monster/performance.h"
#include "samples/sample.h"
#include "samples/sculpt.h"
#include "samples/tripod.h"

// clang-format off
static const ens_lump BODY[] = {
    {{0, 0.82f, 0.02f},       {0, 1.08f, 0.03f},       0.29f, 0.33f,  MONSTER_HIPS},
    {{0.12f, 1.33f, 0},       {0.3f, 1.43f, -0.04f},   0.27f, 0.22f,  MONSTER_CHEST},
    {{0, 1.5f, -0.14f},       {0, 1.58f, -0.08f},      0.24f, 0.2f,   MONSTER_CHEST},
    {{0, 1.56f, 0.04f},       {0, 1.7f, 0.1f},         0.15f, 0.13f,  MONSTER_HEAD},
    {{0.48f, 1.47f, 0},       {0.74f, 1.15f, -0.02f},  0.17f, 0.1f,   MONSTER_ARM},
    {{0.76f, 1.11f, -0.01f},  {0.86f, 0.87f, 0.08f},   0.105f, 0.125f, MONSTER_FOREARM},
    {{0.91f, 0.73f, 0.08f},   {0.91f, 0.73f, 0.17f},   0.085f, 0.085f, MONSTER_FOREARM},
    {{0.95f, 0.68f, 0.02f},   {0.97f, 0.48f, -0.04f},  0.04f, 0.022f, MONSTER_FOREARM},
    {{0.96f, 0.66f, 0.13f},   {0.98f, 0.43f, 0.15f},   0.04f, 0.022f, MONSTER_FOREARM},
    {{0.94f, 0.68f, 0.23f},   {0.95f, 0.5f, 0.34f},    0.04f, 0.022f, MONSTER_FOREARM},
    {{0.84f, 0.75f, 0.2f},    {0.74f, 0.63f, 0.29f},   0.04f, 0.025f, MONSTER_FOREARM},
    {{0.19f, 0.68f, 0.01f},   {0.33f, 0.42f, 0.1f},    0.18f, 0.13f,  MONSTER_FEET},
    {{0.33f, 0.42f, 0.1f},    {0.35f, 0.11f, -0.03f},  0.12f, 0.11f,  MONSTER_FEET},
    {{0.33f, 0.07f, 0.02f},   {0.31f, 0.05f, 0.25f},   0.07f, 0.05f,  MONSTER_FEET},
    {{0.39f, 0.07f, 0.02f},   {0.48f, 0.05f, 0.21f},   0.07f, 0.05f,  MONSTER_FEET},
};

static const ens_lump HEAD[] = {
    {{0.02f, 1.84f, 0.17f},   {0.03f, 1.76f, 0.17f},   0.205f, 0.2f,   MONSTER_HEAD}, // skull
    {{0.17f, 1.96f, 0.14f},   {0.29f, 2.04f, 0.13f},   0.06f, 0.042f,  MONSTER_HEAD}, // horn
    {{0.29f, 2.04f, 0.13f},   {0.31f, 2.19f, 0.2f},    0.04f, 0.012f,  MONSTER_HEAD},
    {{0.13f, 1.755f, 0.32f},  {0.19f, 1.78f, 0.25f},   0.058f, 0.055f, MONSTER_HEAD}, // cheek
    {{0, 1.715f, 0.385f},     {0.14f, 1.7f, 0.335f},   0.042f, 0.036f, MONSTER_HEAD}, // upper lip
    {{0.17f, 1.65f, 0.2f},    {0.05f, 1.545f, 0.35f},  0.075f, 0.07f,  MONSTER_JAW},
    {{0, 1.59f, 0.425f},      {0.155f, 1.61f, 0.335f}, 0.03f, 0.027f,  MONSTER_JAW},  // lower lip
    {{0, 1.648f, 0.39f},      {0.135f, 1.655f, 0.345f}, 0.042f, 0.028f, .carves = true}, // mouth
    {{0, 1.648f, 0.36f},      {0.03f, 1.655f, 0.25f},  0.045f, 0.05f,  .carves = true},
    {{0.088f, 1.835f, 0.38f}, {0.112f, 1.845f, 0.37f}, 0.052f, 0.05f,  .carves = true},  // socket
    {{0, 1.85f, 0.365f},      {0, 1.78f, 0.425f},      0.02f, 0.034f,  MONSTER_HEAD}, // nose
    {{0.04f, 1.765f, 0.41f},  {0.045f, 1.765f, 0.4f},  0.024f, 0.024f, MONSTER_HEAD},
    {{0.03f, 1.748f, 0.44f},  {0.028f, 1.765f, 0.425f}, 0.013f, 0.011f, .carves = true}, // nostril
    {{0.04f, 1.885f, 0.378f}, {0.18f, 1.935f, 0.31f},  0.029f, 0.038f, MONSTER_BROW},
};

static const ens_lump EYES[] = {
    {{0.098f, 1.838f, 0.338f}, {0.098f, 1.838f, 0.338f}, 0.046f, 0.046f, MONSTER_HEAD},
};

static const ens_lump PUPILS[] = {
    {{0.095f, 1.824f, 0.375f}, {0.095f, 1.85f, 0.375f}, 0.011f, 0.011f, MONSTER_HEAD},
};

static const ens_lump TEETH[] = {
    {{0.022f, 1.7f, 0.395f},  {0.022f, 1.655f, 0.405f}, 0.019f, 0.005f, MONSTER_HEAD},
    {{0.068f, 1.695f, 0.378f}, {0.07f, 1.635f, 0.39f},  0.019f, 0.004f, MONSTER_HEAD},
    {{0.14f, 1.69f, 0.325f},  {0.142f, 1.655f, 0.335f}, 0.015f, 0.004f, MONSTER_HEAD},
    {{0.04f, 1.595f, 0.395f}, {0.042f, 1.632f, 0.4f},   0.016f, 0.005f, MONSTER_JAW},
    {{0.11f, 1.6f, 0.365f},   {0.132f, 1.7f, 0.405f},   0.023f, 0.005f, MONSTER_JAW}, // tusk
};

static const ens_lump TONGUE[] = {
    {{0.02f, 1.615f, 0.23f},  {0.018f, 1.595f, 0.35f}, 0.04f, 0.028f, MONSTER_JAW},
};
// clang-format on

// The map is white within the first distance of the middle of the face, and black past the second.
static const ens_v3 FACE = {0, 1.74f, 0.42f};
static const double FACE_RADIUS = 0.24, FACE_EDGE = 0.38;

// Green, with a pale belly and dark stripes, for --carry-color to carry.
static ens_v3 hide_color(ens_v3 at) {
    const ens_v3 green = {0.1f, 0.33f, 0.07f}, pale = {0.8f, 0.62f, 0.25f},
                 dark = {0.1f, 0.02f, 0.12f};
    const float belly = (float)ens_smoothstep(0.38, 0.28, v3_distance(at, v3(0, 1.05f, 0.36f)));
    const float stripe = (float)ens_smoothstep(-0.2, 1, sinf(22 * at.y + 7 * fabsf(at.x)));
    return v3_lerp(v3_lerp(green, pale, belly), dark, stripe * (at.y < 1.5f));
}

static ensue_status paint_monster(ens_arena *arena, ens_mesh *mesh) {
    float *morph = ens_mesh_add_values(arena, mesh, "morph", ENS_ON_POINTS, ENS_ROLE_VALUE, 1);
    float *left = ens_mesh_add_values(arena, mesh, "left", ENS_ON_POINTS, ENS_ROLE_VALUE, 1);
    float *colors = ens_mesh_add_values(arena, mesh, ENS_COLOR, ENS_ON_POINTS, ENS_ROLE_COLOR, 4);
    ENS_TRY(ens_arena_status(arena));
    for (size_t p = 0; p < mesh->point_count; p++) {
        const ens_v3 at = mesh->points[p], color = hide_color(at);
        morph[p] = (float)ens_smoothstep(FACE_EDGE, FACE_RADIUS, v3_distance(at, FACE));
        left[p] = (float)ens_smoothstep(-0.1, 0.1, at.x); // a second map to try things with
        for (int channel = 0; channel < 4; channel++)
            colors[4 * p + channel] = channel < 3 ? v3_at(color, channel) : 1;
    }
    return ENSUE_OK;
}

static ens_material material(const char *name, ens_v3 color, float roughness, float glow) {
    ens_material made = ens_material_default(name);
    made.roughness = roughness;
    for (int channel = 0; channel < 3; channel++) {
        made.color[channel] = v3_at(color, channel);
        made.emission[channel] = glow * v3_at(color, channel);
    }
    return made;
}

static ensue_status add_camera(ens_arena *arena, ens_scene *scene) {
    const ens_quat turn = quat_mul(quat_about(d3(0, 1, 0), 0.27), quat_about(d3(1, 0, 0), -0.13));
    return ens_add_still_camera(arena, d3(1.15, 1.65, 4.3), turn, 0.6, 1, scene);
}

#define CLAY(lumps, melt, cell)                                                                    \
    { lumps, ENS_COUNT(lumps), melt, cell }

static ensue_status build(ensue_context *context, ens_arena *arena, ens_scene *scene) {
    static const ens_clay CLAYS[] = {CLAY(BODY, 0.08f, 0.04f),    CLAY(HEAD, 0.028f, 0.015f),
                                     CLAY(EYES, 0.004f, 0.008f),  CLAY(PUPILS, 0.004f, 0.004f),
                                     CLAY(TEETH, 0.004f, 0.005f), CLAY(TONGUE, 0.03f, 0.01f)};
    const ens_sculpture sculptures[] = {
        {"Monster", CLAYS, 2, material("hide", v3(1, 1, 1), 0.6f, 0), paint_monster},
        {"Eyes", CLAYS + 2, 1, material("eye", v3(1, 0.55f, 0.03f), 0.15f, 0.9f)},
        {"Pupils", CLAYS + 3, 1, material("pupil", v3(0.005f, 0.005f, 0.005f), 0.2f, 0)},
        {"Teeth", CLAYS + 4, 1, material("tooth", v3(0.85f, 0.78f, 0.58f), 0.3f, 0.1f)},
        {"Tongue", CLAYS + 5, 1, material("tongue", v3(0.55f, 0.04f, 0.04f), 0.25f, 0.25f)}};
    ens_hierarchy *hierarchy = ENS_NEW(arena, ens_hierarchy, 1);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ens_monster_perform(arena, hierarchy));
    uint32_t mirrors[MONSTER_JOINTS];
    for (uint32_t joint = 0; joint < MONSTER_JOINTS; joint++)
        mirrors[joint] = ens_monster_mirror(joint);
    for (size_t i = 0; i < ENS_COUNT(sculptures); i++)
        ENS_TRY(ens_sculpt(context, arena, &sculptures[i], hierarchy, mirrors, scene));
    ens_scene_span(scene, hierarchy->start, hierarchy->end);
    return add_camera(arena, scene);
}

const ens_sample ens_liquid_sample = {
    .name = "liquid",
    .summary = "A monster of running tar roars and swipes, and its face stays crisp",
    .build = build,
};
