#include "effects/plates/sheet.h"

#include <string.h>

// Cracks keep this share of an edge away from its ends, and more where they would leave an edge
// shorter than this share of the mean. Such edges would lose their lengths to rounding.
static const float END_MARGIN = 0.06f, SHORTEST_EDGE = 0.02f;

// A quad whose sides are short enough is kept whole, though its diagonal is longer by this.
static const float QUAD_DIAGONAL = 1.42f;

#define COPY_LIST(arena, list, values, total)                                                      \
    ((list).at = ens_copy(arena, values, total, sizeof *(list).at),                                \
     (list).count = (list).capacity = (total))

void ens_anchor_weights(const ens_anchor *anchor, const uint32_t triangle[3], float weights[3]) {
    weights[0] = weights[1] = weights[2] = 0;
    for (int i = 0; i < 3; i++) {
        const uint32_t point = anchor->point[i];
        weights[point == triangle[0] ? 0 : point == triangle[1] ? 1 : 2] += anchor->weight[i];
    }
}

// Both must lie in one triangle of the skin, so that they have three points between them at most.
static ens_anchor blend_anchors(ens_anchor a, const ens_anchor *b, float t) {
    for (int i = 0; i < 3; i++)
        a.weight[i] *= 1 - t;
    for (int i = 0; i < 3 && b->weight[i] > 0; i++) {
        int place = 0;
        while (place < 2 && a.weight[place] > 0 && a.point[place] != b->point[i])
            place++;
        a.point[place] = b->point[i];
        a.weight[place] += t * b->weight[i];
    }
    return a;
}

static ensue_status add_point(ens_sheet *sheet, ens_v3 position, ens_anchor anchor,
                              uint32_t beside) {
    ENS_TRY(ENS_PUSH(sheet->arena, sheet->beside, beside));
    ENS_TRY(ENS_PUSH(sheet->arena, sheet->origins, (uint32_t)sheet->points.count));
    ENS_TRY(ENS_PUSH(sheet->arena, sheet->anchors, anchor));
    return ENS_PUSH(sheet->arena, sheet->points, position);
}

static ensue_status add_point_between(ens_sheet *sheet, uint32_t a, uint32_t b, float t,
                                      uint32_t *point) {
    *point = (uint32_t)sheet->points.count;
    return add_point(sheet, v3_lerp(sheet->points.at[a], sheet->points.at[b], t),
                     blend_anchors(sheet->anchors.at[a], &sheet->anchors.at[b], t),
                     sheet->beside.at[t < 0.5f ? a : b]);
}

static ensue_status add_triangle(ens_sheet *sheet, uint32_t a, uint32_t b, uint32_t c,
                                 uint32_t source, uint32_t label) {
    ENS_TRY(ENS_PUSH(sheet->arena, sheet->corners, a));
    ENS_TRY(ENS_PUSH(sheet->arena, sheet->corners, b));
    ENS_TRY(ENS_PUSH(sheet->arena, sheet->corners, c));
    ENS_TRY(ENS_PUSH(sheet->arena, sheet->sources, source));
    return ENS_PUSH(sheet->arena, sheet->labels, label);
}

static float edge_length(const ens_sheet *sheet, uint32_t a, uint32_t b) {
    return v3_distance(sheet->points.at[a], sheet->points.at[b]);
}

// As two triangles, across its shorter diagonal.
static ensue_status add_quad(ens_sheet *sheet, const uint32_t p[4], uint32_t source,
                             uint32_t label) {
    const int i = edge_length(sheet, p[1], p[3]) < edge_length(sheet, p[0], p[2]);
    ENS_TRY(add_triangle(sheet, p[i], p[i + 1], p[i + 2], source, label));
    return add_triangle(sheet, p[i], p[i + 2], p[(i + 3) % 4], source, label);
}

// Empties the sheet of triangles, and gives what it was.
static ens_sheet take_triangles(ens_sheet *sheet) {
    const ens_sheet old = *sheet;
    sheet->corners = sheet->sources = sheet->labels = (ens_indices){0};
    return old;
}

static void release_triangles(const ens_sheet *old) {
    ens_release(old->arena, old->corners.at);
    ens_release(old->arena, old->sources.at);
    ens_release(old->arena, old->labels.at);
}

ensue_status ens_sheet_create(ens_arena *arena, const ens_mesh *skin,
                              const ens_triangles *triangles, ens_sheet *sheet) {
    *sheet = (ens_sheet){.arena = arena, .label_count = 1};
    for (uint32_t p = 0; p < skin->point_count; p++)
        ENS_TRY(add_point(sheet, skin->points[p], (ens_anchor){{p, p, p}, {1, 0, 0}}, p));
    for (uint32_t t = 0; t < triangles->count; t++) {
        const uint32_t *p = triangles->points[t];
        if (p[0] != p[1] && p[1] != p[2] && p[2] != p[0])
            ENS_TRY(add_triangle(sheet, p[0], p[1], p[2], t, 0));
    }
    return ENSUE_OK;
}

ensue_status ens_sheet_copy(ens_arena *arena, const ens_sheet *from, ens_sheet *sheet) {
    *sheet = (ens_sheet){.arena = arena, .label_count = from->label_count};
    COPY_LIST(arena, sheet->points, from->points.at, from->points.count);
    COPY_LIST(arena, sheet->anchors, from->anchors.at, from->anchors.count);
    COPY_LIST(arena, sheet->origins, from->origins.at, from->origins.count);
    COPY_LIST(arena, sheet->beside, from->beside.at, from->beside.count);
    COPY_LIST(arena, sheet->corners, from->corners.at, from->corners.count);
    COPY_LIST(arena, sheet->sources, from->sources.at, from->sources.count);
    COPY_LIST(arena, sheet->labels, from->labels.at, from->labels.count);
    return ens_arena_status(arena);
}

double ens_sheet_triangle_area(const ens_sheet *sheet, uint32_t triangle) {
    const uint32_t *p = ens_sheet_triangle(sheet, triangle);
    const ens_v3 *at = sheet->points.at;
    return d3_length(
               d3_cross(to_d3(v3_sub(at[p[1]], at[p[0]])), to_d3(v3_sub(at[p[2]], at[p[0]])))) /
           2;
}

float *ens_sheet_point_areas(ens_arena *arena, const ens_sheet *sheet) {
    float *areas = ENS_NEW(arena, float, sheet->points.count);
    for (uint32_t t = 0; areas && t < ens_sheet_triangle_count(sheet); t++) {
        const float third = (float)(ens_sheet_triangle_area(sheet, t) / 3);
        for (int i = 0; i < 3; i++)
            areas[ens_sheet_triangle(sheet, t)[i]] += third;
    }
    return areas;
}

ensue_status ens_sheet_rings(ens_arena *arena, const ens_sheet *sheet, ens_rings *rings) {
    return ens_rings_create(arena, (uint32_t)sheet->points.count, (uint32_t(*)[3])sheet->corners.at,
                            ens_sheet_triangle_count(sheet), rings);
}

ensue_status ens_sheet_find_edges(ens_arena *arena, const ens_sheet *sheet,
                                  ens_sheet_edges *edges) {
    ENS_SCRATCH(scratch);
    const uint32_t corner_count = (uint32_t)sheet->corners.count, *point = sheet->corners.at;
    *edges = (ens_sheet_edges){.of_corner = ENS_NEW_RAW(arena, uint32_t, corner_count),
                               .corner = ENS_NEW_RAW(arena, uint32_t, corner_count),
                               .uses = ENS_NEW(arena, uint32_t, corner_count)};
    // Each edge is listed at the lower of its points.
    uint32_t *first = ens_alloc_none(&scratch, sheet->points.count);
    uint32_t *next = ENS_NEW_RAW(&scratch, uint32_t, corner_count);
    uint32_t *higher = ENS_NEW_RAW(&scratch, uint32_t, corner_count);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        const uint32_t a = point[corner], b = point[ens_sheet_next(corner)];
        const uint32_t low = a < b ? a : b, high = a < b ? b : a;
        uint32_t edge = first[low];
        while (edge != ENS_NONE && higher[edge] != high)
            edge = next[edge];
        if (edge == ENS_NONE) {
            edge = edges->count++;
            edges->corner[edge] = corner;
            higher[edge] = high;
            next[edge] = first[low];
            first[low] = edge;
        }
        edges->of_corner[corner] = edge;
        edges->uses[edge]++;
    }
    return ENSUE_OK;
}

// Adds a triangle, bisected at the middles that its edges have, longest edge first (Rivara 1984).
static ensue_status add_bisected(ens_sheet *sheet, const uint32_t p[3], const uint32_t middle[3],
                                 uint32_t source, uint32_t label) {
    int i = -1;
    float longest = -1;
    for (int edge = 0; edge < 3; edge++)
        if (middle[edge] != ENS_NONE && edge_length(sheet, p[edge], p[(edge + 1) % 3]) > longest) {
            longest = edge_length(sheet, p[edge], p[(edge + 1) % 3]);
            i = edge;
        }
    if (i < 0)
        return add_triangle(sheet, p[0], p[1], p[2], source, label);
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    ENS_TRY(add_bisected(sheet, (uint32_t[]){p[i], middle[i], p[k]},
                         (uint32_t[]){ENS_NONE, ENS_NONE, middle[k]}, source, label));
    return add_bisected(sheet, (uint32_t[]){middle[i], p[j], p[k]},
                        (uint32_t[]){ENS_NONE, middle[j], ENS_NONE}, source, label);
}

static ensue_status halve_long_edges(ens_sheet *sheet, const float *spacing) {
    ENS_SCRATCH(scratch);
    ens_sheet_edges edges;
    ENS_TRY(ens_sheet_find_edges(&scratch, sheet, &edges));
    uint32_t *middles = ens_alloc_none(&scratch, edges.count);
    ENS_TRY(ens_arena_status(&scratch));
    const size_t points_before = sheet->points.count;
    for (uint32_t edge = 0; edge < edges.count; edge++) {
        const uint32_t a = sheet->corners.at[edges.corner[edge]];
        const uint32_t b = sheet->corners.at[ens_sheet_next(edges.corner[edge])];
        const bool is_skins_own =
            sheet->anchors.at[a].weight[1] == 0 && sheet->anchors.at[b].weight[1] == 0;
        if (2 * edge_length(sheet, a, b) / (is_skins_own ? QUAD_DIAGONAL : 1) >
            ens_anchor_value(&sheet->anchors.at[a], spacing) +
                ens_anchor_value(&sheet->anchors.at[b], spacing))
            ENS_TRY(add_point_between(sheet, a, b, 0.5f, &middles[edge]));
    }
    if (sheet->points.count == points_before)
        return ENSUE_OK;
    const ens_sheet old = take_triangles(sheet);
    for (uint32_t t = 0; t < ens_sheet_triangle_count(&old); t++) {
        const uint32_t *edge = &edges.of_corner[3 * t];
        ENS_TRY(add_bisected(sheet, ens_sheet_triangle(&old, t),
                             (uint32_t[]){middles[edge[0]], middles[edge[1]], middles[edge[2]]},
                             old.sources.at[t], old.labels.at[t]));
    }
    release_triangles(&old);
    return ENSUE_OK;
}

ensue_status ens_sheet_refine(ens_sheet *sheet, const float *spacing) {
    enum { MOST_ROUNDS = 24 }; // a float has no more halvings in it
    size_t before = 0;
    for (int round = 0; round < MOST_ROUNDS && sheet->points.count > before && sheet->corners.at;
         round++) {
        before = sheet->points.count;
        ENS_TRY(halve_long_edges(sheet, spacing));
    }
    for (uint32_t p = 0; p < sheet->points.count; p++)
        sheet->beside.at[p] = p;
    return ENSUE_OK;
}

// Adds the parts of a triangle, given the crack's point on each edge that it crosses.
static ensue_status add_cut(ens_sheet *sheet, const uint32_t p[3], const uint32_t crack[3],
                            const uint32_t *labels, uint32_t source) {
    if (crack[0] == ENS_NONE && crack[1] == ENS_NONE)
        return add_triangle(sheet, p[0], p[1], p[2], source, labels[p[0]]);
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        if (crack[i] == ENS_NONE) {
            ENS_TRY(add_triangle(sheet, p[k], crack[k], crack[j], source, labels[p[k]]));
            return add_quad(sheet, (uint32_t[]){p[i], p[j], crack[j], crack[k]}, source,
                            labels[p[i]]);
        }
    }
    // Three cracks meet at the mean of their crossings.
    const ens_v3 *at = sheet->points.at;
    const ens_anchor *anchors = sheet->anchors.at;
    const uint32_t junction = (uint32_t)sheet->points.count;
    ENS_TRY(add_point(sheet,
                      v3_lerp(v3_lerp(at[crack[0]], at[crack[1]], 0.5f), at[crack[2]], 1 / 3.0f),
                      blend_anchors(blend_anchors(anchors[crack[0]], &anchors[crack[1]], 0.5f),
                                    &anchors[crack[2]], 1 / 3.0f),
                      sheet->beside.at[crack[0]]));
    for (int i = 0; i < 3; i++) {
        ENS_TRY(add_triangle(sheet, p[i], crack[i], junction, source, labels[p[i]]));
        ENS_TRY(add_triangle(sheet, p[i], junction, crack[(i + 2) % 3], source, labels[p[i]]));
    }
    return ENSUE_OK;
}

// Of each edge; NULL when memory runs out.
static float *find_margins(ens_arena *arena, const ens_sheet *sheet, const ens_sheet_edges *edges) {
    float *margins = ENS_NEW(arena, float, edges->count);
    const uint32_t *points = sheet->corners.at, count = (uint32_t)sheet->corners.count;
    double mean = 0;
    for (uint32_t corner = 0; corner < count; corner++)
        mean += edge_length(sheet, points[corner], points[ens_sheet_next(corner)]) / (double)count;
    for (uint32_t corner = 0; margins && corner < count; corner++) {
        const float needed = SHORTEST_EDGE * (float)mean /
                             edge_length(sheet, points[corner], points[ens_sheet_next(corner)]);
        for (uint32_t i = corner / 3 * 3, end = i + 3; i < end; i++)
            margins[edges->of_corner[i]] =
                (float)ens_clamp(fmaxf(margins[edges->of_corner[i]], needed), END_MARGIN, 0.5);
    }
    return margins;
}

ensue_status ens_sheet_cut(ens_sheet *sheet, const uint32_t *point_labels, uint32_t label_count,
                           ens_crossing_fn crossing, const void *user) {
    ENS_SCRATCH(scratch);
    ens_sheet_edges edges;
    ENS_TRY(ens_sheet_find_edges(&scratch, sheet, &edges));
    uint32_t *cracks = ens_alloc_none(&scratch, edges.count);
    const float *margins = find_margins(&scratch, sheet, &edges);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t edge = 0; edge < edges.count; edge++) {
        const uint32_t corner = edges.corner[edge];
        const uint32_t a = sheet->corners.at[corner], b = sheet->corners.at[ens_sheet_next(corner)];
        if (point_labels[a] == point_labels[b])
            continue;
        const double t = crossing(user, corner / 3, a, b);
        const double kept = isnan(t) ? 0.5 : ens_clamp(t, margins[edge], 1 - margins[edge]);
        ENS_TRY(add_point_between(sheet, a, b, (float)kept, &cracks[edge]));
    }
    const ens_sheet old = take_triangles(sheet);
    for (uint32_t t = 0; t < ens_sheet_triangle_count(&old); t++) {
        const uint32_t *edge = &edges.of_corner[3 * t];
        ENS_TRY(add_cut(sheet, ens_sheet_triangle(&old, t),
                        (uint32_t[]){cracks[edge[0]], cracks[edge[1]], cracks[edge[2]]},
                        point_labels, old.sources.at[t]));
    }
    release_triangles(&old);
    sheet->label_count = label_count;
    return ENSUE_OK;
}

typedef struct splitter {
    ens_sheet *sheet, old;
    uint32_t *latest; // each point's newest copy
    uint32_t *first_of_origin;
} splitter;

static ensue_status split_off(splitter *s, const uint32_t *triangles, uint32_t count) {
    const ens_sheet *old = &s->old;
    const size_t first = s->sheet->points.count;
    for (uint32_t width = 1; width <= 3; width++)
        for (uint32_t corner = 0; corner < 3 * count; corner++) {
            const uint32_t p = ens_sheet_triangle(old, triangles[corner / 3])[corner % 3];
            if ((s->latest[p] != ENS_NONE && s->latest[p] >= first) ||
                ens_anchor_width(&old->anchors.at[p]) != width)
                continue;
            const uint32_t copy = s->latest[p] = (uint32_t)s->sheet->points.count;
            ENS_TRY(add_point(s->sheet, old->points.at[p], old->anchors.at[p], old->beside.at[p]));
            uint32_t *origin = &s->first_of_origin[old->origins.at[p]];
            s->sheet->origins.at[copy] = *origin = *origin == ENS_NONE ? copy : *origin;
        }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t t = triangles[i], *p = ens_sheet_triangle(old, t);
        ENS_TRY(add_triangle(s->sheet, s->latest[p[0]], s->latest[p[1]], s->latest[p[2]],
                             old->sources.at[t], old->labels.at[t]));
    }
    return ENSUE_OK;
}

ensue_status ens_sheet_split(ens_sheet *sheet) {
    ENS_SCRATCH(scratch);
    splitter s = {sheet, .latest = ens_alloc_none(&scratch, sheet->points.count),
                  .first_of_origin = ens_alloc_none(&scratch, sheet->points.count)};
    ens_groups regions;
    ENS_TRY(ens_sheet_copy(&scratch, sheet, &s.old));
    ENS_TRY(ens_group_by(&scratch, sheet->labels.at, ens_sheet_triangle_count(sheet),
                         sheet->label_count, &regions));
    ENS_TRY(ens_arena_status(&scratch));
    sheet->points.count = sheet->anchors.count = sheet->origins.count = sheet->beside.count = 0;
    sheet->corners.count = sheet->sources.count = sheet->labels.count = 0;
    for (uint32_t label = 0; label < regions.count; label++)
        ENS_TRY(split_off(&s, regions.items + regions.start[label],
                          regions.start[label + 1] - regions.start[label]));
    return ENSUE_OK;
}

uint32_t *ens_sheet_region_points(ens_arena *arena, const ens_sheet *sheet) {
    uint32_t *first = ENS_NEW_RAW(arena, uint32_t, sheet->label_count + 1);
    if (!first)
        return NULL;
    uint32_t label = 0, end = 0; // of the points so far
    for (size_t corner = 0; corner < sheet->corners.count; corner++) {
        while (label <= sheet->labels.at[corner / 3])
            first[label++] = end;
        end = sheet->corners.at[corner] < end ? end : sheet->corners.at[corner] + 1;
    }
    while (label <= sheet->label_count)
        first[label++] = (uint32_t)sheet->points.count;
    return first;
}
