// Each point of the edge draws its own path. Only poses that are deeper than all before are kept,
// so the surface never folds back.
#include "effects/chop/knives/trace.h"

#include "effects/chop/knives/trail.h"
#include "effects/chop/probe.h"
#include <string.h>

enum { POSES = 96, MOST_PARTS = 64 };

// In diagonals of the food's box.
#define MARGIN 0.01
#define LONGEST_SEGMENT 0.04 // of the edge
#define LEAST_STEP 1e-3

#define LEAST_SLOPE 0.25 // of advance to movement; below it the edge only scrapes
#define LEAST_BITE 0.2   // of a tooth's height

typedef struct tracer {
    ens_arena *scratch;
    const ens_approach *approach;
    const ens_winding *food;
    ens_pass *pass;
    double size;
    ENS_LIST(ens_d3) edge; // in the knife's rest pose
    ens_trail trail;
} tracer;

static ensue_status divide_edge(tracer *t) {
    const ens_blade *blade = t->pass->blade;
    const bool closed = blade->shape == ENS_BLADE_CLOSED;
    for (uint32_t k = 0; k + !closed < blade->count; k++) {
        const ens_d3 from = blade->edge[k], to = blade->edge[(k + 1) % blade->count];
        const int parts =
            (int)fmin(ceil(d3_distance(from, to) / (LONGEST_SEGMENT * t->size)), MOST_PARTS);
        for (int part = 0; part < parts; part++)
            ENS_TRY(ENS_PUSH(t->scratch, t->edge, d3_lerp(from, to, (double)part / parts)));
    }
    if (!closed)
        ENS_TRY(ENS_PUSH(t->scratch, t->edge, blade->edge[blade->count - 1]));
    // A tooth gets a column at each end for its roots.
    t->trail = (ens_trail){t->edge.count + (blade->shape == ENS_BLADE_TOOTH ? 2 : 0), closed};
    return ENSUE_OK;
}

static ens_d3 row_middle(const ens_trail *trail, size_t row) {
    ens_d3 sum = {0};
    for (size_t c = 0; c < trail->columns; c++)
        sum = d3_add(sum, ens_trail_row(trail, row)[c]);
    return d3_scale(sum, 1 / (double)trail->columns);
}

static void keep_rows(ens_trail *trail, size_t first, size_t end) {
    trail->points.at += first * trail->columns;
    trail->times.at += first;
    trail->points.count = (end - first) * trail->columns;
    trail->times.count = end - first;
}

static ensue_status add_pose(tracer *t, double time) {
    ens_knife_pose pose;
    ENS_TRY(ens_approach_pose(t->approach, time, &pose));
    ens_d3 *row = ens_trail_add_row(t->scratch, &t->trail, time);
    if (!row)
        return ENSUE_NO_MEMORY;
    const size_t roots = (t->trail.columns - t->edge.count) / 2;
    for (size_t k = 0; k < t->edge.count; k++)
        row[roots + k] = affine_point(&pose.to_food, t->edge.at[k]);
    row[0] = row[roots];
    row[t->trail.columns - 1] = row[t->trail.columns - 1 - roots];
    return ENSUE_OK;
}

// Scraping is left out at both ends of the stroke.
static ensue_status follow_edge(tracer *t) {
    const ens_stroke stroke = t->pass->stroke;
    size_t first = 0, end = 0;
    ENS_TRY(add_pose(t, stroke.start));
    for (int k = 1; k <= POSES; k++) {
        const size_t row = t->trail.times.count;
        ENS_TRY(add_pose(t, ens_lerp(stroke.start, stroke.end, (double)k / POSES)));
        const ens_d3 move = d3_sub(row_middle(&t->trail, row), row_middle(&t->trail, row - 1));
        const double advance = d3_dot(move, stroke.direction);
        if (advance <= (k < POSES ? LEAST_STEP : ENS_SHEET_TOLERANCE / 10) * t->size) {
            keep_rows(&t->trail, 0, row);
        } else if (advance > LEAST_SLOPE * d3_length(move)) {
            first = end ? first : row - 1;
            end = row + 1;
        }
    }
    // One more row may be added at each end.
    ENS_TRY(ENS_RESERVE(t->scratch, t->trail.points, t->trail.points.count + 2 * t->trail.columns));
    ENS_TRY(ENS_RESERVE(t->scratch, t->trail.times, t->trail.times.count + 2));
    keep_rows(&t->trail, first, end);
    return ENSUE_OK;
}

static bool row_is_in_food(const tracer *t, size_t row, ens_d3 shift) {
    for (size_t c = 0; c < t->trail.columns; c++)
        if (ens_is_inside(t->food, d3_add(ens_trail_row(&t->trail, row)[c], shift)))
            return true;
    return false;
}

// Finds when the edge first and last crosses the food's surface, and drops the rows outside that.
static bool trim_to_food(tracer *t) {
    const ens_trail *trail = &t->trail;
    const size_t rows = trail->times.count;
    const bool starts_inside = row_is_in_food(t, 0, d3(0, 0, 0));
    ens_pass *pass = t->pass;
    pass->through = !row_is_in_food(t, rows - 1, d3(0, 0, 0));
    size_t first = starts_inside ? 0 : rows, end = pass->through ? 0 : rows;
    double entered = starts_inside ? trail->times.at[0] : INFINITY;
    double done = pass->through ? -INFINITY : trail->times.at[rows - 1];
    for (size_t row = 0; row + 1 < rows; row++)
        for (size_t c = 0; c < trail->columns; c++) {
            ens_hit hit;
            if (!ens_hit_between(t->food->bvh, ens_trail_row(trail, row)[c],
                                 ens_trail_row(trail, row + 1)[c], &hit))
                continue;
            const double time =
                ens_lerp(trail->times.at[row], trail->times.at[row + 1], hit.distance);
            entered = fmin(entered, time);
            done = fmax(done, time);
            first = row < first ? row : first;
            end = row + 2 > end ? row + 2 : end;
        }
    if (first >= end)
        return false;
    pass->entered = entered;
    pass->time = done;
    // The food may bulge between the columns.
    const size_t spare = POSES / 8;
    keep_rows(&t->trail, first > spare ? first - spare : 0,
              end + spare < rows ? end + spare : rows);
    return true;
}

// Repeats the first or last row, moved.
static void extend_trail(ens_trail *trail, bool at_start, ens_d3 shift) {
    const size_t from = at_start ? 0 : trail->times.count - 1, moved = trail->times.count - from;
    memmove(ens_trail_row(trail, from + 1), ens_trail_row(trail, from),
            moved * trail->columns * sizeof(ens_d3));
    memmove(&trail->times.at[from + 1], &trail->times.at[from], moved * sizeof(double));
    keep_rows(trail, 0, trail->times.count + 1);
    ens_d3 *row = ens_trail_row(trail, from + !at_start);
    for (size_t c = 0; c < trail->columns; c++)
        row[c] = d3_add(row[c], shift);
}

// What has sunk past a grater's plate comes away with the shred: the tooth's ends are carried on
// out of the food. A tooth that starts inside it got there by pressing its hood in.
static void add_roots(tracer *t) {
    const ens_d3 out = t->pass->normal;
    const ens_box box = t->approach->food_box;
    const ens_d3 low = d3_mul(to_d3(box.low), out), high = d3_mul(to_d3(box.high), out);
    const ens_d3 far = d3_max(low, high);
    ens_trail *trail = &t->trail;
    double length = 0;
    for (size_t p = 0; p < trail->points.count; p++)
        length = fmax(length, far.x + far.y + far.z - d3_dot(trail->points.at[p], out));
    length += MARGIN * t->size;
    const bool starts_inside = row_is_in_food(t, 0, d3(0, 0, 0));
    for (size_t row = 0; row < trail->times.count; row++) {
        ens_d3 *first = ens_trail_row(trail, row), *last = first + trail->columns - 1;
        *first = d3_madd(*first, out, length);
        *last = d3_madd(*last, out, length);
    }
    if (starts_inside)
        extend_trail(trail, true, d3_scale(d3_sub(out, t->pass->stroke.direction), length));
}

// Whether the rows between two others lie on the straight way from the one to the other.
static bool is_straight(const tracer *t, size_t from, size_t to) {
    for (size_t c = 0; c < t->trail.columns; c++) {
        const ens_d3 start = ens_trail_row(&t->trail, from)[c];
        const ens_d3 way = d3_unit(d3_sub(ens_trail_row(&t->trail, to)[c], start));
        for (size_t row = from + 1; row < to; row++)
            if (d3_length(d3_cross(d3_sub(ens_trail_row(&t->trail, row)[c], start), way)) >
                ENS_SHEET_TOLERANCE * t->size)
                return false;
    }
    return true;
}

static ensue_status make_sheet(ens_arena *arena, const tracer *t) {
    ens_trail few = {t->trail.columns, t->trail.closed};
    const size_t rows = t->trail.times.count;
    for (size_t row = 0, kept = 0; row < rows; row++) {
        if (row > 0 && row + 1 < rows && is_straight(t, kept, row + 1))
            continue;
        ens_d3 *points = ens_trail_add_row(t->scratch, &few, t->trail.times.at[row]);
        if (!points)
            return ENSUE_NO_MEMORY;
        memcpy(points, ens_trail_row(&t->trail, row), few.columns * sizeof *points);
        kept = row;
    }
    return ens_trail_add_sheet(arena, &few, 0, few.times.count - 1, &t->pass->sheets);
}

ensue_status ens_trace_stroke(ens_arena *arena, const ens_approach *approach,
                              const ens_winding *food, double cut_through, ens_pass *pass) {
    ENS_SCRATCH(scratch);
    tracer t = {&scratch, approach, food, pass, box_diagonal(approach->food_box)};
    ENS_TRY(divide_edge(&t));
    ENS_TRY(follow_edge(&t));
    if (t.trail.times.count < 2 || !trim_to_food(&t))
        return ENSUE_OK;
    const ens_d3 further = d3_scale(pass->stroke.direction, cut_through);
    if (cut_through > 0 && !row_is_in_food(&t, t.trail.times.count - 1, further)) {
        extend_trail(&t.trail, false, further);
        pass->through = true;
    }
    ens_knife_pose pose;
    ENS_TRY(ens_approach_pose(approach, pass->time, &pose));
    // A ring has no side for what it frees to be pushed to.
    if (pass->blade->shape != ENS_BLADE_CLOSED)
        pass->normal = d3_unit(affine_vector(&pose.to_food, pass->blade->normal));
    if (pass->blade->shape == ENS_BLADE_TOOTH) {
        pass->kind = ENS_PASS_SHRED;
        add_roots(&t);
    }
    ENS_TRY(ens_trail_wake(arena, &t.trail, &pass->wake));
    return make_sheet(arena, &t);
}

ensue_status ens_tooth_bites(const ens_pass *pass, const ens_mesh *left, bool *bites) {
    ENS_SCRATCH(scratch);
    ens_winding solid;
    ENS_TRY(ens_winding_of_mesh(&scratch, left, &solid));
    *bites = false;
    for (int k = 0; k < pass->wake.columns * pass->wake.rows && !*bites; k++) {
        const ens_d3 point = pass->wake.points[k];
        ens_hit hit;
        *bites = !ens_bvh_closest(solid.bvh, to_v3(point), (float)(LEAST_BITE * pass->blade->bulge),
                                  &hit) &&
                 ens_is_inside(&solid, point);
    }
    return ENSUE_OK;
}
