// The surface is split by planes, deepest hollow first. A part is only the surface on its side of
// the planes: the faces that would close it add nothing to its hull that anything could touch.
#include "dynamics/hulls.h"

#include "geometry/fit.h"
#include "geometry/measure.h"
#include "geometry/triangulate.h"
#include <libqhull_r/libqhull_r.h>

enum { SAMPLE_TRIANGLES = 300 }; // a part is judged by at most this many of its triangles

enum { SAMPLE_POINTS = 2000 }; // and the whole by this many points
#define FULL 0.97              // a solid that fills this much of its hull needs no other

typedef ENS_LIST(ens_v3) soup; // three points a triangle

typedef struct plane {
    ens_d3 normal;
    double offset;
} plane;

typedef struct part {
    soup surface;
    double hollow;  // how far its hull stands off the surface at worst
    ens_d3 deepest; // where
} part;

typedef struct hull_planes {
    ENS_LIST(plane) planes; // none for points that span no volume
    double volume;
} hull_planes;

static double height_above(plane p, ens_d3 point) { return d3_dot(p.normal, point) + p.offset; }

static ensue_status read_facets(ens_arena *arena, qhT *qh, ens_d3 origin, hull_planes *hull) {
    for (const facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next) {
        const ens_d3 normal = d3(facet->normal[0], facet->normal[1], facet->normal[2]);
        ENS_TRY(
            ENS_PUSH(arena, hull->planes, (plane){normal, facet->offset - d3_dot(normal, origin)}));
    }
    hull->volume = qh->totvol;
    return ENSUE_OK;
}

static ensue_status find_hull(ens_arena *arena, const soup *surface, hull_planes *hull) {
    *hull = (hull_planes){0};
    if (surface->count < 4)
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    ens_d3 *points = ENS_NEW_RAW(&scratch, ens_d3, surface->count);
    qhT *qh = ENS_NEW(&scratch, qhT, 1);
    // Qhull insists on a stream for its complaints; this one discards them.
    FILE *silence = points && qh ? fopencookie(NULL, "w", (cookie_io_functions_t){0}) : NULL;
    if (!silence)
        return ENSUE_NO_MEMORY;
    const ens_d3 origin = to_d3(surface->at[0]);
    for (size_t i = 0; i < surface->count; i++)
        points[i] = d3_sub(to_d3(surface->at[i]), origin);

    char options[] = "qhull QJ FA Pp"; // joggled, so that flat faces need no merging; with volume
    qh_zero(qh, silence);
    const int failure =
        qh_new_qhull(qh, 3, (int)surface->count, &points->x, False, options, NULL, silence);
    const ensue_status status = failure == qh_ERRmem ? ENSUE_NO_MEMORY
                                : failure            ? ENSUE_OK
                                                     : read_facets(arena, qh, origin, hull);
    int blocks_left, bytes_left;
    qh_freeqhull(qh, !qh_ALL);
    qh_memfreeshort(qh, &blocks_left, &bytes_left);
    fclose(silence);
    return status;
}

static ensue_status add_triangle(ens_arena *arena, soup *to, ens_v3 a, ens_v3 b, ens_v3 c) {
    ENS_TRY(ENS_PUSH(arena, *to, a));
    ENS_TRY(ENS_PUSH(arena, *to, b));
    return ENS_PUSH(arena, *to, c);
}

static ensue_status take_sample(ens_arena *arena, const soup *surface, soup *sample) {
    const size_t total = surface->count / 3;
    *sample = total <= SAMPLE_TRIANGLES ? *surface : (soup){0};
    // Steps of the golden ratio never fall in with the rows of a regular mesh.
    for (int i = 0; total > SAMPLE_TRIANGLES && i < SAMPLE_TRIANGLES; i++) {
        const ens_v3 *t = &surface->at[3 * (size_t)(fmod(i * 0.6180339887, 1) * (double)total)];
        ENS_TRY(add_triangle(arena, sample, t[0], t[1], t[2]));
    }
    return ENSUE_OK;
}

static ens_d3 facing(const ens_v3 *triangle) {
    const ens_d3 a = to_d3(triangle[0]);
    return d3_unit(d3_cross(d3_sub(to_d3(triangle[1]), a), d3_sub(to_d3(triangle[2]), a)));
}

// Keeps what lies below the plane. A triangle in the plane goes with the solid behind it.
static ensue_status clip(ens_arena *arena, const soup *surface, plane p, double slack, soup *kept) {
    *kept = (soup){0};
    for (size_t first = 0; first < surface->count; first += 3) {
        const ens_v3 *corners = &surface->at[first];
        double heights[3];
        bool below = false, above = false;
        for (int k = 0; k < 3; k++) {
            heights[k] = height_above(p, to_d3(corners[k]));
            heights[k] = fabs(heights[k]) <= slack ? 0 : heights[k];
            below |= heights[k] < 0;
            above |= heights[k] > 0;
        }
        if (!below && (above || d3_dot(facing(corners), p.normal) <= 0))
            continue;
        ens_v3 polygon[4];
        int count = 0;
        for (int k = 0; k < 3; k++) {
            const double here = heights[k], next = heights[(k + 1) % 3];
            if (here <= 0)
                polygon[count++] = corners[k];
            if (here * next < 0)
                polygon[count++] = v3_lerp(corners[k], corners[(k + 1) % 3], here / (here - next));
        }
        for (int k = 2; k < count; k++)
            ENS_TRY(add_triangle(arena, kept, polygon[0], polygon[k - 1], polygon[k]));
    }
    return ENSUE_OK;
}

static ensue_status split(ens_arena *arena, const soup *surface, plane p, double slack,
                          soup sides[2]) {
    ENS_TRY(clip(arena, surface, p, slack, &sides[0]));
    return clip(arena, surface, (plane){d3_neg(p.normal), -p.offset}, slack, &sides[1]);
}

// Measured along each triangle's normal, so that the hole in a thin ring counts for its width.
static ensue_status measure_hollow(part *measured) {
    ENS_SCRATCH(scratch);
    soup sample;
    hull_planes hull;
    ENS_TRY(take_sample(&scratch, &measured->surface, &sample));
    ENS_TRY(find_hull(&scratch, &sample, &hull));
    measured->hollow = 0;
    for (size_t first = 0; first < sample.count; first += 3) {
        const ens_d3 centre = ens_points_mean(&sample.at[first], 3);
        const ens_d3 normal = facing(&sample.at[first]);
        double reach = INFINITY;
        for (size_t k = 0; k < hull.planes.count && reach > measured->hollow; k++) {
            const double approach = d3_dot(hull.planes.at[k].normal, normal);
            if (approach > 0.01)
                reach = fmin(reach, -height_above(hull.planes.at[k], centre) / approach);
        }
        if (isfinite(reach) && reach > measured->hollow) {
            measured->hollow = reach;
            measured->deepest = centre;
        }
    }
    return ENSUE_OK;
}

// Of the planes across the part's axes, through its middle or its deepest hollow, the one that
// leaves the least volume in hulls.
static ensue_status choose_plane(const part *whole, double slack, plane *best) {
    ENS_SCRATCH(scratch);
    soup sample;
    ENS_TRY(take_sample(&scratch, &whole->surface, &sample));
    ens_d3 axes[3];
    ens_points_axes(sample.at, sample.count, axes);
    const ens_d3 through[2] = {ens_points_mean(sample.at, sample.count), whole->deepest};
    double least = INFINITY;
    *best = (plane){axes[0], -d3_dot(axes[0], through[0])};
    for (int k = 0; k < 6; k++) {
        const plane tried = {axes[k / 2], -d3_dot(axes[k / 2], through[k % 2])};
        soup sides[2];
        hull_planes hulls[2];
        ENS_TRY(split(&scratch, &sample, tried, slack, sides));
        ENS_TRY(find_hull(&scratch, &sides[0], &hulls[0]));
        ENS_TRY(find_hull(&scratch, &sides[1], &hulls[1]));
        const double volume = hulls[0].volume + hulls[1].volume;
        // Halving a ring gains nothing yet, so the earlier, longer axis wins all near ties.
        if (sides[0].count && sides[1].count && volume < 0.97 * least) {
            least = volume;
            *best = tried;
        }
    }
    return ENSUE_OK;
}

static ensue_status whole_surface(ens_arena *arena, const ens_mesh *mesh, soup *surface) {
    ENS_SCRATCH(scratch);
    ens_triangles triangles;
    ENS_TRY(ens_triangulate(&scratch, mesh, &triangles));
    for (uint32_t t = 0; t < triangles.count; t++) {
        const uint32_t *p = triangles.points[t];
        ENS_TRY(add_triangle(arena, surface, mesh->points[p[0]], mesh->points[p[1]],
                             mesh->points[p[2]]));
    }
    return ENSUE_OK;
}

// Slits and grooves are deep, but nothing could get into them.
static ensue_status fills_its_hull(const ens_mesh *mesh, bool *fills) {
    ENS_SCRATCH(scratch);
    soup points = {0};
    for (uint32_t p = 0; p < mesh->point_count; p += 1 + mesh->point_count / SAMPLE_POINTS)
        ENS_TRY(ENS_PUSH(&scratch, points, mesh->points[p]));
    hull_planes hull;
    ENS_TRY(find_hull(&scratch, &points, &hull));
    *fills = ens_mesh_solid(mesh).volume >= FULL * hull.volume;
    return ENSUE_OK;
}

ensue_status ens_hulls_cover(ens_arena *arena, const ens_mesh *mesh, double tolerance,
                             ens_hulls *hulls) {
    const double slack = tolerance * 1e-3;
    part parts[ENS_MAX_HULLS] = {0};
    uint32_t count = 1;
    bool full;
    ENS_TRY(fills_its_hull(mesh, &full));
    if (!full) {
        ENS_TRY(whole_surface(arena, mesh, &parts[0].surface));
        ENS_TRY(measure_hollow(&parts[0]));
    }
    while (count < ENS_MAX_HULLS) {
        part *worst = &parts[0];
        for (uint32_t k = 1; k < count; k++)
            worst = parts[k].hollow > worst->hollow ? &parts[k] : worst;
        if (worst->hollow <= tolerance)
            break;
        plane between;
        soup sides[2];
        ENS_TRY(choose_plane(worst, slack, &between));
        ENS_TRY(split(arena, &worst->surface, between, slack, sides));
        worst->hollow = 0;
        if (!sides[0].count || !sides[1].count)
            continue;
        ens_release(arena, worst->surface.at);
        worst->surface = sides[0];
        parts[count].surface = sides[1];
        ENS_TRY(measure_hollow(worst));
        ENS_TRY(measure_hollow(&parts[count++]));
    }
    hulls->count = count;
    for (uint32_t k = 0; k < count; k++)
        hulls->at[k] = (ens_hull){parts[k].surface.at, parts[k].surface.count};
    if (count == 1) // the same hull from a sixth of the points
        hulls->at[0] = (ens_hull){mesh->points, mesh->point_count};
    return ENSUE_OK;
}
