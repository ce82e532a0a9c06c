#include "base/random.h"
#include "geometry/shapes.h"
#include "geometry/triangulate.h"
#include "geometry/winding.h"
#include "support/check.h"

static ens_winding winding_of(const ens_mesh *mesh, ens_bvh *bvh) {
    ens_triangles triangles;
    ens_winding winding;
    CHECK_OK(ens_triangulate(arena, mesh, &triangles));
    CHECK_OK(ens_bvh_build(arena, mesh->points, triangles.points, triangles.count, bvh));
    CHECK_OK(ens_winding_build(arena, bvh, &winding));
    return winding;
}

TEST(a_torus_winds_once_round_its_inside_and_backwards_in_a_mirror) {
    ens_mesh torus = torus_mesh(1, 0.4, 32);
    ens_bvh bvh;
    ens_winding winding = winding_of(&torus, &bvh);
    ens_random random = ens_random_stream(1, 0);
    for (int sign = 1; sign >= -1; sign -= 2) {
        for (int i = 0; i < 1000; i++) {
            double angle = ens_random_range(&random, 0, 7), out = ens_random_range(&random, 0, 1.6);
            double height = ens_random_range(&random, -0.5, 0.5);
            double depth = 0.4 - hypot(out - 1, height);
            ens_v3 point = to_v3(d3(out * cos(angle), height, out * sin(angle)));
            if (fabs(depth) > 0.01)
                CHECK_NEAR(ens_winding_at(&winding, point), depth > 0 ? sign : 0, 0.1);
        }
        for (uint32_t p = 0; p < torus.point_count; p++)
            torus.points[p].y *= -1;
        ens_bvh_refit(&bvh, torus.points);
        ens_winding_refit(&winding);
    }
}

TEST(a_cube_without_one_face_winds_five_sixths_round_its_centre) {
    ens_mesh cube;
    ens_bvh bvh;
    CHECK_OK(ens_shape_box(arena, d3(1, 1, 1), &cube));
    cube.face_count--;
    cube.corner_count -= 4;
    ens_winding winding = winding_of(&cube, &bvh);
    CHECK_NEAR(ens_winding_at(&winding, v3(0, 0, 0)), 5.0 / 6, 1e-6);
}

RUN_TESTS(CASE(a_torus_winds_once_round_its_inside_and_backwards_in_a_mirror),
          CASE(a_cube_without_one_face_winds_five_sixths_round_its_centre))
