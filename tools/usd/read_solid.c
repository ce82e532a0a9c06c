// USD's simple solids, as meshes.
#include "geometry/combine.h"
#include "geometry/shapes.h"
#include "reader.h"
#include <string.h>

enum { COLUMNS = 48, QUARTER_ROWS = COLUMNS / 4 };

// A surface of revolution about y, from the bottom pole to the top one: radius and height.
typedef struct outline {
    ens_d2 at[2 * QUARTER_ROWS + 2];
    uint32_t count;
} outline;

// Cylinder_1 and Capsule_1 have a radius for each end.
static bool has_type(const usd_prim *prim, const char *family) {
    const size_t length = strlen(family);
    return strncmp(prim->type, family, length) == 0 &&
           (!prim->type[length] || prim->type[length] == '_');
}

bool usd_is_solid(const usd_prim *prim) {
    static const char *const families[] = {"Cube", "Sphere",  "Cylinder",
                                           "Cone", "Capsule", "Plane"};
    for (size_t i = 0; i < ENS_COUNT(families); i++)
        if (has_type(prim, families[i]))
            return true;
    return false;
}

bool usd_solid_varies(const usd_prim *prim) {
    static const char *const sizes[] = {"size", "radius", "height", "width", "length"};
    for (size_t i = 0; i < ENS_COUNT(sizes); i++)
        if (usd_varies(prim, sizes[i]))
            return true;
    return false;
}

static double size_of(const usd_prim *prim, const char *name, double code, double fallback) {
    ENS_SCRATCH(scratch);
    const usd_values value = usd_get(&scratch, prim, name, code);
    return value.floats && value.count ? value.floats[0] : fallback;
}

static void add_quarter(outline *line, double radius, double centre, int from_row, int to_row) {
    for (int row = from_row; row <= to_row; row++) {
        const double angle = row * ENS_PI / 2 / QUARTER_ROWS;
        line->at[line->count++] = d2(radius * cos(angle), centre + radius * sin(angle));
    }
}

static outline outline_of(const usd_prim *prim, double code) {
    const double radius = size_of(prim, "radius", code, 1);
    const double bottom = size_of(prim, "radiusBottom", code, radius);
    const double top = size_of(prim, "radiusTop", code, radius);
    const double half = size_of(prim, "height", code, 0) / 2;
    if (has_type(prim, "Cone"))
        return (outline){{{0, -half}, {bottom, -half}, {0, half}}, 3};
    if (has_type(prim, "Cylinder"))
        return (outline){{{0, -half}, {bottom, -half}, {top, half}, {0, half}}, 4};
    outline line = {0};
    add_quarter(&line, bottom, -half, -QUARTER_ROWS, 0);
    add_quarter(&line, top, half, has_type(prim, "Sphere"), QUARTER_ROWS);
    return line;
}

static ens_d3 revolve(const void *user, double u, double v) {
    const outline *line = user;
    const ens_d2 at = line->at[lround(v * (line->count - 1))];
    return d3(at.x * sin(2 * ENS_PI * u), at.y, at.x * cos(2 * ENS_PI * u));
}

static ens_d3 lay_flat(const void *user, double u, double v) {
    const ens_d2 *size = user;
    return d3((u - 0.5) * size->x, 0, (0.5 - v) * size->y);
}

ensue_status usd_solid_mesh(const usd_prim *prim, double code, ens_arena *arena, ens_mesh *mesh) {
    // These turn y to the solid's axis, and take a plane's width and length where USD has them.
    static const ens_affine to_x = {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}};
    static const ens_affine to_z = {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}};
    if (has_type(prim, "Cube")) {
        const double size = size_of(prim, "size", code, 2);
        return ens_shape_box(arena, d3(size, size, size), mesh);
    }
    if (has_type(prim, "Plane")) {
        const ens_d2 size = d2(size_of(prim, "width", code, 2), size_of(prim, "length", code, 2));
        ENS_TRY(ens_shape_surface(arena, lay_flat, &size, ENS_WRAP_SHEET, 1, 1, mesh));
    } else {
        const outline line = outline_of(prim, code);
        ENS_TRY(ens_shape_surface(arena, revolve, &line, ENS_WRAP_SPHERE, COLUMNS, line.count - 1,
                                  mesh));
    }
    const char *axis = usd_get(arena, prim, "axis", code).text;
    if (!axis || *axis == 'Y')
        return ENSUE_OK;
    return ens_mesh_transform(arena, mesh, *axis == 'X' ? &to_x : &to_z, mesh);
}
