// A crest is an edge of the mesh from which the faces on both sides fall back, as seen along the
// travel. Crests with little material behind them are moved to the middle of that material, and
// chained into lines. That serves for wedges, blunt walls, wires and open sheets alike.
#include "effects/chop/knives/edges.h"

#include "base/sort.h"
#include "effects/chop/probe.h"
#include "geometry/measure.h"
#include "geometry/topology.h"
#include "geometry/triangulate.h"
#include <stdlib.h>

// In diagonals of the knife's box.
#define TIP_DEPTH 5e-4   // behind a crest, where its middle is found
#define BEVEL_DEPTH 4e-3 // and where its width is taken
#define THIN 2e-3        // widths that differ by less are alike
#define THICKEST 0.05
#define SHORTEST 0.01 // of a whole edge
#define WIDEST_GAP 0.04
#define STRAIGHT 2e-6

#define EDGE_QUANTILE 0.25 // at least this share of the crests' length is taken to cut
#define THICKER 1.7        // than that share: frame or handle
#define LEAST_BULGE 0.12   // of a tooth's width
enum { LEAST_TEETH = 3 };

// Turns the travel by a degree, so that just one corner of a blunt wall leads.
static const ens_d3 TIE_BREAK = {0.0131, 0.0089, 0.0107};

typedef struct crest {
    ens_d3 ends[2];
    double width;
    bool chained;
} crest;

typedef ENS_LIST(ens_d3) line;

typedef struct finder {
    ens_arena *scratch;
    ens_bvh bvh;
    ens_d3 travel, skewed;
    double size;
    ENS_LIST(crest) crests;
} finder;

// ---- Crests

// How far the material goes on from a point; 0 if the point is not in any.
static double material_along(const finder *f, ens_d3 from, ens_d3 way) {
    ens_hit hit;
    const bool found = ens_bvh_ray(&f->bvh, to_v3(from), to_v3(way), 0, INFINITY, &hit);
    return found && d3_dot(ens_hit_normal(&f->bvh, &hit), way) > 0 ? hit.distance : 0;
}

// The material on either side of a point, or none unless there is some on both.
static ens_d2 material_around(const finder *f, ens_d3 point, ens_d3 side) {
    const ens_d2 both = {material_along(f, point, side), material_along(f, point, d3_neg(side))};
    return both.x > 0 && both.y > 0 ? both : d2(0, 0);
}

static void gauge(const finder *f, crest *c, ens_d3 ahead, ens_d3 side) {
    const ens_d3 middle = d3_lerp(c->ends[0], c->ends[1], 0.5);
    const ens_d2 tip = material_around(f, d3_madd(middle, ahead, -TIP_DEPTH * f->size), side);
    const ens_d2 bevel = material_around(f, d3_madd(middle, ahead, -BEVEL_DEPTH * f->size), side);
    c->width = fmax(tip.x + tip.y, bevel.x + bevel.y);
    const bool is_blunt = tip.x + tip.y > 2 * TIP_DEPTH * f->size;
    for (int k = 0; k < 2 && is_blunt; k++)
        c->ends[k] = d3_madd(c->ends[k], side, (tip.x - tip.y) / 2);
}

// `uses` pair the edge's far end with the third point of each triangle on it.
static ensue_status consider_edge(finder *f, uint32_t from, const uint64_t *uses, size_t count) {
    const double most_slant = 0.95, least_fall = 0.7;
    crest c = {{to_d3(f->bvh.points[from]), to_d3(f->bvh.points[ens_sort_key(uses[0])])}};
    const ens_d3 along = d3_unit(d3_sub(c.ends[1], c.ends[0]));
    if (fabs(d3_dot(along, f->skewed)) > most_slant)
        return ENSUE_OK;
    const ens_d3 ahead = d3_unit(ens_square_to(f->skewed, along));
    for (size_t k = 0; k < count; k++) {
        const ens_d3 third = d3_sub(to_d3(f->bvh.points[ens_sort_item(uses[k])]), c.ends[0]);
        if (-d3_dot(d3_unit(ens_square_to(third, along)), ahead) <= (count == 1 ? least_fall : 0))
            return ENSUE_OK;
    }
    if (count > 1)
        gauge(f, &c, ahead, d3_cross(along, ahead));
    return c.width < THICKEST * f->size ? ENS_PUSH(f->scratch, f->crests, c) : ENSUE_OK;
}

static ensue_status find_crests(finder *f, const ens_mesh *knife, const ens_triangles *triangles) {
    const uint32_t count = 3 * triangles->count;
    const uint32_t *welded = ens_coincident_points(f->scratch, knife->points, knife->point_count);
    uint32_t *lower_ends = ENS_NEW_RAW(f->scratch, uint32_t, count);
    uint64_t *uses = ENS_NEW_RAW(f->scratch, uint64_t, count);
    uint64_t *sorted = ENS_NEW_RAW(f->scratch, uint64_t, count);
    ENS_TRY(ens_arena_status(f->scratch));
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t *corners = triangles->points[k / 3];
        const uint32_t a = welded[corners[k % 3]], b = welded[corners[(k + 1) % 3]];
        const uint32_t third = welded[corners[(k + 2) % 3]];
        lower_ends[k] = a == b || a == third || b == third ? ENS_NONE : a < b ? a : b;
        uses[k] = ens_sort_pair(a < b ? b : a, third);
    }
    ens_groups by_end;
    ENS_TRY(ens_group_by(f->scratch, lower_ends, count, knife->point_count, &by_end));
    for (uint32_t p = 0; p < knife->point_count; p++) {
        const uint32_t size = by_end.start[p + 1] - by_end.start[p];
        for (uint32_t k = 0; k < size; k++)
            sorted[k] = uses[by_end.items[by_end.start[p] + k]];
        ens_sort(sorted, size);
        for (uint32_t first = 0, end = 0; first < size; first = end) {
            while (end < size && ens_sort_key(sorted[end]) == ens_sort_key(sorted[first]))
                end++;
            ENS_TRY(consider_edge(f, p, sorted + first, end - first));
        }
    }
    return ENSUE_OK;
}

static double crest_length(const crest *c) { return d3_distance(c->ends[0], c->ends[1]); }

static int compare_widths(const void *a, const void *b) {
    const crest *p = a, *q = b;
    for (int axis = 0; axis < 6 && p->width == q->width; axis++) {
        const double x = d3_at(p->ends[axis / 3], axis % 3), y = d3_at(q->ends[axis / 3], axis % 3);
        if (x != y)
            return x > y ? 1 : -1;
    }
    return (p->width > q->width) - (p->width < q->width);
}

static void keep_the_thin(finder *f) {
    qsort(f->crests.at, f->crests.count, sizeof(crest), compare_widths);
    double to_pass = 0;
    for (size_t k = 0; k < f->crests.count; k++)
        to_pass += EDGE_QUANTILE * crest_length(&f->crests.at[k]);
    size_t kept = 0;
    do
        to_pass -= crest_length(&f->crests.at[kept++]);
    while (to_pass > 0 && kept < f->crests.count);
    const double limit = THICKER * f->crests.at[kept - 1].width + THIN * f->size;
    while (kept < f->crests.count && f->crests.at[kept].width <= limit)
        kept++;
    f->crests.count = kept;
}

// ---- Chains

// Whether a line that runs through `before` to `end` goes on through `start` to `after`. A small
// gap is bridged where they are in line.
static bool leads_on(const finder *f, const ens_d3 points[4], double width) {
    const double in_line = 0.8, doubling_back = -0.9;
    const ens_d3 arriving = d3_sub(points[1], points[0]), gap = d3_sub(points[2], points[1]);
    const ens_d3 leaving = d3_sub(points[3], points[2]);
    const double length = d3_length(gap);
    if (length <= width + TIP_DEPTH * f->size)
        return d3_dot(d3_unit(arriving), d3_unit(leaving)) > doubling_back;
    return length < 1.5 * fmax(d3_length(arriving), d3_length(leaving)) &&
           length < WIDEST_GAP * f->size && d3_dot(d3_unit(arriving), gap) > in_line * length &&
           d3_dot(d3_unit(leaving), gap) > in_line * length;
}

typedef struct link_search {
    const finder *finder;
    const ens_d3 *last_two;
    crest *best;
    int best_end;
    double best_gap;
} link_search;

static bool try_link(void *user, uint32_t item) {
    link_search *search = user;
    crest *c = &search->finder->crests.at[item];
    for (int end = 0; end < 2 && !c->chained; end++) {
        const ens_d3 points[4] = {search->last_two[0], search->last_two[1], c->ends[end],
                                  c->ends[!end]};
        const double gap = d3_distance(points[1], points[2]);
        if (gap < search->best_gap && leads_on(search->finder, points, c->width))
            *search = (link_search){search->finder, search->last_two, c, end, gap};
    }
    return true;
}

// Gives whether the line came round to its own start.
static ensue_status extend(finder *f, const ens_bvh *tree, double width, line *points,
                           bool *closed) {
    for (;;) {
        ens_d3 *last = &points->at[points->count - 1];
        link_search search = {f, last - 1, .best_gap = INFINITY};
        const ens_box around = box_with(box_empty(), to_v3(*last));
        ens_bvh_visit_box(tree, box_padded(around, (float)(THICKEST * f->size)), try_link, &search);
        const ens_d3 round[4] = {last[-1], *last, points->at[0], points->at[1]};
        const double to_start = d3_distance(*last, points->at[0]);
        *closed = points->count > 3 && to_start <= search.best_gap && leads_on(f, round, width);
        if (*closed) {
            points->at[0] = d3_lerp(points->at[0], *last, 0.5);
            points->count--;
        }
        if (*closed || !search.best)
            return ENSUE_OK;
        search.best->chained = true;
        *last = d3_lerp(*last, search.best->ends[search.best_end], 0.5);
        ENS_TRY(ENS_PUSH(f->scratch, *points, search.best->ends[!search.best_end]));
    }
}

static void reverse(line *points) {
    for (ens_d3 *a = points->at, *b = a + points->count - 1; a < b; a++, b--) {
        const ens_d3 held = *a;
        *a = *b;
        *b = held;
    }
}

static void drop_straight_points(line *points, double tolerance) {
    size_t kept = 1;
    for (size_t k = 1; k + 1 < points->count; k++) {
        const ens_d3 from = points->at[kept - 1], way = d3_unit(d3_sub(points->at[k + 1], from));
        if (d3_length(ens_square_to(d3_sub(points->at[k], from), way)) > tolerance)
            points->at[kept++] = points->at[k];
    }
    points->at[kept] = points->at[points->count - 1];
    points->count = kept + 1;
}

// ---- Blades

// As seen along the travel.
static double seen_length(const ens_blade *blade) {
    double length = 0;
    for (uint32_t k = 1; k < blade->count + (blade->shape == ENS_BLADE_CLOSED); k++)
        length += d3_length(
            ens_square_to(d3_sub(blade->edge[k % blade->count], blade->edge[k - 1]), blade->down));
    return length;
}

static bool runs_one_way(const ens_blade *blade) {
    const double least_progress = 0.3;
    const ens_d3 along = d3_cross(blade->normal, blade->down);
    for (uint32_t k = 1; k < blade->count; k++) {
        const ens_d3 step = ens_square_to(d3_sub(blade->edge[k], blade->edge[k - 1]), blade->down);
        if (fabs(d3_dot(d3_unit(step), along)) < least_progress)
            return false;
    }
    return true;
}

// How far the edge stands out along its normal, if it is a single arch; else 0.
static double bulge_of(const ens_blade *blade) {
    double low = 0, high = 0, climbed = 0, before = 0;
    for (uint32_t k = 1; k < blade->count; k++) {
        const double at = d3_dot(d3_sub(blade->edge[k], blade->edge[0]), blade->normal);
        climbed += fabs(at - before);
        low = fmin(low, at);
        high = fmax(high, at);
        before = at;
    }
    const double bulge = high > -low ? high : low;
    const double width = d3_distance(blade->edge[0], blade->edge[blade->count - 1]);
    const bool is_arch = climbed < 2.2 * fabs(bulge) && fabs(bulge) > LEAST_BULGE * width;
    return is_arch && blade->shape != ENS_BLADE_CLOSED ? bulge : 0;
}

static ensue_status add_blade(ens_arena *arena, const finder *f, const line *points, bool closed,
                              ens_blades *blades) {
    const ens_d3 chord = d3_sub(points->at[closed ? 1 : points->count - 1], points->at[0]);
    ens_blade blade = {.count = (uint32_t)points->count,
                       .edge = points->at,
                       .down = f->travel,
                       .normal = d3_unit(d3_cross(chord, f->travel)),
                       .shape = closed ? ENS_BLADE_CLOSED : ENS_BLADE_OPEN};
    if (seen_length(&blade) < SHORTEST * f->size)
        return ENSUE_OK;
    if (!closed && !runs_one_way(&blade))
        blade.shape = ENS_BLADE_WINDING;
    blade.edge = ens_copy(arena, points->at, points->count, sizeof(ens_d3));
    blade.height = ENS_NEW(arena, double, points->count);
    ENS_TRY(ens_arena_status(arena));
    return ENS_PUSH(arena, *blades, blade);
}

static ensue_status chain_crests(ens_arena *arena, finder *f, ens_blades *blades) {
    ens_box *boxes = ENS_NEW_RAW(f->scratch, ens_box, f->crests.count);
    if (!boxes)
        return ENSUE_NO_MEMORY;
    for (size_t k = 0; k < f->crests.count; k++)
        boxes[k] = box_with(box_with(box_empty(), to_v3(f->crests.at[k].ends[0])),
                            to_v3(f->crests.at[k].ends[1]));
    ens_bvh tree;
    ENS_TRY(ens_bvh_build_boxes(f->scratch, boxes, (uint32_t)f->crests.count, &tree));
    line points = {0};
    for (crest *c = f->crests.at; c < f->crests.at + f->crests.count; c++) {
        if (c->chained)
            continue;
        c->chained = true;
        points.count = 0;
        ENS_TRY(ENS_PUSH(f->scratch, points, c->ends[0]));
        ENS_TRY(ENS_PUSH(f->scratch, points, c->ends[1]));
        bool closed = false;
        for (int side = 0; side < 2 && !closed; side++) {
            reverse(&points);
            ENS_TRY(extend(f, &tree, c->width, &points, &closed));
        }
        drop_straight_points(&points, STRAIGHT * f->size);
        ENS_TRY(add_blade(arena, f, &points, closed, blades));
    }
    return ENSUE_OK;
}

// One arch is a gouge, but several are the teeth of a grater, which stand on its plate.
static void find_teeth(ens_blades *blades) {
    size_t arches = 0;
    for (size_t k = 0; k < blades->count; k++)
        arches += bulge_of(&blades->at[k]) != 0;
    for (size_t k = 0; k < blades->count && arches >= LEAST_TEETH; k++) {
        ens_blade *blade = &blades->at[k];
        const double bulge = bulge_of(blade);
        if (bulge == 0)
            continue;
        blade->shape = ENS_BLADE_TOOTH;
        blade->bulge = fabs(bulge);
        blade->normal = bulge > 0 ? d3_neg(blade->normal) : blade->normal;
    }
}

static void put_longest_first(ens_blades *blades) {
    for (size_t k = 1; k < blades->count; k++)
        if (seen_length(&blades->at[k]) > seen_length(&blades->at[0])) {
            const ens_blade longer = blades->at[k];
            blades->at[k] = blades->at[0];
            blades->at[0] = longer;
        }
}

ensue_status ens_edges_find(ens_arena *arena, const ens_mesh *knife, ens_d3 travel,
                            ens_blades *blades) {
    ENS_SCRATCH(scratch);
    *blades = (ens_blades){0};
    travel = d3_unit(travel);
    finder f = {&scratch, .travel = travel, .skewed = d3_unit(d3_add(travel, TIE_BREAK)),
                .size = box_diagonal(ens_mesh_box(knife))};
    ens_triangles triangles;
    ENS_TRY(ens_bvh_build_mesh(&scratch, knife, &triangles, &f.bvh));
    ENS_TRY(find_crests(&f, knife, &triangles));
    if (!f.crests.count)
        return ENSUE_OK;
    keep_the_thin(&f);
    ENS_TRY(chain_crests(arena, &f, blades));
    find_teeth(blades);
    put_longest_first(blades);
    return ENSUE_OK;
}

// Seen along the travel, a knife's edge is one nearly straight line. A guard or a rivet may add a
// little beside it.
bool ens_edges_are_plain(const ens_blades *blades) {
    const double most_waviness = 1.08, most_extra = 0.7, in_line = 0.03;
    if (!blades->count)
        return true;
    const ens_blade *longest = blades->at;
    const double length = seen_length(longest);
    const ens_d3 chord = d3_sub(longest->edge[longest->count - 1], longest->edge[0]);
    if (longest->shape == ENS_BLADE_CLOSED ||
        length > most_waviness * d3_length(ens_square_to(chord, longest->down)))
        return false;
    double extra = 0;
    for (const ens_blade *other = longest + 1; other < blades->at + blades->count; other++) {
        const ens_d3 offset = d3_sub(other->edge[other->count / 2], longest->edge[0]);
        if (other->shape == ENS_BLADE_TOOTH)
            return false;
        if (fabs(d3_dot(offset, longest->normal)) > in_line * length)
            extra += seen_length(other);
    }
    return extra < most_extra * length;
}
