// A chart grows from one face over all that touch it smoothly, for as long as they face its way and
// do not pass over or under what it already holds.
#include "effects/chop/inside/charts.h"

#include "geometry/measure.h"
#include "geometry/topology.h"

#define LEAST_FACING 0.7      // cosine to the chart's normal: pixels stretch by at most its inverse
#define LEAST_SMOOTHNESS 0.94 // cosine between faces that touch
// In cells.
#define THIN 0.02       // a narrower face has no normal to be trusted
#define SAME_HEIGHT 0.2 // plus half the way that the two heights were carried beyond their faces

static const ens_chart_node UNUSED = {0, INFINITY};

typedef struct facet {
    ens_d3 normal;
    bool is_thin;
    uint32_t refused_by; // the last chart that it overlapped
} facet;

// Nodes from `low` to `high`, both included.
typedef struct window {
    int low[2], high[2];
} window;

typedef struct charter {
    const ens_mesh *mesh;
    ens_charts *charts;
    facet *facets;
    ens_v3 *middles;
    uint32_t *originals; // for each face, the first that is the same
    uint32_t *welded;    // each corner's point
    ens_groups faces_at; // each welded point's original faces
    uint32_t *queue;
    ens_chart sheet; // the chart that is growing, on a lattice that spans the whole food
    window used;
} charter;

ens_d3 ens_chart_place(const ens_chart *chart, double cell, ens_d3 point) {
    const ens_d3 arm = d3_scale(d3_sub(point, chart->origin), 1 / cell);
    return d3(d3_dot(arm, chart->u), d3_dot(arm, chart->v), d3_dot(arm, chart->normal));
}

ens_d3 ens_chart_point(const ens_chart *chart, double cell, ens_d3 place) {
    const ens_d3 flat = d3_madd(d3_scale(chart->u, place.x), chart->v, place.y);
    return d3_madd(chart->origin, d3_madd(flat, chart->normal, place.z), cell);
}

// ---- The faces

static ens_d3 corner_at(const ens_mesh *mesh, uint32_t corner) {
    return to_d3(mesh->points[mesh->corner_point[corner]]);
}

static void measure_face(charter *c, uint32_t face) {
    const ens_mesh *mesh = c->mesh;
    ens_d3 sum = {0}, longest = {0};
    for (uint32_t k = mesh->face_start[face]; k < mesh->face_start[face + 1]; k++) {
        const ens_d3 edge =
            d3_sub(corner_at(mesh, ens_next_corner(mesh, face, k)), corner_at(mesh, k));
        longest = d3_dot(edge, edge) > d3_dot(longest, longest) ? edge : longest;
        sum = d3_add(sum, corner_at(mesh, k));
    }
    const ens_d3 area = ens_face_area_vector(mesh, face);
    const ens_d3 normal = d3_length(area) > 0      ? d3_unit(area)
                          : d3_length(longest) > 0 ? d3_perpendicular(longest)
                                                   : d3(0, 1, 0);
    c->middles[face] = to_v3(d3_scale(sum, 1.0 / ens_face_size(mesh, face)));
    c->facets[face] = (facet){
        normal, 2 * d3_length(area) <= THIN * c->charts->cell * d3_length(longest), ENS_NONE};
}

static bool same_corners(const charter *c, uint32_t face, uint32_t other) {
    const uint32_t *start = c->mesh->face_start;
    uint32_t shared = 0;
    for (uint32_t k = start[face]; k < start[face + 1]; k++)
        for (uint32_t j = start[other]; j < start[other + 1]; j++)
            shared += c->welded[k] == c->welded[j];
    return shared >= ens_face_size(c->mesh, face);
}

static ensue_status connect_faces(ens_arena *arena, charter *c) {
    const ens_mesh *mesh = c->mesh;
    const uint32_t *places = ens_coincident_points(arena, mesh->points, mesh->point_count);
    const uint32_t *corner_faces = ens_corner_faces(arena, mesh);
    uint32_t *keys = ENS_NEW_RAW(arena, uint32_t, mesh->corner_count);
    c->originals = ens_coincident_points(arena, c->middles, mesh->face_count);
    c->welded = ENS_NEW_RAW(arena, uint32_t, mesh->corner_count);
    if (!places || !corner_faces || !keys || !c->originals || !c->welded)
        return ENSUE_NO_MEMORY;
    for (uint32_t k = 0; k < mesh->corner_count; k++)
        c->welded[k] = places[mesh->corner_point[k]];
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        if (!same_corners(c, f, c->originals[f]))
            c->originals[f] = f;
        for (uint32_t k = mesh->face_start[f]; k < mesh->face_start[f + 1]; k++)
            keys[k] = c->originals[f] == f ? c->welded[k] : ENS_NONE;
    }
    ENS_TRY(ens_group_by(arena, keys, mesh->corner_count, mesh->point_count, &c->faces_at));
    for (uint32_t k = 0; k < c->faces_at.start[mesh->point_count]; k++)
        c->faces_at.items[k] = corner_faces[c->faces_at.items[k]];
    return ENSUE_OK;
}

// ---- Drawing a face on the lattice

// A triangle as the lattice sees it. Each of these gives a value at (i, j) as x i + y j + z.
typedef struct shadow {
    ens_d3 height;
    ens_d3 beyond[3]; // how far a node is outside each edge, in steps along a row or column
    window nodes;
} shadow;

static ens_d3 corner_place(const charter *c, uint32_t corner) {
    return ens_chart_place(&c->sheet, c->charts->cell, corner_at(c->mesh, corner));
}

static void widen(window *w, double column, double row) {
    const double at[] = {column, row};
    for (int axis = 0; axis < 2; axis++) {
        w->low[axis] = at[axis] < w->low[axis] ? (int)at[axis] : w->low[axis];
        w->high[axis] = at[axis] > w->high[axis] ? (int)at[axis] + 1 : w->high[axis];
    }
}

static const window NO_NODES = {{INT32_MAX, INT32_MAX}, {0, 0}};

// Of the triangle of a face's fan that ends at corner `last`.
static shadow cast_shadow(const charter *c, uint32_t face, uint32_t last) {
    const ens_d3 corners[] = {corner_place(c, c->mesh->face_start[face]), corner_place(c, last - 1),
                              corner_place(c, last)};
    const ens_d3 normal = c->facets[face].normal;
    const double facing = d3_dot(normal, c->sheet.normal);
    shadow s = {{-d3_dot(normal, c->sheet.u) / facing, -d3_dot(normal, c->sheet.v) / facing, 0},
                .nodes = NO_NODES};
    s.height.z = corners[0].z - d3_dot(s.height, corners[0]);
    const double winding =
        d3_cross(d3_sub(corners[1], corners[0]), d3_sub(corners[2], corners[0])).z;
    for (int k = 0; k < 3; k++) {
        const ens_d3 from = corners[k], edge = d3_sub(corners[(k + 1) % 3], from);
        const double steps = copysign(fabs(edge.x) + fabs(edge.y), winding);
        if (steps != 0)
            s.beyond[k] =
                d3_scale(d3(edge.y, -edge.x, edge.x * from.y - edge.y * from.x), 1 / steps);
        widen(&s.nodes, from.x, from.y);
    }
    return s;
}

// What the triangle would make of a node: it uses the corners of every cell that it touches.
static ens_chart_node shadow_at(const shadow *s, int column, int row) {
    const ens_d3 at = d3(column, row, 1);
    double gap = 0;
    for (int k = 0; k < 3; k++) {
        const double beyond = d3_dot(s->beyond[k], at);
        gap = beyond > gap ? beyond : gap;
    }
    return gap > 1 ? UNUSED : (ens_chart_node){(float)d3_dot(s->height, at), (float)gap};
}

static ens_chart_node *node_at(const charter *c, int column, int row) {
    return &c->sheet.nodes[(size_t)row * c->sheet.columns + (size_t)column];
}

static bool overlaps(const charter *c, uint32_t face) {
    for (uint32_t k = c->mesh->face_start[face] + 2; k < c->mesh->face_start[face + 1]; k++) {
        const shadow s = cast_shadow(c, face, k);
        for (int row = s.nodes.low[1]; row <= s.nodes.high[1]; row++)
            for (int column = s.nodes.low[0]; column <= s.nodes.high[0]; column++) {
                const ens_chart_node own = shadow_at(&s, column, row),
                                     *old = node_at(c, column, row);
                if (fabsf(own.height - old->height) > SAME_HEIGHT + (own.gap + old->gap) / 2)
                    return true;
            }
    }
    return false;
}

static void draw(charter *c, uint32_t face) {
    for (uint32_t k = c->mesh->face_start[face] + 2; k < c->mesh->face_start[face + 1]; k++) {
        const shadow s = cast_shadow(c, face, k);
        widen(&c->used, s.nodes.low[0], s.nodes.low[1]);
        widen(&c->used, s.nodes.high[0], s.nodes.high[1]);
        for (int row = s.nodes.low[1]; row <= s.nodes.high[1]; row++)
            for (int column = s.nodes.low[0]; column <= s.nodes.high[0]; column++) {
                const ens_chart_node own = shadow_at(&s, column, row);
                if (own.gap < node_at(c, column, row)->gap)
                    *node_at(c, column, row) = own;
            }
    }
}

// Whether the chart already passes through all of a face's corners.
static bool is_covered(const charter *c, uint32_t face) {
    for (uint32_t k = c->mesh->face_start[face]; k < c->mesh->face_start[face + 1]; k++) {
        const ens_d3 place = corner_place(c, k);
        const ens_chart_node *node = node_at(c, (int)lround(place.x), (int)lround(place.y));
        if (isinf(node->gap) || fabs(node->height - place.z) > SAME_HEIGHT)
            return false;
    }
    return true;
}

// ---- Growing

// Gives whether the chart should grow on from `face`.
static bool try_face(charter *c, uint32_t face, uint32_t from) {
    const uint32_t chart = (uint32_t)c->charts->list.count;
    facet *own = &c->facets[face];
    if (c->charts->of_face[face] != ENS_NONE || own->refused_by == chart)
        return false;
    if (fabs(d3_dot(own->normal, c->sheet.normal)) < LEAST_FACING ||
        fabs(d3_dot(own->normal, c->facets[from].normal)) < LEAST_SMOOTHNESS) {
        if (own->is_thin && is_covered(c, face))
            c->charts->of_face[face] = chart;
        return false;
    }
    if (overlaps(c, face)) {
        own->refused_by = chart;
        return false;
    }
    draw(c, face);
    c->charts->of_face[face] = chart;
    return true;
}

static void grow(charter *c, uint32_t seed) {
    size_t count = 0;
    if (try_face(c, seed, seed))
        c->queue[count++] = seed;
    for (size_t next = 0; next < count; next++) {
        const uint32_t face = c->queue[next];
        for (uint32_t k = c->mesh->face_start[face]; k < c->mesh->face_start[face + 1]; k++) {
            const uint32_t *start = &c->faces_at.start[c->welded[k]];
            for (uint32_t j = start[0]; j < start[1]; j++)
                if (try_face(c, c->faces_at.items[j], face))
                    c->queue[count++] = c->faces_at.items[j];
        }
    }
}

static void aim_sheet(charter *c, ens_d3 centre, ens_d3 normal, ens_d3 grain) {
    const double least_sine = 0.1, half = c->sheet.columns / 2.0;
    const ens_d3 across = d3_cross(normal, grain);
    c->sheet.normal = normal;
    c->sheet.v = d3_length(across) > least_sine ? d3_unit(across) : d3_perpendicular(normal);
    c->sheet.u = d3_cross(c->sheet.v, normal);
    c->sheet.origin = centre;
    c->sheet.origin = ens_chart_point(&c->sheet, c->charts->cell, d3(-half, -half, 0));
    c->used = NO_NODES;
}

// Moves the part of the sheet that is in use to a chart of its own.
static ensue_status tear_off(ens_arena *arena, charter *c) {
    const window *used = &c->used;
    ens_chart chart = c->sheet;
    chart.origin = ens_chart_point(&chart, c->charts->cell, d3(used->low[0], used->low[1], 0));
    chart.columns = (uint32_t)(used->high[0] - used->low[0] + 1);
    chart.rows = (uint32_t)(used->high[1] - used->low[1] + 1);
    ens_chart_node *next = chart.nodes =
        ENS_NEW_RAW(arena, ens_chart_node, (size_t)chart.columns * chart.rows);
    if (!next)
        return ENSUE_NO_MEMORY;
    for (int row = used->low[1]; row <= used->high[1]; row++)
        for (int column = used->low[0]; column <= used->high[0]; column++) {
            *next++ = *node_at(c, column, row);
            *node_at(c, column, row) = UNUSED;
        }
    return ENS_PUSH(arena, c->charts->list, chart);
}

ensue_status ens_charts_create(ens_arena *arena, const ens_mesh *faces, double cell, ens_d3 grain,
                               ens_charts *charts) {
    enum { MARGIN = 3 }; // nodes on each side of the sheet
    ENS_SCRATCH(scratch);
    const ens_box box = ens_mesh_box(faces);
    const uint32_t span = (uint32_t)(box_diagonal(box) / cell) + 2 * MARGIN;
    *charts = (ens_charts){cell, .of_face = ens_alloc_none(arena, faces->face_count)};
    charter c = {faces,
                 charts,
                 ENS_NEW_RAW(&scratch, facet, faces->face_count),
                 ENS_NEW_RAW(&scratch, ens_v3, faces->face_count),
                 .queue = ENS_NEW_RAW(&scratch, uint32_t, faces->face_count),
                 .sheet = {.columns = span,
                           .rows = span,
                           .nodes = ENS_NEW_RAW(&scratch, ens_chart_node, (size_t)span * span)}};
    if (!charts->of_face || !c.facets || !c.middles || !c.queue || !c.sheet.nodes)
        return ENSUE_NO_MEMORY;
    for (size_t n = 0; n < (size_t)span * span; n++)
        c.sheet.nodes[n] = UNUSED;
    for (uint32_t f = 0; f < faces->face_count; f++)
        measure_face(&c, f);
    ENS_TRY(connect_faces(&scratch, &c));

    const ens_d3 centre = d3_lerp(to_d3(box.low), to_d3(box.high), 0.5);
    for (int thin = 0; thin < 2; thin++)
        for (uint32_t f = 0; f < faces->face_count; f++) {
            if (c.originals[f] != f || charts->of_face[f] != ENS_NONE ||
                c.facets[f].is_thin != thin)
                continue;
            aim_sheet(&c, centre, c.facets[f].normal, grain);
            grow(&c, f);
            ENS_TRY(tear_off(arena, &c));
        }
    for (uint32_t f = 0; f < faces->face_count; f++)
        charts->of_face[f] = charts->of_face[c.originals[f]];
    return ENSUE_OK;
}
