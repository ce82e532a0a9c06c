// A flat grater: a steel plate with staggered rows of hooded holes, in a wire frame.
#include "geometry/cdt.h"
#include "samples/kitchen/props.h"

enum { TOOTH_ROWS = 9, TEETH_ACROSS = 6, ARCH = 8, HOOD_ROWS = 4 };

#define WIDTH 0.08
#define TOOTH_PITCH 0.0104 // along a row
#define ROW_PITCH 0.016
#define HOOD_LENGTH 0.0055
#define MOUTH_LENGTH 0.003 // of the hole, ahead of the lip
#define HALF_TOOTH 0.0036
#define WIRE 0.0022
#define HANDLE_LENGTH 0.035
#define GRID 1e8 // whole numbers to a metre, for the triangulation

// A quarter of an ellipsoid, from its lip at v = 0 down to the plate behind.
static ens_d3 hood_point(const void *user, double u, double v) {
    const ens_d3 *centre = user;
    const double arch = sin(ENS_PI * fmin(u, 1 - u));
    return d3_add(*centre, d3(-HALF_TOOTH * cos(ENS_PI * u),
                              ENS_TOOTH_HEIGHT * arch * sin(ENS_PI / 2 * (1 - v)),
                              HOOD_LENGTH * arch * sin(ENS_PI / 2 * v)));
}

static ens_d3 frame_point(const void *user, double u, double v) {
    (void)user;
    const double squareness = 9, half_length = (ENS_GRATER_LENGTH + HANDLE_LENGTH) / 2;
    const ens_d2 at = ens_squircle(v, squareness), next = ens_squircle(v + 1e-3, squareness);
    const ens_d3 middle = d3(at.x * WIDTH / 2, 0, at.y * half_length - HANDLE_LENGTH / 2);
    const ens_d3 out = d3_unit(d3((next.y - at.y) * half_length, 0, (at.x - next.x) * WIDTH / 2));
    const ens_d2 round = d2_scale(ens_squircle(u, 2), WIRE);
    return d3_add(d3_madd(middle, out, round.x), d3(0, round.y, 0));
}

typedef struct plate {
    ENS_LIST(ens_outline_edge) outline;
    ENS_LIST(ens_v3) points;
} plate;

// The plate is on the loop's left, as seen from above.
static ensue_status add_loop(ens_arena *arena, plate *p, const ens_d3 *points, uint32_t count) {
    const uint32_t first = (uint32_t)p->points.count;
    for (uint32_t k = 0; k < count; k++) {
        const ens_d2 at = d2(round(GRID * points[k].z), round(GRID * points[k].x));
        ENS_TRY(ENS_PUSH(arena, p->outline,
                         (ens_outline_edge){first + k, first + (k + 1) % count, at, !first}));
        ENS_TRY(ENS_PUSH(arena, p->points, to_v3(points[k])));
    }
    return ENSUE_OK;
}

static ensue_status add_tooth(ens_prop *prop, plate *p, ens_d3 centre) {
    ens_d3 hole[2 * ARCH];
    for (int k = 0; k < ARCH; k++) {
        const double u = (double)k / ARCH;
        hole[k] = hood_point(&centre, 1 - u, 1);
        hole[ARCH + k] =
            d3_sub(centre, d3(HALF_TOOTH * cos(ENS_PI * u), 0, MOUTH_LENGTH * sin(ENS_PI * u)));
    }
    ENS_TRY(add_loop(prop->arena, p, hole, 2 * ARCH));
    return ens_prop_add(prop, hood_point, &centre, ENS_WRAP_SHEET, ARCH, HOOD_ROWS, 180);
}

static ensue_status fill_plate(ens_prop *prop, const plate *p) {
    ens_cdt cdt = {prop->arena};
    ens_mesh mesh;
    ENS_TRY(ens_cdt_fill(&cdt, p->outline.at, (uint32_t)p->outline.count, 0));
    ENS_TRY(ens_mesh_create(prop->arena, p->points.count, cdt.corners.count / 3, cdt.corners.count,
                            &mesh));
    mesh.points = p->points.at;
    mesh.corner_point = cdt.corners.at;
    for (uint32_t f = 0; f <= mesh.face_count; f++)
        mesh.face_start[f] = 3 * f;
    return ENS_PUSH(prop->arena, prop->parts, mesh);
}

ensue_status ens_prop_grater(ens_arena *arena, ens_object **grater) {
    ens_prop prop = {arena};
    ens_material *steel = ens_prop_steel(&prop);
    if (!steel)
        return ENSUE_NO_MEMORY;
    steel->double_sided = true;
    const double x = WIDTH / 2, z = ENS_GRATER_LENGTH / 2, rounding = 0.009;
    const ens_d3 rim[] = {{-x, 0, -z},
                          {-x, 0, z - 3 * rounding},
                          {rounding - x, 0, z - WIRE},
                          {x - rounding, 0, z - WIRE},
                          {x, 0, z - 3 * rounding},
                          {x, 0, -z}};
    plate p = {0};
    ENS_TRY(add_loop(arena, &p, rim, ENS_COUNT(rim)));
    for (int row = 0; row < TOOTH_ROWS; row++) {
        const int count = TEETH_ACROSS - row % 2;
        for (int k = 0; k < count; k++)
            ENS_TRY(add_tooth(&prop, &p,
                              d3(TOOTH_PITCH * (k - (count - 1) / 2.0), 0,
                                 ROW_PITCH * (row - TOOTH_ROWS / 2.0))));
    }
    ENS_TRY(fill_plate(&prop, &p));
    ENS_TRY(ens_prop_add(&prop, frame_point, NULL, ENS_WRAP_TORUS, 10, 96, 180));
    return ens_prop_finish(&prop, "Grater", grater);
}
