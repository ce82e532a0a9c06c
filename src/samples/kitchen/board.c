// A cutting board of glued walnut staves.
#include "base/random.h"
#include "samples/kitchen/props.h"

#define LENGTH 0.46
#define WIDTH 0.3
#define THICKNESS 0.022
#define ROUNDING 0.004
enum { STAVES = 5, ROUNDING_ROWS = 4, ROWS = 2 * ROUNDING_ROWS + 3, COLUMNS = 96 };

// From the middle of the underside, round the rim, to the middle of the top.
static ens_d3 board_point(const void *user, double u, double v) {
    (void)user;
    const int row = (int)lround(v * ROWS);
    const bool upper = 2 * row > ROWS;
    const int from_pole = upper ? ROWS - row : row;
    if (from_pole == 0)
        return d3(0, upper ? 0 : -THICKNESS, 0);
    const double angle = ENS_PI / 2 * (from_pole - 1) / ROUNDING_ROWS;
    const double inset = ROUNDING * (1 - sin(angle)), drop = ROUNDING * (1 - cos(angle));
    const ens_d2 outline = ens_squircle(u, 14);
    return d3(outline.x * (LENGTH / 2 - inset), upper ? -drop : drop - THICKNESS,
              -outline.y * (WIDTH / 2 - inset));
}

// Each stave is a cut through growth rings, which wander along the trunk.
static ens_d3 wood_color(const void *user, double u, double v) {
    (void)user;
    const uint64_t stave = (uint64_t)(v * STAVES);
    ens_random random = ens_random_stream(4, stave);
    const double across = v * STAVES - (double)stave;
    const double heart = ens_random_range(&random, -0.3, 1.3), tone = ens_random_unit(&random);
    const double depth = 0.2 + 0.55 * u * ens_random_range(&random, 0.4, 1) +
                         0.08 * ens_noise(stave, d3(3.5 * u, 1.5 * across, 0));
    const double rings =
        13 * hypot(across - heart, depth) + 0.3 * ens_noise(stave + 10, d3(9 * u, 9 * across, 0));
    const double year = rings - floor(rings);
    const double late_wood = ens_smoothstep(0.3, 0.85, year) * ens_smoothstep(1, 0.85, year);
    const double fibres = ens_noise(20, d3(22 * u, 330 * v, 0));
    const double patches = ens_noise(stave + 30, d3(2.5 * u, 3 * across, 0));
    const double joint = ens_smoothstep(0.018, 0, fmin(across, 1 - across));
    const double darkness =
        0.15 + 0.3 * tone + 0.26 * late_wood + 0.11 * fibres + 0.14 * patches + 0.25 * joint;
    return d3_lerp(d3(0.62, 0.45, 0.3), d3(0.27, 0.165, 0.105), darkness);
}

ensue_status ens_prop_board(ens_arena *arena, ens_object **board) {
    ens_prop prop = {arena};
    ens_material *wood = ens_prop_material(&prop, "Walnut", d3(1, 1, 1), 0.5);
    ENS_TRY(ens_prop_paint(&prop, wood, wood_color, NULL, 1024, 768));
    ENS_TRY(ens_prop_add(&prop, board_point, NULL, ENS_WRAP_SPHERE, COLUMNS, ROWS, 10));

    // The grain is projected from above.
    ens_mesh *mesh = &prop.parts.at[0];
    float *uvs = ens_mesh_add_values(arena, mesh, ENS_UV, ENS_ON_POINTS, ENS_ROLE_UV, 2);
    if (!uvs)
        return ENSUE_NO_MEMORY;
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        const ens_v3 at = mesh->points[p];
        uvs[2 * p] = (float)(0.5 + at.x / LENGTH);
        uvs[2 * p + 1] = (float)(0.5 - at.z / WIDTH * (1 + 4 * at.y));
    }
    return ens_prop_finish(&prop, "Board", board);
}
