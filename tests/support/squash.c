#include "support/squash.h"

#include "geometry/combine.h"
#include "geometry/topology.h"

static ens_v3 cube_point(uint32_t cells, uint32_t side, uint32_t i, uint32_t j) {
    const uint32_t steps[3] = {side % 2 * cells, side % 2 ? i : j, side % 2 ? j : i};
    double at[3];
    for (uint32_t k = 0; k < 3; k++)
        at[(side / 2 + k) % 3] = tan((2.0 * steps[k] / cells - 1) * ENS_PI / 4);
    return to_v3(d3_unit(d3(at[0], at[1], at[2])));
}

ens_mesh quad_ball(uint32_t cells, ens_d3 radii, ens_d3 centre) {
    const uint32_t faces = 6 * cells * cells;
    ens_mesh mesh;
    CHECK_OK(ens_mesh_create(arena, 4 * faces, faces, 4 * faces, &mesh));
    for (uint32_t c = 0; c < 4 * faces; c++) {
        const uint32_t face = c / 4, i = face % cells, j = face / cells % cells;
        mesh.points[c] = cube_point(cells, face / cells / cells, i + (c % 4 == 1 || c % 4 == 2),
                                    j + (c % 4 >= 2));
        mesh.face_start[face + 1] = 4 * (face + 1);
    }
    const uint32_t *first = ens_coincident_points(arena, mesh.points, 4 * faces);
    mesh.point_count = 0;
    for (uint32_t c = 0; c < 4 * faces; c++) {
        mesh.corner_point[c] = first[c] == c ? mesh.point_count++ : mesh.corner_point[first[c]];
        if (first[c] == c)
            mesh.points[mesh.corner_point[c]] =
                to_v3(d3_add(d3_mul(to_d3(mesh.points[c]), radii), centre));
    }
    return mesh;
}

ens_mesh merged(ens_mesh a, ens_mesh b) {
    ens_mesh both;
    CHECK_OK(ens_mesh_merge(arena, (const ens_mesh[]){a, b}, 2, &both));
    return both;
}

ens_mesh turned_inside_out(ens_mesh mesh) {
    const uint32_t *corners = mesh.corner_point;
    mesh.corner_point = ENS_NEW(arena, uint32_t, mesh.corner_count);
    for (uint32_t f = 0; f < mesh.face_count; f++)
        for (uint32_t c = mesh.face_start[f]; c < mesh.face_start[f + 1]; c++)
            mesh.corner_point[c] = corners[mesh.face_start[f] + mesh.face_start[f + 1] - 1 - c];
    return mesh;
}

static void destroy_collider(void *collider) { ensue_collider_destroy(collider); }
static void destroy_contact(void *contact) { ensue_contact_destroy(contact); }

ensue_collider *own_collider(ensue_collider *collider) {
    CHECK_OK(ens_arena_defer(arena, destroy_collider, collider));
    return collider;
}

ensue_collider *mesh_collider(ens_mesh mesh) {
    const ensue_mesh exported = ens_mesh_export(&mesh);
    ensue_collider *collider;
    CHECK_OK(ensue_collider_create_mesh(context, &exported, &collider));
    return own_collider(collider);
}

ensue_collider *shape_collider(ensue_shape shape, ens_d3 radii, ens_d3 centre) {
    ensue_collider *collider;
    CHECK_OK(ensue_collider_create_shape(context, shape, &collider));
    place_collider(collider, radii, centre);
    return own_collider(collider);
}

void place_collider(ensue_collider *collider, ens_d3 scale, ens_d3 centre) {
    const double matrix[16] = {
        [0] = scale.x, [5] = scale.y, [10] = scale.z, [12] = centre.x, centre.y, centre.z, 1};
    CHECK_OK(ensue_collider_place(collider, matrix, NULL));
}

ensue_collider_settings default_response(void) {
    ensue_collider_settings settings;
    ensue_collider_settings_init(&settings, sizeof settings);
    return settings;
}

squashed make_skin(ens_mesh rest) {
    squashed skin = {.rest = rest, .result = rest};
    const ensue_mesh exported = ens_mesh_export(&rest);
    ensue_contact_settings_init(&skin.settings, sizeof skin.settings);
    CHECK_OK(ensue_contact_create(context, &exported, &skin.contact));
    CHECK_OK(ens_arena_defer(arena, destroy_contact, skin.contact));
    return skin;
}

void squash(squashed *skin, ensue_collider *first, ensue_collider *second) {
    skin->result.points = ENS_NEW(arena, ens_v3, skin->rest.point_count);
    skin->depths = ENS_NEW(arena, float, skin->rest.point_count);
    skin->bulges = ENS_NEW(arena, float, skin->rest.point_count);
    CHECK_OK(ensue_contact_deform(skin->contact, &skin->settings,
                                  (ensue_collider *[]){first, second}, second ? 2 : 1,
                                  &skin->result.points->x));
    ensue_contact_read(skin->contact, skin->depths, skin->bulges);
    for (uint32_t p = 0; p < skin->rest.point_count; p++)
        CHECK(v3_finite(skin->result.points[p]) && skin->depths[p] >= 0 && skin->bulges[p] >= 0);
}

ens_v3 move_of(const squashed *skin, uint32_t point) {
    return v3_sub(skin->result.points[point], skin->rest.points[point]);
}

uint32_t point_near(const ens_mesh *mesh, ens_d3 place) {
    uint32_t nearest = 0;
    for (uint32_t p = 0; p < mesh->point_count; p++)
        if (v3_distance(mesh->points[p], to_v3(place)) <
            v3_distance(mesh->points[nearest], to_v3(place)))
            nearest = p;
    return nearest;
}

double greatest_move(const ens_mesh *a, const ens_mesh *b) {
    double farthest = 0;
    for (uint32_t p = 0; p < a->point_count; p++)
        farthest = fmax(farthest, v3_distance(a->points[p], b->points[p]));
    return farthest;
}

double worst_stretch(const squashed *skin) {
    const ens_mesh *rest = &skin->rest;
    double worst = 0;
    for (uint32_t f = 0; f < rest->face_count; f++)
        for (uint32_t c = rest->face_start[f]; c < rest->face_start[f + 1]; c++) {
            const uint32_t a = rest->corner_point[c],
                           b = rest->corner_point[ens_next_corner(rest, f, c)];
            worst = fmax(worst, v3_distance(skin->result.points[a], skin->result.points[b]) /
                                    v3_distance(rest->points[a], rest->points[b]));
        }
    return worst;
}

static double share_inside(ens_d3 place, ens_d3 radii, ens_d3 centre) {
    return 1 - d3_length(d3_mul(d3_sub(place, centre), d3(1 / radii.x, 1 / radii.y, 1 / radii.z)));
}

double deepest_in(const ens_mesh *mesh, ens_d3 radii, ens_d3 centre) {
    double deepest = -INFINITY;
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        ens_d3 middle = {0};
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++) {
            const ens_d3 corner = to_d3(mesh->points[mesh->corner_point[c]]);
            middle = d3_madd(middle, corner, 1.0 / ens_face_size(mesh, f));
            deepest = fmax(deepest, share_inside(corner, radii, centre));
        }
        deepest = fmax(deepest, share_inside(middle, radii, centre));
    }
    return deepest;
}

double greatest_towards(const squashed *skin, const float *values, ens_d3 side) {
    double greatest = 0;
    for (uint32_t p = 0; p < skin->rest.point_count; p++)
        if (d3_dot(to_d3(skin->rest.points[p]), side) >= 0)
            greatest = fmax(greatest, values[p]);
    return greatest;
}
