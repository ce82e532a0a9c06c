// The sheet has a row across the part of the edge that is in the food, for each short step. Where a
// turn overlaps the turn before, that peel has already gone, so the row ends just past the earlier
// sheet. No sheet may cross itself, so a long peel is made of several, each a third of a turn.
#include "effects/chop/knives/peel.h"

#include "effects/chop/knives/trail.h"
#include "effects/chop/probe.h"

enum { COLUMNS = 6, EDGE_SAMPLES = 256, MOST_SUBSTEPS = 64 };

// In diagonals of the food's box.
#define STEP 0.016
#define MARGIN 0.05                         // beyond the skin
#define OVERSHOOT (2 * ENS_SHEET_TOLERANCE) // past an earlier sheet, at right angles to it
#define THICKEST_PEEL 0.1

#define SHEET_TURN (2 * ENS_PI / 3)
#define LEAST_SLOPE 0.25 // of advance to movement; below it the blade only scrapes

// ---- Telling peeling from slicing

// As a vector along the axis, for a small turn.
static ens_d3 turn_between(const ens_affine *a, const ens_affine *b) {
    const ens_d3 sum = d3_add(
        d3_add(d3_cross(d3_unit(a->x), d3_unit(b->x)), d3_cross(d3_unit(a->y), d3_unit(b->y))),
        d3_cross(d3_unit(a->z), d3_unit(b->z)));
    return d3_scale(sum, 0.5);
}

ensue_status ens_peel_travel(const ens_approach *approach, const ens_winding *food,
                             double least_turn, ens_d3 *travel) {
    ENS_SCRATCH(scratch);
    ens_winding knife;
    ENS_TRY(ens_winding_of_mesh(&scratch, &approach->knife->rest, &knife));
    const ens_d3 middle = to_d3(box_centre(approach->food_box));
    ens_d3 moved = {0}, turned = {0}; // since the knife last went into the food
    *travel = moved;
    for (size_t k = 1; k < approach->poses.count; k++) {
        const ens_affine *now = &approach->poses.at[k].to_food;
        const ens_affine *before = &approach->poses.at[k - 1].to_food;
        ens_affine to_knife;
        ens_hit nearest;
        const bool inside = affine_invert(now, &to_knife) &&
                            ens_bvh_closest(knife.bvh, to_v3(affine_point(&to_knife, middle)),
                                            INFINITY, &nearest) &&
                            ens_is_inside(food, affine_point(now, to_d3(nearest.point)));
        if (inside) {
            const ens_d3 point = to_d3(nearest.point);
            const ens_d3 move = d3_sub(affine_point(now, point), affine_point(before, point));
            const ens_d3 turn = turn_between(before, now);
            moved = d3_add(moved, affine_vector(&to_knife, move));
            turned = d3_madd(turned, d3_unit(affine_vector(&to_knife, turn)), d3_length(turn));
        }
        if (inside && k + 1 < approach->poses.count)
            continue;
        if (d3_length(d3_cross(turned, d3_unit(moved))) >= least_turn)
            *travel = d3_add(*travel, moved);
        moved = turned = d3(0, 0, 0);
    }
    return ENSUE_OK;
}

// ---- Rows

// Places on the edge are counted in samples.
typedef struct row {
    ens_knife_pose pose;
    double ends[2];      // of the sheet
    double skin_ends[2]; // where they would be if nothing had been peeled yet
    bool trimmed[2];     // by an earlier sheet
    ens_d3 shift;        // of all its points
} row;

typedef struct peeler {
    ens_arena *arena, *scratch;
    const ens_approach *approach;
    const ens_blade *blade;
    const ens_winding *food;
    double size;
    ens_d3 edge[EDGE_SAMPLES];
    double spacing;                // of those
    ENS_LIST(ens_winding) earlier; // all sheets so far

    // The peel that is under way.
    ENS_LIST(row) rows;
    ens_trail trail; // the rows that are settled
    size_t sheet_start;
    double sheet_turn;
    ens_pass pass;
} peeler;

static void sample_edge(peeler *p) {
    const ens_d3 *edge = p->blade->edge;
    double length = 0;
    for (uint32_t k = 1; k < p->blade->count; k++)
        length += d3_distance(edge[k - 1], edge[k]);
    p->spacing = length / (EDGE_SAMPLES - 1);
    double passed = 0;
    uint32_t k = 1;
    for (int sample = 0; sample < EDGE_SAMPLES; sample++) {
        while (k + 1 < p->blade->count &&
               passed + d3_distance(edge[k - 1], edge[k]) <= sample * p->spacing) {
            passed += d3_distance(edge[k - 1], edge[k]);
            k++;
        }
        p->edge[sample] = d3_madd(edge[k - 1], d3_unit(d3_sub(edge[k], edge[k - 1])),
                                  sample * p->spacing - passed);
    }
}

static ens_d3 edge_at(const peeler *p, const ens_knife_pose *pose, double place) {
    const int sample = (int)ens_clamp(place, 0, EDGE_SAMPLES - 2);
    return affine_point(&pose->to_food,
                        d3_lerp(p->edge[sample], p->edge[sample + 1], place - sample));
}

static double middle_of(const row *r) { return (r->ends[0] + r->ends[1]) / 2; }

static ens_d3 ahead_of(const peeler *p, const row *r) {
    return d3_unit(affine_vector(&r->pose.to_food, p->blade->down));
}

// The blade's normal, on the side that the peel comes off.
static ens_d3 outward_of(const peeler *p, const row *r) {
    const ens_d3 normal = d3_unit(affine_vector(&r->pose.to_food, p->blade->normal));
    const ens_d3 offset =
        d3_sub(edge_at(p, &r->pose, middle_of(r)), to_d3(box_centre(p->approach->food_box)));
    return d3_dot(normal, offset) < 0 ? d3_neg(normal) : normal;
}

static bool find_contact(const peeler *p, row *r) {
    int first = EDGE_SAMPLES, last = -1;
    for (int sample = 0; sample < EDGE_SAMPLES; sample++)
        if (ens_is_inside(p->food, edge_at(p, &r->pose, sample))) {
            first = sample < first ? sample : first;
            last = sample;
        }
    const double margin = 1 + MARGIN * p->size / p->spacing;
    r->ends[0] = r->skin_ends[0] = fmax(first - margin, 0);
    r->ends[1] = r->skin_ends[1] = fmin(last + margin, EDGE_SAMPLES - 1);
    return first <= last;
}

static void trim_by_sheet(const peeler *p, const ens_bvh *sheet, row *r) {
    const ens_d3 outward = outward_of(p, r);
    for (int sample = (int)r->skin_ends[0]; sample < r->skin_ends[1]; sample++) {
        const ens_d3 from = edge_at(p, &r->pose, sample), to = edge_at(p, &r->pose, sample + 1);
        ens_hit hit;
        if (!ens_hit_between(sheet, from, to, &hit))
            continue;
        const ens_d3 normal = ens_hit_normal(sheet, &hit);
        const double rise = d3_dot(d3_sub(to, from), normal) * copysign(1, d3_dot(normal, outward));
        const int side = rise > 0; // where the edge comes up through the sheet, the row ends
        const double end = sample + (double)hit.distance + OVERSHOOT * p->size / rise;
        r->ends[side] = side ? fmin(r->ends[1], end) : fmax(r->ends[0], end);
        r->trimmed[side] = true;
    }
}

static bool rides_on_sheet(const peeler *p, const ens_bvh *sheet, const row *r) {
    const ens_d3 outward = d3_scale(outward_of(p, r), p->size);
    const ens_d3 middle = edge_at(p, &r->pose, middle_of(r));
    ens_hit hit;
    return ens_hit_between(sheet, d3_madd(middle, outward, ENS_SHEET_TOLERANCE),
                           d3_madd(middle, outward, -THICKEST_PEEL), &hit);
}

// Whether the edge is in food that has not been peeled yet, and which part of it is.
static bool find_fresh_contact(const peeler *p, row *r) {
    if (!find_contact(p, r))
        return false;
    // The last sheet of this same peel is still just behind the blade.
    const size_t count = p->earlier.count - (p->pass.sheets.count > 0);
    for (size_t k = 0; k < count; k++)
        trim_by_sheet(p, p->earlier.at[k].bvh, r);
    for (size_t k = 0; k < count; k++)
        if (rides_on_sheet(p, p->earlier.at[k].bvh, r))
            return false;
    return r->ends[0] < r->ends[1];
}

// ---- Sheets

static ensue_status settle_rows(peeler *p, size_t count) {
    while (p->trail.times.count < count) {
        const row *r = &p->rows.at[p->trail.times.count];
        ens_d3 *points = ens_trail_add_row(p->scratch, &p->trail, r->pose.time);
        if (!points)
            return ENSUE_NO_MEMORY;
        for (int c = 0; c < COLUMNS; c++)
            points[c] =
                d3_add(edge_at(p, &r->pose, ens_lerp(r->ends[0], r->ends[1], c / (COLUMNS - 1.0))),
                       r->shift);
    }
    return ENSUE_OK;
}

// The next sheet repeats the last row of cells, which the cutter takes for one cut.
static ensue_status end_sheet(peeler *p, size_t row_count) {
    ens_winding sheet;
    ENS_TRY(settle_rows(p, row_count));
    ENS_TRY(
        ens_trail_add_sheet(p->arena, &p->trail, p->sheet_start, row_count - 1, &p->pass.sheets));
    ENS_TRY(ens_winding_of_mesh(p->scratch, &p->pass.sheets.at[p->pass.sheets.count - 1], &sheet));
    p->sheet_start = row_count - 2;
    p->sheet_turn = 0;
    return ENS_PUSH(p->scratch, p->earlier, sheet);
}

static ensue_status add_row(peeler *p, row next) {
    row *last = &p->rows.at[p->rows.count - 1];
    // The cell in which an earlier sheet starts or stops must still reach the skin.
    for (int side = 0; side < 2; side++)
        if (last->trimmed[side] != next.trimmed[side]) {
            row *trimmed = next.trimmed[side] ? &next : last;
            trimmed->ends[side] = trimmed->skin_ends[side];
        }
    p->sheet_turn += d3_length(turn_between(&last->pose.to_food, &next.pose.to_food));
    ENS_TRY(ENS_PUSH(p->scratch, p->rows, next));
    const size_t settled = p->rows.count - 1;
    return p->sheet_turn > SHEET_TURN && settled > p->sheet_start + 2 ? end_sheet(p, settled)
                                                                      : ENSUE_OK;
}

// A row like `inside` at a pose where the edge is out of the food, or level with an earlier sheet.
static row row_outside(const peeler *p, const row *inside, const ens_knife_pose *pose) {
    row outside = *inside;
    outside.pose = *pose;
    outside.shift = d3_scale(outward_of(p, inside), OVERSHOOT * p->size);
    return outside;
}

static ens_d3 move_from(const peeler *p, const row *r, const ens_knife_pose *pose) {
    return d3_sub(edge_at(p, pose, middle_of(r)), edge_at(p, &r->pose, middle_of(r)));
}

// `before` is NULL for a blade that is in the food from the start.
static ensue_status begin_peel(peeler *p, const row *first, const ens_knife_pose *before) {
    row lead = row_outside(p, first, before ? before : &first->pose);
    if (!before)
        lead.shift = d3_scale(d3_sub(outward_of(p, first), ahead_of(p, first)), STEP * p->size);
    p->trail = (ens_trail){COLUMNS};
    p->sheet_start = 0;
    p->sheet_turn = 0;
    p->pass.entered = p->pass.stroke.start = lead.pose.time;
    ENS_TRY(ENS_PUSH(p->scratch, p->rows, lead));
    return add_row(p, *first);
}

// `after` is NULL for a blade that stays in the food. One that backs out leaves the peel hanging.
static ensue_status end_peel(peeler *p, const ens_knife_pose *after, ens_passes *passes) {
    const row last = p->rows.at[p->rows.count - 1];
    if (after) {
        const ens_d3 way = d3_unit(move_from(p, &last, after));
        p->pass.through = d3_dot(way, ahead_of(p, &last)) > -LEAST_SLOPE;
        if (p->pass.through)
            ENS_TRY(add_row(p, row_outside(p, &last, after)));
    }
    ENS_TRY(end_sheet(p, p->rows.count));
    ENS_TRY(ens_trail_wake(p->arena, &p->trail, &p->pass.wake));
    p->pass.time = p->rows.at[p->rows.count - 1].pose.time;
    p->pass.stroke.end = p->pass.stroke.next_start = p->pass.time;
    p->pass.stroke.direction = ahead_of(p, &last);
    p->pass.normal = outward_of(p, &last);
    ENS_TRY(ENS_PUSH(p->arena, *passes, p->pass));
    p->rows.count = 0;
    p->pass = (ens_pass){ENS_PASS_PEEL, p->approach->knife, p->blade};
    return ENSUE_OK;
}

// ---- Following the blade

static ensue_status visit(peeler *p, const ens_knife_pose *pose, const ens_knife_pose *before,
                          ens_passes *passes) {
    row next = {*pose};
    const bool touches = find_fresh_contact(p, &next);
    if (!p->rows.count)
        return touches ? begin_peel(p, &next, before) : ENSUE_OK;
    if (!touches)
        return end_peel(p, pose, passes);
    const row *last = &p->rows.at[p->rows.count - 1];
    const bool advances =
        d3_dot(d3_unit(move_from(p, last, pose)), ahead_of(p, last)) > LEAST_SLOPE;
    return advances ? add_row(p, next) : ENSUE_OK;
}

// How far the working part of the edge has moved, in steps.
static double steps_between(const peeler *p, const ens_knife_pose *a, const ens_knife_pose *b) {
    const ens_d3 point = ens_working_point(p->approach, p->blade, a);
    const ens_d3 move = d3_sub(affine_point(&b->to_food, point), affine_point(&a->to_food, point));
    // Near the axis that the food turns about, the edge turns further than it moves.
    const double turn = d3_length(turn_between(&a->to_food, &b->to_food));
    return fmax(d3_length(move) / p->size, turn / 6) / STEP;
}

ensue_status ens_find_peels(ens_arena *arena, const ens_approach *approach, const ens_blade *blade,
                            const ens_winding *food, ens_passes *passes) {
    ENS_SCRATCH(scratch);
    peeler p = {arena,
                &scratch,
                approach,
                blade,
                food,
                box_diagonal(approach->food_box),
                .pass = {ENS_PASS_PEEL, approach->knife, blade}};
    sample_edge(&p);
    const ens_knife_pose *poses = approach->poses.at;
    ens_knife_pose visited = poses[0];
    ENS_TRY(visit(&p, &visited, NULL, passes));
    for (size_t k = 1; k < approach->poses.count; k++) {
        const int substeps =
            (int)fmin(ceil(4 * steps_between(&p, &poses[k - 1], &poses[k])), MOST_SUBSTEPS);
        for (int step = 1; step <= substeps; step++) {
            ens_knife_pose pose;
            ENS_TRY(ens_approach_pose(
                approach, ens_lerp(poses[k - 1].time, poses[k].time, (double)step / substeps),
                &pose));
            if (steps_between(&p, &visited, &pose) < 1)
                continue;
            ENS_TRY(visit(&p, &pose, &visited, passes));
            visited = pose;
        }
    }
    return p.rows.count ? end_peel(&p, NULL, passes) : ENSUE_OK;
}
