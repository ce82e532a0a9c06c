#include "support/cutting.h"

#include "geometry/combine.h"
#include "geometry/measure.h"
#include "geometry/normals.h"
#include "geometry/shapes.h"
#include "geometry/topology.h"
#include "geometry/triangulate.h"

TEST(a_box_has_its_textbook_mass_properties) {
    ens_mesh box = box_mesh(d3(100, 0, 0), d3(101, 2, 3));
    ens_solid solid = ens_mesh_solid(&box);
    CHECK(mesh_is_closed(&box));
    CHECK_NEAR(solid.volume, 6, 1e-12);
    CHECK_NEAR(ens_mesh_area(&box), 22, 1e-12);
    CHECK_NEAR(d3_distance(solid.centroid, d3(100.5, 1, 1.5)), 0, 1e-12);
    CHECK_NEAR(solid.inertia[0][0], 6 * (4 + 9) / 12.0, 1e-12);
    CHECK_NEAR(solid.inertia[0][1], 0, 1e-12);
}

TEST(round_shapes_are_closed_and_face_outwards) {
    ens_mesh ball, ring;
    CHECK_OK(ens_shape_sphere(arena, 2, 64, &ball));
    ring = torus_mesh(3, 1, 64);
    CHECK(mesh_is_closed(&ball) && mesh_is_closed(&ring));
    CHECK_NEAR(ens_mesh_solid(&ball).volume / (32 * ENS_PI / 3), 1, 0.003);
    CHECK_NEAR(ens_mesh_solid(&ring).volume / (6 * ENS_PI * ENS_PI), 1, 0.003);
    ens_groups neighbours;
    CHECK_OK(ens_point_neighbours(arena, &ring, &neighbours));
    assert_int_equal(neighbours.start[ring.point_count], 4 * ring.point_count);
}

static void check_normals_are_flat(const ens_mesh *mesh) {
    const ens_v3 *normals = (const ens_v3 *)ens_mesh_find(mesh, ENS_NORMAL)->values;
    for (uint32_t c = 0; c < mesh->corner_count; c++)
        CHECK_NEAR(d3_dot(to_d3(normals[c]), d3_unit(ens_face_area_vector(mesh, c / 4))), 1, 1e-6);
}

TEST(a_mirrored_mesh_still_faces_outwards) {
    ens_mesh box = box_mesh(d3(0, 0, 0), d3(1, 1, 1));
    CHECK_OK(ens_mesh_compute_normals(arena, &box, ENS_CREASE_ANGLE));
    box = moved_mesh(box, (ens_trs){{0, 0, 0}, quat_about(d3(1, 2, 3), 1), {1, 1, 1}});
    box = moved_mesh(box, (ens_trs){{0, 0, 0}, quat_identity(), {-2, 1, 3}});
    CHECK_NEAR(ens_mesh_solid(&box).volume, 6, 1e-5);
    check_normals_are_flat(&box);
}

TEST(merging_fills_in_what_a_mesh_lacks) {
    ens_mesh plain = box_mesh(d3(0, 0, 0), d3(1, 1, 1)), painted = plain;
    CHECK_OK(ens_mesh_compute_normals(arena, &painted, ENS_CREASE_ANGLE));
    ens_mesh_add_values(arena, &painted, ENS_COLOR, ENS_ON_POINTS, ENS_ROLE_COLOR, 4);
    CHECK(!ens_mesh_find(&plain, ENS_COLOR));
    ens_mesh both = merged_meshes(plain, painted);
    uint32_t shell_count;
    ens_point_shells(arena, &both, &shell_count);
    CHECK(shell_count == 2 && mesh_is_closed(&both));
    CHECK(ens_mesh_find(&both, ENS_COLOR)->values[0] == 1 &&
          ens_mesh_find(&both, ENS_COLOR)->values[32] == 0);
    CHECK(ens_coincident_points(arena, both.points, 16)[11] == 3);
    check_normals_are_flat(&both);
}

TEST(a_concave_face_is_covered_exactly_from_any_first_corner) {
    const ens_v3 comb[] = {{0, 0, 0}, {3, 0, 0}, {3, 2, 0}, {2, 2, 0},
                           {2, 1, 0}, {1, 1, 0}, {1, 2, 0}, {0, 2, 0}};
    ens_mesh face;
    CHECK_OK(ens_mesh_create(arena, 8, 1, 8, &face));
    face.face_start[1] = 8;
    for (uint32_t first = 0; first < 8; first++) {
        for (uint32_t c = 0; c < 8; c++)
            face.points[face.corner_point[c] = c] = comb[(first + c) % 8];
        ens_triangles triangles;
        CHECK_OK(ens_triangulate(arena, &face, &triangles));
        double area = 0;
        for (uint32_t t = 0; t < triangles.count; t++) {
            const uint32_t *p = triangles.points[t];
            area += v3_length(v3_cross(v3_sub(face.points[p[1]], face.points[p[0]]),
                                       v3_sub(face.points[p[2]], face.points[p[0]]))) /
                    2;
        }
        CHECK(triangles.count == 6 && area == 5);
    }
}

// A star's points alternate between two circles. On one circle they make a regular polygon.
TEST(a_face_of_very_many_corners_is_covered_exactly) {
    const struct {
        uint32_t size;
        double inner;
    } stars[] = {{256, 0.5}, {258, 0.5}, {2000, 0.9}, {100000, 1}};
    for (size_t s = 0; s < ENS_COUNT(stars); s++) {
        const uint32_t size = stars[s].size;
        ens_mesh face;
        CHECK_OK(ens_mesh_create(arena, size, 1, size, &face));
        face.face_start[1] = size;
        for (uint32_t c = 0; c < size; c++) {
            const double angle = 2 * ENS_PI * c / size, radius = c % 2 ? stars[s].inner : 1;
            face.corner_point[c] = size - 1 - c;
            face.points[size - 1 - c] = to_v3(d3(radius * sin(angle), 7, radius * cos(angle)));
        }
        ens_triangles triangles;
        CHECK_OK(ens_triangulate(arena, &face, &triangles));
        CHECK(triangles.count == size - 2);
        const ens_bvh soup = {.points = face.points, .triangles = triangles.points};
        double upwards = 0, either_way = 0;
        for (uint32_t t = 0; t < triangles.count; t++) {
            upwards += ens_triangle_area_vector(&soup, t).y;
            either_way += fabs(ens_triangle_area_vector(&soup, t).y);
        }
        CHECK_NEAR(upwards, size * stars[s].inner * sin(2 * ENS_PI / size) / 2, 1e-6);
        CHECK_NEAR(either_way, upwards, 1e-9);
    }
}

TEST(a_hosts_mesh_is_checked) {
    const float points[] = {0, 0, 0, 1, 0, 0, 0, NAN, 0};
    ens_mesh mesh;
    CHECK_FAILS(ens_mesh_import(context, arena,
                                &(ensue_mesh){3, points, 1, NULL, (uint32_t[]){0, 1, 2}}, "Leaf",
                                &mesh),
                ENSUE_BAD_INPUT, "Leaf: point 2 is NaN");
    CHECK_FAILS(ens_mesh_import(context, arena,
                                &(ensue_mesh){2, points, 1, (uint32_t[]){0, 2}, (uint32_t[]){0, 1}},
                                "Leaf", &mesh),
                ENSUE_BAD_INPUT, "fewer than three");
}

RUN_TESTS(CASE(a_box_has_its_textbook_mass_properties),
          CASE(round_shapes_are_closed_and_face_outwards),
          CASE(a_mirrored_mesh_still_faces_outwards), CASE(merging_fills_in_what_a_mesh_lacks),
          CASE(a_concave_face_is_covered_exactly_from_any_first_corner),
          CASE(a_face_of_very_many_corners_is_covered_exactly), CASE(a_hosts_mesh_is_checked))
