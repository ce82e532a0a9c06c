// The knife is traced by one affine motion at a time, which cannot fit two legs that go different
// ways. This moves each part of a finished sheet onto the tissue that the edge really met. It moves
// along the sheet's normal alone, so it cannot fold.
#include "effects/chop/deform/chart.h"
#include "effects/chop/deform/tissue.h"
#include "effects/chop/deform/trace.h"
#include "geometry/split_edges.h"

enum { GRID = 33, ROUNDS = 6, SMOOTHING_PASSES = 12 };

// In sizes of the food.
#define TOLERANCE 5e-4
#define FARTHEST 0.15
#define EDGE_LENGTH 0.025

#define LEAST_SLOPE 0.3 // of the miss against the shift, where tissue is squeezed flat

typedef struct correction {
    const ens_wake *wake;
    ens_d3 normal;
    double shifts[GRID][GRID]; // by column and row
    bool inside[GRID][GRID];
    double largest;
} correction;

// How far the tissue at `place` shifted is from where the edge was seen, along the normal.
static ensue_status miss_by(const ens_tissue *tissue, const ens_affine *view, ens_d3 place,
                            ens_d3 normal, double shift, double *miss) {
    ENS_SCRATCH(scratch);
    const ens_v3 shifted = to_v3(d3_madd(place, normal, shift));
    ens_ties ties = {0};
    ENS_TRY(ens_winding_at(&tissue->solid, shifted) > 0.5f
                ? ens_tissue_tie(&scratch, tissue, shifted, &ties)
                : ens_tissue_tie_outside(&scratch, tissue, shifted, &ties));
    *miss = d3_dot(d3_sub(ens_tissue_follow(tissue, ties.at, ties.count, view, shifted), place),
                   normal);
    return ENSUE_OK;
}

// By the secant method.
static ensue_status find_shift(const ens_food *food, const ens_pass *pass, ens_d3 place,
                               double time, double *shift) {
    const ens_tissue *tissue = food->mover.tissue;
    ens_affine motion, view;
    ENS_TRY(ens_motion_near_knife(&food->mover, pass->knife, time, &motion));
    affine_invert(&motion, &view);
    double miss, slope = 1;
    *shift = 0;
    ENS_TRY(miss_by(tissue, &view, place, pass->normal, 0, &miss));
    for (int round = 0; round < ROUNDS && fabs(miss) > 0.1 * TOLERANCE * tissue->size; round++) {
        const double step = -miss / slope, before = miss;
        *shift = ens_clamp(*shift + step, -FARTHEST * tissue->size, FARTHEST * tissue->size);
        ENS_TRY(miss_by(tissue, &view, place, pass->normal, *shift, &miss));
        slope = fmax((miss - before) / step, LEAST_SLOPE);
    }
    return ENSUE_OK;
}

// Only the places in or beside the food are measured.
static ensue_status measure(const ens_food *food, const ens_pass *pass, correction *fix) {
    const ens_wake *wake = fix->wake;
    const ens_winding *solid = &food->mover.tissue->solid;
    const double size = food->mover.tissue->size;
    const double columns = (wake->columns - 1.0) / (GRID - 1),
                 rows = (wake->rows - 1.0) / (GRID - 1);
    for (int c = 0; c < GRID; c++)
        for (int r = 0; r < GRID; r++) {
            const ens_d3 place = ens_wake_point(wake, c * columns, r * rows);
            ens_hit nearest;
            fix->inside[c][r] = ens_bvh_closest(solid->bvh, to_v3(place),
                                                (float)(2 * EDGE_LENGTH * size), &nearest) ||
                                ens_winding_at(solid, to_v3(place)) > 0.5f;
            if (!fix->inside[c][r])
                continue;
            ENS_TRY(find_shift(food, pass, place, ens_wake_time(wake, c * columns, r * rows),
                               &fix->shifts[c][r]));
            fix->largest = fmax(fix->largest, fabs(fix->shifts[c][r]));
        }
    return ENSUE_OK;
}

static void fill_between(correction *fix) {
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++)
        for (int c = 0; c < GRID; c++)
            for (int r = 0; r < GRID; r++)
                if (!fix->inside[c][r])
                    fix->shifts[c][r] =
                        (fix->shifts[c - (c > 0)][r] + fix->shifts[c + (c + 1 < GRID)][r] +
                         fix->shifts[c][r - (r > 0)] + fix->shifts[c][r + (r + 1 < GRID)]) /
                        4;
}

static ens_d3 corrected(const correction *fix, ens_d3 point, double column, double row) {
    column *= (GRID - 1.0) / (fix->wake->columns - 1);
    row *= (GRID - 1.0) / (fix->wake->rows - 1);
    const int c = (int)fmin(column, GRID - 2), r = (int)fmin(row, GRID - 2);
    const double *left = &fix->shifts[c][r], *right = &fix->shifts[c + 1][r];
    return d3_madd(point, fix->normal,
                   ens_lerp(ens_lerp(left[0], left[1], row - r),
                            ens_lerp(right[0], right[1], row - r), column - c));
}

static ensue_status correct_sheet(ens_arena *arena, const correction *fix, double size,
                                  ens_mesh *sheet) {
    ENS_TRY(ens_mesh_split_edges(arena, sheet, EDGE_LENGTH * size, sheet));
    sheet->points = ens_copy(arena, sheet->points, sheet->point_count, sizeof(ens_v3));
    if (!sheet->points)
        return ENSUE_NO_MEMORY;
    for (uint32_t p = 0; p < sheet->point_count; p++) {
        const ens_d3 point = to_d3(sheet->points[p]);
        const ens_mark mark = ens_wake_search(fix->wake, point);
        sheet->points[p] = to_v3(corrected(fix, point, mark.column, mark.row));
    }
    return ENSUE_OK;
}

static ensue_status retrace_pass(ens_arena *arena, const ens_food *food, ens_pass *pass) {
    ens_wake *wake = &pass->wake;
    const double size = food->mover.tissue->size;
    correction fix = {wake, pass->normal};
    ENS_TRY(measure(food, pass, &fix));
    if (fix.largest < TOLERANCE * size)
        return ENSUE_OK;
    fill_between(&fix);
    for (size_t k = 0; k < pass->sheets.count; k++)
        ENS_TRY(correct_sheet(arena, &fix, size, &pass->sheets.at[k]));
    ens_d3 *points = ENS_NEW_RAW(arena, ens_d3, (size_t)wake->columns * (size_t)wake->rows);
    if (!points)
        return ENSUE_NO_MEMORY;
    for (int c = 0; c < wake->columns; c++)
        for (int r = 0; r < wake->rows; r++)
            points[c * wake->rows + r] = corrected(&fix, wake->points[c * wake->rows + r], c, r);
    wake->points = points;
    return ENSUE_OK;
}

// A ring's sheet has no one normal to move along.
static bool is_broad(const ens_pass *pass) {
    const ens_wake *wake = &pass->wake;
    if (pass->kind != ENS_PASS_STROKE || !pass->sheets.count || wake->columns < 2 || wake->rows < 2)
        return false;
    const double row = wake->rows / 2.0;
    double length = 0;
    for (int c = 1; c < wake->columns; c++)
        length += d3_distance(ens_wake_point(wake, c - 1, row), ens_wake_point(wake, c, row));
    return d3_distance(ens_wake_point(wake, 0, row), ens_wake_point(wake, wake->columns, row)) >
           length / 2;
}

ensue_status ens_retrace_passes(ens_arena *arena, ens_food *food) {
    if (!food->mover.tissue)
        return ENSUE_OK;
    for (ens_pass *pass = food->passes.at; pass < food->passes.at + food->passes.count; pass++)
        if (is_broad(pass))
            ENS_TRY(retrace_pass(arena, food, pass));
    return ENSUE_OK;
}
