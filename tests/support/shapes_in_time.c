#include "support/shapes_in_time.h"

#include "geometry/measure.h"
#include "support/check.h"

ens_d3 test_rest_point(const ens_mesh *piece, uint32_t point) {
    return d3(ens_mesh_find(piece, "rest_x")->values[point],
              ens_mesh_find(piece, "rest_y")->values[point],
              ens_mesh_find(piece, "rest_z")->values[point]);
}

ens_d3 test_point_from(const ens_mesh *piece, ens_d3 rest) {
    uint32_t best = 0;
    for (uint32_t p = 1; p < piece->point_count; p++)
        if (d3_distance(test_rest_point(piece, p), rest) <
            d3_distance(test_rest_point(piece, best), rest))
            best = p;
    return to_d3(piece->points[best]);
}

test_pieces test_check_solid(const ens_scene *result, double time, size_t count, double volume,
                             double tolerance) {
    const test_pieces pieces = test_pieces_at(result, time);
    CHECK_NEAR((double)pieces.count, (double)count, 0);
    double total = 0;
    for (size_t k = 0; k < count; k++) {
        CHECK(mesh_is_closed(&pieces.at[k]));
        CHECK(ens_mesh_solid(&pieces.at[k]).volume > 0);
        total += ens_mesh_solid(&pieces.at[k]).volume;
    }
    CHECK_NEAR(total / volume, 1, tolerance);
    return pieces;
}

double test_normal_error(const ens_mesh *mesh) {
    const ens_attribute *normals = ens_mesh_find(mesh, ENS_NORMAL);
    CHECK(normals);
    const double sliver = 1e-5 * ens_mesh_area(mesh);
    double least = 1;
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        const ens_d3 face = ens_face_area_vector(mesh, f);
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++) {
            const ens_v3 own = ((ens_v3 *)normals->values)[ens_element_at(mesh, normals, f, c)];
            if (d3_length(face) > sliver)
                least = fmin(least, d3_dot(to_d3(own), d3_unit(face)));
        }
    }
    return acos(least);
}

static double farthest_move(const ens_mesh *before, const ens_mesh *after) {
    if (before->face_start != after->face_start)
        return v3_distance(ens_mesh_box(before).low, ens_mesh_box(after).low);
    double farthest = 0;
    for (uint32_t p = 0; p < after->point_count; p++)
        farthest = fmax(farthest, v3_distance(before->points[p], after->points[p]));
    return farthest;
}

double test_top_speed(const ens_scene *result, size_t number, double from, double to) {
    const double step = 1e-3;
    double farthest = 0;
    ens_mesh before = {0};
    for (int k = 0; from + k * step <= to; k++) {
        const test_pieces pieces = test_pieces_at(result, from + k * step);
        CHECK(number < pieces.count);
        if (k)
            farthest = fmax(farthest, farthest_move(&before, &pieces.at[number]));
        before = pieces.at[number];
    }
    return farthest / step;
}
