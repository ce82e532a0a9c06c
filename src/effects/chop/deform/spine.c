#include "effects/chop/deform/spine.h"

enum { SLICE_STATIONS = 33, MOST_STATIONS = 250, SMOOTHING_PASSES = 6 };

#define RIBBON_SPACING 0.1 // in widths of the food
#define TIGHTEST_BEND 0.6  // the most curvature times thickness; the inside would fold at 2

// The middle of the flap at one of the wake's rows.
typedef struct course {
    double low, high; // the columns that the flap lies between
    double time, arc;
} course;

static double middle_of(const course *at) { return (at->low + at->high) / 2; }

// Each mark counts for the rows within `reach`; a row with none takes after its neighbour.
static void find_borders(const ens_wake *wake, const ens_mark *marks, size_t count, int reach,
                         course *rows) {
    for (int row = 0; row < wake->rows; row++)
        rows[row] = (course){INFINITY, -INFINITY};
    for (const ens_mark *mark = marks; mark < marks + count; mark++) {
        const int last = (int)fmin(mark->row + reach, wake->rows - 1);
        for (int row = (int)fmax(mark->row - reach, 0); row <= last && mark->found; row++) {
            rows[row].low = fmin(rows[row].low, mark->column);
            rows[row].high = fmax(rows[row].high, mark->column);
        }
    }
    for (int row = 1; row < wake->rows; row++)
        if (isinf(rows[row].low))
            rows[row] = rows[row - 1];
    for (int row = wake->rows - 2; row >= 0; row--)
        if (isinf(rows[row].low))
            rows[row] = rows[row + 1];
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++)
        for (int row = 1; row + 1 < wake->rows; row++) {
            rows[row].low = (rows[row - 1].low + rows[row].low + rows[row + 1].low) / 3;
            rows[row].high = (rows[row - 1].high + rows[row].high + rows[row + 1].high) / 3;
        }
}

static void measure_course(const ens_wake *wake, course *rows) {
    rows[0].time = ens_wake_time(wake, middle_of(rows), 0);
    for (int row = 1; row < wake->rows; row++) {
        course *at = &rows[row];
        at->time = fmax(ens_wake_time(wake, middle_of(at), row), at[-1].time);
        at->arc = at[-1].arc + d3_distance(ens_wake_point(wake, middle_of(at - 1), row - 1),
                                           ens_wake_point(wake, middle_of(at), row));
    }
}

static course course_at(const ens_wake *wake, const course *rows, double row) {
    const int before = (int)ens_clamp(row, 0, wake->rows - 2);
    const course a = rows[before], b = rows[before + 1];
    const double share = row - before;
    return (course){ens_lerp(a.low, b.low, share), ens_lerp(a.high, b.high, share),
                    ens_lerp(a.time, b.time, share), ens_lerp(a.arc, b.arc, share)};
}

static double row_at_arc(const ens_wake *wake, const course *rows, double arc) {
    int row = 0;
    while (row + 2 < wake->rows && rows[row + 1].arc <= arc)
        row++;
    const double length = rows[row + 1].arc - rows[row].arc;
    return row + (length > 0 ? ens_clamp((arc - rows[row].arc) / length, 0, 1) : 0);
}

// The flap hinges about the edge as it lay at the time, which slants if the knife rocks.
static ens_station station_at(const ens_wake *wake, const course *rows, double arc, double spacing,
                              double side) {
    const double row = row_at_arc(wake, rows, arc);
    const course at = course_at(wake, rows, row);
    const double middle = middle_of(&at);
    const double low = fmin(at.low, middle - 0.5), high = fmax(at.high, middle + 0.5);
    const ens_d3 chord = d3_sub(ens_wake_point(wake, high, row), ens_wake_point(wake, low, row));
    const ens_d3 edge = d3_sub(ens_wake_point(wake, high, ens_wake_row_at(wake, high, at.time)),
                               ens_wake_point(wake, low, ens_wake_row_at(wake, low, at.time)));
    const ens_d3 travel =
        d3_sub(ens_wake_point(wake, middle, row_at_arc(wake, rows, arc + spacing)),
               ens_wake_point(wake, middle, row_at_arc(wake, rows, arc - spacing)));
    ens_station made = {ens_wake_point(wake, middle, row), .time = at.time};
    made.out = d3_scale(d3_unit(d3_cross(chord, travel)), side);
    made.along = d3_scale(d3_unit(d3_cross(made.out, edge)), side);
    made.across = d3_cross(made.out, made.along);
    made.half_width = fabs(d3_dot(chord, made.across)) / 2;
    return made;
}

ensue_status ens_spine_create(ens_arena *arena, const ens_wake *wake, const ens_mark *marks,
                              size_t count, double side, double food_width, bool is_ribbon,
                              ens_spine *spine) {
    ENS_SCRATCH(scratch);
    course *rows = ENS_NEW_RAW(&scratch, course, wake->rows);
    if (!rows)
        return ENSUE_NO_MEMORY;
    const double rows_a_station = RIBBON_SPACING * food_width * wake->rows / ens_wake_length(wake);
    find_borders(wake, marks, count, is_ribbon ? (int)ceil(rows_a_station) : wake->rows, rows);
    measure_course(wake, rows);

    *spine = (ens_spine){SLICE_STATIONS, .is_ribbon = is_ribbon};
    double first = INFINITY, last = -INFINITY;
    for (const ens_mark *mark = marks; mark < marks + count; mark++) {
        if (!mark->found)
            continue;
        first = fmin(first, mark->row);
        last = fmax(last, mark->row);
        spine->thickness = fmax(spine->thickness, mark->distance);
    }
    const double from = course_at(wake, rows, first).arc;
    const double length = course_at(wake, rows, last).arc - from;
    if (is_ribbon)
        spine->count =
            (uint32_t)ens_clamp(length / (RIBBON_SPACING * food_width), 3, MOST_STATIONS);
    spine->spacing = length / (spine->count - 1);
    spine->stations = ENS_NEW(arena, ens_station, spine->count);
    if (!spine->stations)
        return ENSUE_NO_MEMORY;
    for (uint32_t k = 0; k < spine->count; k++)
        spine->stations[k] =
            station_at(wake, rows, from + k * spine->spacing, spine->spacing, side);
    return ENSUE_OK;
}

double ens_spine_place(const ens_spine *spine, double time) {
    const ens_station *stations = spine->stations;
    uint32_t low = 0, high = spine->count - 1;
    if (time >= stations[high].time)
        return high;
    if (time <= stations[0].time)
        return 0;
    while (high - low > 1) {
        const uint32_t middle = (low + high) / 2;
        *(stations[middle].time <= time ? &low : &high) = middle;
    }
    return low + (time - stations[low].time) / (stations[high].time - stations[low].time);
}

ens_quat ens_spine_joint(const ens_spine *spine, uint32_t station, double curvature, double twist) {
    const ens_station *at = &spine->stations[station];
    // A thick flap resists. A thin one rolls up as a spiral, each turn outside the one before.
    const double most = TIGHTEST_BEND / spine->thickness;
    const double wound = fmax(station * spine->spacing * fabs(curvature) - ENS_PI, 0);
    if (!spine->is_ribbon)
        curvature /= sqrt(1 + wound * fabs(curvature) * spine->thickness / ENS_PI);
    const ens_d3 turn = d3_madd(d3_scale(at->across, ens_clamp(curvature, -most, most)), at->along,
                                ens_clamp(twist, -most, most));
    return d3_length(turn) > 0 ? quat_about(d3_unit(turn), d3_length(turn) * spine->spacing)
                               : quat_identity();
}

void ens_spine_bend(const ens_spine *spine, double place, double curvature, double twist,
                    ens_affine *motions) {
    motions[spine->count - 1] = affine_identity();
    for (uint32_t k = spine->count - 1; k-- > 0;) {
        // A station waits until the edge is past the next, since it drags the points between.
        const double freed = ens_clamp(place - (k + 1), 0, 1);
        const ens_quat turn = ens_spine_joint(spine, k, freed * curvature, freed * twist);
        // Twisting about one border lifts the other, where about the middle it would dig in.
        const ens_station *at = &spine->stations[k + 1];
        const ens_d3 pivot =
            d3_madd(ens_station_core(spine, k + 1), at->across, -copysign(at->half_width, twist));
        const ens_affine joint = affine_rigid(turn, d3_sub(pivot, quat_rotate(turn, pivot)));
        motions[k] = affine_mul(&motions[k + 1], &joint);
    }
}

ens_d3 ens_spine_carry(const ens_spine *spine, const ens_affine *motions, double place,
                       ens_d3 point) {
    const uint32_t before = (uint32_t)fmin(place, spine->count - 2);
    return d3_lerp(affine_point(&motions[before], point), affine_point(&motions[before + 1], point),
                   place - before);
}
