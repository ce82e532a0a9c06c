// A blade that goes round the food, or along its skin.
#include "base/random.h"
#include "geometry/geodesic.h"
#include "geometry/triangulate.h"
#include "support/bar_shots.h"

#define RADIUS 0.04
#define PEEL 0.0015

static ens_mesh ball(void) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_sphere(arena, RADIUS, 32, &mesh));
    return mesh;
}

static ens_affine four_turns(double t) {
    return affine_rigid(quat_about(d3(0, 1, 0), 4 * ENS_PI * t), d3(0, 0, 0));
}

// The blade is a tangent that sinks in, works down from the north and lifts out.
static ens_affine peeler_at(double t, double latitude) {
    const double depth =
        3 * PEEL * ens_smoothstep(0, 0.1, t) * ens_smoothstep(2, 1.9, t) - 2 * PEEL;
    const ens_affine upright =
        affine_rigid(quat_about(d3(1, 0, 0), -ENS_PI / 2), d3(RADIUS - depth, 0, 0));
    const ens_affine raised = affine_rigid(quat_about(d3(0, 0, 1), latitude), d3(0, 0, 0));
    return affine_mul(&raised, &upright);
}

static ens_affine spiral(double t) { return peeler_at(t, 0.7 * (1 - t)); }
static ens_affine on_the_equator(double t) { return peeler_at(t, 0); }

// Along the surface, from the point that is farthest from the first.
static double longest_way(const ens_mesh *mesh) {
    ens_triangles triangles;
    ens_rings joined;
    ens_geodesic field;
    CHECK_OK(ens_triangulate(arena, mesh, &triangles));
    CHECK_OK(
        ens_rings_create(arena, mesh->point_count, triangles.points, triangles.count, &joined));
    CHECK_OK(ens_geodesic_create(arena, &joined, &field));
    uint32_t farthest = 0;
    for (int round = 0; round < 2; round++) {
        ens_geodesic_clear(&field);
        ens_geodesic_march(&field, mesh->points, &farthest, NULL, 1, INFINITY);
        farthest = field.reached[field.reached_count - 1];
    }
    return field.distance[farthest];
}

TEST(a_blade_that_goes_round_takes_off_one_ribbon) {
    const ens_scene scene = shot_of(ball(), four_turns, test_sheet_blade(0.07, 0.01), spiral);
    const test_pieces pieces = cut(&scene, FLAGS(CUT_ONLY));
    CHECK(pieces.count == 2 && test_stroke_count() == 1);
    // The turns overlap, so a whole zone comes off, a little less deep between them.
    const double zone = 4 * ENS_PI * RADIUS * RADIUS * sin(0.7) * PEEL;
    CHECK_BETWEEN(volume(&pieces.at[1]) / zone, 0.7, 0.95);
    // Its turns have not stayed joined, so the way from end to end is long.
    CHECK_BETWEEN(longest_way(&pieces.at[1]) / (2 * ENS_PI * RADIUS), 3, 4);
}

static uint64_t wobble_seed; // a path takes no state

static ens_affine steep_and_shaky(double t) {
    const ens_affine path = peeler_at(t, (0.8 + 0.04 * (double)wobble_seed) * (1 - t));
    const ens_affine shake = test_shift(4e-4 * ens_noise(wobble_seed, d3(9 * t, 0, 0)), 0, 0);
    return affine_mul(&shake, &path);
}

TEST(turns_that_barely_overlap_still_give_one_ribbon) {
    ens_mesh faceted;
    CHECK_OK(ens_shape_sphere(arena, RADIUS, 14, &faceted));
    const ens_scene scene =
        shot_of(faceted, four_turns, test_sheet_blade(0.07, 0.01), steep_and_shaky);
    for (wobble_seed = 0; wobble_seed < 4; wobble_seed++)
        CHECK(cut(&scene, FLAGS(CUT_ONLY)).count == 2);
}

// Down one side of the bar and out at its end, as a carrot is peeled.
static ens_affine scraping(double t) {
    return affine_rigid(quat_about(d3(0, 0, 1), ENS_PI / 2), d3(0.07 * (t - 1), SIDE - PEEL, 0));
}

TEST(a_straight_peel_can_be_asked_for) {
    const ens_scene scene = shot_of(bar(), NULL, long_blade(), scraping);
    const test_pieces pieces = cut(&scene, FLAGS(CUT_ONLY, "technique", "peel"));
    CHECK(pieces.count == 2);
    CHECK_NEAR(volume(&pieces.at[1]) / (0.1 * SIDE * PEEL), 1, 0.01);
}

TEST(a_blade_that_stays_in_its_track_takes_off_one_ring) {
    const ens_scene scene =
        shot_of(ball(), four_turns, test_sheet_blade(0.07, 0.01), on_the_equator);
    const test_pieces pieces = cut(&scene, FLAGS(CUT_ONLY));
    const double half_chord = sqrt(RADIUS * RADIUS - (RADIUS - PEEL) * (RADIUS - PEEL));
    CHECK_BETWEEN(pieces.count, 2, 3);
    CHECK_NEAR((volume(&scene.objects.at[0]->mesh) - volume(&pieces.at[0])) /
                   (4 * ENS_PI / 3 * pow(half_chord, 3)),
               1, 0.08);
}

RUN_TESTS(CASE(a_blade_that_goes_round_takes_off_one_ribbon),
          CASE(turns_that_barely_overlap_still_give_one_ribbon),
          CASE(a_straight_peel_can_be_asked_for),
          CASE(a_blade_that_stays_in_its_track_takes_off_one_ring))
