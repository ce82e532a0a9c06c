#include "support/cutting.h"

#include "geometry/measure.h"
#include "geometry/normals.h"
#include "geometry/shapes.h"

static const ens_d3 X = {1, 0, 0}, Y = {0, 1, 0}, Z = {0, 0, 1}, MIDDLE = {0.5, 0.5, 0.5};

static ens_mesh cube(void) { return box_mesh(d3(0, 0, 0), d3(1, 1, 1)); }

static ens_mesh ball(double radius, uint32_t rows) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_sphere(arena, radius, rows, &mesh));
    return mesh;
}

static ens_mesh inside_out(ens_mesh mesh) {
    mesh.attribute_count = 0;
    mesh.points = ens_copy(arena, mesh.points, mesh.point_count, sizeof(ens_v3));
    for (uint32_t p = 0; p < mesh.point_count; p++)
        mesh.points[p].x = -mesh.points[p].x;
    return mesh;
}

// A sheet in the plane x = `x` that comes down as far as y = `depth`.
static ens_mesh stroke_to(double x, double depth) {
    return make_sheet((sheet_shape){d3(x, depth + 1, 0.5), Y, d3(0, 0, 2)});
}

static double internal_area(const ens_mesh *mesh) {
    double area = 0;
    for (uint32_t f = 0; f < mesh->face_count; f++)
        area +=
            ens_mesh_find(mesh, "internal")->labels[f] * d3_length(ens_face_area_vector(mesh, f));
    return area;
}

TEST(a_plane_gives_the_analytic_volumes_and_area) {
    ens_cutter *cutter = cutter_for(cube());
    ens_cut cut = cut_once(cutter, plane_sheet(d3(0.3, 0.5, 0.5), X, 2));
    piece_list pieces = checked_pieces(cutter);
    CHECK(pieces.count == 2);
    CHECK_NEAR(pieces.volumes[1], 0.3, 1e-6);
    CHECK_NEAR(cut.area, 1, 1e-6);
    CHECK_NEAR(d3_distance(cut.centre, d3(0.3, 0.5, 0.5)), 0, 1e-6);
    CHECK_NEAR(internal_area(&pieces.meshes[0]), 1, 1e-6);
}

TEST(blades_through_vertices_and_along_edges_are_ordinary) {
    const struct {
        ens_d3 through, normal;
        uint32_t pieces;
        double smallest;
    } cases[] = {
        {{1, 0, 0}, {1, 1, 1}, 2, 1.0 / 6}, // three vertices
        {{1, 0, 0}, {1, 1, 0}, 2, 0.5},     // two edges
        {{1, 1, 1}, {1, 1, 1}, 1, 1},       // touching a vertex
        {{1, 1, 0}, {1, 1, 0}, 1, 1},       // touching an edge
        {{1, 0, 0}, {1, 0, 0}, 1, 1},       // in a face
        {{0, 0, 0}, {0, 1, 0}, 1, 1},
    };
    for (size_t i = 0; i < 2 * ENS_COUNT(cases); i++) {
        ens_cutter *cutter = cutter_for(cube());
        ens_cut cut =
            cut_once(cutter, plane_sheet(cases[i / 2].through,
                                         d3_scale(cases[i / 2].normal, i % 2 ? -1 : 1), 3));
        piece_list pieces = checked_pieces(cutter);
        assert_int_equal(pieces.count, cases[i / 2].pieces);
        CHECK_NEAR(pieces.volumes[pieces.count - 1], cases[i / 2].smallest, 1e-6);
        CHECK((cut.area > 0) == (pieces.count == 2));
    }
}

TEST(cuts_that_coincide_up_to_rounding_are_one_cut) {
    ens_cutter *cutter = cutter_for(ball(1, 12));
    sheet_shape shape = {{0.21, 0, 0}, {0.2, 2, 0}, {0.1, 0, 2}, 0.05, 12};
    for (int i = 0; i < 6; i++) {
        shape.centre.x += i % 2 ? 2e-7 : -3e-7;
        ens_cut cut = cut_once(cutter, make_sheet(shape));
        CHECK((cut.area > 0) == (i == 0));
        assert_int_equal(checked_pieces(cutter).count, 2);
    }
}

TEST(a_sheet_that_ends_inside_leaves_a_slit_which_a_later_one_finishes) {
    ens_cutter *cutter = cutter_for(cube());
    const double depths[] = {0.6, 0.6, 0.25, 0.4, 0};
    const double wall_areas[] = {0.8, 0.8, 1.5, 1.5, 1};
    for (size_t i = 0; i < ENS_COUNT(depths); i++) {
        cut_once(cutter, stroke_to(0.3, depths[i]));
        piece_list pieces = checked_pieces(cutter);
        assert_int_equal(pieces.count, depths[i] > 0 ? 1 : 2);
        CHECK_NEAR(internal_area(&pieces.meshes[0]), wall_areas[i], 1e-3);
    }
}

TEST(a_cut_across_slits_sets_dice_free) {
    ens_cutter *cutter = cutter_for(cube());
    for (int i = 1; i < 4; i++) {
        cut_once(cutter, stroke_to(0.25 * i, 0.2));
        cut_once(cutter, make_sheet((sheet_shape){d3(0.5, 1.2, 0.25 * i), Y, d3(2, 0, 0)}));
    }
    assert_int_equal(checked_pieces(cutter).count, 1);
    cut_once(cutter, plane_sheet(MIDDLE, Y, 2));
    piece_list pieces = checked_pieces(cutter);
    assert_int_equal(pieces.count, 17);
    CHECK_NEAR(pieces.volumes[16], 0.5 / 16, 1e-5);
}

TEST(a_stab_within_one_face_leaves_a_pocket) {
    ens_cutter *cutter = cutter_for(cube());
    cut_once(cutter, make_sheet((sheet_shape){d3(0.8, 1, 0.55), d3(0, 0.4, 0), d3(0.05, 0, 0.02)}));
    piece_list pieces = checked_pieces(cutter);
    assert_int_equal(pieces.count, 1);
    CHECK_NEAR(internal_area(&pieces.meshes[0]), 2 * 0.4 * 2 * hypot(0.05, 0.02), 1e-3);
    CHECK_NEAR(ens_mesh_area(&pieces.meshes[0]) - internal_area(&pieces.meshes[0]), 6, 1e-5);
}

TEST(a_sheet_cuts_only_where_it_lies) {
    ens_mesh ring = torus_mesh(1, 0.3, 12);
    ens_cutter *cutter = cutter_for(ring);
    cut_once(cutter, plane_sheet(d3(1, 0, 0.01), Z, 0.6));
    assert_int_equal(checked_pieces(cutter).count, 1);
    cut_once(cutter, plane_sheet(d3(-1, 0, 0.01), Z, 0.6));
    assert_int_equal(checked_pieces(cutter).count, 2);
}

TEST(caps_have_holes_and_cavities_stay_with_their_piece) {
    ens_cutter *cutter =
        cutter_for(merged_meshes(box_mesh(d3(-1, -1, -1), d3(1, 1, 1)),
                                 inside_out(box_mesh(d3(-0.5, -0.5, -0.5), d3(0.5, 0.5, 0.5)))));
    cut_once(cutter, plane_sheet(d3(0.75, 0, 0), X, 3));
    piece_list pieces = checked_pieces(cutter);
    assert_int_equal(pieces.count, 2);
    CHECK_NEAR(pieces.volumes[0], 6, 1e-5);
    CHECK_NEAR(cut_once(cutter, plane_sheet(d3(0, 0, 0), X, 3)).area, 3, 1e-5);
    pieces = checked_pieces(cutter);
    assert_int_equal(pieces.count, 3);
    CHECK_NEAR(internal_area(&pieces.meshes[0]), 3, 1e-5);
}

static ens_d3 tube_point(const void *user, double u, double v) {
    (void)user;
    return d3(0.5 + 0.25 * sin(2 * ENS_PI * u), 3 * v - 1, 0.5 + 0.25 * cos(2 * ENS_PI * u));
}

TEST(a_closed_edge_punches_out_a_core) {
    ens_mesh tube;
    CHECK_OK(ens_shape_surface(arena, tube_point, NULL, ENS_WRAP_TUBE, 16, 1, &tube));
    ens_cutter *cutter = cutter_for(cube());
    cut_once(cutter, tube);
    piece_list pieces = checked_pieces(cutter);
    assert_int_equal(pieces.count, 2);
    CHECK_NEAR(pieces.volumes[1], 8 * 0.25 * 0.25 * sin(ENS_PI / 8), 1e-6);
    CHECK_NEAR(ens_mesh_area(&pieces.meshes[0]) + ens_mesh_area(&pieces.meshes[1]) -
                   2 * internal_area(&pieces.meshes[1]),
               6, 1e-5);
}

TEST(overlapping_and_touching_shells_stay_together) {
    ens_mesh skewer = box_mesh(d3(-1, 0.4, 0.4), d3(2, 0.6, 0.6));
    ens_mesh crumb = box_mesh(d3(0.1, 1.001, 0.1), d3(0.2, 1.1, 0.2));
    ens_cutter *cutter = cutter_for(merged_meshes(merged_meshes(cube(), skewer), crumb));
    cut_once(cutter, plane_sheet(d3(0.205, 0, 0), X, 3));
    cut_once(cutter, plane_sheet(d3(0.5, 0, 0), X, 3));
    piece_list pieces = checked_pieces(cutter);
    assert_int_equal(pieces.count, 3);
    CHECK_NEAR(pieces.volumes[2], 0.205 + 1.205 * 0.04 + 0.099 * 0.01, 1e-5);
}

TEST(a_sheet_in_the_seam_between_shells_parts_them) {
    const ens_mesh lids[] = {
        box_mesh(d3(1, 0, 0), d3(1.5, 1, 1)), box_mesh(d3(1, 0.3, 0.3), d3(1.5, 0.6, 0.6)),
        box_mesh(d3(1, -1, -1), d3(1.1, 2, 2)), box_mesh(d3(1.01, 0, 0), d3(1.5, 1, 1))};
    for (size_t k = 0; k < 2 * ENS_COUNT(lids); k++) {
        const ens_trs turn = {{0}, quat_about(d3(1, 2, 3), (double)(k % 2)), {1, 1, 1}};
        const double seam = k / 2 == 3 ? 1.005 : 1;
        const ens_mesh short_of_it =
            make_sheet((sheet_shape){{seam, -1.5, 0}, {0, 2, 0}, {0, 0, 3}});
        ens_cutter *cutter = cutter_for(moved_mesh(merged_meshes(cube(), lids[k / 2]), turn));
        cut_once(cutter, moved_mesh(short_of_it, turn));
        assert_int_equal(ens_cutter_piece_count(cutter), 1);
        cut_once(cutter, moved_mesh(plane_sheet(d3(seam, 0, 0), X, 4), turn));
        const piece_list pieces = checked_pieces(cutter);
        assert_int_equal(pieces.count, 2);
        CHECK_NEAR(pieces.volumes[0], 1, 1e-5);
    }
}

TEST(dice_from_one_call_match_dice_from_many) {
    ens_mesh sheets[12];
    ens_cut cuts[12];
    for (int i = 0; i < 12; i++) {
        ens_d3 normal = i < 4 ? X : i < 8 ? Y : Z;
        sheets[i] = plane_sheet(d3_scale(normal, 0.2 * (i % 4 + 1)), normal, 3);
    }
    ens_cutter *together = cutter_for(cube()), *apart = cutter_for(cube());
    CHECK_OK(ens_cutter_cut(together, sheets, 12, cuts));
    for (int i = 0; i < 12; i++)
        CHECK_NEAR(cut_once(apart, sheets[i]).area, cuts[i].area, 1e-4);
    for (int i = 0; i < 2; i++) {
        piece_list pieces = checked_pieces(i ? together : apart);
        assert_int_equal(pieces.count, 125);
        CHECK_NEAR(pieces.volumes[0], 0.008, 1e-6);
        CHECK_NEAR(pieces.volumes[124], 0.008, 1e-6);
    }
}

TEST(faces_that_the_sheet_misses_stay_whole) {
    ens_cutter *cutter = cutter_for(ball(1, 8));
    cut_once(cutter, plane_sheet(d3(0, 0.1, 0), Y, 2));
    piece_list pieces = checked_pieces(cutter);
    uint32_t quads = 0;
    for (uint32_t i = 0; i < pieces.count; i++)
        for (uint32_t f = 0; f < pieces.meshes[i].face_count; f++)
            quads += ens_face_size(&pieces.meshes[i], f) == 4;
    assert_int_equal(quads, 5 * 16); // six rings of them, less the one that was cut
}

static void check_fields_at(const ens_mesh *mesh, uint32_t point) {
    ens_v3 at = mesh->points[point];
    ens_v3 gap = v3_min(at, v3_sub(v3(1, 1, 1), at));
    float depth = fminf(gap.x, fminf(gap.y, gap.z));
    CHECK_NEAR(ens_mesh_find(mesh, "surface_distance")->values[point], depth, 1e-5);
    CHECK_NEAR(ens_mesh_find(mesh, "centroid_distance")->values[point],
               d3_distance(to_d3(at), MIDDLE), 1e-6);
    CHECK(ens_mesh_find(mesh, "rest_y")->values[point] == at.y);
    if (depth == 0)
        CHECK_NEAR(ens_mesh_find(mesh, "ramp")->values[point], at.x + 2 * at.y, 1e-5);
}

TEST(attributes_are_interpolated_and_cut_faces_get_their_own) {
    ens_mesh food = cube();
    CHECK_OK(ens_mesh_compute_normals(arena, &food, ENS_CREASE_ANGLE));
    float *ramp = ens_mesh_add_values(arena, &food, "ramp", ENS_ON_POINTS, ENS_ROLE_VALUE, 1);
    for (uint32_t p = 0; p < 8; p++)
        ramp[p] = food.points[p].x + 2 * food.points[p].y;
    ens_cutter *cutter = cutter_for(food);
    cut_once(cutter, plane_sheet(MIDDLE, d3(1, 0.3, 0.2), 2));
    cut_once(cutter, plane_sheet(MIDDLE, d3(0.1, 1, 0.4), 2));
    const ens_mesh *mesh = &checked_pieces(cutter).meshes[0];
    for (uint32_t p = 0; p < mesh->point_count; p++)
        check_fields_at(mesh, p);
    const ens_v3 *normals = (const ens_v3 *)ens_mesh_find(mesh, ENS_NORMAL)->values;
    const float *uv = ens_mesh_find(mesh, ENS_UV)->values;
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        CHECK(ens_mesh_find(mesh, ENS_MATERIAL)->labels[f] ==
              ens_mesh_find(mesh, "internal")->labels[f]);
        ens_d3 flat = d3_unit(ens_face_area_vector(mesh, f));
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++) {
            CHECK(d3_dot(to_d3(normals[c]), flat) > 0.999);
            CHECK_BETWEEN(uv[2 * c], -1e-6, 1 + 1e-6);
            if (flat.z > 0.999) // the box's own UVs there are x and y
                CHECK_NEAR(uv[2 * c + 1], mesh->points[mesh->corner_point[c]].y, 1e-5);
        }
    }
}

static double smallest_angle(const ens_mesh *mesh, uint32_t face) {
    double smallest = ENS_PI;
    const uint32_t *points = mesh->corner_point + mesh->face_start[face];
    for (int k = 0; k < 3; k++) {
        ens_v3 at = mesh->points[points[k]];
        ens_v3 a = v3_unit(v3_sub(mesh->points[points[(k + 1) % 3]], at)),
               b = v3_unit(v3_sub(mesh->points[points[(k + 2) % 3]], at));
        smallest = fmin(smallest, acos((double)v3_dot(a, b)));
    }
    return smallest * 180 / ENS_PI;
}

TEST(cut_faces_are_well_shaped_and_reach_the_middle) {
    ens_cutter *cutter = cutter_for(ball(1, 16));
    cut_once(cutter, plane_sheet(d3(0, 0, 0), d3(1, 0.37, 0.21), 2));
    const ens_mesh *mesh = &checked_pieces(cutter).meshes[0];
    double good_area = 0, deepest = 0;
    for (uint32_t f = 0; f < mesh->face_count; f++)
        if (ens_mesh_find(mesh, "internal")->labels[f] && smallest_angle(mesh, f) > 20)
            good_area += d3_length(ens_face_area_vector(mesh, f));
    for (uint32_t p = 0; p < mesh->point_count; p++)
        deepest = fmax(deepest, ens_mesh_find(mesh, "surface_distance")->values[p]);
    CHECK_BETWEEN(good_area / internal_area(mesh), 0.97, 1.0001);
    CHECK_BETWEEN(deepest, 0.88, 1);
}

TEST(the_pieces_do_not_depend_on_the_threads) {
    ens_mesh sheets[10];
    ens_cut cuts[10];
    for (int i = 0; i < 10; i++)
        sheets[i] = make_sheet((sheet_shape){d3_scale(i < 5 ? X : Y, 0.3 * (i % 5 - 2)),
                                             d3_scale(i < 5 ? Y : X, 2), d3(0, 0, 2), 0.04, 9});
    piece_list results[2];
    for (int run = 0; run < 2; run++) {
        use_threads(run ? 7 : 1);
        ens_cutter *cutter = cutter_for(ball(1, 20));
        CHECK_OK(ens_cutter_cut(cutter, sheets, 10, cuts));
        results[run] = checked_pieces(cutter);
    }
    assert_int_equal(results[0].count, results[1].count);
    for (uint32_t i = 0; i < results[0].count; i++) {
        const ens_mesh *a = &results[0].meshes[i], *b = &results[1].meshes[i];
        assert_int_equal(a->corner_count, b->corner_count);
        assert_memory_equal(a->points, b->points, a->point_count * sizeof(ens_v3));
        assert_memory_equal(a->corner_point, b->corner_point, a->corner_count * sizeof(uint32_t));
    }
}

TEST(one_piece_can_be_cut_alone) {
    ens_cutter *cutter = cutter_for(cube());
    cut_once(cutter, plane_sheet(MIDDLE, X, 2));
    ens_mesh across = plane_sheet(MIDDLE, Y, 2);
    ens_cut cut;
    CHECK_OK(ens_cutter_cut_piece(cutter, 2, &across, 1, &cut));
    CHECK_NEAR(cut.area, 0.5, 1e-5);
    CHECK(checked_pieces(cutter).count == 3 && !ens_cutter_piece(cutter, 1)->replaced);
    const ens_cut_piece *quarter = ens_cutter_piece(cutter, 3);
    double areas[2] = {0};
    for (uint32_t f = 0; f < quarter->mesh.face_count; f++)
        if (quarter->face_sheets[f] != ENS_NONE)
            areas[quarter->face_sheets[f]] += d3_length(ens_face_area_vector(&quarter->mesh, f));
    CHECK_NEAR(areas[0], 0.5, 1e-5);
    CHECK_NEAR(areas[1], 0.5, 1e-5);
}

TEST(a_kerf_takes_away_its_own_thickness) {
    ens_mesh food = cube();
    ens_cutter *cutter;
    CHECK_OK(ens_cutter_create(context, arena, &(ens_cutter_setup){"Food", &food, 0, NAN, 0.1},
                               &cutter));
    cut_once(cutter, stroke_to(0.3, 0.5));
    assert_int_equal(ens_cutter_piece_count(cutter), 2);
    CHECK_NEAR(ens_mesh_solid(&ens_cutter_piece(cutter, 1)->mesh).volume, 0.95, 1e-5);
    CHECK_NEAR(cut_once(cutter, stroke_to(0.3, 0)).area, 0.5, 1e-3);
    assert_int_equal(ens_cutter_piece_count(cutter), 4);
    for (uint32_t i = 2; i < 4; i++) {
        const ens_mesh *mesh = &ens_cutter_piece(cutter, i)->mesh;
        CHECK(mesh_is_closed(mesh));
        CHECK_NEAR(ens_mesh_solid(mesh).volume, ens_mesh_solid(mesh).centroid.x < 0.3 ? 0.25 : 0.65,
                   1e-5);
    }
}

TEST(food_with_no_volume_is_refused) {
    ens_mesh card = plane_sheet(MIDDLE, Y, 1);
    ens_cutter *cutter;
    CHECK_FAILS(
        ens_cutter_create(context, arena, &(ens_cutter_setup){"Card", &card, 0, NAN}, &cutter),
        ENSUE_BAD_INPUT, "Card has no volume");
}

TEST(a_closed_sheet_inside_takes_out_a_core) {
    const ens_mesh stone = box_mesh(d3(0.25, 0.25, 0.25), d3(0.75, 0.75, 0.75));
    const ens_mesh sheets[] = {stone,
                               inside_out(box_mesh(d3(-0.75, 0.25, 0.25), d3(-0.25, 0.75, 0.75)))};
    for (size_t i = 0; i < ENS_COUNT(sheets); i++) {
        ens_cutter *cutter = cutter_for(cube());
        CHECK_NEAR(cut_once(cutter, sheets[i]).area, 1.5, 1e-6);
        piece_list pieces = checked_pieces(cutter);
        CHECK(pieces.count == 2);
        CHECK_NEAR(pieces.volumes[1], 0.125, 1e-6);
        cut_once(cutter, plane_sheet(MIDDLE, X, 2));
        CHECK(checked_pieces(cutter).count == 4);
    }
    ens_cutter *cutter = cutter_for(cube());
    const ens_mesh together[] = {stone, stone, plane_sheet(MIDDLE, X, 2)};
    ens_cut cuts[ENS_COUNT(together)];
    CHECK_OK(ens_cutter_cut(cutter, together, ENS_COUNT(together), cuts));
    CHECK(checked_pieces(cutter).count == 4);
    CHECK(cut_once(cutter, box_mesh(d3(-2, 0.3, 0.3), d3(-1, 0.6, 0.6))).area == 0);
}

static ens_d3 spindle_point(const void *user, double u, double v) {
    (void)user;
    const double height = 2 * v - 1, radius = 1 - fabs(height), angle = 2 * ENS_PI * u;
    return d3(radius * cos(angle), height, -radius * sin(angle));
}

TEST(a_blade_through_the_poles_of_a_fine_spindle_halves_it) {
    enum { SIDES = 2000 };
    ens_mesh spindle;
    CHECK_OK(ens_shape_surface(arena, spindle_point, NULL, ENS_WRAP_SPHERE, SIDES, 2, &spindle));
    ens_cutter *cutter = cutter_for(spindle);
    cut_once(cutter, plane_sheet(d3(0, 0, 0), Z, 2));
    piece_list pieces = checked_pieces(cutter);
    CHECK(pieces.count == 2);
    CHECK_NEAR(pieces.volumes[1], ENS_PI / 3, 1e-4);
}

RUN_TESTS(CASE(a_closed_sheet_inside_takes_out_a_core),
          CASE(a_blade_through_the_poles_of_a_fine_spindle_halves_it),
          CASE(a_plane_gives_the_analytic_volumes_and_area),
          CASE(blades_through_vertices_and_along_edges_are_ordinary),
          CASE(cuts_that_coincide_up_to_rounding_are_one_cut),
          CASE(a_sheet_that_ends_inside_leaves_a_slit_which_a_later_one_finishes),
          CASE(a_cut_across_slits_sets_dice_free), CASE(a_stab_within_one_face_leaves_a_pocket),
          CASE(a_sheet_cuts_only_where_it_lies),
          CASE(caps_have_holes_and_cavities_stay_with_their_piece),
          CASE(a_closed_edge_punches_out_a_core),
          CASE(overlapping_and_touching_shells_stay_together),
          CASE(a_sheet_in_the_seam_between_shells_parts_them),
          CASE(dice_from_one_call_match_dice_from_many),
          CASE(faces_that_the_sheet_misses_stay_whole),
          CASE(attributes_are_interpolated_and_cut_faces_get_their_own),
          CASE(cut_faces_are_well_shaped_and_reach_the_middle),
          CASE(the_pieces_do_not_depend_on_the_threads), CASE(one_piece_can_be_cut_alone),
          CASE(a_kerf_takes_away_its_own_thickness), CASE(food_with_no_volume_is_refused))
