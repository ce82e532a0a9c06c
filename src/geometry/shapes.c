#include "geometry/shapes.h"

typedef struct grid {
    ens_wrap wrap;
    uint32_t columns, rows;
} grid;

static bool is_pole(const grid *g, uint32_t row) {
    return g->wrap == ENS_WRAP_SPHERE && (row == 0 || row == g->rows);
}

static uint32_t grid_point(const grid *g, uint32_t column, uint32_t row) {
    const uint32_t around = column < g->columns ? column : 0;
    switch (g->wrap) {
    case ENS_WRAP_SHEET:
        return row * (g->columns + 1) + column;
    case ENS_WRAP_TUBE:
        return row * g->columns + around;
    case ENS_WRAP_TORUS:
        return (row < g->rows ? row : 0) * g->columns + around;
    default:
        return row == 0 ? 0 : 1 + (row - 1) * g->columns + (row < g->rows ? around : 0);
    }
}

static size_t grid_point_count(const grid *g) {
    size_t across = g->columns + (g->wrap == ENS_WRAP_SHEET);
    if (g->wrap == ENS_WRAP_SPHERE)
        return across * (g->rows - 1) + 2;
    return across * (g->rows + (g->wrap != ENS_WRAP_TORUS));
}

static const uint32_t SQUARE[4][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};

static void add_cell(const grid *g, uint32_t column, uint32_t row, ens_mesh *mesh, float *uv) {
    uint32_t face = row * g->columns + column, corner = mesh->face_start[face];
    for (int k = 0; k < 4; k++) {
        uint32_t i = column + SQUARE[k][0], j = row + SQUARE[k][1];
        bool pole = is_pole(g, j);
        if (pole && i > column)
            continue;
        mesh->corner_point[corner] = grid_point(g, i, j);
        uv[2 * corner] = ((float)i + (pole ? 0.5f : 0)) / (float)g->columns;
        uv[2 * corner++ + 1] = (float)j / (float)g->rows;
    }
    mesh->face_start[face + 1] = corner;
}

ensue_status ens_shape_surface(ens_arena *arena, ens_surface_fn surface, const void *user,
                               ens_wrap wrap, uint32_t columns, uint32_t rows, ens_mesh *mesh) {
    const grid g = {wrap, columns, rows};
    size_t faces = (size_t)columns * rows;
    size_t corners = 4 * faces - (wrap == ENS_WRAP_SPHERE ? 2 * (size_t)columns : 0);
    ENS_TRY(ens_mesh_create(arena, grid_point_count(&g), faces, corners, mesh));
    float *uv = ens_mesh_add_values(arena, mesh, ENS_UV, ENS_ON_CORNERS, ENS_ROLE_UV, 2);
    ENS_TRY(ens_arena_status(arena));
    // Backwards, so that a joined point ends with its position at 0 rather than at 1.
    for (uint32_t row = rows + 1; row-- > 0;)
        for (uint32_t column = columns + 1; column-- > 0;)
            mesh->points[grid_point(&g, column, row)] =
                to_v3(surface(user, (double)column / columns, (double)row / rows));
    for (uint32_t row = 0; row < rows; row++)
        for (uint32_t column = 0; column < columns; column++)
            add_cell(&g, column, row, mesh, uv);
    return ENSUE_OK;
}

static ens_d3 sphere_point(const void *user, double u, double v) {
    const double radius = *(const double *)user, out = v < 1 ? radius * sin(ENS_PI * v) : 0;
    return d3(out * sin(2 * ENS_PI * u), -radius * cos(ENS_PI * v), out * cos(2 * ENS_PI * u));
}

ensue_status ens_shape_sphere(ens_arena *arena, double radius, uint32_t rows, ens_mesh *mesh) {
    return ens_shape_surface(arena, sphere_point, &radius, ENS_WRAP_SPHERE, 2 * rows, rows, mesh);
}

ensue_status ens_shape_box(ens_arena *arena, ens_d3 size, ens_mesh *mesh) {
    // A point's bits say which of x, y and z are high.
    static const uint32_t CORNERS[24] = {0, 4, 6, 2, 5, 1, 3, 7, 0, 1, 5, 4,
                                         6, 7, 3, 2, 1, 0, 2, 3, 4, 5, 7, 6};
    ENS_TRY(ens_mesh_create(arena, 8, 6, 24, mesh));
    float *uv = ens_mesh_add_values(arena, mesh, ENS_UV, ENS_ON_CORNERS, ENS_ROLE_UV, 2);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t p = 0; p < 8; p++)
        mesh->points[p] =
            to_v3(d3_mul(size, d3(p & 1 ? 0.5 : -0.5, p & 2 ? 0.5 : -0.5, p & 4 ? 0.5 : -0.5)));
    for (uint32_t c = 0; c < 24; c++) {
        mesh->corner_point[c] = CORNERS[c];
        mesh->face_start[c / 4 + 1] = c + 1;
        uv[2 * c] = (float)SQUARE[c % 4][0];
        uv[2 * c + 1] = (float)SQUARE[c % 4][1];
    }
    return ENSUE_OK;
}
