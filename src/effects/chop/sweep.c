// The edge is followed down a row of columns that stand side by side across the food. A column
// records the edge only while it is getting deeper, and columns never change places, so the surface
// cannot fold over itself however the knife saws, rocks or trembles.
#include "effects/chop/sweep.h"

#include "effects/chop/probe.h"

enum { COLUMNS = 193, ROWS = 97, LEAST_POSES = 96, WAKE_COLUMNS = 25 };

// In diagonals of the food's box.
#define MARGIN 0.01 // the surface is trimmed this far outside the food
#define TOLERANCE ENS_SHEET_TOLERANCE
#define LEAST_STEP 1e-6

#define LEAST_SLOPE 0.25 // of advance to movement; below it the blade only scrapes

typedef struct mark {
    ens_d3 point;
    double depth, time;
} mark;

typedef struct column {
    ENS_LIST(mark) marks; // ever deeper
    size_t cutting_count; // those after this many only scraped
    bool finished;
    bool ends_inside, blocked;
} column;

typedef struct sweeper {
    ens_arena *scratch;
    const ens_approach *approach;
    const ens_blade *blade;
    const ens_winding *food;
    ens_stroke stroke;
    ens_d3 middle; // of the food
    double size;
    double from, to;      // where the first and last column stand, across the food
    double shallow, deep; // the depths that the food lies between
    ENS_LIST(ens_knife_pose) poses;
    column columns[COLUMNS];
} sweeper;

static double depth_of(const sweeper *s, ens_d3 point) {
    return d3_dot(d3_sub(point, s->middle), s->stroke.direction);
}

// The way along the edge, at right angles to the stroke. It turns as the knife twists.
static ens_d3 across_at(const sweeper *s, const ens_knife_pose *pose) {
    const ens_d3 along = affine_vector(&pose->to_food, d3_cross(s->blade->normal, s->blade->down));
    return d3_unit(ens_square_to(along, s->stroke.direction));
}

// How far the food's box reaches from its middle along an axis, with the margin.
static double reach_along(const sweeper *s, ens_d3 axis) {
    const ens_d3 half = d3_sub(to_d3(s->approach->food_box.high), s->middle);
    return fabs(half.x * axis.x) + fabs(half.y * axis.y) + fabs(half.z * axis.z) + MARGIN * s->size;
}

// The poses run on past the stroke's end, since a rocking blade bottoms out bit by bit.
static ensue_status gather_poses(sweeper *s) {
    const ens_knife_pose *known = s->approach->poses.at;
    const double interval = known[1].time - known[0].time;
    const double length = s->stroke.end - s->stroke.start;
    const double step = interval / ceil(LEAST_POSES * interval / fmax(length, interval));
    const double last = fmax(s->stroke.end, fmin(s->stroke.next_start, s->stroke.end + length));
    double time = s->stroke.start;
    for (size_t k = 1; time <= last;) {
        ens_knife_pose pose;
        ENS_TRY(ens_approach_pose(s->approach, time, &pose));
        ENS_TRY(ENS_PUSH(s->scratch, s->poses, pose));
        const double next = s->stroke.start + (double)k * step;
        const bool passes_end = time < s->stroke.end && next > s->stroke.end;
        time = passes_end ? s->stroke.end : next;
        k += !passes_end;
    }
    return ENSUE_OK;
}

// The food may have turned under the knife early in the stroke, so the sweep starts from where the
// edge is highest along the direction that the stroke ends with.
static void skip_to_highest(sweeper *s) {
    size_t first = 0;
    double highest = INFINITY;
    for (size_t k = 0; k < s->poses.count && s->poses.at[k].time <= s->stroke.end; k++) {
        const ens_knife_pose *pose = &s->poses.at[k];
        const ens_d3 point = ens_working_point(s->approach, s->blade, pose);
        const double depth = depth_of(s, affine_point(&pose->to_food, point));
        if (depth < highest) {
            highest = depth;
            first = k;
        }
    }
    s->poses.at += first;
    s->poses.count -= first;
}

// The columns span what both the edge and the food reach.
static void place_columns(sweeper *s) {
    s->from = INFINITY;
    s->to = -INFINITY;
    for (size_t k = 0; k < s->poses.count && s->poses.at[k].time <= s->stroke.end; k++) {
        const ens_knife_pose *pose = &s->poses.at[k];
        const ens_d3 across = across_at(s, pose);
        const double reach = reach_along(s, across);
        for (uint32_t e = 0; e < s->blade->count; e++) {
            const ens_d3 point = affine_point(&pose->to_food, s->blade->edge[e]);
            const double at = ens_clamp(d3_dot(d3_sub(point, s->middle), across), -reach, reach);
            s->from = fmin(s->from, at + LEAST_STEP * s->size);
            s->to = fmax(s->to, at - LEAST_STEP * s->size);
        }
    }
}

typedef struct crossing {
    bool found;
    ens_d3 point;
    double height; // of the blade there
} crossing;

// Where the edge crosses each column; the deepest place, if it does so twice.
static void cross_columns(const sweeper *s, const ens_knife_pose *pose, crossing *crossings) {
    const ens_d3 across = d3_scale(across_at(s, pose), (COLUMNS - 1) / (s->to - s->from));
    const double offset = d3_dot(s->middle, across) + s->from * (COLUMNS - 1) / (s->to - s->from);
    ens_d3 a = affine_point(&pose->to_food, s->blade->edge[0]);
    for (uint32_t e = 1; e < s->blade->count; e++) {
        const ens_d3 b = affine_point(&pose->to_food, s->blade->edge[e]);
        const double at_a = d3_dot(a, across) - offset, at_b = d3_dot(b, across) - offset;
        const int first = (int)ceil(ens_clamp(fmin(at_a, at_b), 0, COLUMNS));
        for (int c = first; c < COLUMNS && c <= fmax(at_a, at_b) && at_a != at_b; c++) {
            const double share = (c - at_a) / (at_b - at_a);
            const ens_d3 point = d3_lerp(a, b, share);
            if (!crossings[c].found || depth_of(s, point) > depth_of(s, crossings[c].point))
                crossings[c] = (crossing){
                    true, point, ens_lerp(s->blade->height[e - 1], s->blade->height[e], share)};
        }
        a = b;
    }
}

// Where the blade already is when the edge arrives, the food is as good as cut.
static ensue_status start_column(sweeper *s, column *started, const ens_knife_pose *pose,
                                 const crossing *at) {
    const ens_d3 across = across_at(s, pose);
    const ens_d3 down = ens_square_to(affine_vector(&pose->to_food, s->blade->down), across);
    ens_d3 spine = d3_madd(at->point, down, -at->height);
    if (depth_of(s, spine) > depth_of(s, at->point) - TOLERANCE * s->size)
        spine = d3_madd(at->point, s->stroke.direction, -TOLERANCE * s->size);
    ENS_TRY(ENS_PUSH(s->scratch, started->marks, (mark){spine, depth_of(s, spine), pose->time}));
    started->cutting_count = 2;
    return ENS_PUSH(s->scratch, started->marks,
                    (mark){at->point, depth_of(s, at->point), pose->time});
}

static ensue_status follow_edge(sweeper *s, const ens_knife_pose *pose) {
    crossing crossings[COLUMNS] = {0};
    cross_columns(s, pose, crossings);
    const bool overtime = pose->time > s->stroke.end + 1e-3 * (s->stroke.end - s->stroke.start);
    for (int c = 0; c < COLUMNS; c++) {
        column *next = &s->columns[c];
        const crossing *at = &crossings[c];
        if (!next->marks.count) {
            if (at->found && !overtime)
                ENS_TRY(start_column(s, next, pose, at));
            continue;
        }
        const mark last = next->marks.at[next->marks.count - 1];
        const double advance = at->found ? depth_of(s, at->point) - last.depth : -INFINITY;
        next->finished |= overtime && advance < -TOLERANCE * s->size;
        if (next->finished || advance <= LEAST_STEP * s->size)
            continue;
        ENS_TRY(ENS_PUSH(s->scratch, next->marks,
                         (mark){at->point, depth_of(s, at->point), pose->time}));
        if (advance > LEAST_SLOPE * d3_distance(at->point, last.point))
            next->cutting_count = next->marks.count;
    }
    return ENSUE_OK;
}

static mark last_mark(const column *c) { return c->marks.at[c->marks.count - 1]; }

static mark mark_at(const column *c, double depth) {
    size_t low = 0, high = c->marks.count - 1;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(c->marks.at[middle].depth <= depth ? &low : &high) = middle;
    }
    const mark a = c->marks.at[low], b = c->marks.at[high];
    const double share = ens_clamp((depth - a.depth) / (b.depth - a.depth), 0, 1);
    return (mark){d3_lerp(a.point, b.point, share), depth, ens_lerp(a.time, b.time, share)};
}

// A column's end carried on as it was going.
static mark carried_on(const column *c, double distance) {
    const mark end = last_mark(c);
    const mark before = mark_at(c, fmax(end.depth - distance, c->marks.at[0].depth));
    const double share = distance / (end.depth - before.depth);
    return (mark){d3_lerp(end.point, before.point, -share), end.depth + distance, end.time};
}

// Carries the columns on by `distance`, except for each stretch of the edge that is in the food and
// would not all come out: that keeps its true depth.
static ensue_status cut_through_hairs(sweeper *s, column *columns, int count, double distance) {
    for (column *c = columns; c < columns + count; c++) {
        c->ends_inside = ens_is_inside(s->food, last_mark(c).point);
        c->blocked =
            distance > 0 ? ens_is_inside(s->food, carried_on(c, distance).point) : c->ends_inside;
    }
    for (int c = 1; c < count; c++)
        columns[c].blocked |= columns[c - 1].blocked && columns[c - 1].ends_inside;
    for (int c = count - 2; c >= 0; c--)
        columns[c].blocked |= columns[c + 1].blocked && columns[c + 1].ends_inside;
    bool any_blocked = false, any_freed = false;
    for (const column *c = columns; c < columns + count; c++) {
        any_blocked |= c->blocked;
        any_freed |= c->ends_inside && !c->blocked;
    }
    for (column *c = columns; c < columns + count && distance > 0; c++) {
        if (c->blocked || (any_blocked && !any_freed))
            continue;
        const mark end = carried_on(c, distance);
        ENS_TRY(ENS_PUSH(s->scratch, c->marks, end));
        c->ends_inside = false;
    }
    return ENSUE_OK;
}

// Fills a column's ROWS points, evenly over its part of the food's depth.
static void resample(const sweeper *s, const column *c, ens_d3 *points) {
    const double least = TOLERANCE * s->size / 2, end = last_mark(c).depth;
    const double from = fmax(fmin(s->shallow, end - least), c->marks.at[0].depth);
    const double to = fmin(fmax(s->deep, from + least), end);
    for (int row = 0; row < ROWS; row++)
        points[row] = mark_at(c, ens_lerp(from, to, (double)row / (ROWS - 1))).point;
}

// When a column has done its cutting, or -INFINITY if it does none.
static double time_done(const sweeper *s, const column *c, const ens_d3 *points) {
    if (c->ends_inside) // all but the last of an eased or trembling finish
        return mark_at(c, last_mark(c).depth - 3 * TOLERANCE * s->size).time;
    for (int row = ROWS - 1; row > 0; row--) {
        ens_hit hit;
        if (ens_hit_between(s->food->bvh, points[row], points[row - 1], &hit))
            return mark_at(c, depth_of(s, to_d3(hit.point))).time;
    }
    return -INFINITY;
}

// When a column starts its cutting, or INFINITY if it does none.
static double time_begun(const sweeper *s, const column *c, const ens_d3 *points) {
    if (ens_is_inside(s->food, points[0]))
        return c->marks.at[0].time;
    for (int row = 1; row < ROWS; row++) {
        ens_hit hit;
        if (ens_hit_between(s->food->bvh, points[row - 1], points[row], &hit))
            return mark_at(c, depth_of(s, to_d3(hit.point))).time;
    }
    return INFINITY;
}

static ensue_status record_wake(const sweeper *s, ens_arena *arena, const ens_d3 *points, int count,
                                ens_pass *pass) {
    ens_d3 *places = ENS_NEW_RAW(arena, ens_d3, WAKE_COLUMNS * ROWS);
    double *times = ENS_NEW_RAW(arena, double, WAKE_COLUMNS *ROWS);
    pass->wake = (ens_wake){WAKE_COLUMNS, ROWS, places, times};
    ENS_TRY(ens_arena_status(arena));
    pass->entered = pass->time;
    for (int k = 0; k < WAKE_COLUMNS; k++) {
        const int c = k * (count - 1) / (WAKE_COLUMNS - 1);
        pass->entered = fmin(pass->entered, time_begun(s, &s->columns[c], &points[c * ROWS]));
        for (int row = 0; row < ROWS; row++) {
            const ens_d3 point = places[k * ROWS + row] = points[c * ROWS + row];
            times[k * ROWS + row] = mark_at(&s->columns[c], depth_of(s, point)).time;
        }
    }
    return ENSUE_OK;
}

static mark nearest_mark(const sweeper *s, int count, ens_d3 point) {
    mark best = mark_at(s->columns, depth_of(s, point));
    for (int c = 1; c < count; c++) {
        const mark next = mark_at(&s->columns[c], depth_of(s, point));
        best = d3_distance(next.point, point) < d3_distance(best.point, point) ? next : best;
    }
    return best;
}

// A stalk or a corner can pass between two columns. Raises `done` to when the edge has met each of
// the food's own edges that cross the sheet.
static ensue_status time_between_columns(const sweeper *s, const ens_mesh *sheet, int count,
                                         double *done) {
    ENS_SCRATCH(scratch);
    ens_triangles triangles;
    ens_bvh tree;
    ENS_TRY(ens_bvh_build_mesh(&scratch, sheet, &triangles, &tree));
    const ens_bvh *food = s->food->bvh;
    for (uint32_t t = 0; t < food->item_count; t++)
        for (int k = 0; k < 3; k++) {
            const ens_v3 from = food->points[food->triangles[t][k]],
                         to = food->points[food->triangles[t][(k + 1) % 3]];
            ens_hit hit;
            if (ens_bvh_ray(&tree, from, v3_sub(to, from), 0, 1, &hit))
                *done = fmax(*done, nearest_mark(s, count, to_d3(hit.point)).time);
        }
    return ENSUE_OK;
}

static ensue_status finish(sweeper *s, ens_arena *arena, int count, ens_pass *pass) {
    ens_d3 *points = ENS_NEW_RAW(s->scratch, ens_d3, (size_t)count * ROWS);
    if (!points)
        return ENSUE_NO_MEMORY;
    double done = -INFINITY;
    pass->through = true;
    for (int c = 0; c < count; c++) {
        resample(s, &s->columns[c], &points[c * ROWS]);
        done = fmax(done, time_done(s, &s->columns[c], &points[c * ROWS]));
        pass->through &= !s->columns[c].ends_inside;
    }
    ens_mesh sheet;
    ENS_TRY(ens_sheet_from_grid(arena, points, count, ROWS, s->food, TOLERANCE * s->size, &sheet));
    if (!isfinite(done))
        ENS_TRY(time_between_columns(s, &sheet, count, &done));
    if (!isfinite(done))
        return ENSUE_OK;
    pass->time = done;
    ENS_TRY(record_wake(s, arena, points, count, pass));
    ens_knife_pose pose;
    ENS_TRY(ens_approach_pose(s->approach, done, &pose));
    const ens_affine for_normals = affine_for_normals(&pose.to_food);
    pass->normal = d3_unit(affine_vector(&for_normals, s->blade->normal));
    return ENS_PUSH(arena, pass->sheets, sheet);
}

ensue_status ens_sweep_stroke(ens_arena *arena, const ens_approach *approach,
                              const ens_winding *food, double cut_through, ens_pass *pass) {
    ENS_SCRATCH(scratch);
    sweeper s = {&scratch,
                 approach,
                 pass->blade,
                 food,
                 pass->stroke,
                 .middle = to_d3(box_centre(approach->food_box)),
                 .size = box_diagonal(approach->food_box)};
    s.deep = reach_along(&s, pass->stroke.direction);
    s.shallow = -s.deep;
    ENS_TRY(gather_poses(&s));
    skip_to_highest(&s);
    place_columns(&s);
    if (s.to - s.from < TOLERANCE * s.size)
        return ENSUE_OK;
    for (size_t k = 0; k < s.poses.count; k++)
        ENS_TRY(follow_edge(&s, &s.poses.at[k]));

    // Only an edge that jumps along itself leaves columns unmarked; they are dropped.
    int count = 0;
    for (int c = 0; c < COLUMNS; c++) {
        s.columns[c].marks.count = s.columns[c].cutting_count;
        if (s.columns[c].marks.count)
            s.columns[count++] = s.columns[c];
    }
    if (count < 2)
        return ENSUE_OK;
    ENS_TRY(cut_through_hairs(&s, s.columns, count, cut_through));
    return finish(&s, arena, count, pass);
}
