// No animator repeats a stroke to the millionth that the cutter needs, so a second stroke would
// leave a sliver beside the slit, or miss its bottom and free nothing. All strokes are known
// beforehand, so those that belong together are carved out of one surface: the sheet of one that
// reaches as far as the rest, or else a height field that is laid through them all.
#include "effects/chop/knives/follow.h"

#include "effects/chop/knives/carve.h"
#include "effects/chop/probe.h"
#include "geometry/measure.h"
#include "geometry/topology.h"

enum { FIELD = 97, SLOPED_RINGS = 2 };

#define PARALLEL 0.9      // the least cosine between surfaces that are one
#define THROUGH_SHARE 0.1 // of the tolerance, beside a finished cut: thin slices are meant
#define SAME 2e-6         // of the food's diagonal: the cutter takes these for one as they are

typedef struct sample {
    ens_d3 point, normal;
} sample;

typedef struct stroke {
    ens_pass *pass;
    ens_winding sheet;
    ENS_LIST(sample) samples; // of its wake, in the food
    bool is_slit;             // its outline runs through the food
    bool strays;              // from another of its group
} stroke;

static ensue_status study(ens_arena *arena, const ens_winding *food, stroke *s) {
    const ens_wake *wake = &s->pass->wake;
    const bool closed = s->pass->blade->shape == ENS_BLADE_CLOSED;
    for (int c = 0; c < wake->columns; c++)
        for (int row = 0; row < wake->rows; row++) {
            const ens_d3 *point = &wake->points[c * wake->rows + row];
            const bool on_outline = row == 0 || row + 1 == wake->rows ||
                                    (!closed && (c == 0 || c + 1 == wake->columns));
            if ((row % 4 && !on_outline) || !ens_is_inside(food, *point))
                continue;
            s->is_slit |= on_outline;
            const ens_d3 across = d3_sub(point[c ? -wake->rows : wake->rows], *point);
            const ens_d3 normal = d3_unit(d3_cross(across, d3_sub(point[row ? -1 : 1], *point)));
            ENS_TRY(ENS_PUSH(arena, s->samples, (sample){*point, normal}));
        }
    return ens_winding_of_mesh(arena, s->pass->sheets.at, &s->sheet);
}

// ---- Which belong together

typedef struct match {
    size_t shared; // samples that lie along the other's sheet; none if any parts from it
    double widest_gap;
} match;

static match compare(const stroke *a, const stroke *b, double tolerance, double size) {
    match found = {0};
    for (const sample *s = a->samples.at; s < a->samples.at + a->samples.count; s++) {
        ens_hit hit;
        if (!ens_bvh_closest(b->sheet.bvh, to_v3(s->point), INFINITY, &hit))
            continue;
        const ens_d3 normal = ens_hit_normal(b->sheet.bvh, &hit);
        const double gap = fabs(d3_dot(d3_sub(s->point, to_d3(hit.point)), normal));
        const bool is_beyond_outline = gap + SAME * size < PARALLEL * hit.distance;
        if (is_beyond_outline)
            continue;
        if (gap > tolerance)
            return (match){0};
        found.shared += fabs(d3_dot(normal, s->normal)) > PARALLEL;
        found.widest_gap = fmax(found.widest_gap, gap);
    }
    return found;
}

static stroke *covering_stroke(stroke *const *group, size_t count, double tolerance, double size) {
    stroke *largest = group[0];
    bool all_slits = true;
    for (size_t k = 0; k < count; k++) {
        all_slits &= group[k]->is_slit;
        if (ens_mesh_area(group[k]->pass->sheets.at) > ens_mesh_area(largest->pass->sheets.at))
            largest = group[k];
    }
    if (largest->pass->blade->shape == ENS_BLADE_CLOSED)
        return largest;
    for (size_t k = 0; k < count; k++)
        if (compare(group[k], largest, tolerance, size).shared < group[k]->samples.count)
            return NULL;
    return all_slits || !largest->is_slit ? largest : NULL;
}

// ---- A height field through several sheets

// Adds what a known neighbour, and the one behind it, say of a height.
static void add_estimate(const double *known, int column, int row, const int step[2], bool sloped,
                         ens_d2 *sum) {
    double heights[2] = {NAN, NAN};
    for (int k = 0; k < 2; k++) {
        column += step[0];
        row += step[1];
        if (column >= 0 && column < FIELD && row >= 0 && row < FIELD)
            heights[k] = known[column * FIELD + row];
    }
    if (!isnan(heights[0]))
        *sum = d2_add(
            *sum, d2(sloped && !isnan(heights[1]) ? 2 * heights[0] - heights[1] : heights[0], 1));
}

// Fills the unknown heights ring by ring from the known. `spare` is as long as `heights`.
static void spread(double *heights, double *spare) {
    static const int STEPS[4][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    for (int ring = 0, filled = 1; filled; ring++) {
        filled = 0;
        for (int k = 0; k < FIELD * FIELD; k++)
            spare[k] = heights[k];
        for (int k = 0; k < FIELD * FIELD; k++) {
            ens_d2 sum = {0};
            for (int way = 0; way < 4 && isnan(spare[k]); way++)
                add_estimate(spare, k / FIELD, k % FIELD, STEPS[way], ring < SLOPED_RINGS, &sum);
            if (sum.y > 0) {
                heights[k] = sum.x / sum.y;
                filled++;
            }
        }
    }
}

// Points on the mean plane of a stroke, across all of the food. Gives the plane's normal.
static ens_d3 lay_plane(const stroke *s, ens_box box, ens_d3 *points) {
    const double overhang = 0.52;
    const ens_mesh *sheet = s->pass->sheets.at;
    ens_d3 normal = {0};
    for (uint32_t f = 0; f < sheet->face_count; f++)
        normal = d3_add(normal, ens_face_area_vector(sheet, f));
    normal = d3_unit(normal);
    const ens_d3 across = d3_unit(d3_cross(s->pass->stroke.direction, normal));
    const ens_d3 down = d3_cross(normal, across), centre = to_d3(box_centre(box));
    const ens_d3 origin =
        d3_madd(centre, normal, d3_dot(d3_sub(to_d3(sheet->points[0]), centre), normal));
    const double half = overhang * box_diagonal(box);
    for (int c = 0; c < FIELD; c++)
        for (int row = 0; row < FIELD; row++)
            points[c * FIELD + row] =
                d3_madd(d3_madd(origin, across, ens_lerp(-half, half, c / (FIELD - 1.0))), down,
                        ens_lerp(-half, half, row / (FIELD - 1.0)));
    return normal;
}

// Earlier strokes stand. A later one adds what is new, moved to meet them.
static ensue_status lay_field(ens_arena *arena, const ens_winding *food, stroke *const *group,
                              size_t count, ens_mesh *surface) {
    enum { CELLS = FIELD * FIELD };
    ens_d3 *points = ENS_NEW_RAW(arena, ens_d3, CELLS);
    double *heights = ENS_NEW_RAW(arena, double, 4 * CELLS);
    if (!points || !heights)
        return ENSUE_NO_MEMORY;
    double *own = heights + CELLS, *shifts = own + CELLS, *spare = shifts + CELLS;
    const float size = box_diagonal(ens_bvh_box(food->bvh));
    const ens_d3 normal = lay_plane(group[0], ens_bvh_box(food->bvh), points);
    for (int k = 0; k < CELLS; k++)
        heights[k] = NAN;
    for (size_t member = 0; member < count; member++) {
        for (int k = 0; k < CELLS; k++) {
            ens_hit hit = {.distance = NAN};
            ens_bvh_ray(group[member]->sheet.bvh, to_v3(d3_madd(points[k], normal, -size)),
                        to_v3(normal), 0, 2 * size, &hit);
            own[k] = hit.distance - size;
            shifts[k] = heights[k] - own[k];
        }
        spread(shifts, spare);
        for (int k = 0; k < CELLS; k++)
            if (isnan(heights[k]))
                heights[k] = own[k] + (isnan(shifts[k]) ? 0 : shifts[k]);
    }
    spread(heights, spare);
    for (int k = 0; k < CELLS; k++)
        points[k] = d3_madd(points[k], normal, isnan(heights[k]) ? 0 : heights[k]);
    return ens_sheet_from_grid(arena, points, FIELD, FIELD, food, ENS_SHEET_TOLERANCE * size,
                               surface);
}

// ---- Joining

static ensue_status share_surface(ens_arena *arena, const ens_winding *food, double tolerance,
                                  stroke *const *group, size_t count) {
    ENS_SCRATCH(scratch);
    const double size = box_diagonal(ens_bvh_box(food->bvh));
    const stroke *host = covering_stroke(group, count, tolerance, size);
    ens_mesh surface;
    if (host)
        surface = host->pass->sheets.at[0];
    else
        ENS_TRY(lay_field(&scratch, food, group, count, &surface));
    for (size_t k = 0; k < count; k++) {
        ens_mesh *sheet = group[k]->pass->sheets.at;
        if (group[k] != host)
            ENS_TRY(ens_carve(arena, &surface, sheet, food, sheet));
    }
    return ENSUE_OK;
}

static void find_groups(stroke *strokes, size_t count, double tolerance, double size,
                        uint32_t *sets) {
    for (uint32_t later = 1; later < count; later++)
        for (uint32_t earlier = 0; earlier < later; earlier++) {
            const double reach = strokes[earlier].is_slit ? tolerance : THROUGH_SHARE * tolerance;
            const match found = compare(&strokes[later], &strokes[earlier], reach, size);
            if (!found.shared || !compare(&strokes[earlier], &strokes[later], reach, size).shared)
                continue;
            ens_sets_join(sets, earlier, later);
            strokes[later].strays |= found.widest_gap > SAME * size;
        }
}

ensue_status ens_follow_slits(ens_arena *arena, const ens_winding *food, double tolerance,
                              ens_passes *passes) {
    ENS_SCRATCH(scratch);
    stroke *strokes = ENS_NEW(&scratch, stroke, passes->count);
    stroke **group = ENS_NEW(&scratch, stroke *, passes->count);
    uint32_t *sets = ens_sets_create(&scratch, passes->count);
    ENS_TRY(ens_arena_status(&scratch));
    size_t count = 0;
    for (size_t k = 0; k < passes->count && tolerance > 0; k++)
        if (passes->at[k].kind == ENS_PASS_STROKE && passes->at[k].sheets.count) {
            strokes[count].pass = &passes->at[k];
            ENS_TRY(study(&scratch, food, &strokes[count++]));
        }
    find_groups(strokes, count, tolerance, box_diagonal(ens_bvh_box(food->bvh)), sets);
    for (uint32_t first = 0; first < count; first++) {
        size_t members = 0;
        bool strays = false;
        for (uint32_t k = first; k < count; k++)
            if (ens_sets_root(sets, k) == first) {
                group[members++] = &strokes[k];
                strays |= strokes[k].strays;
            }
        if (strays)
            ENS_TRY(share_surface(arena, food, tolerance, group, members));
    }
    return ENSUE_OK;
}
