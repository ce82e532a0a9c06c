// Seeded shots of plates on any shape. See support/random_shots.h for a long run.
#include "geometry/measure.h"
#include "geometry/subset.h"
#include "support/flaws.h"
#include "support/plates_trial.h"

enum { OUTSIDE = 0, BENEATH = 2 };

static ensue_plates_settings random_settings(ens_random *random) {
    static const char *const PRESETS[] = {NULL, NULL, "bronze", "ice"};
    ensue_plates_settings settings;
    CHECK(ensue_plates_settings_init(&settings, sizeof settings, PRESETS[random_below(random, 4)]));
    settings.count = 12 + (int)random_below(random, 60);
    settings.large = random_below(random, 4) ? 0 : 5;
    settings.seed = ens_random_bits(random);
    return settings;
}

static ens_mesh faces_with(const trial *t, const int32_t *labels, int32_t label) {
    ens_indices faces = {0};
    for (uint32_t f = 0; f < t->mesh.face_count; f++)
        if (labels[f] == label)
            CHECK_OK(ENS_PUSH(arena, faces, f));
    ens_mesh part;
    CHECK_OK(ens_mesh_take_faces(arena, &t->mesh, faces.at, (uint32_t)faces.count, &part, NULL));
    return part;
}

static double farthest_from(const ens_mesh *points, const ens_mesh *surface) {
    const ens_bvh tree = tree_of(surface);
    double farthest = 0;
    for (uint32_t p = 0; p < points->point_count; p++) {
        ens_hit hit;
        CHECK(v3_finite(points->points[p]));
        CHECK(ens_bvh_closest(&tree, points->points[p], INFINITY, &hit));
        farthest = fmax(farthest, hit.distance);
    }
    return farthest;
}

// The host can find each corner of the result on the skin that it gave.
static void check_origins(const trial *t, double tolerance) {
    const int32_t *faces = ensue_plates_labels(t->plates, ENSUE_PLATES_SKIN_FACE);
    const int32_t *corners = ensue_plates_labels(t->plates, ENSUE_PLATES_SKIN_CORNERS);
    const float *weights = ensue_plates_values(t->plates, ENSUE_PLATES_WEIGHTS);
    for (uint32_t f = 0; f < t->mesh.face_count; f++)
        for (uint32_t c = t->mesh.face_start[f];
             t->sides[f] == OUTSIDE && c < t->mesh.face_start[f + 1]; c++) {
            ens_d3 miss = {0};
            for (uint32_t i = 3 * c; i < 3 * c + 3; i++) {
                const uint32_t *start = &t->skin.face_start[faces[f]];
                CHECK_BETWEEN(corners[i], start[0], start[1] - 1);
                miss = d3_madd(miss,
                               to_d3(v3_sub(t->skin.points[t->skin.corner_point[corners[i]]],
                                            t->mesh.points[t->mesh.corner_point[c]])),
                               weights[i]);
            }
            CHECK_BETWEEN(d3_length(miss), 0, tolerance);
        }
}

static void check_whole_statue(const trial *t, const ens_mesh *clean) {
    const double size = box_diagonal(ens_mesh_box(clean)), volume = mesh_volume(clean);
    const ens_mesh outside = faces_with(t, t->sides, OUTSIDE),
                   beneath = faces_with(t, t->sides, BENEATH);
    CHECK_NEAR(trial_piece_count(t), t->settings.count, 0);
    CHECK_NEAR(ens_mesh_area(&outside) / ens_mesh_area(clean), 1, 1e-3);
    CHECK_NEAR(mesh_volume(&outside) / volume, 1, 1e-3);
    CHECK(mesh_is_closed(&beneath));
    CHECK_BETWEEN(mesh_volume(&beneath) / volume, 0.2, 0.999);
    for (int32_t piece = 0; piece < t->settings.count; piece++) {
        const ens_mesh plate = faces_with(t, t->pieces, piece);
        CHECK_BETWEEN(mesh_volume(&plate) / volume, 1e-9, 0.5);
    }
    check_origins(t, 1e-4 * size);
}

static void crack_flawed_shape(ens_random *random, ens_mesh shape) {
    const ens_d3 scale = d3_madd(d3(1, 1, 1), random_vector(random), 0.5);
    shape = moved_mesh(shape, (ens_trs){.rotation = quat_identity(), scale});
    shape = moved_mesh(shape, random_placement(random, &shape));
    const ens_mesh skin = with_flaws(random, shape, random_below(random, ALL_FLAWS + 1));
    const trial t = trial_begin(skin, random_settings(random));
    check_whole_statue(&t, &shape);
}

TEST(any_mesh_becomes_a_whole_statue_of_solid_plates) {
    run_generated_shots(crack_flawed_shape, 16);
}

static ens_mesh step_to(trial *t, ens_trs place, double bend, double seconds) {
    const ens_affine transform = affine_from_trs(place);
    ens_mesh posed = t->skin;
    posed.points = ENS_NEW(arena, ens_v3, posed.point_count);
    for (uint32_t p = 0; p < posed.point_count; p++)
        posed.points[p] =
            to_v3(affine_point(&transform, move_bend(to_d3(t->skin.points[p]), bend)));
    CHECK_OK(ensue_plates_step(t->plates, &posed.points->x, posed.point_count, seconds, NULL));
    return posed;
}

static ens_trs scaled(ens_d3 scale) { return (ens_trs){.rotation = quat_identity(), scale}; }

static void move_at_random(ens_random *random, ens_mesh shape) {
    const ens_mesh skin = with_flaws(random, shape, random_below(random, ALL_FLAWS + 1));
    trial t = trial_begin(skin, random_settings(random));
    const double width = sqrt(ens_mesh_area(&shape) / t.settings.count), frame = 1001 / 24000.0;
    for (int jump = 0; jump < 3; jump++) { // teleporting strains nothing
        const ens_d3 away = d3_scale(random_vector(random), 100);
        const ens_mesh posed =
            step_to(&t, (ens_trs){away, quat_about(random_vector(random), 3), {1, 1, 1}}, 0, frame);
        const ens_mesh outside = faces_with(&t, t.sides, OUTSIDE);
        CHECK_BETWEEN(farthest_from(&outside, &posed), 0, 1e-3 * width);
        CHECK(trial_mean(&t, t.separation) == 0);
    }
    const ens_d3 stretch = d3_scale(random_vector(random), 0.4);
    const double bend = ens_random_range(random, -0.6, 0.6);
    for (int step = 1; step <= 8; step++) {
        const ens_mesh posed =
            step_to(&t, scaled(d3_madd(d3(1, 1, 1), stretch, step / 8.0)), bend * step / 8, frame);
        if (step % 4 == 0)
            CHECK_BETWEEN(farthest_from(&t.mesh, &posed), 0, 2.5 * width);
    }
    const ens_d3 squeezes[] = {{0, 0, 0}, {1, 0, 1}, {-1, 1, 1}, {0, 0, 1}, {1e-20, 1e-20, 1e-20}};
    for (size_t i = 0; i < ENS_COUNT(squeezes); i++) {
        const ens_mesh posed = step_to(&t, scaled(squeezes[i]), 0, frame);
        CHECK_BETWEEN(farthest_from(&t.mesh, &posed), 0, 4 * width);
    }
    for (int step = 0; step < 36; step++)
        step_to(&t, scaled(d3(1, 1, 1)), 0, frame);
    CHECK_BETWEEN(farthest_apart(t.rest, t.mesh.points, t.mesh.point_count), 0, 1e-3 * width);
}

TEST(plates_stay_on_any_pose_and_heal_after_it) { run_generated_shots(move_at_random, 5); }

RUN_TESTS(SHOTS_CASE(any_mesh_becomes_a_whole_statue_of_solid_plates),
          SHOTS_CASE(plates_stay_on_any_pose_and_heal_after_it))
