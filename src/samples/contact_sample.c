// A hamster that is dropped on the floor, poked, squeezes its own cheeks, and is put under a jar.
// It is a metre tall, stands at the origin and looks along +z.
#include "samples/sample.h"
#include "samples/tripod.h"

#include "samples/hamster/toy.h"

enum { LAST_FRAME = 120 };
enum { BODY, ARM_LEFT, PAW_LEFT, ARM_RIGHT, PAW_RIGHT, FEET, JOINTS };

// Linear colours.
static const ens_d3 GOLD = {0.85, 0.36, 0.07}, CREAM = {0.95, 0.86, 0.7}, PINK = {0.92, 0.36, 0.34},
                    BLACK = {0.01, 0.008, 0.008}, WHITE = {0.92, 0.92, 0.92};
static const ens_d3 SHOULDER = {0.34, 0.42, 0.2}, PAW = {0.49, 0.33, 0.36};

// 1 at `centre` or at its mirror image, and falling off over `radius`.
static double closeness(ens_d3 place, ens_d3 centre, double radius) {
    const double near = d3_distance(place, centre) / radius;
    const double far = d3_distance(place, d3(-centre.x, centre.y, centre.z)) / radius;
    return centre.x == 0 ? exp(-near * near) : exp(-near * near) + exp(-far * far);
}

// A pear, with cheeks, a muzzle and a belly.
static ens_d3 body_at(const void *user, double u, double v) {
    (void)user;
    const double y = 0.51 - 0.49 * cos(ENS_PI * v),
                 radius = sin(ENS_PI * v) * (0.5 - 0.15 * y) * (1 + 0.3 * pow(cos(ENS_PI * v), 2));
    const ens_d3 out = d3(sin(2 * ENS_PI * u), 0, cos(2 * ENS_PI * u));
    const ens_d3 place = d3(radius * out.x, y, 0.92 * radius * out.z);
    const double swelling = 0.11 * closeness(place, d3(0.3, 0.62, 0.24), 0.15) +
                            0.05 * closeness(place, d3(0, 0.66, 0.38), 0.11) +
                            0.05 * closeness(place, d3(0, 0.27, 0.42), 0.2);
    return d3_madd(place, out, swelling * sin(ENS_PI * v));
}

static ens_d3 fur_at(ens_d3 place) {
    const double pale = closeness(place, d3(0, 0.26, 0.46), 0.33) +
                        0.8 * closeness(place, d3(0.17, 0.6, 0.42), 0.17);
    const ens_d3 coat = d3_lerp(GOLD, CREAM, ens_smoothstep(0.3, 0.46, pale));
    return d3_lerp(coat, PINK, 0.7 * closeness(place, d3(0.29, 0.635, 0.37), 0.075));
}

static ensue_status add_features(ens_toy *toy) {
    const ens_d3 eye = {0.145, 0.765, 0.305}, glint = {0.158, 0.785, 0.345};
    const ens_toy_blob pairs[] = {
        {eye, eye, 0.05, 0.05, BLACK},
        {glint, glint, 0.012, 0.012, WHITE},
        {{0.225, 0.94, 0.02}, {0.255, 0.99, 0.02}, 0.085, 0.1, GOLD, .flatness = 0.62}, // ear
        {{0.232, 0.955, 0.043},
         {0.256, 0.992, 0.043},
         0.055,
         0.068,
         PINK,
         .flatness = 0.66}, // its lining
        {{0.016, 0.612, 0.425},
         {0.016, 0.585, 0.428},
         0.017,
         0.017,
         WHITE,
         .flatness = 0.5},                                                 // tooth
        {{0.036, 0.64, 0.412}, {0.042, 0.64, 0.412}, 0.042, 0.042, CREAM}, // lip
    };
    for (size_t i = 0; i < ENS_COUNT(pairs); i++)
        ENS_TRY(ens_toy_add_blob(toy, pairs[i], BODY));
    const ens_toy_blob nose = {{-0.012, 0.682, 0.428}, {0.012, 0.682, 0.428}, 0.025, 0.025, PINK};
    const ens_toy_blob tail = {{0, 0.17, -0.38}, {0, 0.19, -0.43}, 0.05, 0.06, CREAM};
    const ens_toy_blob foot = {{0.2, 0.05, 0.2}, {0.235, 0.045, 0.37}, 0.055, 0.05, PINK, FEET};
    ENS_TRY(ens_toy_add_blob(toy, foot, FEET));
    ENS_TRY(ens_toy_add_blob(toy, nose, ENS_NONE));
    ENS_TRY(ens_toy_add_blob(toy, tail, ENS_NONE));
    ENS_TRY(ens_toy_add_blob(toy, (ens_toy_blob){SHOULDER, PAW, 0.08, 0.055, GOLD, ARM_LEFT},
                             ARM_RIGHT));
    return ens_toy_add_blob(toy, (ens_toy_blob){PAW, PAW, 0.072, 0.072, PINK, PAW_LEFT}, PAW_RIGHT);
}

static ensue_status add_arm(ens_arena *arena, ens_node *nodes, int arm, double side) {
    const ens_d3 place = d3(side, 1, 1), turn = d3(1, side, side); // mirror each for the right arm
    const ens_d3 flung = d3_mul(turn, d3(-0.3, 0.3, 0.9)),
                 to_cheek = d3_mul(turn, d3(-1.15, -0.55, 0.8));
    const ens_d3 forwards = d3_mul(turn, d3(-0.35, -0.45, 0.2)),
                 lift = d3_mul(place, d3(-0.01, 0.02, 0.01));
    const ens_d3 tucked = d3_mul(turn, d3(0.35, -0.3, -0.3));
    const ens_toy_key keys[] = {{0, .turn = flung},
                                {8, .turn = flung},
                                {13},
                                {28},
                                {36, .turn = flung},
                                {44, .turn = flung},
                                {52},
                                {54},
                                {62, lift, to_cheek},
                                {68, lift, to_cheek},
                                {78, .turn = tucked},
                                {90, .turn = tucked},
                                {98, .turn = forwards},
                                {110, .turn = forwards},
                                {LAST_FRAME}};
    nodes[arm] = ens_node_at(side > 0 ? "arm.l" : "arm.r", BODY, d3_mul(place, SHOULDER));
    nodes[arm + 1] = ens_node_at(side > 0 ? "paw.l" : "paw.r", (uint32_t)arm,
                                 d3_mul(place, d3_sub(PAW, SHOULDER)));
    return ens_toy_animate(arena, keys, ENS_COUNT(keys), &nodes[arm]);
}

static ens_material finish(const char *name, float roughness) {
    ens_material material = ens_material_default(name);
    material.color[0] = material.color[1] = material.color[2] = 1;
    material.roughness = roughness;
    return material;
}

static ensue_status add_hamster(ensue_context *context, ens_arena *arena, ens_scene *scene) {
    static const ens_toy_key KEYS[] = {
        {0, {0, 0.35, 0}},
        {7, {0, 0, 0}, .at_speed = true},
        {10, {0, -0.24, 0}},
        {13, {0, 0, 0}, .at_speed = true},
        {16, {0, 0.1, 0}},
        {19, {0, 0, 0}, .at_speed = true},
        {21, {0, -0.09, 0}},
        {25, {0, -0.04, 0}},
        {31, {0, -0.04, 0}},
        {38, {-0.04, -0.05, -0.03}, {-0.04, 0, 0.06}},
        {44, {-0.04, -0.05, -0.03}, {-0.04, 0, 0.06}},
        {52, {0, -0.04, 0}}, // poked
        {88, {0, -0.04, 0}},
        {92, {-0.02, -0.07, -0.04}, {-0.08, 0.3, 0}}, // leans on the glass
        {99, {0.07, 0.0, 0.19}, {0.1, 0.3, -0.03}},
        {110, {0.07, -0.03, 0.21}, {0.08, 0.36, -0.08}},
        {LAST_FRAME, {0, -0.04, 0}}};
    ens_toy toy = {arena};
    ENS_TRY(ens_toy_add_surface(&toy, body_at, ENS_WRAP_SPHERE, 96, fur_at));
    ENS_TRY(add_features(&toy));
    ens_node *nodes = ENS_NEW(arena, ens_node, JOINTS);
    ENS_TRY(ens_arena_status(arena));
    nodes[BODY] = ens_node_at("body", ENS_NONE, d3(0, 0, 0));
    ENS_TRY(ens_toy_animate(arena, KEYS, ENS_COUNT(KEYS), &nodes[BODY]));
    // The feet go where the body goes, but stay on the floor.
    ens_toy_key steps[ENS_COUNT(KEYS)];
    for (size_t i = 0; i < ENS_COUNT(KEYS); i++) {
        const ens_d3 place = KEYS[i].place;
        steps[i] = (ens_toy_key){
            KEYS[i].frame,
            d3(0.7 * place.x, fmax(place.y, 0), 0.7 * place.z - 0.4 * fmin(place.y, 0)),
            d3(0, KEYS[i].turn.y, 0), KEYS[i].at_speed};
    }
    nodes[FEET] = ens_node_at("feet", ENS_NONE, d3(0, 0, 0));
    ENS_TRY(ens_toy_animate(arena, steps, ENS_COUNT(steps), &nodes[FEET]));
    ENS_TRY(add_arm(arena, nodes, ARM_LEFT, 1));
    ENS_TRY(add_arm(arena, nodes, ARM_RIGHT, -1));
    return ens_toy_finish(context, &toy, "Hamster", finish("Fur", 0.55f),
                          &(ens_hierarchy){JOINTS, nodes, .end = LAST_FRAME / 24.0}, scene);
}

static ensue_status add_prop(ensue_context *context, const ens_toy *toy, ens_material material,
                             const ens_toy_key *keys, size_t key_count, ens_scene *scene) {
    ens_node *node = ENS_NEW(toy->arena, ens_node, 1);
    ENS_TRY(ens_arena_status(toy->arena));
    *node = ens_node_at(material.name, ENS_NONE, d3(0, 0, 0));
    ENS_TRY(ens_toy_animate(toy->arena, keys, key_count, node));
    return ens_toy_finish(context, toy, material.name, material,
                          &(ens_hierarchy){1, node, .end = LAST_FRAME / 24.0}, scene);
}

// A cartoon glove that points along -x, with the fingertip at the origin.
static ensue_status add_hand(ensue_context *context, ens_arena *arena, ens_scene *scene) {
    const ens_d3 sleeve = {0.05, 0.25, 0.55};
    const ens_toy_blob blobs[] = {
        {{0.075, 0, 0}, {0.45, 0.02, 0}, 0.075, 0.07, WHITE}, // the finger
        {{0.52, -0.08, -0.02}, {0.58, -0.08, -0.02}, 0.19, 0.18, WHITE, .flatness = 0.3}, // the
                                                                                          // palm
        {{0.34, -0.115, -0.03}, {0.39, -0.12, 0.1}, 0.068, 0.062, WHITE}, // curled fingers
        {{0.38, -0.225, -0.03}, {0.43, -0.22, 0.09}, 0.062, 0.058, WHITE},
        {{0.56, 0.02, 0.05}, {0.47, 0.19, 0.08}, 0.075, 0.062, WHITE}, // the thumb
        {{0.77, -0.08, -0.02}, {1.3, -0.05, -0.02}, 0.125, 0.14, sleeve},
    };
    static const ens_toy_key KEYS[] = {
        {0, {1.9, 0.6, 0.9}, {0, -0.5, 0.2}},     {16, {1.9, 0.6, 0.9}, {0, -0.5, 0.2}},
        {28, {0.3, 0.3, 0.6}, {0, -0.75, 0.1}},   {38, {0.07, 0.24, 0.3}, {0, -0.8, 0.1}},
        {44, {0.03, 0.26, 0.3}, {0, -0.8, 0.15}}, {50, {0.3, 0.3, 0.6}, {0, -0.75, 0.1}},
        {62, {1.9, 0.6, 0.9}, {0, -0.5, 0.2}},    {LAST_FRAME, {1.9, 0.6, 0.9}, {0, -0.5, 0.2}}};
    ens_toy toy = {arena};
    for (size_t i = 0; i < ENS_COUNT(blobs); i++)
        ENS_TRY(ens_toy_add_blob(&toy, blobs[i], ENS_NONE));
    return add_prop(context, &toy, finish("Hand", 0.6f), KEYS, ENS_COUNT(KEYS), scene);
}

// Upside down: a threaded mouth, a straight wall, and a rounded base on top.
static ens_d3 jar_at(const void *user, double u, double v) {
    (void)user;
    const double radius = 0.6, wall = 1.1, corner = 0.16, arc = corner * ENS_PI / 2;
    const double along = v * (wall + arc + radius - corner),
                 angle = ens_clamp((along - wall) / corner, 0, ENS_PI / 2);
    const double thread = along < 0.09 ? 0.018 * pow(sin(along / 0.09 * ENS_PI), 2) : 0;
    const double out = radius + thread - corner * (1 - cos(angle)) - fmax(along - wall - arc, 0);
    return d3(out * sin(2 * ENS_PI * u), fmin(along, wall) + corner * sin(angle),
              out * cos(2 * ENS_PI * u));
}

static ens_d3 glass_at(ens_d3 place) {
    return d3_lerp(d3(0.2, 0.6, 0.75), d3(0.7, 0.9, 0.95), ens_smoothstep(0.16, 0.2, place.y));
}

static ensue_status add_jar(ensue_context *context, ens_arena *arena, ens_scene *scene) {
    static const ens_toy_key KEYS[] = {{0, {0, 2.2, 0}}, {72, {0, 2.2, 0}}, {86}, {LAST_FRAME}};
    ens_material glass = finish("Jar", 0.05f);
    glass.alpha_mode = ENS_BLEND;
    glass.color[3] = 0.2f;
    glass.double_sided = true;
    ens_toy toy = {arena};
    ENS_TRY(ens_toy_add_surface(&toy, jar_at, ENS_WRAP_TUBE, 96, glass_at));
    return add_prop(context, &toy, glass, KEYS, ENS_COUNT(KEYS), scene);
}

static ensue_status add_camera(ens_arena *arena, ens_scene *scene) {
    const ens_quat turn = quat_about(d3(1, 0, 0), -0.15);
    return ens_add_still_camera(arena, d3(0.1, 1.2, 3.9), turn, 0.47, 4.0 / 3, scene);
}

static ensue_status build(ensue_context *context, ens_arena *arena, ens_scene *scene) {
    ENS_TRY(add_hamster(context, arena, scene));
    ENS_TRY(add_hand(context, arena, scene));
    ENS_TRY(add_jar(context, arena, scene));
    return add_camera(arena, scene);
}

const ens_sample ens_contact_sample = {
    .name = "contact",
    .summary = "A hamster is squashed against the floor, a hand, its own paws and a jar",
    .build = build,
};
