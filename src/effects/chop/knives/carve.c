// The surface's triangles are halved until the distance to the outline is linear along their edges,
// and then clipped where it is zero. Whether an edge is halved depends on its ends alone, so
// neighbours agree.
#include "effects/chop/knives/carve.h"

#include "effects/chop/probe.h"
#include "effects/chop/sheet.h"
#include "geometry/topology.h"

// In diagonals of the food's box.
#define LONGEST_EDGE 0.1 // near the outline
#define SHORTEST_EDGE 2e-3
#define NEGLIGIBLE 2e-5 // a point this close to the outline is on it

// A border edge of the stencil, and the ways out of the sheet at its ends and its middle.
typedef struct side {
    ens_d3 from, to, normal;
    ens_d3 out, out_at_from, out_at_to;
} side;

typedef struct spot {
    ens_d3 at;
    double outside; // its distance beyond the outline
} spot;

typedef struct carver {
    ens_arena *scratch;
    const ens_winding *food;
    double size;
    ENS_LIST(side) outline;
    ENS_LIST(ens_v3) corners; // three a triangle
} carver;

static ensue_status find_outline(carver *c, const ens_mesh *stencil) {
    const uint32_t *twins = ens_corner_twins(c->scratch, stencil);
    ens_d3 *outs = ENS_NEW(c->scratch, ens_d3, stencil->point_count);
    ENS_TRY(ens_arena_status(c->scratch));
    for (int round = 0; round < 2; round++) // the first sums the ways out at the points
        for (uint32_t corner = 0; corner < stencil->corner_count; corner++) {
            if (twins[corner] != ENS_NONE)
                continue;
            const uint32_t *points = &stencil->corner_point[corner - corner % 3];
            const uint32_t from = points[corner % 3], to = points[(corner + 1) % 3];
            side s = {to_d3(stencil->points[from]), to_d3(stencil->points[to]),
                      .out_at_from = outs[from], .out_at_to = outs[to]};
            const ens_d3 along = d3_sub(s.to, s.from);
            const ens_d3 third = to_d3(stencil->points[points[(corner + 2) % 3]]);
            s.normal = d3_unit(d3_cross(along, d3_sub(third, s.from)));
            s.out = d3_unit(d3_cross(along, s.normal));
            if (round == 0) {
                outs[from] = d3_add(outs[from], s.out);
                outs[to] = d3_add(outs[to], s.out);
            } else if (d3_length(s.out) > 0) {
                ENS_TRY(ENS_PUSH(c->scratch, c->outline, s));
            }
        }
    return ENSUE_OK;
}

// The distance is taken along the sheet, since the two sheets are a little apart.
static spot spot_at(const carver *c, ens_d3 at) {
    spot result = {at, INFINITY};
    double nearest = INFINITY;
    for (const side *s = c->outline.at; s < c->outline.at + c->outline.count; s++) {
        const ens_d3 along = d3_sub(s->to, s->from);
        const double share = d3_dot(d3_sub(at, s->from), along) / d3_dot(along, along);
        const ens_d3 offset = d3_sub(at, d3_madd(s->from, along, ens_clamp(share, 0, 1)));
        if (d3_dot(offset, offset) >= nearest)
            continue;
        nearest = d3_dot(offset, offset);
        const ens_d3 out = share <= 0 ? s->out_at_from : share >= 1 ? s->out_at_to : s->out;
        result.outside = copysign(d3_length(d3_cross(offset, s->normal)), d3_dot(offset, out));
    }
    if (fabs(result.outside) < NEGLIGIBLE * c->size)
        result.outside = 0;
    return result;
}

static spot halfway(const carver *c, const spot *a, const spot *b) {
    return spot_at(c, d3_scale(d3_add(a->at, b->at), 0.5));
}

static bool needs_halving(const carver *c, const spot *a, const spot *b) {
    const double length = d3_distance(a->at, b->at);
    if (length < SHORTEST_EDGE * c->size || fabs(a->outside) + fabs(b->outside) > 2 * length)
        return false;
    if (length > LONGEST_EDGE * c->size)
        return true;
    const spot middle = halfway(c, a, b);
    if (fabs(middle.outside - (a->outside + b->outside) / 2) < ENS_SHEET_TOLERANCE * c->size)
        return false;
    ens_hit hit;
    return ens_bvh_closest(c->food->bvh, to_v3(middle.at), (float)length, &hit) ||
           ens_is_inside(c->food, middle.at);
}

static ensue_status add_clipped(carver *c, const spot triangle[3]) {
    ens_v3 polygon[4];
    int count = 0;
    for (int k = 0; k < 3; k++) {
        const spot *a = &triangle[k], *b = &triangle[(k + 1) % 3];
        if (a->outside <= 0)
            polygon[count++] = to_v3(a->at);
        const spot *in = a->outside < 0 ? a : b, *out = a->outside < 0 ? b : a;
        if (in->outside < 0 && out->outside > 0)
            polygon[count++] =
                to_v3(d3_lerp(in->at, out->at, in->outside / (in->outside - out->outside)));
    }
    for (int k = 2; k < count; k++) {
        ENS_TRY(ENS_PUSH(c->scratch, c->corners, polygon[0]));
        ENS_TRY(ENS_PUSH(c->scratch, c->corners, polygon[k - 1]));
        ENS_TRY(ENS_PUSH(c->scratch, c->corners, polygon[k]));
    }
    return ENSUE_OK;
}

static ensue_status carve_triangle(carver *c, const spot triangle[3], int depth) {
    const int deepest = 48; // halving one edge makes a new one, which may be no shorter
    int chosen = -1;
    double longest = 0;
    for (int k = 0; k < 3 && depth < deepest; k++) {
        const spot *a = &triangle[k], *b = &triangle[(k + 1) % 3];
        if (d3_distance(a->at, b->at) > longest && needs_halving(c, a, b)) {
            longest = d3_distance(a->at, b->at);
            chosen = k;
        }
    }
    if (chosen < 0)
        return add_clipped(c, triangle);
    const spot a = triangle[chosen], b = triangle[(chosen + 1) % 3];
    const spot apex = triangle[(chosen + 2) % 3], middle = halfway(c, &a, &b);
    ENS_TRY(carve_triangle(c, (spot[]){a, middle, apex}, depth + 1));
    return carve_triangle(c, (spot[]){middle, b, apex}, depth + 1);
}

ensue_status ens_carve(ens_arena *arena, const ens_mesh *surface, const ens_mesh *stencil,
                       const ens_winding *food, ens_mesh *carved) {
    ENS_SCRATCH(scratch);
    carver c = {&scratch, food, box_diagonal(ens_bvh_box(food->bvh))};
    ENS_TRY(find_outline(&c, stencil));
    for (uint32_t f = 0; f < surface->face_count; f++) {
        spot triangle[3];
        for (uint32_t k = 0; k < 3; k++)
            triangle[k] = spot_at(&c, to_d3(surface->points[surface->corner_point[3 * f + k]]));
        ENS_TRY(carve_triangle(&c, triangle, 0));
    }
    const uint32_t count = (uint32_t)c.corners.count;
    if (!count) { // it is too small to show on the surface
        *carved = *stencil;
        return ENSUE_OK;
    }
    const uint32_t *welded = ens_coincident_points(&scratch, c.corners.at, count);
    if (!welded)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_mesh_create(arena, count, count / 3, count, carved));
    carved->point_count = 0;
    for (uint32_t k = 0; k < count; k++) {
        carved->corner_point[k] =
            welded[k] == k ? carved->point_count++ : carved->corner_point[welded[k]];
        carved->points[carved->corner_point[k]] = c.corners.at[k];
        carved->face_start[k / 3 + 1] = k + 1;
    }
    return ENSUE_OK;
}
