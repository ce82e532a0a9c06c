// The knife is sawn into cross-sections along its length. The edge is the lowest point of each,
// over the best unbroken run of sections that are thin just behind that point. Working on sections
// makes the mesh's topology irrelevant: it may be open, in parts, or a single quad.
#include "effects/chop/blade.h"

#include "effects/chop/probe.h"
#include "geometry/fit.h"
#include "geometry/triangulate.h"
#include <stdlib.h>

enum { SECTIONS = 512 };

// How far behind the lowest point the width is taken, in knife lengths. The first finds the middle
// of a blunt edge; the second tells a bevel from a flat, and the third a blade from a handle.
enum { AT_TIP, AT_BEVEL, AT_BODY, GAUGES };
static const double GAUGE_DEPTHS[GAUGES] = {2e-4, 4e-3, 3e-2};

#define THIN 2e-3           // in knife lengths: widths that differ by less are alike
#define BLADE_QUANTILE 0.3  // at least this share of the knife's flat is taken to be blade
#define THICKER 1.7         // than the blade: handle or bolster
#define STEEP 4.0           // a steeper outline is the heel, or the end of the blade
#define CLEARLY_SHARPER 1.5 // enough to overrule the way that the knife travels

typedef struct section {
    double lowest, highest;             // along `down`
    double left[GAUGES], right[GAUGES]; // along `normal`
} section;

typedef struct survey {
    const ens_mesh *knife;
    const ens_triangles *triangles;
    ens_d3 along, down, normal;
    double start, length; // along `along`
    section sections[SECTIONS];
    int first, last; // the run that is the edge
    double score;
} survey;

static double section_position(const survey *s, int index) {
    return s->start + s->length * (index + 0.5) / SECTIONS;
}

static bool is_empty(const section *cut) { return cut->lowest < cut->highest; }
static double width(const section *cut, int gauge) { return cut->right[gauge] - cut->left[gauge]; }

// A triangle's trace in a section has ends (down, normal).
typedef void (*trace_fn)(const survey *s, section *cut, const ens_d2 ends[2]);

static void take_height(const survey *s, section *cut, const ens_d2 ends[2]) {
    (void)s;
    cut->lowest = fmax(cut->lowest, fmax(ends[0].x, ends[1].x));
    cut->highest = fmin(cut->highest, fmin(ends[0].x, ends[1].x));
}

static void take_widths(const survey *s, section *cut, const ens_d2 ends[2]) {
    const ens_d2 low = ends[ends[1].x > ends[0].x], high = ends[ends[1].x <= ends[0].x];
    for (int gauge = 0; gauge < GAUGES; gauge++) {
        const double limit = cut->lowest - GAUGE_DEPTHS[gauge] * s->length;
        if (low.x < limit)
            continue;
        const double other =
            high.x >= limit ? high.y : ens_lerp(low.y, high.y, (low.x - limit) / (low.x - high.x));
        cut->left[gauge] = fmin(cut->left[gauge], fmin(low.y, other));
        cut->right[gauge] = fmax(cut->right[gauge], fmax(low.y, other));
    }
}

static void trace_triangles(survey *s, trace_fn take) {
    for (uint32_t t = 0; t < s->triangles->count; t++) {
        ens_d3 corners[3]; // down, normal, and the position in sections
        for (int k = 0; k < 3; k++) {
            const ens_d3 p = to_d3(s->knife->points[s->triangles->points[t][k]]);
            corners[k] = d3(d3_dot(p, s->down), d3_dot(p, s->normal),
                            (d3_dot(p, s->along) - s->start) / s->length * SECTIONS - 0.5);
        }
        const double from = fmin(corners[0].z, fmin(corners[1].z, corners[2].z));
        const double to = fmax(corners[0].z, fmax(corners[1].z, corners[2].z));
        for (int index = (int)fmax(ceil(from), 0); index < to && index < SECTIONS; index++) {
            ens_d2 ends[3];
            int count = 0;
            for (int k = 0; k < 3; k++) {
                const ens_d3 a = corners[k], b = corners[(k + 1) % 3];
                if ((a.z <= index) == (b.z <= index))
                    continue;
                const ens_d3 crossing = d3_lerp(a, b, (index - a.z) / (b.z - a.z));
                ends[count++] = d2(crossing.x, crossing.y);
            }
            if (count == 2)
                take(s, &s->sections[index], ends);
        }
    }
}

static int compare_x(const void *a, const void *b) {
    const ens_d2 *p = a, *q = b;
    return p->x != q->x ? (p->x > q->x) - (p->x < q->x) : (p->y > q->y) - (p->y < q->y);
}

// The greatest width that still belongs to the blade.
static double width_limit(const survey *s, int gauge) {
    ens_d2 widths[SECTIONS]; // and the heights that weight them
    size_t count = 0;
    double total = 0;
    for (const section *cut = s->sections; cut < s->sections + SECTIONS; cut++) {
        if (is_empty(cut))
            continue;
        widths[count] = d2(width(cut, gauge), cut->lowest - cut->highest);
        total += widths[count++].y;
    }
    qsort(widths, count, sizeof *widths, compare_x);
    double passed = 0;
    for (size_t k = 0; k < count; k++) {
        passed += widths[k].y;
        if (passed >= BLADE_QUANTILE * total)
            return THICKER * widths[k].x + THIN * s->length;
    }
    return 0;
}

// Whether the outline jumps between a section and the next, by more than a serration would.
static bool has_step(const survey *s, int index) {
    const section *cuts = s->sections;
    if (fabs(cuts[index + 1].lowest - cuts[index].lowest) <= STEEP * s->length / SECTIONS)
        return false;
    const int before = index > 2 ? index - 2 : 0;
    const int after = index + 3 < SECTIONS ? index + 3 : SECTIONS - 1;
    return !(fabs(cuts[after].lowest - cuts[before].lowest) <
             GAUGE_DEPTHS[AT_BODY] / 2 * s->length);
}

// A run scores by its area and its sharpness.
static void choose_run(survey *s) {
    const double bevel_limit = width_limit(s, AT_BEVEL), body_limit = width_limit(s, AT_BODY);
    double score = 0;
    for (int index = 0, first = 0; index < SECTIONS; index++) {
        const section *cut = &s->sections[index];
        const bool thin = !is_empty(cut) && width(cut, AT_BEVEL) <= bevel_limit &&
                          width(cut, AT_BODY) <= body_limit;
        if (thin)
            score += (cut->lowest - cut->highest) / (width(cut, AT_BEVEL) + THIN * s->length);
        if (thin && index > first && score > s->score) {
            s->score = score;
            s->first = first;
            s->last = index;
        }
        if (!thin || (index + 1 < SECTIONS && has_step(s, index))) {
            first = index + 1;
            score = 0;
        }
    }
}

// A handle is nearer the spine than the edge. Gives over 1 where that speaks for this side.
static double handle_evidence(const survey *s) {
    const double most = 1.3;
    ens_d2 blade = {0}; // sums of its lowest and highest
    double handle = 0;
    int handle_count = 0;
    for (int index = 0; index < SECTIONS; index++) {
        const section *cut = &s->sections[index];
        if (index >= s->first && index <= s->last) {
            blade = d2_add(blade, d2(cut->lowest, cut->highest));
        } else if (!is_empty(cut)) {
            handle += (cut->lowest + cut->highest) / 2;
            handle_count++;
        }
    }
    if (s->score <= 0 || handle_count < SECTIONS / 8)
        return 1;
    blade = d2_scale(blade, 1.0 / (s->last - s->first + 1));
    return ens_clamp(2 * (blade.x - handle / handle_count) / (blade.x - blade.y), 1 / most, most);
}

static double extent(const ens_mesh *mesh, ens_d3 axis, double *start) {
    double low = INFINITY, high = -INFINITY;
    for (uint32_t c = 0; c < mesh->corner_count; c++) {
        const double at = d3_dot(to_d3(mesh->points[mesh->corner_point[c]]), axis);
        low = fmin(low, at);
        high = fmax(high, at);
    }
    *start = low;
    return high - low;
}

static void survey_side(survey *s, ens_d3 down) {
    s->down = down;
    s->along = d3_cross(s->normal, down);
    s->length = extent(s->knife, s->along, &s->start);
    if (!(s->length > 0))
        return;
    for (section *cut = s->sections; cut < s->sections + SECTIONS; cut++) {
        *cut = (section){.lowest = -INFINITY, .highest = INFINITY};
        for (int gauge = 0; gauge < GAUGES; gauge++) {
            cut->left[gauge] = INFINITY;
            cut->right[gauge] = -INFINITY;
        }
    }
    trace_triangles(s, take_height);
    trace_triangles(s, take_widths);
    choose_run(s);
    s->score *= handle_evidence(s);
}

// The way that most of the surface faces, and the way that it is longest in that plane.
static void find_flat(const ens_mesh *knife, const ens_triangles *triangles, ens_d3 *normal,
                      ens_d3 *longest) {
    ens_spread facing = {0}, spread = {0};
    ens_d3 sum = {0}, axes[3];
    double total = 0;
    for (uint32_t t = 0; t < triangles->count; t++) {
        ens_d3 p[3];
        for (int k = 0; k < 3; k++)
            p[k] = d3_sub(to_d3(knife->points[triangles->points[t][k]]), to_d3(knife->points[0]));
        const ens_d3 cross = d3_cross(d3_sub(p[1], p[0]), d3_sub(p[2], p[0]));
        const double weight = d3_length(cross);
        ens_spread_add(&facing, d3_unit(cross), weight);
        for (int k = 0; k < 3; k++) { // the edges' midpoints integrate squares exactly
            const ens_d3 middle = d3_lerp(p[k], p[(k + 1) % 3], 0.5);
            ens_spread_add(&spread, middle, weight);
            sum = d3_madd(sum, middle, weight);
            total += weight;
        }
    }
    ens_spread_axes(&facing, axes);
    *normal = axes[0];
    ens_spread_add(&spread, sum, total > 0 ? -1 / total : 0); // now about the centroid
    ens_spread_axes(&spread, axes);
    *longest = d3_unit(ens_square_to(axes[fabs(d3_dot(axes[0], *normal)) > 0.7], *normal));
}

// A long knife has its edge on a long side, however it is tilted. Any other shape, such as a
// chisel or a guillotine's blade, has it on the side that leads.
static ens_d3 likely_down(const ens_mesh *knife, ens_d3 normal, ens_d3 longest, ens_d3 travel) {
    const ens_d3 across = d3_cross(normal, longest), leading = ens_square_to(travel, normal);
    double start;
    const bool is_long = extent(knife, longest, &start) > 1.8 * extent(knife, across, &start);
    const double agreement = d3_dot(d3_unit(leading), across);
    if (d3_length(leading) < 0.1 || (is_long && fabs(agreement) > 0.35))
        return agreement < 0 ? d3_neg(across) : across;
    return d3_unit(leading);
}

ensue_status ens_blade_find(ensue_context *context, ens_arena *arena, const char *name,
                            const ens_mesh *knife, ens_d3 travel, ens_blade *blade) {
    ENS_SCRATCH(scratch);
    ens_triangles triangles;
    ENS_TRY(ens_triangulate(&scratch, knife, &triangles));
    survey *sides = ENS_NEW(&scratch, survey, 2);
    if (!sides)
        return ENSUE_NO_MEMORY;
    ens_d3 normal, longest;
    find_flat(knife, &triangles, &normal, &longest);
    const ens_d3 down = likely_down(knife, normal, longest, d3_unit(travel));
    for (int k = 0; k < 2; k++) {
        sides[k] = (survey){.knife = knife, .triangles = &triangles, .normal = normal};
        survey_side(&sides[k], k ? d3_neg(down) : down);
    }
    const survey *s = &sides[sides[1].score > CLEARLY_SHARPER * sides[0].score];
    if (s->score <= 0)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s has no edge that could be found; give its points with --edge", name);

    *blade = (ens_blade){.count = s->last - s->first + 1, .down = s->down, .normal = normal};
    blade->edge = ENS_NEW(arena, ens_d3, blade->count);
    blade->height = ENS_NEW(arena, double, blade->count);
    if (!blade->edge || !blade->height)
        return ENSUE_NO_MEMORY;
    for (int index = s->first; index <= s->last; index++) {
        const section *cut = &s->sections[index];
        const ens_d3 in_plane =
            d3_madd(d3_scale(s->along, section_position(s, index)), s->down, cut->lowest);
        blade->edge[index - s->first] =
            d3_madd(in_plane, normal, (cut->left[AT_TIP] + cut->right[AT_TIP]) / 2);
        blade->height[index - s->first] = cut->lowest - cut->highest;
    }
    return ENSUE_OK;
}

ensue_status ens_blade_from_edge(ensue_context *context, ens_arena *arena, ens_d3 *edge,
                                 uint32_t count, ens_d3 travel, ens_blade *blade) {
    const ens_d3 along = d3_unit(d3_sub(edge[count - 1], edge[0]));
    const ens_d3 normal = d3_cross(along, d3_unit(travel));
    if (d3_length(normal) < 1e-3)
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "--edge has no length across the way that the knife travels; give points "
                        "from the heel to the tip, and check --direction");
    *blade = (ens_blade){.count = count,
                         .edge = edge,
                         .height = ENS_NEW(arena, double, count),
                         .down = d3_unit(d3_cross(normal, along)),
                         .normal = d3_unit(normal)};
    return blade->height ? ENSUE_OK : ENSUE_NO_MEMORY;
}
