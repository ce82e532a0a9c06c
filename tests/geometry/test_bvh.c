#include "base/random.h"
#include "geometry/discs.h"
#include "geometry/ray_tree.h"
#include "geometry/shapes.h"
#include "support/check.h"

enum { SOUP = 500, QUERIES = 300 };

static ens_v3 random_point(ens_random *random, double size) {
    double x = ens_random_range(random, -size, size), y = ens_random_range(random, -size, size);
    return to_v3(d3(x, y, ens_random_range(random, -size, size)));
}

static ens_v3 *scattered_corners(uint64_t seed) {
    ens_random random = ens_random_stream(seed, 0);
    ens_v3 *points = ENS_NEW(arena, ens_v3, 3 * SOUP);
    for (int i = 0; i < 3 * SOUP; i++)
        points[i] =
            i % 3 ? v3_add(points[i - 1], random_point(&random, 0.2)) : random_point(&random, 1);
    return points;
}

// Built on one set of points and refitted to another, so that both are tested.
static ens_bvh soup(void) {
    uint32_t(*triangles)[3] = ens_alloc(arena, SOUP, sizeof *triangles);
    for (uint32_t i = 0; i < 3 * SOUP; i++)
        triangles[i / 3][i % 3] = i;
    ens_bvh bvh;
    CHECK_OK(ens_bvh_build(arena, scattered_corners(1), triangles, SOUP, &bvh));
    ens_bvh_refit(&bvh, scattered_corners(2));
    return bvh;
}

static void check_weights(const ens_bvh *bvh, const ens_hit *hit) {
    ens_v3 blend = {0};
    for (int i = 0; i < 3; i++)
        blend = v3_madd(blend, bvh->points[bvh->triangles[hit->triangle][i]], hit->weight[i]);
    CHECK_NEAR(v3_distance(blend, hit->point), 0, 1e-6);
}

TEST(closest_on_a_triangle_leaves_no_corner_beyond_it) {
    ens_random random = ens_random_stream(3, 0);
    const ens_v3 *corners = scattered_corners(3);
    for (int t = 0; t < SOUP; t++, corners += 3) {
        // Every fifth triangle is a line, and every seventh of those a point.
        const ens_v3 shape[3] = {corners[0], corners[t % 35 ? 1 : 0], corners[t % 5 ? 2 : 0]};
        ens_v3 point = v3_add(shape[1], random_point(&random, 0.1));
        float weight[3];
        ens_v3 closest = ens_closest_on_triangle(point, shape[0], shape[1], shape[2], weight);
        CHECK_NEAR(weight[0] + weight[1] + weight[2], 1, 1e-6);
        for (int i = 0; i < 3; i++) {
            CHECK_BETWEEN(weight[i], 0, 1);
            CHECK(v3_dot(v3_sub(point, closest), v3_sub(shape[i], closest)) < 1e-7);
        }
    }
}

TEST(closest_agrees_with_trying_every_triangle) {
    ens_bvh bvh = soup();
    ens_random random = ens_random_stream(4, 0);
    for (int q = 0; q < QUERIES; q++) {
        ens_v3 point = random_point(&random, 1.5);
        float least = INFINITY, weight[3];
        for (const ens_v3 *p = bvh.points; p < bvh.points + 3 * SOUP; p += 3)
            least =
                fminf(least,
                      v3_distance(point, ens_closest_on_triangle(point, p[0], p[1], p[2], weight)));
        ens_hit hit;
        CHECK(!ens_bvh_closest(&bvh, point, least * 0.99f, &hit));
        CHECK(ens_bvh_closest(&bvh, point, q % 2 ? INFINITY : least * 1.01f, &hit));
        CHECK_NEAR(hit.distance, least, 1e-6);
        check_weights(&bvh, &hit);
    }
}

// Inside a lumpy ball, where many triangles are almost equally near.
static ens_bvh lumpy_ball(ens_v3 centre) {
    ens_mesh ball;
    CHECK_OK(ens_shape_sphere(arena, 1, 24, &ball));
    for (ens_v3 *p = ball.points; p < ball.points + ball.point_count; p++)
        *p = v3_madd(centre, *p, 1 + 0.05f * sinf(7 * p->x) * sinf(6 * p->y + 1));
    return tree_of(&ball);
}

TEST(discs_find_what_boxes_find) {
    const ens_v3 centres[] = {{0, 0, 0}, {0, 0, 0}, {300, -20, 7}};
    ens_bvh trees[] = {soup(), lumpy_ball(centres[1]), lumpy_ball(centres[2]), {0}};
    CHECK_OK(ens_bvh_build(arena, trees[0].points, trees[0].triangles, 1, &trees[3]));
    ens_random random = ens_random_stream(9, 0);
    for (size_t t = 0; t < ENS_COUNT(trees); t++) {
        ens_disc_tree discs;
        CHECK_OK(ens_disc_tree_build(arena, &trees[t], &discs));
        for (uint32_t q = 0; q < QUERIES; q++) {
            const ens_v3 point = v3_add(centres[t % 3], random_point(&random, 1.5 * q / QUERIES));
            ens_hit expected, hit = ens_disc_tree_closest(&discs, point, q % trees[t].item_count);
            CHECK(ens_bvh_closest(&trees[t], point, INFINITY, &expected));
            CHECK_NEAR(hit.distance, expected.distance, 2e-7 * (5 + v3_length(point)));
        }
    }
}

TEST(rays_stop_at_or_before_the_triangle_they_aim_at) {
    ens_bvh bvh = soup();
    ens_random random = ens_random_stream(5, 0);
    for (uint32_t t = 0; t < QUERIES; t++) {
        const ens_v3 *p = bvh.points + 3 * t;
        ens_v3 origin = random_point(&random, 2);
        ens_v3 direction = v3_sub(v3_lerp(v3_lerp(p[0], p[1], 0.5f), p[2], 0.3f), origin);
        ens_hit hit;
        CHECK(ens_bvh_ray(&bvh, origin, direction, 0, INFINITY, &hit));
        CHECK_BETWEEN(hit.distance, 0, 1.001);
        CHECK_NEAR(v3_distance(hit.point, v3_madd(origin, direction, hit.distance)), 0, 1e-5);
        check_weights(&bvh, &hit);
        CHECK(!ens_bvh_ray(&bvh, origin, direction, 0, hit.distance * 0.999f, &hit));
        CHECK(ens_bvh_ray(&bvh, origin, direction, 0.999f, 1.001f, &hit));
    }
}

TEST(no_ray_slips_through_the_edges_of_an_octahedron) {
    const ens_v3 points[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    uint32_t triangles[8][3];
    for (uint32_t i = 0; i < 24; i++)
        triangles[i / 3][i % 3] = i % 3 + 3 * (i / 3 >> i % 3 & 1);
    ens_bvh bvh;
    CHECK_OK(ens_bvh_build(arena, points, triangles, 8, &bvh));
    for (int i = 0; i < 24; i++)
        for (int step = 0; step < 50; step++) {
            const uint32_t *corners = triangles[i / 3];
            ens_v3 aim = v3_lerp(points[corners[i % 3]], points[corners[(i + 1) % 3]], step / 50.f);
            ens_hit hit;
            CHECK(ens_bvh_ray(&bvh, v3(0, 0, 0), aim, 0, 2, &hit));
            CHECK_NEAR(hit.distance, 1, 1e-6);
        }
}

static void check_same_hit(const ens_ray_tree *tree, ens_v3 origin, ens_v3 direction, float to) {
    ens_hit expected = {0}, hit = {0};
    CHECK(ens_ray_tree_cast(tree, origin, direction, 0, to, &hit) ==
          ens_bvh_ray(tree->bvh, origin, direction, 0, to, &expected));
    CHECK_NEAR(hit.distance, expected.distance, 1e-6);
}

TEST(a_ray_tree_finds_what_its_bvh_does) {
    ens_mesh box;
    CHECK_OK(ens_shape_box(arena, d3(1, 1, 1), &box));
    const ens_bvh trees[] = {soup(), tree_of(&box), {0}};
    ens_random random = ens_random_stream(7, 0);
    for (size_t i = 0; i < ENS_COUNT(trees); i++) {
        ens_ray_tree tree;
        CHECK_OK(ens_ray_tree_build(arena, &trees[i], &tree));
        ens_ray_tree_fit(context, &tree);
        for (int q = 0; q < 10 * QUERIES; q++) {
            ens_v3 origin = random_point(&random, 1), direction = random_point(&random, 1);
            check_same_hit(&tree, origin, direction, q % 2 ? INFINITY : 0.3f);
            direction.y = 0, origin.y = q % 2 ? 0.5f : origin.y; // in the plane of a box's face
            check_same_hit(&tree, origin, direction, INFINITY);
        }
    }
}

TEST(overlaps_find_each_box_once_even_in_a_lopsided_tree) {
    ens_random random = ens_random_stream(6, 0);
    ens_box boxes[SOUP];
    for (int i = 0; i < SOUP; i++) {
        // Ever farther apart, then all alike, then scattered.
        ens_v3 centre = i < 100   ? v3(ldexpf(1, i), 0, 0)
                        : i < 200 ? v3(0, 0, 0)
                                  : random_point(&random, 1);
        boxes[i] = i == 250 ? box_empty() : box_padded((ens_box){centre, centre}, 0.1f);
    }
    ens_bvh bvh;
    CHECK_OK(ens_bvh_build_boxes(arena, boxes, SOUP, &bvh));
    for (int q = 0; q < SOUP; q++) {
        ens_indices found = {0};
        CHECK_OK(ens_bvh_overlaps(&bvh, boxes[q], arena, &found));
        int times[SOUP] = {0};
        for (size_t i = 0; i < found.count; i++)
            times[found.at[i]]++;
        for (int i = 0; i < SOUP; i++)
            CHECK(times[i] == box_overlaps(boxes[i], boxes[q]));
    }
}

TEST(an_empty_tree_finds_nothing) {
    ens_bvh bvh;
    ens_hit hit;
    ens_indices found = {0};
    CHECK_OK(ens_bvh_build(arena, NULL, NULL, 0, &bvh));
    CHECK(!ens_bvh_closest(&bvh, v3(0, 0, 0), INFINITY, &hit));
    CHECK(!ens_bvh_ray(&bvh, v3(0, 0, 0), v3(1, 0, 0), 0, INFINITY, &hit));
    CHECK_OK(ens_bvh_overlaps(&bvh, (ens_box){{-1, -1, -1}, {1, 1, 1}}, arena, &found));
    CHECK(found.count == 0);
}

RUN_TESTS(CASE(closest_on_a_triangle_leaves_no_corner_beyond_it),
          CASE(closest_agrees_with_trying_every_triangle), CASE(discs_find_what_boxes_find),
          CASE(a_ray_tree_finds_what_its_bvh_does),
          CASE(rays_stop_at_or_before_the_triangle_they_aim_at),
          CASE(no_ray_slips_through_the_edges_of_an_octahedron),
          CASE(overlaps_find_each_box_once_even_in_a_lopsided_tree),
          CASE(an_empty_tree_finds_nothing))
