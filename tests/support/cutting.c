#include "support/cutting.h"

#include "geometry/combine.h"
#include "geometry/shapes.h"
#include "geometry/triangulate.h"

static ens_d3 sheet_point(const void *user, double u, double v) {
    const sheet_shape *shape = user;
    ens_d3 flat = d3_madd(d3_madd(shape->centre, shape->u, 2 * u - 1), shape->v, 2 * v - 1);
    return d3_madd(flat, d3_unit(d3_cross(shape->u, shape->v)),
                   shape->ripple * sin(9 * u + 0.3) * cos(7 * v + 0.2));
}

ens_mesh make_sheet(sheet_shape shape) {
    ens_mesh sheet;
    uint32_t cells = shape.cells ? shape.cells : 1;
    CHECK_OK(ens_shape_surface(arena, sheet_point, &shape, ENS_WRAP_SHEET, cells, cells, &sheet));
    return sheet;
}

ens_mesh plane_sheet(ens_d3 through, ens_d3 normal, double reach) {
    ens_d3 u = d3_scale(d3_perpendicular(normal), reach);
    return make_sheet((sheet_shape){through, u, d3_cross(d3_unit(normal), u)});
}

ens_mesh moved_mesh(ens_mesh mesh, ens_trs trs) {
    ens_affine transform = affine_from_trs(trs);
    CHECK_OK(ens_mesh_transform(arena, &mesh, &transform, &mesh));
    return mesh;
}

ens_mesh box_mesh(ens_d3 low, ens_d3 high) {
    ens_mesh box;
    CHECK_OK(ens_shape_box(arena, d3_sub(high, low), &box));
    return moved_mesh(box, (ens_trs){d3_lerp(low, high, 0.5), quat_identity(), {1, 1, 1}});
}

ens_mesh merged_meshes(ens_mesh a, ens_mesh b) {
    ens_mesh merged;
    CHECK_OK(ens_mesh_merge(arena, (ens_mesh[]){a, b}, 2, &merged));
    return merged;
}

ens_cutter *cutter_for(ens_mesh food) {
    ens_cutter *cutter;
    ens_cutter_setup setup = {"Food", ens_copy(arena, &food, 1, sizeof food), 1, NAN};
    CHECK_OK(ens_cutter_create(context, arena, &setup, &cutter));
    return cutter;
}

ens_cut cut_once(ens_cutter *cutter, ens_mesh sheet) {
    ens_cut cut;
    CHECK_OK(ens_cutter_cut(cutter, &sheet, 1, &cut));
    return cut;
}

static void check_edges_have_length(const ens_mesh *mesh) {
    for (uint32_t f = 0; f < mesh->face_count; f++)
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++)
            CHECK(!v3_equal(mesh->points[mesh->corner_point[c]],
                            mesh->points[mesh->corner_point[ens_next_corner(mesh, f, c)]]));
}

double mesh_volume(const ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    ens_triangles triangles;
    CHECK_OK(ens_triangulate(&scratch, mesh, &triangles));
    double volume = 0;
    for (uint32_t t = 0; t < triangles.count; t++) {
        ens_d3 p[3];
        for (int k = 0; k < 3; k++)
            p[k] = d3_sub(to_d3(mesh->points[triangles.points[t][k]]),
                          to_d3(mesh->points[mesh->corner_point[0]]));
        volume += d3_dot(p[0], d3_cross(p[1], p[2])) / 6;
    }
    return volume;
}

piece_list checked_pieces(const ens_cutter *cutter) {
    uint32_t total = ens_cutter_piece_count(cutter);
    piece_list list = {0, ENS_NEW(arena, ens_mesh, total), ENS_NEW(arena, double, total)};
    for (uint32_t i = 0; i < total; i++) {
        const ens_cut_piece *piece = ens_cutter_piece(cutter, i);
        if (piece->replaced)
            continue;
        CHECK(mesh_is_closed(&piece->mesh));
        check_edges_have_length(&piece->mesh);
        double volume = mesh_volume(&piece->mesh);
        CHECK(volume > 0);
        uint32_t place = list.count++;
        for (; place > 0 && list.volumes[place - 1] < volume; place--) {
            list.volumes[place] = list.volumes[place - 1];
            list.meshes[place] = list.meshes[place - 1];
        }
        list.volumes[place] = volume;
        list.meshes[place] = piece->mesh;
        list.volume += volume;
    }
    CHECK_NEAR(list.volume / mesh_volume(&ens_cutter_piece(cutter, 0)->mesh), 1, 1e-4);
    return list;
}
