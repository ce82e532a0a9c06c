#include "effects/chop/sheet.h"

#include "geometry/measure.h"
#include "geometry/stitch.h"
#include "geometry/subset.h"
#include "geometry/triangulate.h"
#include <float.h>

// The dense grid, and which of its lines the sheet has so far. Axis 0 counts columns, 1 rows.
typedef struct grid {
    const ens_d3 *points;
    int size[2];
    bool *kept[2];
    const ens_winding *food;
    float *clearance; // of each point from the food, once it has been needed; else negative
} grid;

// The part of the grid between neighbouring kept lines. It becomes two triangles.
typedef struct cell {
    int low[2], high[2];
} cell;

typedef struct flaw {
    double error;
    cell in;
    int at[2];
    ens_d3 normal; // that the error is measured along; zero for a flaw in the outline
} flaw;

static ens_d3 point_at(const grid *g, int column, int row) {
    return g->points[column * g->size[1] + row];
}

// `size` when there is none.
static int next_kept(const grid *g, int axis, int line) {
    do
        line++;
    while (line < g->size[axis] && !g->kept[axis][line]);
    return line;
}

static double share_of(const cell *c, int axis, int line) {
    return (double)(line - c->low[axis]) / (c->high[axis] - c->low[axis]);
}

// Outside the food a point may stray by half of its distance from it.
static bool matters(const grid *g, int column, int row, double error) {
    float *clearance = &g->clearance[column * g->size[1] + row];
    if (*clearance < 0) {
        const ens_v3 point = to_v3(point_at(g, column, row));
        ens_hit nearest = {0};
        if (ens_winding_at(g->food, point) < 0.5f)
            ens_bvh_closest(g->food->bvh, point, INFINITY, &nearest);
        *clearance = nearest.distance;
    }
    return error > *clearance / 2;
}

// The first and last rows are where a cut starts and stops, so they must keep their shape even
// within the surface.
static void check_outline(const grid *g, const cell *c, int row, flaw *worst) {
    const ens_d3 a = point_at(g, c->low[0], row);
    const ens_d3 along = d3_unit(d3_sub(point_at(g, c->high[0], row), a));
    for (int column = c->low[0] + 1; column < c->high[0]; column++) {
        const double error = d3_length(d3_cross(d3_sub(point_at(g, column, row), a), along));
        if (error > worst->error && matters(g, column, row, error))
            *worst = (flaw){error, *c, {column, row}};
    }
}

static void check_cell(const grid *g, const cell *c, flaw *worst) {
    const ens_d3 first = point_at(g, c->low[0], c->low[1]);
    const ens_d3 diagonal = d3_sub(point_at(g, c->high[0], c->high[1]), first);
    const ens_d3 normals[2] = {
        d3_unit(d3_cross(diagonal, d3_sub(point_at(g, c->high[0], c->low[1]), first))),
        d3_unit(d3_cross(diagonal, d3_sub(point_at(g, c->low[0], c->high[1]), first)))};
    for (int column = c->low[0]; column <= c->high[0]; column++)
        for (int row = c->low[1]; row <= c->high[1]; row++) {
            const ens_d3 normal = normals[share_of(c, 1, row) > share_of(c, 0, column)];
            const double error = fabs(d3_dot(d3_sub(point_at(g, column, row), first), normal));
            if (error > worst->error && !(g->kept[0][column] && g->kept[1][row]) &&
                matters(g, column, row, error))
                *worst = (flaw){error, *c, {column, row}, normal};
        }
    if (c->low[1] == 0)
        check_outline(g, c, 0, worst);
    if (c->high[1] == g->size[1] - 1)
        check_outline(g, c, c->high[1], worst);
}

static flaw worst_flaw(const grid *g, double tolerance) {
    flaw worst = {tolerance};
    for (cell c = {0}; (c.high[0] = next_kept(g, 0, c.low[0])) < g->size[0]; c.low[0] = c.high[0])
        for (c.low[1] = 0; (c.high[1] = next_kept(g, 1, c.low[1])) < g->size[1];
             c.low[1] = c.high[1])
            check_cell(g, &c, &worst);
    return worst;
}

// Keeps one more line: across the way that the surface bends, or across the cell's longer side
// where it only twists.
static void mend(grid *g, const flaw *f) {
    double bend[2], length[2];
    for (int axis = 0; axis < 2; axis++) {
        int from[2] = {f->at[0], f->at[1]}, to[2] = {f->at[0], f->at[1]};
        from[axis] = f->in.low[axis];
        to[axis] = f->in.high[axis];
        const ens_d3 a = point_at(g, from[0], from[1]), b = point_at(g, to[0], to[1]);
        const ens_d3 chord = d3_lerp(a, b, share_of(&f->in, axis, f->at[axis]));
        bend[axis] = fabs(d3_dot(d3_sub(point_at(g, f->at[0], f->at[1]), chord), f->normal));
        length[axis] = d3_distance(a, b);
    }
    const bool in_outline = d3_length(f->normal) == 0;
    const bool twists = fmax(bend[0], bend[1]) < f->error / 2;
    int axis = in_outline ? 0 : twists ? length[1] > length[0] : bend[1] > bend[0];
    if (g->kept[axis][f->at[axis]])
        axis = !axis;
    g->kept[axis][f->at[axis]] = true;
}

static ensue_status build_mesh(ens_arena *arena, const grid *g, ens_mesh *sheet) {
    uint32_t counts[2] = {0};
    for (int axis = 0; axis < 2; axis++)
        for (int line = 0; line < g->size[axis]; line = next_kept(g, axis, line))
            counts[axis]++;
    const uint32_t rows = counts[1], faces = 2 * (counts[0] - 1) * (rows - 1);
    ENS_TRY(ens_mesh_create(arena, counts[0] * rows, faces, 3 * faces, sheet));
    uint32_t point = 0, corner = 0;
    for (int column = 0; column < g->size[0]; column = next_kept(g, 0, column))
        for (int row = 0; row < g->size[1]; row = next_kept(g, 1, row), point++) {
            sheet->points[point] = to_v3(point_at(g, column, row));
            const uint32_t first = point - rows - 1;
            const uint32_t corners[] = {first, point - 1, point, first, point, first + 1};
            for (size_t k = 0; k < ENS_COUNT(corners) && column && row; k++)
                sheet->corner_point[corner++] = corners[k];
        }
    for (uint32_t f = 0; f <= faces; f++)
        sheet->face_start[f] = 3 * f;
    return ENSUE_OK;
}

ensue_status ens_sheet_from_grid(ens_arena *arena, const ens_d3 *points, int columns, int rows,
                                 const ens_winding *food, double tolerance, ens_mesh *sheet) {
    ENS_SCRATCH(scratch);
    grid g = {points,
              {columns, rows},
              {ENS_NEW(&scratch, bool, columns), ENS_NEW(&scratch, bool, rows)},
              food,
              ENS_NEW_RAW(&scratch, float, columns *rows)};
    if (!g.kept[0] || !g.kept[1] || !g.clearance)
        return ENSUE_NO_MEMORY;
    for (int k = 0; k < columns * rows; k++)
        g.clearance[k] = -1;
    for (int axis = 0; axis < 2; axis++)
        g.kept[axis][0] = g.kept[axis][g.size[axis] - 1] = true;
    for (flaw worst; (worst = worst_flaw(&g, tolerance)).error > tolerance;)
        mend(&g, &worst);
    return build_mesh(arena, &g, sheet);
}

ensue_status ens_sheets_from_shells(ens_arena *arena, const ens_mesh *mesh, ens_sheets *sheets) {
    ENS_SCRATCH(scratch);
    const double size = box_diagonal(ens_mesh_box(mesh));
    if (!mesh->face_count || !(size > 0))
        return ENSUE_OK;
    ens_stitched stitched;
    ens_groups shells;
    ENS_TRY(ens_stitch(&scratch, mesh, FLT_EPSILON * size, &stitched));
    ENS_TRY(ens_stitched_shells(&scratch, &stitched, &shells));
    for (uint32_t s = 0; s < shells.count; s++) {
        ens_mesh sheet;
        ENS_TRY(ens_mesh_take_faces(arena, &stitched.mesh, &shells.items[shells.start[s]],
                                    shells.start[s + 1] - shells.start[s], &sheet, NULL));
        ENS_TRY(ENS_PUSH(arena, *sheets, sheet));
    }
    return ENSUE_OK;
}
