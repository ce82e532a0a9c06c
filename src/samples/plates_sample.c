// `ensue demo plates`: a bronze horse on a plinth comes to life and rears.
#include "geometry/combine.h"
#include "geometry/shapes.h"
#include "samples/horse/rearing.h"
#include "samples/sample.h"
#include "samples/sculpt.h"
#include "samples/tripod.h"

// clang-format off
static const ens_lump HORSE[] = {
    // Body
    {{0.07f, 1.33f, -0.58f}, {0.05f, 1.3f, -0.42f}, 0.205f, 0.2f, HORSE_HIPS},
    {{0, 1.25f, -0.3f},      {0, 1.17f, -0.02f},    0.215f, 0.27f, HORSE_BARREL},
    {{0, 1.16f, 0.08f},      {0, 1.17f, 0.32f},     0.265f, 0.245f, HORSE_CHEST},
    {{0, 1.4f, 0.1f},        {0, 1.5f, 0.34f},      0.06f, 0.065f, HORSE_CHEST},
    {{0.075f, 1.1f, 0.55f},  {0.06f, 1.2f, 0.55f},  0.085f, 0.09f, HORSE_CHEST},
    {{0.07f, 1.44f, 0.33f},  {0.15f, 1.2f, 0.5f},   0.07f, 0.11f, HORSE_CHEST},
    // Neck and head
    {{0, 1.35f, 0.48f},      {0, 1.62f, 0.65f},     0.17f, 0.13f, HORSE_NECK},
    {{0, 1.55f, 0.4f},       {0, 1.76f, 0.55f},     0.07f, 0.07f, HORSE_NECK},
    {{0, 1.74f, 0.7f},       {0, 1.93f, 0.87f},     0.11f, 0.078f, HORSE_CREST},
    {{0, 1.84f, 0.62f},      {0, 1.99f, 0.82f},     0.06f, 0.05f, HORSE_CREST},
    {{0.015f, 1.96f, 1},     {0, 1.66f, 1.22f},     0.078f, 0.043f, HORSE_HEAD},
    {{0.03f, 1.85f, 0.99f},  {0.015f, 1.66f, 1.15f}, 0.07f, 0.025f, HORSE_HEAD},
    {{0.018f, 1.62f, 1.25f}, {0.018f, 1.62f, 1.25f}, 0.042f, 0.042f, HORSE_HEAD},
    {{0, 1.58f, 1.19f},      {0, 1.58f, 1.19f},     0.024f, 0.024f, HORSE_HEAD},
    {{0.085f, 1.92f, 1.07f}, {0.085f, 1.92f, 1.07f}, 0.016f, 0.016f, HORSE_HEAD},
    {{0.055f, 2.06f, 0.96f}, {0.085f, 2.17f, 1},    0.026f, 0.013f, HORSE_HEAD},
    {{0.062f, 1.645f, 1.29f}, {0.055f, 1.625f, 1.3f}, 0.008f, 0.012f, HORSE_HEAD, true},
    // Foreleg
    {{0.16f, 1.16f, 0.47f},  {0.165f, 1, 0.38f},    0.09f, 0.085f, HORSE_ARM},
    {{0.165f, 0.88f, 0.43f}, {0.15f, 0.58f, 0.44f}, 0.08f, 0.04f, HORSE_FOREARM},
    {{0.15f, 0.51f, 0.447f}, {0.15f, 0.51f, 0.447f}, 0.043f, 0.043f, HORSE_CANNON},
    {{0.15f, 0.45f, 0.435f}, {0.15f, 0.22f, 0.43f}, 0.036f, 0.033f, HORSE_CANNON},
    {{0.15f, 0.165f, 0.425f}, {0.15f, 0.11f, 0.455f}, 0.038f, 0.028f, HORSE_HOOF},
    {{0.15f, 0.06f, 0.475f}, {0.15f, 0.01f, 0.49f}, 0.045f, 0.062f, HORSE_HOOF},
    // Hind leg
    {{0.13f, 1.25f, -0.62f}, {0.17f, 1, -0.52f},    0.165f, 0.11f, HORSE_THIGHS},
    {{0.11f, 1.22f, -0.72f}, {0.15f, 0.95f, -0.68f}, 0.11f, 0.07f, HORSE_THIGHS},
    {{0.17f, 0.88f, -0.6f},  {0.16f, 0.62f, -0.77f}, 0.098f, 0.044f, HORSE_GASKINS},
    {{0.16f, 0.61f, -0.845f}, {0.16f, 0.53f, -0.8f}, 0.02f, 0.043f, HORSE_HIND_CANNONS},
    {{0.16f, 0.46f, -0.8f},  {0.16f, 0.22f, -0.775f}, 0.038f, 0.034f, HORSE_HIND_CANNONS},
    {{0.16f, 0.165f, -0.775f}, {0.16f, 0.11f, -0.745f}, 0.039f, 0.029f, HORSE_HIND_HOOVES},
    {{0.16f, 0.06f, -0.725f}, {0.16f, 0.01f, -0.71f}, 0.045f, 0.062f, HORSE_HIND_HOOVES},
    {{0, 1.46f, -0.78f},     {0, 1.47f, -0.9f},     0.035f, 0.03f, HORSE_DOCK},
};

// Locks, which melt less than the body so that they stay apart.
static const ens_lump HAIR[] = {
    {{0, 2.07f, 0.97f},      {0, 2.03f, 1.07f},     0.03f, 0.026f, HORSE_HEAD},
    {{0, 2.03f, 1.07f},      {0.02f, 1.94f, 1.13f}, 0.026f, 0.012f, HORSE_HEAD},
    {{0, 2.06f, 0.89f},      {0.04f, 2.05f, 0.74f}, 0.036f, 0.018f, HORSE_CREST},
    {{0, 2.05f, 0.8f},       {0.05f, 1.99f, 0.64f}, 0.042f, 0.018f, HORSE_CREST},
    {{0, 2, 0.71f},          {0.055f, 1.91f, 0.54f}, 0.046f, 0.018f, HORSE_CREST},
    {{0, 1.94f, 0.62f},      {0.06f, 1.82f, 0.46f}, 0.048f, 0.018f, HORSE_CREST},
    {{0, 1.86f, 0.53f},      {0.06f, 1.73f, 0.38f}, 0.048f, 0.018f, HORSE_NECK},
    {{0, 1.77f, 0.45f},      {0.06f, 1.64f, 0.31f}, 0.046f, 0.018f, HORSE_NECK},
    {{0, 1.68f, 0.38f},      {0.045f, 1.57f, 0.25f}, 0.04f, 0.018f, HORSE_NECK},
    {{0, 1.47f, -0.88f},     {0, 1.45f, -1},        0.045f, 0.055f, HORSE_DOCK},
    {{0.01f, 1.45f, -1},     {0.025f, 1.27f, -1.1f}, 0.05f, 0.06f, HORSE_DOCK},
    {{0.04f, 1.23f, -1.1f},  {0.05f, 0.95f, -1.1f}, 0.052f, 0.045f, HORSE_TAIL},
    {{0.05f, 0.95f, -1.1f},  {0.03f, 0.7f, -1.17f}, 0.045f, 0.016f, HORSE_TAIL},
    {{0, 1.25f, -1.14f},     {0, 0.98f, -1.19f},    0.05f, 0.045f, HORSE_TAIL},
    {{0, 0.98f, -1.19f},     {0, 0.78f, -1.29f},    0.045f, 0.016f, HORSE_TAIL},
    {{0, 1.15f, -1.05f},     {0, 0.8f, -1.04f},     0.04f, 0.042f, HORSE_TAIL},
    {{0, 0.8f, -1.04f},      {0, 0.56f, -1.11f},    0.042f, 0.016f, HORSE_TAIL},
};
// clang-format on

// Flattens the soles onto the plinth, and lays the UVs on from the side.
static ensue_status finish_horse(ens_arena *arena, ens_mesh *mesh) {
    const float side = 2.8f; // of the square that the UVs cover, in metres
    float *uv = ens_mesh_add_values(arena, mesh, ENS_UV, ENS_ON_POINTS, ENS_ROLE_UV, 2);
    for (size_t p = 0; uv && p < mesh->point_count; p++) {
        mesh->points[p].y *= mesh->points[p].y < 0 ? 0.1f : 1;
        uv[2 * p] = 0.5f - mesh->points[p].z / side;
        uv[2 * p + 1] = 0.1f + mesh->points[p].y / side;
    }
    return ens_arena_status(arena);
}

// Slabs from the top down, which make a cornice, a die and a stepped base.
static ensue_status add_plinth(ens_arena *arena, ens_scene *scene) {
    static const struct {
        double height, overhang;
    } SLABS[] = {{0.06, 0.06}, {0.03, 0.03}, {0.2, 0}, {0.04, 0.04}, {0.08, 0.1}};
    ENS_SCRATCH(scratch);
    ens_mesh slabs[ENS_COUNT(SLABS)], mesh;
    double top = 0;
    for (size_t i = 0; i < ENS_COUNT(SLABS); top -= SLABS[i++].height) {
        const double wider = 2 * SLABS[i].overhang;
        const ens_affine place =
            affine_rigid(quat_identity(), d3(0, top - SLABS[i].height / 2, -0.13));
        ENS_TRY(ens_shape_box(&scratch, d3(0.7 + wider, SLABS[i].height, 1.75 + wider), &slabs[i]));
        ENS_TRY(ens_mesh_transform(&scratch, &slabs[i], &place, &slabs[i]));
    }
    ENS_TRY(ens_mesh_merge(arena, slabs, ENS_COUNT(SLABS), &mesh));
    ens_object *plinth = ens_object_create(arena, "Plinth", &mesh);
    ens_material *granite = ENS_NEW(arena, ens_material, 1);
    ENS_TRY(ens_arena_status(arena));
    *granite = ens_material_default("granite");
    granite->color[0] = 0.085f, granite->color[1] = 0.09f, granite->color[2] = 0.095f;
    granite->roughness = 0.45f;
    ENS_TRY(ENS_PUSH(arena, plinth->materials, granite));
    return ENS_PUSH(arena, scene->objects, plinth);
}

static ensue_status add_camera(ens_arena *arena, ens_scene *scene) {
    // 62 degrees about y, and 3 down.
    const ens_quat turn = {-0.022438, 0.514862, 0.013482, 0.856874};
    return ens_add_still_camera(arena, d3(6.1, 1.58, 3.27), turn, 0.5, 1, scene);
}

static ensue_status build(ensue_context *context, ens_arena *arena, ens_scene *scene) {
    ens_hierarchy *hierarchy = ENS_NEW(arena, ens_hierarchy, 1);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ens_horse_rear(arena, hierarchy));
    uint32_t mirrors[HORSE_JOINTS];
    for (uint32_t joint = 0, leg = HORSE_RIGHT_ARM - HORSE_ARM; joint < HORSE_JOINTS; joint++)
        mirrors[joint] = joint < HORSE_ARM         ? joint
                         : joint < HORSE_RIGHT_ARM ? joint + leg
                                                   : joint - leg;
    const ens_clay clays[] = {{HORSE, ENS_COUNT(HORSE), .melt = 0.075f, .cell = 0.02f},
                              {HAIR, ENS_COUNT(HAIR), .melt = 0.03f, .cell = 0.016f}};
    ens_sculpture horse = {"Horse", clays, ENS_COUNT(clays), ens_material_default("chestnut"),
                           finish_horse};
    horse.material.color[0] = 0.2f, horse.material.color[1] = 0.07f,
    horse.material.color[2] = 0.03f;
    horse.material.roughness = 0.5f;
    ENS_TRY(ens_sculpt(context, arena, &horse, hierarchy, mirrors, scene));
    ens_scene_span(scene, hierarchy->start, hierarchy->end);
    ENS_TRY(add_plinth(arena, scene));
    return add_camera(arena, scene);
}

const ens_sample ens_plates_sample = {
    .name = "plates",
    .summary = "A bronze horse comes to life and rears",
    .build = build,
};
