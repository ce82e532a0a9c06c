#include "support/cutting.h"

#include "geometry/measure.h"
#include "geometry/repair.h"

// Faces of boxes, picked by number; a negative number, -1 for face 0, turns that face over. With
// `apart`, no two faces share a point.
static ens_mesh pick_faces(ens_mesh boxes, const int *picks, uint32_t count, bool apart) {
    ens_mesh mesh;
    CHECK_OK(ens_mesh_create(arena, apart ? 4 * count : boxes.point_count, count, 4 * (size_t)count,
                             &mesh));
    for (uint32_t c = 0; c < 4 * count; c++) {
        int pick = picks[c / 4];
        uint32_t point = boxes.corner_point[pick < 0 ? 4 * (uint32_t)-pick - 1 - c % 4
                                                     : 4 * (uint32_t)pick + c % 4];
        mesh.corner_point[c] = apart ? c : point;
        mesh.points[mesh.corner_point[c]] = boxes.points[point];
        mesh.face_start[c / 4 + 1] = c + 1;
    }
    return mesh;
}

static ens_repaired repaired_to(ens_mesh mesh, double volume) {
    ens_repaired repaired;
    CHECK_OK(ens_repair(arena, &mesh, 1e-6, &repaired));
    CHECK(mesh_is_closed(&repaired.mesh));
    CHECK_NEAR(ens_mesh_solid(&repaired.mesh).volume, volume, 1e-6);
    return repaired;
}

#define PICK(boxes, apart, ...)                                                                    \
    pick_faces(boxes, (int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}) / sizeof(int), apart)

static ens_mesh cube(double half) {
    return box_mesh(d3(-half, -half, -half), d3(half, half, half));
}

TEST(holes_are_closed) {
    assert_int_equal(repaired_to(PICK(cube(1), false, 0, 1, 2, 3, 4), 8).filled_holes, 1);
    assert_int_equal(repaired_to(PICK(cube(1), false, 2, 3, 4, 5), 8).filled_holes, 2);
}

TEST(loose_faces_are_welded_and_repeats_dropped) {
    ens_repaired repaired = repaired_to(PICK(cube(1), true, 0, 1, 2, 3, 4, 5, 2, -4), 8);
    CHECK(repaired.welded_points == 24 && repaired.dropped_faces == 2 && !repaired.filled_holes);
}

TEST(mixed_and_inverted_winding_is_turned_outwards) {
    assert_int_equal(repaired_to(PICK(cube(1), false, -1, 1, 2, -4, 4, 5), 8).reversed_faces, 2);
    assert_int_equal(repaired_to(PICK(cube(1), false, -1, -2, -3, -4, -5, -6), 8).reversed_faces,
                     6);
}

TEST(only_a_closed_inward_shell_within_another_is_a_cavity) {
    ens_mesh nested = merged_meshes(cube(1), cube(0.5));
    assert_int_equal(
        repaired_to(PICK(nested, false, 0, 1, 2, 3, 4, 5, -7, -8, -9, -10, -11, -12), 7).body_count,
        1);
    assert_int_equal(
        repaired_to(PICK(nested, false, -1, -2, -3, -4, -5, -6, 6, 7, 8, 9, 10, 11), 7).body_count,
        1);
    assert_int_equal(
        repaired_to(PICK(nested, false, 0, 1, 2, 3, 4, 5, -7, -8, -9, -10, -11), 9).body_count, 2);
    assert_int_equal(repaired_to(nested, 9).body_count, 2);
}

RUN_TESTS(CASE(holes_are_closed), CASE(loose_faces_are_welded_and_repeats_dropped),
          CASE(mixed_and_inverted_winding_is_turned_outwards),
          CASE(only_a_closed_inward_shell_within_another_is_a_cavity))
