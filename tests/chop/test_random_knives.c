// Seeded shots from the scene down: an animated knife makes crossing, partial, repeated, grazing
// and through-a-vertex strokes on careless models, at odd scales, frame rates and frame numbers.
#include "support/random_shots.h"

#include "geometry/measure.h"
#include "geometry/topology.h"
#include "support/kitchen.h"
#include <string.h>

enum { MOST_STROKES = 5, FRAMES_A_STROKE = 6 };

// ---- Careless models

static void add_face(ens_mesh *mesh, const uint32_t *points, uint32_t size, bool reversed) {
    for (uint32_t k = 0; k < size; k++)
        mesh->corner_point[mesh->corner_count++] = points[reversed ? size - 1 - k : k];
    mesh->face_start[++mesh->face_count] = mesh->corner_count;
}

// The same solid, with some faces turned over, repeated either way round, or followed by one that
// has no area.
static ens_mesh spoiled(ens_random *random, const ens_mesh *clean) {
    ens_mesh mesh;
    CHECK_OK(ens_mesh_create(arena, clean->point_count, 2 * (size_t)clean->face_count,
                             2 * (size_t)clean->corner_count, &mesh));
    mesh.points = clean->points;
    mesh.face_count = mesh.corner_count = 0;
    const uint32_t odds = 5 + random_below(random, 60);
    for (uint32_t f = 0; f < clean->face_count; f++) {
        const uint32_t *points = clean->corner_point + clean->face_start[f];
        const uint32_t fault = random_below(random, odds), size = ens_face_size(clean, f);
        add_face(&mesh, points, size, fault == 0);
        if (fault == 1 || fault == 2)
            add_face(&mesh, points, size, fault == 2);
        if (fault == 3)
            add_face(&mesh, (uint32_t[]){points[0], points[1], points[0]}, 3, false);
    }
    return mesh;
}

// ---- The performance

// The edge comes down through `middle`, its blade turned about the vertical and leaning over.
typedef struct stroke {
    ens_d3 middle;
    double turn, lean, rock; // radians
    double below;            // how far past `middle` it goes
    bool is_through;
} stroke;

typedef struct performance {
    ens_shot shot;
    double size;
    ens_affine food;
    ens_d3 drift; // of the food and the knife together, a second
    stroke strokes[MOST_STROKES];
    uint32_t count;
} performance;

static ens_quat attitude(const stroke *s, double rock) {
    return quat_mul(quat_mul(quat_about(d3(0, 1, 0), s->turn), quat_about(d3(0, 0, 1), s->lean)),
                    quat_about(d3(1, 0, 0), rock));
}

// `down` is 0 above the food, and 1 at the stroke's end.
static ens_affine knife_at(const performance *p, const stroke *s, double down) {
    const ens_d3 along = quat_rotate(attitude(s, 0), d3(0, -1, 0));
    return affine_rigid(attitude(s, s->rock * (1 - down)),
                        d3_madd(s->middle, along, ens_lerp(-1.6 * p->size, s->below, down)));
}

static ens_affine drifted(const performance *p, double time, ens_affine placed) {
    placed.origin = d3_madd(placed.origin, p->drift, fmax(time - p->shot.start, 0));
    return placed;
}

// Each stroke takes two frames to get there, two down and two up.
static ensue_status pose_knife(ensue_context *unused, const ens_object *object, double time,
                               ens_arena *memory, ens_pose *pose) {
    (void)unused, (void)memory;
    const performance *p = object->state;
    const double done =
        ens_clamp((time - p->shot.start) * p->shot.fps / FRAMES_A_STROKE, 0, p->count);
    const uint32_t index = (uint32_t)fmin(done, p->count - 1);
    const double phase = 3 * (done - index);
    const stroke *s = &p->strokes[index];
    const ens_affine from = knife_at(p, index ? s - 1 : s, 0), to = knife_at(p, s, 0);
    pose->to_world = drifted(p, time,
                             phase < 1 ? affine_blend(&from, &to, phase)
                                       : knife_at(p, s, ens_smoothstep(1, 0, fabs(phase - 2))));
    return ENSUE_OK;
}

static ensue_status pose_food(ensue_context *unused, const ens_object *object, double time,
                              ens_arena *memory, ens_pose *pose) {
    (void)unused, (void)memory;
    const performance *p = object->state;
    pose->to_world = drifted(p, time, p->food);
    return ENSUE_OK;
}

static ens_d3 outermost_point(const ens_mesh *mesh, ens_d3 way) {
    ens_d3 best = to_d3(mesh->points[0]);
    for (const ens_v3 *p = mesh->points; p < mesh->points + mesh->point_count; p++)
        best = d3_dot(d3_sub(to_d3(*p), best), way) > 0 ? to_d3(*p) : best;
    return best;
}

static stroke random_stroke(ens_random *random, const performance *p, const ens_mesh *food) {
    const uint32_t kind = random_below(random, 8);
    stroke s = {
        d3_madd(to_d3(box_centre(ens_mesh_box(food))), random_vector(random), 0.2 * p->size)};
    s.turn = random_below(random, 2) ? ENS_PI / 2 * random_below(random, 2)
                                     : ens_random_range(random, -1.5, 1.5);
    s.lean = random_below(random, 3) ? 0 : ens_random_range(random, -0.3, 0.3);
    s.rock = random_below(random, 3) ? 0 : ens_random_range(random, -0.2, 0.2);
    if (kind < 2 && p->count) { // again, or a little off
        s = p->strokes[random_below(random, p->count)];
        const double off = kind * p->size * pow(10, ens_random_range(random, -8, -2));
        s.middle = d3_madd(s.middle, random_vector(random), off);
    } else if (kind == 2) {
        s.middle = outermost_point(food, quat_rotate(attitude(&s, 0), d3(1, 0, 0)));
    } else if (kind < 5) {
        s.middle = to_d3(food->points[random_below(random, food->point_count)]);
    }
    s.is_through = random_below(random, 3);
    s.below = s.is_through ? 1.1 * p->size : 0;
    return s;
}

// Stretched, and sometimes mirrored.
static ens_affine random_transform(ens_random *random, const ens_mesh *mesh) {
    ens_trs placed = random_placement(random, mesh);
    if (random_below(random, 3) == 0)
        placed.scale = d3_mul(placed.scale, d3_madd(d3(1, 1, 1), random_vector(random), 0.7));
    placed.scale.x *= random_below(random, 4) ? 1 : -1;
    return affine_from_trs(placed);
}

static void plan(ens_random *random, const ens_mesh *food, performance *p) {
    static const double RATES[] = {24, 24000 / 1001.0, 25, 60, 12};
    p->size = box_diagonal(ens_mesh_box(food));
    if (random_below(random, 4) == 0)
        p->drift = d3_scale(random_vector(random), p->size);
    for (const uint32_t count = 1 + random_below(random, MOST_STROKES); p->count < count;
         p->count++)
        p->strokes[p->count] = random_stroke(random, p, food);
    const int first = random_below(random, 2) ? 1 : -(int)random_below(random, 40);
    p->shot = ens_shot_default(first, first + FRAMES_A_STROKE * (int)p->count);
    p->shot.fps = RATES[random_below(random, ENS_COUNT(RATES))];
    p->shot.start = p->shot.rest = ens_frame_time(&p->shot, first);
}

static void add_actor(ens_scene *scene, const char *name, ens_mesh mesh, ens_pose_fn pose,
                      performance *p) {
    ens_object *object = ens_object_create(arena, name, &mesh);
    CHECK(object);
    object->motion = ENS_RIGID;
    object->pose = pose;
    object->state = p;
    CHECK_OK(ENS_PUSH(arena, scene->objects, object));
    ens_scene_span(scene, p->shot.start, ens_frame_time(&p->shot, p->shot.last));
}

// A single quad, or a wedge.
static ens_mesh random_knife(ens_random *random, double size) {
    if (random_below(random, 2))
        return test_sheet_blade(3 * size, size / 3);
    const ens_mesh wedge = test_box(d3(size / 100, size / 3, 3 * size), d3(0, size / 6, 0));
    for (ens_v3 *p = wedge.points; p < wedge.points + wedge.point_count; p++)
        p->x *= p->y > size / 6;
    return wedge;
}

// ---- What must hold

// Signed distances of a piece's rest positions from a stroke's plane: the least, and the most.
static ens_d2 extent_across(const ens_mesh *piece, const stroke *s) {
    const ens_d3 normal = quat_rotate(attitude(s, 0), d3(1, 0, 0));
    const float *x = ens_mesh_find(piece, "rest_x")->values,
                *y = ens_mesh_find(piece, "rest_y")->values,
                *z = ens_mesh_find(piece, "rest_z")->values;
    ens_d2 extent = {INFINITY, -INFINITY};
    for (uint32_t p = 0; p < piece->point_count; p++) {
        const double height = d3_dot(d3_sub(d3(x[p], y[p], z[p]), s->middle), normal);
        extent = d2(fmin(extent.x, height), fmax(extent.y, height));
    }
    return extent;
}

// No piece lies on both sides of a stroke that went right through, by more than --follow allows.
static void check_parted(const performance *p, const ens_mesh *piece) {
    for (const stroke *s = p->strokes; s < p->strokes + p->count; s++) {
        const ens_d2 extent = extent_across(piece, s);
        if (s->is_through)
            CHECK_BETWEEN(fmin(-extent.x, extent.y) / p->size, -INFINITY, 0.025);
    }
}

static void check_miss(const performance *p, const ens_mesh *food, ensue_status status) {
    CHECK_FAILS(status, ENSUE_BAD_INPUT, "never meets");
    for (const stroke *s = p->strokes; s < p->strokes + p->count; s++) {
        const ens_d3 normal = quat_rotate(attitude(s, 0), d3(1, 0, 0));
        const double above = d3_dot(d3_sub(outermost_point(food, normal), s->middle), normal);
        const double below =
            d3_dot(d3_sub(s->middle, outermost_point(food, d3_neg(normal))), normal);
        uint32_t shells;
        CHECK(ens_point_shells(arena, food, &shells));
        if (s->is_through && shells == 1)
            CHECK_BETWEEN(fmin(above, below) / p->size, -INFINITY, 1e-3);
    }
}

// Gives their volume.
static double check_pieces(const performance *p, const test_pieces *pieces, bool in_place) {
    double volume = 0;
    for (const ens_mesh *piece = pieces->at; piece < pieces->at + pieces->count; piece++) {
        CHECK(mesh_is_closed(piece));
        for (uint32_t k = 0; k < piece->point_count; k++)
            CHECK(v3_finite(piece->points[k]));
        uint32_t shells;
        CHECK(ens_point_shells(arena, piece, &shells));
        if (in_place && shells == 1)
            check_parted(p, piece);
        volume += mesh_volume(piece);
    }
    return volume;
}

typedef struct treatment {
    const char *flag, *value;
    bool cuts_in_place;
    double least_volume, most_volume;
} treatment;

static treatment random_treatment(ens_random *random, double size) {
    const treatment rare[] = {
        {"hold", "none", true, 1 - 1e-3, 1 + 1e-3}, // falling rounds every point again
        {"recut", "true", false, 1 - 1e-3, 1 + 1e-3},
        {"kerf", ens_format(arena, "%g", size / 1000), true, 0.9, 1 + 1e-3},
        {"curl", "20", true, 0.8, 1.2},
    };
    const uint32_t choice = random_below(random, 8 * ENS_COUNT(rare));
    return choice < ENS_COUNT(rare) ? rare[choice]
                                    : (treatment){"until", "cut", true, 1 - 1e-4, 1 + 1e-4};
}

static void chop_at_random(ens_random *random, ens_mesh model) {
    performance p = {.food = random_transform(random, &model)};
    const ens_mesh placed = test_moved(model, p.food);
    plan(random, &placed, &p);
    const bool is_spoiled = mesh_is_closed(&model) && random_below(random, 3) == 0;
    ens_scene scene = {0}, result;
    add_actor(&scene, "Food", is_spoiled ? spoiled(random, &model) : model, pose_food, &p);
    add_actor(&scene, "Knife", random_knife(random, p.size), pose_knife, &p);
    const treatment how = random_treatment(random, p.size);
    const ensue_status status = test_chop(&scene, &p.shot, FLAGS(how.flag, how.value), &result);
    if (status != ENSUE_OK) {
        check_miss(&p, &placed, status);
        return;
    }
    const test_pieces before = test_pieces_at(&result, p.shot.start),
                      after = test_pieces_at(&result, scene.end);
    CHECK(before.count == 1);
    const double volume = mesh_volume(before.at);
    if (mesh_is_closed(&model)) // a bent quad that is turned over folds along its other diagonal
        CHECK_NEAR(volume / mesh_volume(&placed), 1, is_spoiled ? 0.01 : 1e-4);
    CHECK_BETWEEN(check_pieces(&p, &after, how.cuts_in_place) / volume, how.least_volume,
                  how.most_volume);
}

TEST(shots_that_once_failed) {
    run_generated_shot(chop_at_random, 984);  // one of a piece's hulls is a speck
    run_generated_shot(chop_at_random, 6394); // a food that bends has repeated faces
}

TEST(knives_cut_generated_shapes) { run_generated_shots(chop_at_random, 40); }

TEST(knives_cut_every_prop) { run_prop_shots(chop_at_random, 20); }

RUN_TESTS(CASE(shots_that_once_failed), SHOTS_CASE(knives_cut_generated_shapes),
          SHOTS_CASE(knives_cut_every_prop))
