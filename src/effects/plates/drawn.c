// Lines, colour borders and curves all become ink on the surface. The clean patches between the ink
// are the plates, and they spread into it until they meet along its middle.
#include "effects/plates/drawn.h"

#include "base/pool.h"
#include "effects/plates/labels.h"
#include "effects/plates/regions.h"
#include "geometry/bvh.h"
#include "geometry/measure.h"
#include <float.h>
#include <stdlib.h>

enum {
    LEAST_PATCH = 12,   // points; fewer are a sharp corner's tip, or dirt
    MOST_SAMPLES = 512, // along one edge
};

static const float FIT_TOLERANCE = 0.03f; // of the skin's size, between it and what lies on it
static const int COLOUR_STEP = 2600;      // of 65535: above JPEG's noise, below what the eye misses

typedef struct inking {
    const ens_drawing *drawing;
    const ens_sheet *sheet;
    const ens_mesh *skin;
    const ens_triangles *triangles;
    const ens_attribute *uv;
    ens_bvh curves;
    float curve_reach; // ink lies within this of the curves
    ens_sheet_edges edges;
    float (*clean)[2]; // of each edge, the share that is clean from each end; 1 if it all is
    float *depth;      // of each point into the ink; INFINITY until its plate is known
    uint32_t *labels;
} inking;

static ens_d2 uv_at(const inking *ink, uint32_t triangle, uint32_t point) {
    const uint32_t source = ink->sheet->sources.at[triangle];
    float weights[3];
    ens_anchor_weights(&ink->sheet->anchors.at[point], ink->triangles->points[source], weights);
    ens_d2 uv = {0, 0};
    for (int i = 0; i < 3; i++) {
        const float *value =
            ink->uv->values + (size_t)ink->uv->width *
                                  ens_element_at(ink->skin, ink->uv, ink->triangles->face[source],
                                                 ink->triangles->corners[source][i]);
        uv = d2_add(uv, d2_scale(d2(value[0], value[1]), weights[i]));
    }
    return uv;
}

// A coordinate as a pixel, with an offset that stops at the picture's border.
static size_t pixel_along(double coordinate, double offset, uint32_t size) {
    const double inside = coordinate == 1 ? 1 : coordinate - floor(coordinate);
    return (size_t)fmin(fmax(inside * size + offset, 0), size - 1);
}

static const uint16_t *pixel_at(const ens_pixels *image, ens_d2 uv, double right, double down) {
    const size_t row = image->height - 1 - pixel_along(uv.y, -down, image->height);
    return &image->rgba[4 * (row * image->width + pixel_along(uv.x, right, image->width))];
}

static bool image_has_ink(const ens_drawing *drawing, ens_d2 uv) {
    const ens_pixels *image = drawing->image;
    const uint16_t *here = pixel_at(image, uv, 0, 0);
    if (!drawing->has_regions)
        return here[0] + here[1] + here[2] < 3 * UINT16_MAX / 2 && here[3] > UINT16_MAX / 2;
    const double reach = fmin(1, image->width / 256.0); // a tiny picture's pixels are whole plates
    for (int corner = 0; corner < 4; corner++) {
        const uint16_t *near =
            pixel_at(image, uv, corner & 1 ? reach : -reach, corner & 2 ? reach : -reach);
        for (int channel = 0; channel < 4; channel++)
            if (abs(near[channel] - here[channel]) > COLOUR_STEP)
                return true;
    }
    return false;
}

// An edge to look for ink along.
typedef struct probe {
    ens_v3 point[2];
    ens_d2 uv[2];
    float shade[2];
    int steps;
} probe;

static probe probe_edge(const inking *ink, uint32_t corner) {
    const ens_drawing *drawing = ink->drawing;
    probe edge = {0};
    for (int end = 0; end < 2; end++) {
        const uint32_t p = ink->sheet->corners.at[end ? ens_sheet_next(corner) : corner];
        edge.point[end] = ink->sheet->points.at[p];
        if (drawing->image)
            edge.uv[end] = uv_at(ink, corner / 3, p);
        if (drawing->shades)
            edge.shade[end] = ens_anchor_value(&ink->sheet->anchors.at[p], drawing->shades);
    }
    const float length = v3_distance(edge.point[0], edge.point[1]);
    double steps = 16;
    ens_hit hit;
    if (drawing->image) // four a pixel, so that a thin diagonal line is not stepped over
        steps += 4 * d2_length(d2_sub(edge.uv[0], edge.uv[1])) *
                 fmax(fmax(drawing->image->width, drawing->image->height), 256);
    else if (drawing->curves &&
             !ens_bvh_closest(&ink->curves, edge.point[0], length + ink->curve_reach, &hit))
        steps = 1;
    edge.steps = (int)fmin(steps, MOST_SAMPLES);
    return edge;
}

static bool has_ink(const inking *ink, const probe *edge, int step) {
    const double t = (double)step / edge->steps;
    ens_hit hit;
    if (ink->drawing->image)
        return image_has_ink(ink->drawing,
                             d2_add(d2_scale(edge->uv[0], 1 - t), d2_scale(edge->uv[1], t)));
    if (ink->drawing->shades)
        return ens_lerp(edge->shade[0], edge->shade[1], t) < 0.5;
    return ens_bvh_closest(&ink->curves, v3_lerp(edge->point[0], edge->point[1], (float)t),
                           ink->curve_reach, &hit);
}

static ensue_status probe_edges(void *user, size_t begin, size_t end) {
    inking *ink = user;
    for (size_t e = begin; e < end; e++) {
        const probe edge = probe_edge(ink, ink->edges.corner[e]);
        int first = 0, last = edge.steps;
        while (first <= edge.steps && !has_ink(ink, &edge, first))
            first++;
        while (last > first && !has_ink(ink, &edge, last))
            last--;
        const bool is_clean = first > edge.steps;
        ink->clean[e][0] = is_clean ? 1 : fmaxf((float)first - 0.5f, 0) / (float)edge.steps;
        ink->clean[e][1] =
            is_clean ? 1 : fmaxf((float)(edge.steps - last) - 0.5f, 0) / (float)edge.steps;
    }
    return ENSUE_OK;
}

static ens_edge edge_ends(const inking *ink, uint32_t edge) {
    const uint32_t corner = ink->edges.corner[edge], *points = ink->sheet->corners.at;
    return (ens_edge){points[corner], points[ens_sheet_next(corner)]};
}

// A colour border that runs along a UV seam shows in no one place of the picture, only as a point
// that has two colours.
static ensue_status ink_seams(const inking *ink, bool *inked) {
    ENS_SCRATCH(scratch);
    const uint16_t **colours = ENS_NEW(&scratch, const uint16_t *, ink->sheet->points.count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t corner = 0; corner < ink->sheet->corners.count; corner++) {
        const uint32_t p = ink->sheet->corners.at[corner];
        const uint16_t *colour = pixel_at(ink->drawing->image, uv_at(ink, corner / 3, p), 0, 0);
        for (int channel = 0; colours[p] && channel < 4; channel++)
            inked[p] |= abs(colours[p][channel] - colour[channel]) > COLOUR_STEP;
        colours[p] = colour;
    }
    return ENSUE_OK;
}

// Labels each clean patch with its first point.
static ensue_status find_patches(inking *ink) {
    ENS_SCRATCH(scratch);
    const size_t count = ink->sheet->points.count;
    uint32_t *patches = ens_sets_create(&scratch, count);
    uint32_t *sizes = ENS_NEW(&scratch, uint32_t, count);
    bool *inked = ENS_NEW(&scratch, bool, count);
    ENS_TRY(ens_arena_status(&scratch));
    if (ink->drawing->has_regions)
        ENS_TRY(ink_seams(ink, inked));
    for (uint32_t e = 0; e < ink->edges.count; e++) {
        const ens_edge ends = edge_ends(ink, e);
        if (ink->clean[e][0] == 1 && !inked[ends.a] && !inked[ends.b])
            ens_sets_join(patches, ends.a, ends.b);
    }
    for (uint32_t p = 0; p < count; p++)
        sizes[ens_sets_root(patches, p)]++;
    for (uint32_t p = 0; p < count; p++) {
        const uint32_t root = ens_sets_root(patches, p);
        ink->labels[p] = sizes[root] >= LEAST_PATCH ? root : ENS_NONE;
        ink->depth[p] = sizes[root] >= LEAST_PATCH ? 0 : INFINITY;
    }
    return ENSUE_OK;
}

// How deep in the ink an edge starts at one end. It is negative where there is clean way to go.
static double depth_at_end(const inking *ink, uint32_t edge, int end, double length) {
    const ens_edge ends = edge_ends(ink, edge);
    const float depth = ink->depth[end ? ends.b : ends.a];
    return depth > 0 ? depth : -ink->clean[edge][end] * length;
}

// Gives each inked point to the patch that it is least deep from. Ink is a few edges wide, so this
// takes a few rounds.
static void spread_patches(inking *ink) {
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < 2 * ink->edges.count; i++) {
            const ens_edge ends = edge_ends(ink, i / 2);
            const uint32_t from = i % 2 ? ends.b : ends.a, to = i % 2 ? ends.a : ends.b;
            if (ink->depth[to] == 0 || isinf(ink->depth[from]))
                continue;
            const double length =
                v3_distance(ink->sheet->points.at[from], ink->sheet->points.at[to]);
            const float depth =
                fmaxf((float)(depth_at_end(ink, i / 2, i % 2, length) + length), FLT_MIN);
            if (depth < ink->depth[to]) {
                ink->depth[to] = depth;
                ink->labels[to] = ink->labels[from];
                changed = true;
            }
        }
    }
}

static double cross_ink(const void *user, uint32_t triangle, uint32_t a, uint32_t b) {
    const inking *ink = user;
    uint32_t corner = 3 * triangle;
    while (ink->sheet->corners.at[corner] != a)
        corner++;
    const uint32_t edge = ink->edges.of_corner[corner];
    const double length = v3_distance(ink->sheet->points.at[a], ink->sheet->points.at[b]);
    return 0.5 +
           (depth_at_end(ink, edge, 1, length) - depth_at_end(ink, edge, 0, length)) / (2 * length);
}

// How far the farthest of the mesh's corners is from the tree; INFINITY beyond `limit`.
static float farthest_from(const ens_bvh *tree, const ens_mesh *mesh, float limit) {
    float farthest = 0;
    for (uint32_t corner = 0; corner < mesh->corner_count; corner++) {
        ens_hit hit;
        if (!ens_bvh_closest(tree, mesh->points[mesh->corner_point[corner]], limit, &hit))
            return INFINITY;
        farthest = fmaxf(farthest, hit.distance);
    }
    return farthest;
}

// The ink must reach the skin from wherever the curves hover, and fill the inside of a tube.
static ensue_status prepare_curves(ensue_context *context, ens_arena *arena, inking *ink) {
    ens_triangles triangles;
    ens_bvh skin;
    ENS_TRY(ens_bvh_build_mesh(arena, ink->drawing->curves, &triangles, &ink->curves));
    ENS_TRY(ens_bvh_build_mesh(arena, ink->skin, &triangles, &skin));
    const float size = box_diagonal(ens_bvh_box(&skin));
    const float hover = farthest_from(&skin, ink->drawing->curves, FIT_TOLERANCE * size);
    if (isinf(hover))
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "--curves %s does not fit the skin: part of it is more than %g m from the "
                        "surface; lay it on the rest pose, or choose that pose with --rest",
                        ink->drawing->name, FIT_TOLERANCE * size);
    float longest = 0;
    for (uint32_t e = 0; e < ink->edges.count; e++) {
        const ens_edge ends = edge_ends(ink, e);
        longest = fmaxf(longest,
                        v3_distance(ink->sheet->points.at[ends.a], ink->sheet->points.at[ends.b]));
    }
    ink->curve_reach = 1.1f * hover + longest / 8;
    return ENSUE_OK;
}

static ensue_status cut_ink(ensue_context *context, inking *ink, ens_sheet *sheet) {
    ENS_SCRATCH(scratch);
    const uint32_t count = (uint32_t)sheet->points.count;
    ENS_TRY(ens_sheet_find_edges(&scratch, sheet, &ink->edges));
    ink->clean = ens_alloc(&scratch, ink->edges.count, sizeof *ink->clean);
    ink->depth = ENS_NEW(&scratch, float, count);
    ink->labels = ENS_NEW(&scratch, uint32_t, count);
    ENS_TRY(ens_arena_status(&scratch));
    if (ink->drawing->curves)
        ENS_TRY(prepare_curves(context, &scratch, ink));
    ENS_TRY(ens_parallel_for(context, ink->edges.count, 1024, probe_edges, ink));
    ENS_TRY(find_patches(ink));
    spread_patches(ink);
    for (uint32_t p = 0; p < count; p++) // a part that is all ink is one plate
        ink->labels[p] = ink->labels[p] == ENS_NONE ? 0 : ink->labels[p];
    return ens_sheet_cut(sheet, ink->labels, count, cross_ink, ink);
}

typedef struct tracing {
    const ens_sheet *sheet;
    ens_triangles triangles;
    ens_bvh tree;
    uint32_t *face_labels, *labels;
} tracing;

static uint32_t piece_at(const tracing *trace, ens_v3 point) {
    ens_hit hit = {0};
    ens_bvh_closest(&trace->tree, point, INFINITY, &hit);
    return trace->face_labels[trace->triangles.face[hit.triangle]];
}

static ensue_status trace_points(void *user, size_t begin, size_t end) {
    tracing *trace = user;
    for (size_t p = begin; p < end; p++)
        trace->labels[p] = piece_at(trace, trace->sheet->points.at[p]);
    return ENSUE_OK;
}

static double cross_pieces(const void *user, uint32_t triangle, uint32_t a, uint32_t b) {
    (void)triangle;
    const tracing *trace = user;
    const ens_v3 *points = trace->sheet->points.at;
    float t = 0.5f;
    for (int halving = 2; halving < 12; halving++) {
        const bool in_a = piece_at(trace, v3_lerp(points[a], points[b], t)) == trace->labels[a];
        t += ldexpf(in_a ? 1 : -1, -halving);
    }
    return t;
}

static ensue_status cut_pieces(ensue_context *context, const ens_drawing *drawing,
                               const ens_mesh *skin, ens_sheet *sheet) {
    ENS_SCRATCH(scratch);
    const ens_mesh *pieces = drawing->pieces;
    const ens_attribute *numbers = ens_mesh_find(pieces, "piece");
    tracing trace = {.sheet = sheet,
                     .face_labels =
                         (uint32_t *)(numbers ? ens_label_faces_by_value(&scratch, pieces, numbers)
                                              : ens_label_faces_by_part(&scratch, pieces, NULL)),
                     .labels = ENS_NEW(&scratch, uint32_t, sheet->points.count)};
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_bvh_build_mesh(&scratch, pieces, &trace.triangles, &trace.tree));
    const float tolerance = FIT_TOLERANCE * box_diagonal(ens_mesh_box(skin));
    if (isinf(farthest_from(&trace.tree, skin, tolerance)))
        return ens_fail(
            context, ENSUE_BAD_INPUT,
            "--pieces %s does not fit the skin: part of the skin is more than %g m from "
            "it; make it from this skin, with the same --rest and --clip",
            drawing->name, tolerance);
    ENS_TRY(ens_parallel_for(context, sheet->points.count, 1024, trace_points, &trace));
    ENS_TRY(ens_sheet_absorb_specks(sheet, trace.labels, pieces->face_count, LEAST_PATCH));
    return ens_sheet_cut(sheet, trace.labels, pieces->face_count, cross_pieces, &trace);
}

ensue_status ens_cut_drawing(ensue_context *context, const ens_drawing *drawing,
                             const ens_mesh *skin, const ens_triangles *triangles,
                             ens_sheet *sheet) {
    if (drawing->pieces)
        return cut_pieces(context, drawing, skin, sheet);
    inking ink = {drawing, sheet, skin, triangles, ens_mesh_find(skin, ENS_UV)};
    if (drawing->image && (!ink.uv || ink.uv->width < 2))
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "the painted pattern does not fit the skin, which has no UVs to read it "
                        "through; unwrap the skin, or use --curves");
    return cut_ink(context, &ink, sheet);
}
