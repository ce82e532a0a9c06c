#include "effects/chop/deform/marks.h"

#include "geometry/measure.h"
#include "geometry/topology.h"

enum { MOST_STEPS = 24, HALVINGS = 5, SHORE_SAMPLES = 300, SEARCH_COLUMNS = 8, SEARCH_ROWS = 256 };

#define TICK 1e-9    // seconds a row
#define SETTLED 1e-3 // of a cell
// In sizes of the food: how near a face is to count fully, and to count at all.
#define TOUCHING 3e-4
#define NEARBY 0.05

typedef struct cell {
    size_t first; // its corner with the lowest column and row
    double across, along;
} cell;

static cell cell_at(const ens_wake *wake, double column, double row) {
    column = ens_clamp(column, 0, wake->columns - 1);
    row = ens_clamp(row, 0, wake->rows - 1);
    const double left = fmin(floor(column), wake->columns - 2);
    const double top = fmin(floor(row), wake->rows - 2);
    return (cell){(size_t)left * (size_t)wake->rows + (size_t)top, column - left, row - top};
}

ens_d3 ens_wake_point(const ens_wake *wake, double column, double row) {
    const cell in = cell_at(wake, column, row);
    const ens_d3 *left = wake->points + in.first, *right = left + wake->rows;
    return d3_lerp(d3_lerp(left[0], left[1], in.along), d3_lerp(right[0], right[1], in.along),
                   in.across);
}

double ens_wake_time(const ens_wake *wake, double column, double row) {
    const cell in = cell_at(wake, column, row);
    const double *left = wake->times + in.first, *right = left + wake->rows;
    return ens_lerp(ens_lerp(left[0], left[1], in.along), ens_lerp(right[0], right[1], in.along),
                    in.across) +
           TICK * (row - wake->rows);
}

double ens_wake_row_at(const ens_wake *wake, double column, double time) {
    double low = 0, high = wake->rows - 1;
    while (high - low > SETTLED) {
        const double middle = (low + high) / 2;
        *(ens_wake_time(wake, column, middle) <= time ? &low : &high) = middle;
    }
    return low;
}

double ens_wake_length(const ens_wake *wake) {
    const ens_d3 *middle = wake->points + (size_t)(wake->columns / 2) * (size_t)wake->rows;
    double length = 0;
    for (int row = 1; row < wake->rows; row++)
        length += d3_distance(middle[row - 1], middle[row]);
    return length;
}

// The change over one column and over one row.
static void slopes_at(const ens_wake *wake, ens_mark at, ens_d3 *across, ens_d3 *along) {
    const double column = ens_clamp(at.column, 0.5, wake->columns - 1.5);
    const double row = ens_clamp(at.row, 0.5, wake->rows - 1.5);
    *across = d3_sub(ens_wake_point(wake, column + 0.5, at.row),
                     ens_wake_point(wake, column - 0.5, at.row));
    *along = d3_sub(ens_wake_point(wake, at.column, row + 0.5),
                    ens_wake_point(wake, at.column, row - 0.5));
}

static ens_d3 normal_at(const ens_wake *wake, ens_mark at) {
    ens_d3 across, along;
    slopes_at(wake, at, &across, &along);
    return d3_unit(d3_cross(across, along));
}

// Takes as much of a step as brings the mark nearer. False if none does.
static bool try_step(const ens_wake *wake, ens_d3 point, ens_d2 step, ens_mark *mark) {
    for (int k = 0; k < HALVINGS && d2_length(step) > SETTLED; k++, step = d2_scale(step, 0.5)) {
        ens_mark next = {true, ens_clamp(mark->column + step.x, 0, wake->columns - 1),
                         ens_clamp(mark->row + step.y, 0, wake->rows - 1)};
        next.distance = d3_distance(point, ens_wake_point(wake, next.column, next.row));
        if (next.distance < mark->distance) {
            *mark = next;
            return true;
        }
    }
    return false;
}

ens_mark ens_wake_locate(const ens_wake *wake, ens_d3 point, ens_mark guess) {
    ens_mark mark = {true, guess.column, guess.row};
    mark.distance = d3_distance(point, ens_wake_point(wake, mark.column, mark.row));
    for (int k = 0; k < MOST_STEPS; k++) {
        ens_d3 across, along;
        slopes_at(wake, mark, &across, &along);
        const ens_d3 gap = d3_sub(point, ens_wake_point(wake, mark.column, mark.row));
        const double wide = d3_dot(across, across), tall = d3_dot(along, along);
        const double skew = d3_dot(across, along), area = wide * tall - skew * skew;
        const ens_d2 pull = {d3_dot(gap, across), d3_dot(gap, along)};
        // Newton's step, or one way at a time, as along a border.
        const ens_d2 both = {tall * pull.x - skew * pull.y, wide * pull.y - skew * pull.x};
        if (!(area > 0 && try_step(wake, point, d2_scale(both, 1 / area), &mark)) &&
            !(tall > 0 && try_step(wake, point, d2(0, pull.y / tall), &mark)) &&
            !(wide > 0 && try_step(wake, point, d2(pull.x / wide, 0), &mark)))
            break;
    }
    const ens_d3 gap = d3_sub(point, ens_wake_point(wake, mark.column, mark.row));
    mark.time = ens_wake_time(wake, mark.column, mark.row);
    mark.side = d3_dot(gap, normal_at(wake, mark)) < 0 ? -1 : 1;
    return mark;
}

// With no guess to start from.
static ens_mark search(const ens_wake *wake, ens_d3 point) {
    ens_mark best = {.distance = INFINITY};
    for (int column = 0; column < wake->columns; column += 1 + wake->columns / SEARCH_COLUMNS)
        for (int row = 0; row < wake->rows; row += 1 + wake->rows / SEARCH_ROWS) {
            const double distance = d3_distance(point, wake->points[column * wake->rows + row]);
            if (distance < best.distance)
                best = (ens_mark){true, column, row, .distance = distance};
        }
    return ens_wake_locate(wake, point, best);
}

void ens_wake_shores(const ens_wake *wake, const ens_mesh *mesh, double size, ens_shore shores[2]) {
    const ens_attribute *internal = ens_mesh_find(mesh, "internal");
    uint32_t count = 0, seen = 0;
    for (uint32_t f = 0; internal && f < mesh->face_count; f++)
        count += internal->labels[f] != 0;
    ens_shore sides[2] = {{.side = 1}, {.side = -1}};
    double best[2] = {0};
    for (uint32_t f = 0; internal && f < mesh->face_count; f++) {
        if (!internal->labels[f] || seen++ % (1 + count / SHORE_SAMPLES))
            continue;
        const ens_mark mark = search(wake, ens_face_middle(mesh, f));
        const double facing = d3_dot(ens_face_area_vector(mesh, f), normal_at(wake, mark));
        const double contact = fabs(facing) / pow(mark.distance + TOUCHING * size, 2);
        const int side = facing > 0; // a cut face looks across the wake
        if (mark.distance > NEARBY * size)
            continue;
        sides[side].contact += contact;
        // A slit's walls meet under the edge, so a point there would stand for neither.
        const double merit = contact * ens_clamp(wake->rows - 2 - mark.row, 1e-6, wake->rows / 4.0);
        if (merit > best[side]) {
            best[side] = merit;
            sides[side].point = mesh->corner_point[mesh->face_start[f]];
            sides[side].mark = mark;
        }
    }
    const int first = sides[1].contact > sides[0].contact;
    shores[0] = sides[first];
    shores[1] = sides[!first];
}

ensue_status ens_wake_chart(ens_arena *arena, const ens_wake *wake, const ens_mesh *mesh,
                            const ens_shore *shore, bool behind_edge, ens_mark **marks) {
    ENS_SCRATCH(scratch);
    ens_groups neighbours;
    ENS_TRY(ens_point_neighbours(&scratch, mesh, &neighbours));
    uint32_t *queue = ENS_NEW_RAW(&scratch, uint32_t, mesh->point_count);
    ens_mark *at = *marks = ENS_NEW(arena, ens_mark, mesh->point_count);
    if (!queue || !at)
        return ENSUE_NO_MEMORY;
    uint32_t count = 0;
    queue[count++] = shore->point;
    at[shore->point] = ens_wake_locate(wake, to_d3(mesh->points[shore->point]), shore->mark);
    for (uint32_t next = 0; next < count; next++) {
        const uint32_t from = queue[next];
        for (uint32_t k = neighbours.start[from]; k < neighbours.start[from + 1]; k++) {
            const uint32_t point = neighbours.items[k];
            if (at[point].found)
                continue;
            const ens_mark mark = ens_wake_locate(wake, to_d3(mesh->points[point]), at[from]);
            if (behind_edge && mark.row > wake->rows - 2)
                continue;
            at[point] = mark;
            queue[count++] = point;
        }
    }
    // A whole piece may have other shells.
    for (uint32_t p = 0; p < mesh->point_count && !behind_edge; p++)
        if (!at[p].found)
            at[p] = search(wake, to_d3(mesh->points[p]));
    return ENSUE_OK;
}
