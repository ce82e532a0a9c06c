// A ball turns four times in two seconds against a blade, 15 cm above the floor.
#include "formats/gltf/gltf.h"
#include "geometry/measure.h"
#include "geometry/shapes.h"
#include "scene/rigging.h"
#include "support/check.h"
#include "support/shapes_in_time.h"
#include <string.h>

#define RADIUS 0.04
#define PEEL 0.0015
#define FLOOR (-0.15)
#define PEELING "knife", "Knife", "ground", "-0.15"

static ens_affine turning(double t) {
    return affine_rigid(quat_about(d3(0, 1, 0), 4 * ENS_PI * fmin(t, 2)), d3(0, 0, 0));
}

static ens_affine blade_at(double t, double depth) {
    const ens_affine upright =
        affine_rigid(quat_about(d3(1, 0, 0), -ENS_PI / 2), d3(RADIUS - depth, 0, 0));
    const ens_affine raised =
        affine_rigid(quat_about(d3(0, 0, 1), 0.7 * (1 - fmin(t, 2))), d3(0, 0, 0));
    return affine_mul(&raised, &upright);
}

// It sinks in, works down from the north, and then either lifts out or stays.
static ens_affine staying(double t) {
    return blade_at(t, PEEL * (3 * ens_smoothstep(0, 0.1, t) - 2));
}

static ens_affine lifting(double t) {
    return blade_at(t, PEEL * (3 * ens_smoothstep(0, 0.1, t) * ens_smoothstep(2, 1.9, t) - 2));
}

static double volume;

static ens_scene peeled(test_path knife, double seconds, const char *const *flags) {
    ens_scene scene = {0}, result;
    ens_mesh ball;
    CHECK_OK(ens_shape_sphere(arena, RADIUS, 24, &ball));
    volume = ens_mesh_solid(&ball).volume;
    test_add(&scene, "Food", ball, turning, seconds);
    test_add(&scene, "Knife", test_sheet_blade(0.07, 0.01), knife, seconds);
    CHECK_OK(test_chop(&scene, NULL, flags, &result));
    return result;
}

// The share of the points that are more than a hair from where they grew.
static double loose_share(const ens_mesh *mesh, double time) {
    const ens_affine carried = turning(time);
    double count = 0;
    for (uint32_t p = 0; p < mesh->point_count; p++)
        count += d3_distance(affine_point(&carried, test_rest_point(mesh, p)),
                             to_d3(mesh->points[p])) > 1e-6;
    return count / mesh->point_count;
}

static double nearest_to_centre(const ens_mesh *mesh) {
    double nearest = INFINITY;
    for (uint32_t p = 0; p < mesh->point_count; p++)
        nearest = fmin(nearest, v3_length(mesh->points[p]));
    return nearest;
}

// The share of the length of its edges that is stretched to more than double, as by a tear.
static double torn_share(const ens_mesh *mesh) {
    double torn = 0, total = 0;
    for (uint32_t f = 0; f < mesh->face_count; f++)
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++) {
            const uint32_t a = mesh->corner_point[c];
            const uint32_t b = mesh->corner_point[ens_next_corner(mesh, f, c)];
            const double length = v3_distance(mesh->points[a], mesh->points[b]);
            const double rest = d3_distance(test_rest_point(mesh, a), test_rest_point(mesh, b));
            total += length;
            torn += length > 2 * rest + PEEL ? length : 0;
        }
    return torn / total;
}

TEST(a_peel_comes_away_hangs_and_drops) {
    const ens_scene result = peeled(lifting, 3.5, FLAGS(PEELING, "curl", "20"));
    const ens_mesh whole = test_pieces_at(&result, 0.1).at[1];
    for (int step = 1; step < 35; step++) {
        const double time = step / 10.0;
        const test_pieces pieces = test_check_solid(&result, time, 2, volume, 0.005);
        const ens_mesh *peel = &pieces.at[1];
        CHECK_NEAR(loose_share(peel, time), fmin(time / 2, 1), 0.15);
        CHECK_NEAR(loose_share(&pieces.at[0], time), 0, 0);
        CHECK_BETWEEN(nearest_to_centre(peel), RADIUS - 1.2 * PEEL, INFINITY);
        CHECK_BETWEEN(ens_mesh_box(peel).low.y, FLOOR - PEEL, time > 1 ? -1.5 * RADIUS : RADIUS);
        CHECK_NEAR(ens_mesh_solid(peel).volume / ens_mesh_solid(&whole).volume, 1, 0.05);
        CHECK_NEAR(torn_share(peel), 0, 0);
    }
    const ens_mesh fallen = test_pieces_at(&result, 3.5).at[1];
    CHECK_BETWEEN(ens_mesh_box(&fallen).high.y, FLOOR, FLOOR + 2.5 * RADIUS);
    CHECK_BETWEEN(test_top_speed(&result, 1, 1.9, 2), 0, 2);
    CHECK_BETWEEN(test_top_speed(&result, 1, 3.45, 3.5), 0, 0.05);
}

TEST(an_unfinished_peel_hangs_from_the_food) {
    const ens_scene result = peeled(staying, 1.2, FLAGS(PEELING, "curl", "0"));
    const ens_mesh food = test_check_solid(&result, 1.2, 1, volume, 0.005).at[0];
    CHECK_BETWEEN(ens_mesh_box(&food).low.y, FLOOR - PEEL, -1.5 * RADIUS);
    CHECK_NEAR(torn_share(&food), 0, 0);
    CHECK_NEAR(test_point_from(&food, d3(0, RADIUS, 0)).y, RADIUS, 1e-6);
}

TEST(a_ribbon_is_small_in_a_glb_and_reads_back) {
    const ens_scene result = peeled(lifting, 2.25, FLAGS(PEELING, "curl", "40", "twist", "30"));
    const ens_shot shot = ens_shot_default(0, 54);
    const char *path = scratch_path("peel.glb");
    CHECK_OK(ens_glb_write(context, path, &result, &shot));
    ens_scene read = {0};
    CHECK_OK(ens_gltf_read(context, arena, path, &(ens_read_options){0}, &read));
    size_t found = 0;
    for (size_t k = 0; k < read.objects.count; k++) {
        if (strcmp(read.objects.at[k]->name, "Food_piece1") != 0)
            continue;
        found++;
        CHECK(read.objects.at[k]->rigging->morph_count == 0);
        for (int frame = 0; frame <= 54; frame += 9) {
            ens_pose pose;
            CHECK_OK(
                ens_object_world_pose(context, read.objects.at[k], frame / 24.0, arena, &pose));
            CHECK(pose.visible == (frame > 0));
            if (!pose.visible)
                continue;
            const ens_mesh own = test_pieces_at(&result, frame / 24.0).at[1];
            CHECK(pose.mesh.point_count == own.point_count && mesh_is_closed(&pose.mesh));
            CHECK_BETWEEN(v3_distance(ens_mesh_box(&own).low, ens_mesh_box(&pose.mesh).low), 0,
                          1e-5);
        }
    }
    CHECK(found == 1);
}

RUN_TESTS(CASE(a_peel_comes_away_hangs_and_drops), CASE(an_unfinished_peel_hangs_from_the_food),
          CASE(a_ribbon_is_small_in_a_glb_and_reads_back))
