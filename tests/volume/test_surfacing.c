// Run-length-encoded level sets and their surfaces.
#include "base/random.h"
#include "geometry/measure.h"
#include "support/check.h"
#include "volume/decimation.h"

enum { SIDE = 40, LOW = -17, PIECE = 8 };
static const float BAND = 2;

typedef float (*level_fn)(int x, int y, int z);

static ens_rle encoded(level_fn level) {
    ens_encoder *encoders = ENS_NEW(arena, ens_encoder, SIDE * SIDE);
    CHECK(encoders);
    for (int line = 0; line < SIDE * SIDE; line++)
        for (int x = LOW; x < LOW + SIDE; x += PIECE) {
            float samples[PIECE];
            for (int i = 0; i < PIECE; i++)
                samples[i] = level(x + i, LOW + line % SIDE, LOW + line / SIDE);
            CHECK_OK(ens_encode_samples(arena, &encoders[line], BAND, x, samples, PIECE));
        }
    ens_rle rle = {BAND};
    CHECK_OK(ens_rle_add_lines(arena, &rle, encoders, SIDE, LOW, LOW));
    ens_rle_sort(&rle);
    return rle;
}

static ens_mesh as_mesh(const ens_surface *surface) {
    const ensue_mesh plain = {surface->point_count, (const float *)surface->points,
                              surface->triangle_count, NULL, (const uint32_t *)surface->triangles};
    ens_mesh mesh;
    CHECK_OK(ens_mesh_import(context, arena, &plain, "the surface", &mesh));
    return mesh;
}

static float ball(int x, int y, int z) { return sqrtf((float)(x * x + y * y + z * z)) - 13; }

static float hashed(int x, int y, int z) {
    ens_random random = ens_random_stream((x + 99) * 1000 + y + 99, z + 99);
    return (float)ens_random_range(&random, -1, 1);
}

// Every kind of cube, and signs that jump with no values between them.
static float noise(int x, int y, int z) { return 3 * hashed(x, y, z); }
static float blocks(int x, int y, int z) { return hashed((x + 30) / 5, y / 2, z / 3) < 0 ? -9 : 9; }

TEST(an_encoding_reads_back_and_stores_only_the_band) {
    const ens_rle rle = encoded(ball);
    size_t stored = 0, near = 0;
    for (int line = 0; line < SIDE * SIDE; line++) {
        const int y = LOW + line % SIDE, z = LOW + line / SIDE;
        ens_cursor cursor = ens_cursor_at(&rle, ens_rle_find(&rle, y, z));
        for (int x = -50; x < 50; x++) {
            CHECK(ens_cursor_read(&cursor, x) == (float)ens_clamp(ball(x, y, z), -BAND, BAND));
            stored += cursor.run->kind == ENS_RUN_VALUES;
            near += fabsf(ball(x, y, z)) < BAND;
        }
    }
    CHECK(stored == near && ens_rle_find(&rle, LOW, LOW) == ENS_NONE);
}

TEST(a_ball_has_its_volume_and_normals) {
    const ens_rle rle = encoded(ball);
    ens_surface surface;
    ens_rings rings;
    CHECK_OK(ens_surface_of(context, arena, &rle, &surface));
    ens_v3 *normals = ENS_NEW(arena, ens_v3, surface.point_count);
    CHECK(normals);
    CHECK_OK(ens_surface_rings(arena, &surface, &rings));
    CHECK_OK(ens_surface_normals(context, &rings, surface.points, normals));
    CHECK_OK(ens_surface_relax(context, &rings, normals, surface.points));
    CHECK_OK(ens_surface_normals(context, &rings, surface.points, normals));
    const ens_mesh mesh = as_mesh(&surface);
    CHECK(mesh_is_closed(&mesh));
    CHECK_NEAR(ens_mesh_solid(&mesh).volume / (4 * ENS_PI / 3 * pow(13, 3)), 1, 0.005);
    for (uint32_t p = 0; p < surface.point_count; p++) {
        CHECK_NEAR(v3_length(surface.points[p]), 13, 0.03);
        CHECK_NEAR(v3_distance(normals[p], v3_unit(surface.points[p])), 0, 0.03);
    }
}

TEST(any_values_give_a_closed_surface) {
    const level_fn levels[] = {noise, blocks};
    for (size_t i = 0; i < ENS_COUNT(levels); i++) {
        const ens_rle rle = encoded(levels[i]);
        ens_surface surface;
        CHECK_OK(ens_surface_of(context, arena, &rle, &surface));
        const ens_mesh mesh = as_mesh(&surface);
        CHECK(mesh_is_closed(&mesh));
        CHECK_NEAR(ens_mesh_solid(&mesh).volume / pow(SIDE, 3), 0.5, 0.1);
    }
}

// Gives the whole surface in `before`.
static ens_mesh decimated(level_fn level, ens_decimation limits, ens_mesh *before) {
    const ens_rle rle = encoded(level);
    ens_surface surface;
    ens_rings rings;
    uint32_t *sources;
    CHECK_OK(ens_surface_of(context, arena, &rle, &surface));
    ens_v3 *normals = ENS_NEW(arena, ens_v3, surface.point_count);
    bool *is_fixed = ENS_NEW(arena, bool, surface.point_count);
    CHECK(normals && is_fixed);
    CHECK_OK(ens_surface_rings(arena, &surface, &rings));
    CHECK_OK(ens_surface_normals(context, &rings, surface.points, normals));
    CHECK_OK(ens_surface_relax(context, &rings, normals, surface.points));
    CHECK_OK(ens_surface_normals(context, &rings, surface.points, normals));
    int fixed = 0;
    for (uint32_t p = 0; p < surface.point_count; p++)
        fixed += is_fixed[p] = surface.points[p].x > 12;
    *before = as_mesh(&surface);
    limits.normals = normals;
    limits.is_fixed = is_fixed;
    CHECK_OK(ens_decimate(context, arena, &limits, &rings, &surface, &sources));
    for (uint32_t p = 0; p < surface.point_count; p++) {
        CHECK(v3_equal(surface.points[p], before->points[sources[p]]));
        fixed -= is_fixed[sources[p]];
    }
    CHECK(fixed == 0);
    return as_mesh(&surface);
}

TEST(decimation_keeps_the_shape_of_a_ball_with_far_fewer_points) {
    ens_mesh before;
    const ens_mesh after =
        decimated(ball, (ens_decimation){NULL, NULL, 0.035f, 0.15f, 1, 4}, &before);
    CHECK(mesh_is_closed(&after));
    CHECK_BETWEEN((double)after.point_count / before.point_count, 0, 0.5);
    const ens_bvh tree = tree_of(&after);
    for (uint32_t p = 0; p < before.point_count; p++) {
        ens_hit hit;
        CHECK(ens_bvh_closest(&tree, before.points[p], 0.2f, &hit));
    }
}

TEST(decimation_keeps_any_surface_closed_and_its_euler_number) {
    const level_fn levels[] = {noise, blocks};
    for (size_t i = 0; i < ENS_COUNT(levels); i++) {
        ens_mesh before;
        const ens_mesh after =
            decimated(levels[i], (ens_decimation){NULL, NULL, 9, 9, 1, 6}, &before);
        CHECK(mesh_is_closed(&after) && after.point_count < before.point_count);
        CHECK(before.face_count - after.face_count == 2 * (before.point_count - after.point_count));
    }
}

TEST(nothing_has_no_surface) {
    ens_surface surface;
    CHECK_OK(ens_surface_of(context, arena, &(ens_rle){BAND}, &surface));
    CHECK(surface.point_count == 0 && surface.triangle_count == 0);
}

RUN_TESTS(CASE(an_encoding_reads_back_and_stores_only_the_band),
          CASE(a_ball_has_its_volume_and_normals), CASE(any_values_give_a_closed_surface),
          CASE(nothing_has_no_surface),
          CASE(decimation_keeps_the_shape_of_a_ball_with_far_fewer_points),
          CASE(decimation_keeps_any_surface_closed_and_its_euler_number))
