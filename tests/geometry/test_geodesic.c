#include "geometry/geodesic.h"
#include "geometry/shapes.h"
#include "geometry/triangulate.h"
#include "support/check.h"

enum { CELLS = 40, SIDE = CELLS + 1 };

static ens_d3 flat(const void *user, double u, double v) {
    (void)user;
    return d3(u, v, 0);
}

// A unit square rolled until its ends nearly meet.
static ens_d3 rolled(const void *user, double u, double v) {
    (void)user;
    const double turn = 6;
    return d3(cos(turn * u) / turn, v, sin(turn * u) / turn);
}

static ens_geodesic field_on(const ens_mesh *mesh) {
    ens_triangles triangles;
    ens_geodesic field;
    ens_rings *joined = ENS_NEW(arena, ens_rings, 1);
    CHECK_OK(ens_triangulate(arena, mesh, &triangles));
    CHECK_OK(ens_rings_create(arena, mesh->point_count, triangles.points, triangles.count, joined));
    CHECK_OK(ens_geodesic_create(arena, joined, &field));
    return field;
}

static ens_mesh sheet(ens_surface_fn surface) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_surface(arena, surface, NULL, ENS_WRAP_SHEET, CELLS, CELLS, &mesh));
    return mesh;
}

TEST(a_rolled_sheet_measures_as_it_did_flat) {
    const ens_mesh before = sheet(flat), after = sheet(rolled);
    ens_geodesic field = field_on(&after);
    const uint32_t source = 7 * SIDE + 2;
    ens_geodesic_march(&field, after.points, &source, NULL, 1, INFINITY);
    CHECK(field.reached_count == after.point_count);
    for (uint32_t p = 0; p < after.point_count; p++)
        CHECK_NEAR(field.distance[p], v3_distance(before.points[p], before.points[source]), 2e-3);
}

// The greatest error on a unit sphere, up to this far from the source.
static double sphere_error(uint32_t rows, double up_to) {
    ens_mesh mesh;
    CHECK_OK(ens_shape_sphere(arena, 1, rows, &mesh));
    ens_geodesic field = field_on(&mesh);
    const uint32_t source = mesh.point_count / 3;
    ens_geodesic_march(&field, mesh.points, &source, NULL, 1, INFINITY);
    double worst = 0;
    for (uint32_t p = 0; p < mesh.point_count; p++) {
        const double angle = acos(ens_clamp(v3_dot(mesh.points[p], mesh.points[source]), -1, 1));
        worst = angle <= up_to ? fmax(worst, fabs(field.distance[p] - angle)) : worst;
    }
    return worst;
}

// On a curved surface the method is of first order: half the edge, half the error.
TEST(a_sphere_gives_great_circles) {
    CHECK_BETWEEN(sphere_error(48, ENS_PI / 2), 0, 0.01 * ENS_PI / 2);
    // Where the front closes on the far pole, it is out by up to an edge: a quad's diagonal.
    CHECK_BETWEEN(sphere_error(48, ENS_PI), 0, sqrt(2) * ENS_PI / 48);
    CHECK_BETWEEN(sphere_error(96, ENS_PI / 2) / sphere_error(48, ENS_PI / 2), 0, 0.6);
}

TEST(a_row_of_sources_is_a_straight_front) {
    const ens_mesh mesh = sheet(flat);
    ens_geodesic field = field_on(&mesh);
    uint32_t sources[SIDE], count = 0;
    float head_starts[SIDE];
    for (uint32_t p = 0; p < mesh.point_count; p++)
        if (mesh.points[p].y == 0) {
            head_starts[count] = 0.6f * mesh.points[p].x;
            sources[count++] = p;
        }
    ens_geodesic_march(&field, mesh.points, sources, head_starts, count, INFINITY);
    for (uint32_t p = 0; p < mesh.point_count; p++)
        if (mesh.points[p].x > mesh.points[p].y + 0.2)
            CHECK_NEAR(field.distance[p], 0.6 * mesh.points[p].x + 0.8 * mesh.points[p].y, 2e-3);
}

TEST(a_march_touches_only_its_neighbourhood) {
    const ens_mesh mesh = sheet(flat);
    ens_geodesic field = field_on(&mesh);
    const uint32_t centre = SIDE * SIDE / 2, corner = 0;
    ens_geodesic_march(&field, mesh.points, &centre, NULL, 1, 2.1f / CELLS);
    CHECK(field.reached_count == 13 && field.touched_count == 13);

    ens_geodesic_march(&field, mesh.points, &corner, NULL, 1, 1.1f / CELLS);
    CHECK(field.reached_count == 3 && field.source[1] == corner && field.source[centre] == centre);

    ens_geodesic_clear(&field);
    for (uint32_t p = 0; p < mesh.point_count; p++)
        CHECK(isinf(field.distance[p]));
}

RUN_TESTS(CASE(a_rolled_sheet_measures_as_it_did_flat), CASE(a_sphere_gives_great_circles),
          CASE(a_row_of_sources_is_a_straight_front), CASE(a_march_touches_only_its_neighbourhood))
