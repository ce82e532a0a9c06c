#include "effects/plates/outline.h"

// In plate widths: how far an edge may stray from the true outline, and how long it may be.
static const float TOLERANCE = 0.025f, LONGEST_EDGE = 0.45f;

typedef struct tracer {
    ens_arena *arena, *scratch;
    const ens_sheet *sheet;
    const ens_statue *statue;
    const ens_posed_skin *rest;
    // The edges that have one triangle, as lists of corners by the point that they leave.
    uint32_t *leaving, *next_leaving;
    ens_groups copies; // of each point before the sheet was split
    uint32_t *plate_of_point;
    ens_indices loop; // points
    ENS_LIST(ens_outline_links) links;
    ENS_LIST(ens_plate_point) points;
} tracer;

static float distance_to_edge(ens_v3 point, ens_v3 a, ens_v3 b) {
    const ens_v3 edge = v3_sub(b, a);
    const float along = v3_dot(v3_sub(point, a), edge), whole = v3_dot(edge, edge);
    return v3_distance(point, v3_lerp(a, b, along <= 0 ? 0 : along >= whole ? 1 : along / whole));
}

static ens_range copies_of(const tracer *t, uint32_t point) {
    const uint32_t origin = t->sheet->origins.at[point];
    return (ens_range){t->copies.start[origin], t->copies.start[origin + 1]};
}

// The other plate that has both points, or ENS_NONE.
static uint32_t plate_beside(const tracer *t, uint32_t a, uint32_t b) {
    const ens_range at_a = copies_of(t, a), at_b = copies_of(t, b);
    for (uint32_t i = at_a.first; i < at_a.end; i++)
        for (uint32_t j = at_b.first; j < at_b.end; j++) {
            const uint32_t plate = t->plate_of_point[t->copies.items[i]];
            if (plate != t->plate_of_point[a] && plate == t->plate_of_point[t->copies.items[j]])
                return plate;
        }
    return ENS_NONE;
}

static uint32_t loop_point(const tracer *t, size_t place) {
    return t->loop.at[place % t->loop.count];
}

// The plate beside the loop's edge at `place`. A later crack may have put a point on this side
// alone, so the points either way are tried too.
static uint32_t neighbour_at(const tracer *t, size_t place) {
    for (size_t reach = 0; reach < 4; reach++) {
        const uint32_t plate = plate_beside(t, loop_point(t, place + 2 * t->loop.count - reach / 2),
                                            loop_point(t, place + 1 + reach % 2));
        if (plate != ENS_NONE)
            return plate;
    }
    return ENS_NONE;
}

static bool can_span(const tracer *t, size_t from, size_t to, float width) {
    const ens_v3 *points = t->sheet->points.at;
    const ens_v3 a = points[loop_point(t, from)], b = points[loop_point(t, to)];
    if (v3_distance(a, b) > LONGEST_EDGE * width ||
        neighbour_at(t, to - 1) != neighbour_at(t, from))
        return false;
    for (size_t between = from + 1; between < to; between++)
        if (distance_to_edge(points[loop_point(t, between)], a, b) > TOLERANCE * width)
            return false;
    return true;
}

// Adds as few of the loop's points as will do. For now, `across` holds the neighbouring plate.
static ensue_status add_loop(tracer *t, uint32_t plate) {
    const uint32_t first = (uint32_t)t->links.count;
    for (size_t from = 0, to; from < t->loop.count; from = to) {
        to = from + 1;
        while (to < t->loop.count && can_span(t, from, to + 1, t->statue->plates[plate].width))
            to++;
        const uint32_t node = (uint32_t)t->links.count;
        ENS_TRY(ENS_PUSH(t->arena, t->links,
                         (ens_outline_links){plate, node - 1, node + 1, neighbour_at(t, from)}));
        ENS_TRY(ENS_PUSH(t->arena, t->points,
                         ens_statue_point(t->statue, t->rest, t->sheet, t->loop.at[from], plate)));
    }
    if (t->links.count > first) {
        t->links.at[first].previous = (uint32_t)t->links.count - 1;
        t->links.at[t->links.count - 1].next = first;
    }
    return ENSUE_OK;
}

static ensue_status trace_plate(tracer *t, uint32_t plate, ens_range points) {
    for (uint32_t start = points.first; start < points.end; start++) {
        t->loop.count = 0;
        for (uint32_t p = start; t->leaving[p] != ENS_NONE;) {
            const uint32_t corner = t->leaving[p];
            t->leaving[p] = t->next_leaving[corner];
            ENS_TRY(ENS_PUSH(t->scratch, t->loop, p));
            p = t->sheet->corners.at[ens_sheet_next(corner)];
        }
        ENS_TRY(add_loop(t, plate));
    }
    return ENSUE_OK;
}

static ensue_status find_borders(tracer *t) {
    const ens_sheet *sheet = t->sheet;
    const uint32_t count = (uint32_t)sheet->points.count;
    ens_sheet_edges edges;
    ENS_TRY(ens_sheet_find_edges(t->scratch, sheet, &edges));
    ENS_TRY(ens_group_by(t->scratch, sheet->origins.at, count, count, &t->copies));
    t->leaving = ens_alloc_none(t->scratch, count);
    t->next_leaving = ENS_NEW_RAW(t->scratch, uint32_t, sheet->corners.count);
    t->plate_of_point = ENS_NEW(t->scratch, uint32_t, count);
    ENS_TRY(ens_arena_status(t->scratch));
    for (uint32_t corner = 0; corner < sheet->corners.count; corner++) {
        const uint32_t p = sheet->corners.at[corner];
        t->plate_of_point[p] = sheet->labels.at[corner / 3];
        if (edges.uses[edges.of_corner[corner]] == 1) {
            t->next_leaving[corner] = t->leaving[p];
            t->leaving[p] = corner;
        }
    }
    return ENSUE_OK;
}

static ens_v3 node_at_rest(const ens_outlines *outlines, uint32_t node) {
    return lanes_v3(outlines->on_skin[node].at);
}

// Replaces each node's neighbouring plate with the nearest of that plate's edges.
static void link_across(ens_outlines *outlines) {
    for (uint32_t node = 0; node < outlines->count; node++) {
        ens_outline_links *links = &outlines->links[node];
        const uint32_t plate = links->across;
        if (plate == ENS_NONE)
            continue;
        const ens_v3 middle =
            v3_lerp(node_at_rest(outlines, node), node_at_rest(outlines, links->next), 0.5f);
        float nearest = INFINITY;
        links->across = ENS_NONE;
        for (uint32_t other = outlines->first[plate]; other < outlines->first[plate + 1]; other++) {
            const float distance =
                distance_to_edge(middle, node_at_rest(outlines, other),
                                 node_at_rest(outlines, outlines->links[other].next));
            if (distance < nearest) {
                nearest = distance;
                links->across = other;
            }
        }
    }
}

// The weights of a least-squares plane through the nodes.
static void find_levers(ens_outlines *outlines, const ens_plate *plate, ens_range nodes) {
    ens_d2 mean = {0, 0};
    for (uint32_t n = nodes.first; n < nodes.end; n++)
        mean = d2_add(mean, d2_scale(d2(outlines->points[n].rest.x, outlines->points[n].rest.y),
                                     1.0 / (nodes.end - nodes.first)));
    const double steadying = 0.01 * plate->width * plate->width; // for a plate as thin as a line
    double xx = steadying, xy = 0, yy = steadying;
    for (uint32_t n = nodes.first; n < nodes.end; n++) {
        const double x = outlines->points[n].rest.x - mean.x,
                     y = outlines->points[n].rest.y - mean.y;
        xx += x * x;
        xy += x * y;
        yy += y * y;
    }
    for (uint32_t n = nodes.first; n < nodes.end; n++) {
        const double x = outlines->points[n].rest.x - mean.x,
                     y = outlines->points[n].rest.y - mean.y;
        outlines->levers[n][0] = (float)((yy * x - xy * y) / (xx * yy - xy * xy));
        outlines->levers[n][1] = (float)((xx * y - xy * x) / (xx * yy - xy * xy));
    }
}

ensue_status ens_outlines_create(ens_arena *arena, const ens_pattern *pattern,
                                 const ens_statue *statue, const ens_posed_skin *rest,
                                 ens_outlines *outlines) {
    ENS_SCRATCH(scratch);
    tracer t = {arena, &scratch, &pattern->plates, statue, rest};
    const uint32_t *first_point = ens_sheet_region_points(&scratch, t.sheet);
    uint32_t *first = ENS_NEW(arena, uint32_t, statue->plate_count + 1);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(find_borders(&t));
    for (uint32_t plate = 0; plate < statue->plate_count; plate++) {
        ENS_TRY(trace_plate(&t, plate, (ens_range){first_point[plate], first_point[plate + 1]}));
        first[plate + 1] = (uint32_t)t.links.count;
    }
    *outlines = (ens_outlines){(uint32_t)t.links.count,
                               first,
                               t.links.at,
                               t.points.at,
                               ens_alloc(arena, t.links.count, sizeof *outlines->levers),
                               ENS_NEW(arena, ens_spot, t.links.count)};
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t node = 0; node < outlines->count; node++)
        outlines->on_skin[node] = ens_skin_spot(rest, &outlines->points[node].anchor);
    link_across(outlines);
    for (uint32_t plate = 0; plate < statue->plate_count; plate++)
        find_levers(outlines, &statue->plates[plate], (ens_range){first[plate], first[plate + 1]});
    return ENSUE_OK;
}

ENS_VECTORIZED_WHOLE void ens_outline_feel(ens_outlines *outlines, const ens_statue *statue,
                                           const ens_posed_skin *surface, uint32_t plate,
                                           ens_plate_fit *fit) {
    float farthest = 0;
    ens_lanes lean[2] = {{0}, {0}};
    for (uint32_t node = outlines->first[plate]; node < outlines->first[plate + 1]; node++) {
        const ens_plate_point *point = &outlines->points[node];
        ens_prefetch_ahead(point);
        const ens_spot spot = outlines->on_skin[node] = ens_skin_spot(surface, &point->anchor);
        const ens_lanes miss = spot.at - frame_point(&fit->frame, point->rest);
        farthest = most(farthest, lanes_dot(miss, miss));
        lean[0] += spot.normal * outlines->levers[node][0];
        lean[1] += spot.normal * outlines->levers[node][1];
    }
    fit->misfit = sqrtf(farthest) / statue->plates[plate].width;
    for (int step = 0; step < 2; step++) {
        fit->curve[step][0] = lanes_dot(lean[step], fit->frame.x);
        fit->curve[step][1] = lanes_dot(lean[step], fit->frame.y);
    }
}
