// No one motion fits two legs that go different ways. So the edge is swept past the food's
// object, and each place on that wake is then taken back to rest by the tissue that was there when
// the edge passed. The places far from any are dropped, which leaves a sheet for each limb.
#include "effects/chop/deform/unpose.h"

#include "effects/chop/deform/marks.h"
#include "effects/chop/deform/tissue.h"
#include "effects/chop/sweep.h"
#include "geometry/measure.h"

enum { MOMENTS = 40, BOX_POSES = 8, TRIES = 4, FILLING_PASSES = 30 };

#define CELL 0.012 // of the food's size
// In cells.
#define BESIDE 0.75 // every cell round a place this near the food is kept
#define REACH 2.3   // of the corners of those
#define TORN 4.0    // a longer step in rest space joins two limbs

typedef struct node {
    ens_d3 seen, rest; // `seen` is relative to the object's transform
    double time;
    double depth;  // in the food; negative outside
    double weight; // of the moments that gave those; 0 if it was out of reach
} node;

typedef struct grid {
    int columns, rows;
    node *nodes; // column by column
    double cell;
} grid;

static ensue_status seen_at(ens_arena *arena, const ens_mover *frame, const ens_mover *food,
                            double time, ens_mesh *mesh) {
    ens_affine motion, view;
    ENS_TRY(ens_mover_motion(frame, time, &motion));
    affine_invert(&motion, &view);
    ENS_TRY(ens_tissue_pose(food->tissue, time));
    *mesh = food->tissue->rest;
    mesh->points = ENS_NEW_RAW(arena, ens_v3, mesh->point_count);
    for (uint32_t p = 0; mesh->points && p < mesh->point_count; p++)
        mesh->points[p] = to_v3(affine_point(&view, to_d3(food->tissue->posed.points[p])));
    return ens_arena_status(arena);
}

// The pose at the stroke's end says whether it cut through, unless the edge misses that one.
static ensue_status sweep_past(ens_arena *arena, const ens_approach *approach,
                               const ens_mover *food, double cut_through, ens_pass *pass) {
    ens_approach rigid = *approach;
    rigid.food_box = box_empty();
    const ens_stroke stroke = pass->stroke;
    for (int k = 0; k <= BOX_POSES; k++) {
        ENS_SCRATCH(scratch);
        ens_mesh mesh;
        ENS_TRY(seen_at(&scratch, approach->food, food,
                        ens_lerp(stroke.start, stroke.end, (double)k / BOX_POSES), &mesh));
        rigid.food_box = box_union(rigid.food_box, ens_mesh_box(&mesh));
    }
    for (int k = 0; k < TRIES && !pass->sheets.count; k++) {
        ENS_SCRATCH(scratch);
        ens_mesh mesh;
        ens_winding solid;
        ENS_TRY(seen_at(&scratch, approach->food, food,
                        ens_lerp(stroke.end, stroke.start, (double)k / TRIES), &mesh));
        ENS_TRY(ens_winding_of_mesh(&scratch, &mesh, &solid));
        ENS_TRY(ens_sweep_stroke(arena, &rigid, &solid, cut_through, pass));
    }
    return ENSUE_OK;
}

static ensue_status lay_grid(ens_arena *arena, const ens_wake *wake, double cell, grid *g) {
    double width = 0, length = 0;
    for (int c = 1; c < wake->columns; c++) {
        width = fmax(width, d3_distance(ens_wake_point(wake, c - 1, wake->rows),
                                        ens_wake_point(wake, c, wake->rows)));
        length = fmax(length,
                      d3_distance(ens_wake_point(wake, c, 0), ens_wake_point(wake, c, wake->rows)));
    }
    const double most = 2 / CELL;
    *g = (grid){2 + (int)fmin(width * (wake->columns - 1) / cell, most),
                2 + (int)fmin(fmax(length, ens_wake_length(wake)) / cell, most), .cell = cell};
    g->nodes = ENS_NEW(arena, node, (size_t)g->columns * (size_t)g->rows);
    for (int c = 0; g->nodes && c < g->columns; c++)
        for (int r = 0; r < g->rows; r++) {
            const double column = c * (wake->columns - 1.0) / (g->columns - 1);
            const double row = r * (wake->rows - 1.0) / (g->rows - 1);
            g->nodes[c * g->rows + r] =
                (node){ens_wake_point(wake, column, row), .time = ens_wake_time(wake, column, row)};
        }
    return ens_arena_status(arena);
}

// `backwards` is the tissue with the pose as its rest, and its rest as the pose.
static ensue_status unpose_node(const ens_tissue *backwards, double cell, double weight, node *at) {
    const ens_v3 place = to_v3(at->seen);
    const bool inside = ens_winding_at(&backwards->solid, place) > 0.5f;
    ens_hit nearest = {.distance = (float)(REACH * cell)};
    if (!ens_bvh_closest(&backwards->bvh, place, nearest.distance, &nearest) && !inside)
        return ENSUE_OK;
    ens_d3 rest;
    if (inside) {
        ENS_SCRATCH(scratch);
        const ens_affine same = affine_identity();
        ens_ties ties = {0};
        ENS_TRY(ens_tissue_tie(&scratch, backwards, place, &ties));
        rest = ens_tissue_follow(backwards, ties.at, ties.count, &same, place);
    } else {
        rest = ens_tissue_follow_outside(backwards, &nearest, place);
    }
    if (at->weight > 0 && d3_distance(rest, at->rest) > TORN * cell) {
        if (weight < at->weight)
            return ENSUE_OK;
        at->weight = 0;
    }
    at->weight += weight;
    at->rest = d3_lerp(at->rest, rest, weight / at->weight);
    at->depth =
        ens_lerp(at->depth, inside ? nearest.distance : -nearest.distance, weight / at->weight);
    return ENSUE_OK;
}

// Each node is a blend of the two moments that its time lies between.
static ensue_status unpose_grid(const ens_mover *frame, const ens_mover *food, grid *g) {
    ENS_SCRATCH(scratch);
    const node *end = g->nodes + (size_t)g->columns * (size_t)g->rows;
    double first = INFINITY, last = -INFINITY;
    for (const node *at = g->nodes; at < end; at++) {
        first = fmin(first, at->time);
        last = fmax(last, at->time);
    }
    ens_tissue backwards = *food->tissue;
    backwards.posed = backwards.rest;
    ENS_TRY(seen_at(&scratch, frame, food, first, &backwards.rest));
    ENS_TRY(ens_bvh_build(&scratch, backwards.rest.points, backwards.triangles.points,
                          backwards.triangles.count, &backwards.bvh));
    ENS_TRY(ens_winding_build(&scratch, &backwards.bvh, &backwards.solid));
    const double interval = (last - first) / MOMENTS;
    for (int moment = 0; moment <= MOMENTS; moment++) {
        ENS_SCRATCH(posed);
        const double time = first + moment * interval;
        ENS_TRY(seen_at(&posed, frame, food, time, &backwards.rest));
        ens_bvh_refit(&backwards.bvh, backwards.rest.points);
        ens_winding_refit(&backwards.solid);
        for (node *at = g->nodes; at < end; at++)
            if (fabs(at->time - time) < interval)
                ENS_TRY(unpose_node(&backwards, g->cell, 1 - fabs(at->time - time) / interval, at));
    }
    return ENSUE_OK;
}

static bool is_kept(const grid *g, const uint32_t corners[4]) {
    bool beside = false;
    for (int k = 0; k < 4; k++) {
        const node *at = &g->nodes[corners[k]];
        if (at->weight == 0 ||
            d3_distance(at->rest, g->nodes[corners[(k + 1) % 4]].rest) > TORN * g->cell)
            return false;
        beside |= at->depth > -BESIDE * g->cell;
    }
    return beside;
}

static ensue_status make_sheets(ens_arena *arena, const grid *g, ens_sheets *sheets) {
    ENS_SCRATCH(scratch);
    const uint32_t rows = (uint32_t)g->rows, count = (uint32_t)g->columns * rows;
    ens_mesh mesh;
    ENS_TRY(ens_mesh_create(&scratch, count, 2 * (size_t)count, 6 * (size_t)count, &mesh));
    mesh.corner_count = 0;
    for (uint32_t k = 0; k < count; k++) {
        mesh.points[k] = to_v3(g->nodes[k].rest);
        const uint32_t cell[] = {k, k + rows, k + rows + 1, k + 1};
        if (cell[2] >= count || (k + 1) % rows == 0 || !is_kept(g, cell))
            continue;
        const uint32_t corners[] = {cell[0], cell[1], cell[2], cell[0], cell[2], cell[3]};
        for (size_t c = 0; c < ENS_COUNT(corners); c++)
            mesh.corner_point[mesh.corner_count++] = corners[c];
    }
    mesh.face_count = mesh.corner_count / 3;
    for (uint32_t f = 0; f <= mesh.face_count; f++)
        mesh.face_start[f] = 3 * f;
    return ens_sheets_from_shells(arena, &mesh, sheets);
}

static bool is_inside(const node *at) { return at->weight > 0 && at->depth > 0; }

// When the edge crossed the surface between a node in the food and its neighbour.
static double time_out(const node *in, const node *next) {
    return is_inside(next) || next->weight == 0
               ? in->time
               : ens_lerp(in->time, next->time, in->depth / (in->depth - next->depth));
}

// Food that is thinner all over than a cell keeps the times of the sweep.
static void time_pass(const grid *g, ens_pass *pass) {
    double entered = INFINITY, done = -INFINITY;
    for (int k = 0; k < g->columns * g->rows; k++) {
        const node *at = &g->nodes[k];
        if (!is_inside(at))
            continue;
        entered = fmin(entered, time_out(at, at - (k % g->rows > 0)));
        done = fmax(done, time_out(at, at + ((k + 1) % g->rows > 0)));
    }
    if (entered <= done) {
        pass->entered = entered;
        pass->time = done;
    }
}

// Where it is out of reach, the wake is shifted as its neighbours are.
static ensue_status make_wake(ens_arena *arena, const grid *g, ens_wake *wake) {
    const int rows = g->rows, count = g->columns * rows;
    ens_d3 *points = ENS_NEW(arena, ens_d3, count), mean = {0};
    double *times = ENS_NEW(arena, double, count), known = 0;
    if (!points || !times)
        return ENSUE_NO_MEMORY;
    for (int k = 0; k < count; k++)
        if (g->nodes[k].weight > 0) {
            points[k] = d3_sub(g->nodes[k].rest, g->nodes[k].seen);
            mean = d3_lerp(mean, points[k], 1 / ++known);
        }
    for (int pass = 0; pass < FILLING_PASSES; pass++)
        for (int k = 0; k < count; k++) {
            const ens_d3 along =
                d3_add(points[k - (k % rows > 0)], points[k + ((k + 1) % rows > 0)]);
            const ens_d3 across =
                d3_add(points[k < rows ? k : k - rows], points[k + rows < count ? k + rows : k]);
            if (g->nodes[k].weight == 0)
                points[k] = pass ? d3_scale(d3_add(along, across), 0.25) : mean;
        }
    for (int k = 0; k < count; k++) {
        points[k] = d3_add(points[k], g->nodes[k].seen);
        times[k] = g->nodes[k].time;
    }
    *wake = (ens_wake){g->columns, rows, points, times};
    return ENSUE_OK;
}

ensue_status ens_sweep_tissue(ens_arena *arena, const ens_approach *approach, const ens_mover *food,
                              double cut_through, ens_pass *pass) {
    ENS_SCRATCH(scratch);
    ens_pass swept = *pass;
    ENS_TRY(sweep_past(&scratch, approach, food, cut_through, &swept));
    if (!swept.sheets.count)
        return ENSUE_OK;
    grid g;
    ENS_TRY(lay_grid(&scratch, &swept.wake, CELL * food->tissue->size, &g));
    ENS_TRY(unpose_grid(approach->food, food, &g));
    ENS_TRY(make_sheets(arena, &g, &pass->sheets));
    if (!pass->sheets.count)
        return ENSUE_OK;
    pass->through = swept.through;
    pass->entered = swept.entered;
    pass->time = swept.time;
    time_pass(&g, pass);
    ens_knife_pose pose;
    ENS_TRY(ens_approach_pose(&(ens_approach){pass->knife, food}, pass->time, &pose));
    const ens_affine for_normals = affine_for_normals(&pose.to_food);
    pass->normal = d3_unit(affine_vector(&for_normals, pass->blade->normal));
    return make_wake(arena, &g, &pass->wake);
}
