// Subdivided pieces, and the labelling of edited ones.
#include "effects/chop/food.h"
#include "effects/chop/inside/uncut.h"
#include "geometry/measure.h"
#include "geometry/normals.h"
#include "geometry/shapes.h"
#include "geometry/subdivision/subdivision.h"
#include "geometry/topology.h"
#include "support/sliced.h"

// The farthest that any point of a cut face, rim included, is from every other piece.
static double widest_gap(test_pieces pieces) {
    ens_bvh *trees = ENS_NEW(arena, ens_bvh, pieces.count);
    CHECK(trees);
    for (size_t k = 0; k < pieces.count; k++)
        trees[k] = tree_of(&pieces.at[k]);
    double widest = 0;
    for (size_t k = 0; k < pieces.count; k++) {
        const ens_mesh *mesh = &pieces.at[k];
        bool *seen = ENS_NEW(arena, bool, mesh->point_count);
        CHECK(seen);
        for (uint32_t f = 0; f < mesh->face_count; f++)
            for (uint32_t c = mesh->face_start[f];
                 is_internal(mesh, f) && c < mesh->face_start[f + 1]; c++) {
                const uint32_t p = mesh->corner_point[c];
                ens_hit hit = {.distance = 0.1f};
                for (size_t other = 0; other < pieces.count && !seen[p]; other++)
                    if (other != k)
                        ens_bvh_closest(&trees[other], mesh->points[p], hit.distance, &hit);
                widest = seen[p] ? widest : fmax(widest, hit.distance);
                seen[p] = true;
            }
    }
    return widest;
}

// The share of the cut faces' area that has folded over, to face away from its neighbours.
static double folded_share(const ens_mesh *mesh) {
    const uint32_t *twins = ens_corner_twins(arena, mesh), *faces = ens_corner_faces(arena, mesh);
    CHECK(twins && faces);
    double folded = 0, total = 0;
    for (uint32_t c = 0; c < mesh->corner_count; c++) {
        if (!is_internal(mesh, faces[c]) || !is_internal(mesh, faces[twins[c]]))
            continue;
        const ens_d3 own = ens_face_area_vector(mesh, faces[c]);
        const ens_d3 other = ens_face_area_vector(mesh, faces[twins[c]]);
        total += d3_length(own);
        if (d3_dot(d3_unit(own), d3_unit(other)) < -0.99)
            folded += fmin(d3_length(own), d3_length(other));
    }
    return folded / total;
}

static test_pieces check_subdivided(ens_mesh food, ens_mesh sheets, double gap) {
    const test_pieces coarse = slice(food, sheets, FLAGS("detail", "0.2")).pieces;
    const test_pieces fine =
        slice(food, sheets, FLAGS("detail", "0.2", "subdivide-pieces", "2")).pieces;
    CHECK(fine.count == coarse.count && fine.count > 1);
    double volume = 0;
    for (size_t k = 0; k < fine.count; k++) {
        CHECK(mesh_is_closed(&fine.at[k]));
        CHECK(fine.at[k].face_count >= 12 * coarse.at[k].face_count);
        CHECK(ens_mesh_solid(&fine.at[k]).volume > 0);
        CHECK_BETWEEN(folded_share(&fine.at[k]), 0, 0);
        volume += ens_mesh_solid(&fine.at[k]).volume;
    }
    CHECK_BETWEEN(volume / ens_mesh_solid(&food).volume, 0.93, 1);
    CHECK_BETWEEN(widest_gap(fine), 0, gap);
    return fine;
}

TEST(halves_keep_a_flat_face_a_sharp_rim_and_a_smooth_skin) {
    const test_pieces halves =
        check_subdivided(ball(10), plane_sheet(d3(0.2, 0, 0), d3(1, 0, 0), 2), 1e-6);
    for (const ens_mesh *mesh = halves.at; mesh < halves.at + halves.count; mesh++) {
        const uint32_t *twins = ens_corner_twins(arena, mesh),
                       *faces = ens_corner_faces(arena, mesh);
        CHECK(twins && faces);
        for (uint32_t c = 0; c < mesh->corner_count; c++) {
            const uint32_t own = faces[c], other = faces[twins[c]];
            const double cosine = d3_dot(d3_unit(ens_face_area_vector(mesh, own)),
                                         d3_unit(ens_face_area_vector(mesh, other)));
            if (is_internal(mesh, own))
                CHECK_NEAR(mesh->points[mesh->corner_point[c]].x, 0.2, 1e-6);
            if (is_internal(mesh, own) != is_internal(mesh, other))
                CHECK_BETWEEN(cosine, -0.6, 0.6);
            else if (!is_internal(mesh, own))
                CHECK_BETWEEN(cosine, cos(ENS_PI / 10), 1 + 1e-9); // as the ball's own facets
        }
    }
}

TEST(dice_stay_together_where_their_rims_meet) {
    CHECK(check_subdivided(ball(10), dicing_sheets(2, 1), 1e-5).count == 27);
}

TEST(the_skin_is_shaded_smoothly_across_the_rims) {
    ens_mesh food = ball(10);
    CHECK_OK(ens_mesh_compute_normals(arena, &food, ENS_PI));
    const test_pieces dice =
        slice(food, dicing_sheets(2, 1), FLAGS("detail", "0.2", "subdivide-pieces", "1")).pieces;
    for (const ens_mesh *mesh = dice.at; mesh < dice.at + dice.count; mesh++) {
        const ens_attribute *normals = ens_mesh_find(mesh, ENS_NORMAL);
        for (uint32_t f = 0; f < mesh->face_count; f++)
            for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++) {
                const ens_v3 normal =
                    ((const ens_v3 *)normals->values)[ens_element_at(mesh, normals, f, c)];
                const ens_d3 meant = is_internal(mesh, f)
                                         ? ens_face_area_vector(mesh, f)
                                         : to_d3(mesh->points[mesh->corner_point[c]]);
                CHECK_NEAR(d3_dot(to_d3(normal), d3_unit(meant)), 1, 0.003);
            }
    }
}

// Only one half is cut again, so the other's rim lacks the points where the three pieces meet.
TEST(pieces_stay_together_where_a_cut_ends_on_another) {
    ens_cutter *cutter = cutter_for(ball(8));
    const ens_mesh second = plane_sheet(d3(0, 0.23, 0), d3(0.1, 1, 0.1), 2);
    ens_cut cut;
    cut_once(cutter, plane_sheet(d3(0.1, 0, 0), d3(1, 0.1, 0), 2));
    CHECK_OK(ens_cutter_cut_piece(cutter, 1, &second, 1, &cut));
    ens_food food = {.cutter = cutter};
    for (uint32_t k = 0; k < ens_cutter_piece_count(cutter); k++)
        CHECK_OK(
            ENS_PUSH(arena, food.pieces, (ens_piece){.mesh = ens_cutter_piece(cutter, k)->mesh}));
    CHECK_OK(ens_chop_crease(&(ens_chop){context, arena}, &food));
    test_pieces fine = {0};
    for (uint32_t k = 2; k < food.pieces.count; k++) {
        ens_mesh mesh;
        CHECK_OK(ens_mesh_subdivide(context, arena, &food.pieces.at[k].mesh, 2, "piece", &mesh));
        CHECK_OK(ENS_PUSH(arena, fine, mesh));
    }
    CHECK(fine.count == 3);
    CHECK_BETWEEN(widest_gap(fine), 0, 1e-5);
}

TEST(cuts_that_meet_at_a_shallow_angle_stay_flat) {
    check_subdivided(ball(10),
                     merged_meshes(plane_sheet(d3(0.1, 0, 0), d3(1, 0, 0), 2),
                                   plane_sheet(d3(0.1, 0, 0), d3(1, 0.25, 0.1), 2)),
                     1e-5);
}

TEST(a_rippled_cut_and_a_ring_subdivide_without_gaps_or_folds) {
    check_subdivided(
        ball(10), make_sheet((sheet_shape){{0, 0.2, 0}, {1.5, 0, 0}, {0, 0, 1.5}, 0.08, 24}), 2e-3);
    ens_mesh ring = torus_mesh(1, 0.5, 16);
    check_subdivided(ring, plane_sheet(d3(0, 0.1, 0), d3(0.3, 1, 0), 3), 1e-5);
}

TEST(a_slit_stays_shut_and_keeps_its_depth) {
    const ens_mesh sheet = make_sheet((sheet_shape){{0.2, 1.1, 0}, {0, 1, 0}, {0, 0, 2}});
    const test_pieces whole =
        slice(ball(10), sheet, FLAGS("detail", "0.2", "subdivide-pieces", "2")).pieces;
    const ens_mesh *mesh = &whole.at[0];
    CHECK(whole.count == 1 && mesh_is_closed(mesh));
    double lowest = INFINITY, areas[2] = {0};
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        if (!is_internal(mesh, f))
            continue;
        const double area = ens_face_area_vector(mesh, f).x;
        areas[area > 0] += fabs(area);
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++) {
            CHECK_NEAR(mesh->points[mesh->corner_point[c]].x, 0.2, 1e-6);
            lowest = fmin(lowest, mesh->points[mesh->corner_point[c]].y);
        }
    }
    CHECK_NEAR(lowest, 0.1, 1e-4); // the cutter rounds a sheet's border to its grid
    CHECK_NEAR(areas[0], areas[1], 1e-5);
    CHECK_NEAR(areas[0], 1.31, 0.06); // the segment of a circle of radius 0.98 above 0.1
}

// ---- Labelling

typedef ens_d3 (*edit_fn)(ens_d3 point);

static ens_d3 untouched(ens_d3 p) { return p; }
static ens_d3 shrunk(ens_d3 p) { return d3_scale(p, 0.94); }
static ens_d3 swollen(ens_d3 p) { return d3_mul(p, d3(1.3, 1.1, 1)); }
static ens_d3 dented(ens_d3 p) {
    return d3_scale(p, 1 - 0.1 * ens_smoothstep(0.7, 0, d3_distance(p, d3(-1, 0, 0))));
}

// Reshapes the pieces, takes away all that they carry, and has them labelled again.
static void check_relabelled(ens_mesh sheets, edit_fn edit) {
    const test_pieces cut = slice(ball(16), sheets, FLAGS("detail", "0.15")).pieces;
    ens_food food = {.mover.rest = ball(16)};
    for (int k = 0; k < 2; k++)
        CHECK_OK(ENS_PUSH(arena, food.materials, &ens_plain_material));
    for (size_t k = 0; k < cut.count; k++) {
        ens_mesh bare;
        CHECK_OK(ens_mesh_copy(arena, &cut.at[k], &bare));
        bare.attribute_count = bare.edge_count = 0;
        for (uint32_t p = 0; p < bare.point_count; p++)
            bare.points[p] = to_v3(edit(to_d3(bare.points[p])));
        CHECK_OK(ENS_PUSH(arena, food.pieces, (ens_piece){.mesh = bare}));
    }
    CHECK_OK(ens_chop_relabel(&(ens_chop){context, arena}, &food));
    for (size_t k = 0; k < cut.count; k++) {
        const ens_mesh *mesh = &food.pieces.at[k].mesh;
        for (uint32_t f = 0; f < mesh->face_count; f++) {
            CHECK(is_internal(mesh, f) == is_internal(&cut.at[k], f));
            CHECK(ens_mesh_find(mesh, ENS_MATERIAL)->labels[f] == is_internal(mesh, f));
        }
        for (uint32_t p = 0; p < mesh->point_count; p++) {
            const double radius = v3_length(mesh->points[p]);
            CHECK_NEAR(ens_mesh_find(mesh, "centroid_distance")->values[p], radius, 1e-5);
            CHECK_NEAR(ens_mesh_find(mesh, "surface_distance")->values[p], fabs(1 - radius), 0.011);
            CHECK(ens_mesh_find(mesh, "rest_y")->values[p] == mesh->points[p].y);
        }
        CHECK(mesh->edge_count == cut.at[k].edge_count && ens_mesh_find(mesh, ENS_CREASE));
    }
}

TEST(distances_tell_inside_from_outside_on_reshaped_pieces) {
    const edit_fn edits[] = {untouched, shrunk, swollen, dented};
    for (size_t k = 0; k < ENS_COUNT(edits); k++)
        check_relabelled(dicing_sheets(1, 1), edits[k]);
}

TEST(a_shallow_slice_is_not_taken_for_skin) {
    check_relabelled(plane_sheet(d3(0, 0.92, 0), d3(0.1, 1, 0), 2), untouched);
    check_relabelled(plane_sheet(d3(0, 0.92, 0), d3(0.1, 1, 0), 2), dented);
}

RUN_TESTS(CASE(halves_keep_a_flat_face_a_sharp_rim_and_a_smooth_skin),
          CASE(dice_stay_together_where_their_rims_meet),
          CASE(the_skin_is_shaded_smoothly_across_the_rims),
          CASE(pieces_stay_together_where_a_cut_ends_on_another),
          CASE(cuts_that_meet_at_a_shallow_angle_stay_flat),
          CASE(a_rippled_cut_and_a_ring_subdivide_without_gaps_or_folds),
          CASE(distances_tell_inside_from_outside_on_reshaped_pieces),
          CASE(a_shallow_slice_is_not_taken_for_skin), CASE(a_slit_stays_shut_and_keeps_its_depth))
