#include "effects/plates/under.h"

#include "base/pool.h"
#include <stdatomic.h>

enum { GRAIN = 8192, LONGEST_WALK = 24 };

typedef struct placing {
    ens_under under;
    ens_posed_skin surface;
} placing;

// Each corner of the anchor is inset on its own, as the plates' undersides are.
static ens_spot inset_spot(const placing *from, size_t point) {
    const float *insets = from->under.statue->insets;
    const ens_spot *spots = from->surface.spots;
    if (point < from->surface.mesh.point_count)
        return (ens_spot){spots[point].at - spots[point].normal * insets[point],
                          spots[point].normal};
    const ens_anchor *anchor = &from->under.statue->under[point].anchor;
    ens_spot spot = ens_skin_spot(&from->surface, anchor);
    for (int i = 0; i < 3; i++)
        spot.at -= spots[anchor->point[i]].normal * (anchor->weight[i] * insets[anchor->point[i]]);
    return spot;
}

ENS_VECTORIZED_WHOLE static ensue_status place_points(void *user, size_t begin, size_t end) {
    const placing from = *(const placing *)user;
    for (size_t p = begin; p < end; p += 4) {
        ens_spot s[4];
        for (size_t i = 0; i < 4; i++)
            s[i] = inset_spot(&from, p + i < end ? p + i : p);
        quartet_store(&from.under.points[p], quartet(s[0].at, s[1].at, s[2].at, s[3].at),
                      (uint32_t)(end - p));
        quartet_store(&from.under.normals[p],
                      quartet_unit(quartet(s[0].normal, s[1].normal, s[2].normal, s[3].normal)),
                      (uint32_t)(end - p));
    }
    return ENSUE_OK;
}

ensue_status ens_under_place(ensue_context *context, const ens_under *under,
                             const ens_posed_skin *surface) {
    return ens_parallel_for(context, under->statue->under_rings.point_count, GRAIN, place_points,
                            &(placing){*under, *surface});
}

static float distance_squared(const ens_under *under, uint32_t point, ens_lanes place) {
    const ens_lanes away = lanes(under->points[point]) - place;
    return lanes_dot(away, away);
}

static uint32_t walk_to_nearest(const ens_under *under, uint32_t point, ens_lanes place) {
    const ens_rings *rings = &under->statue->under_rings;
    float nearest = distance_squared(under, point, place);
    for (uint32_t walked = 0, from = ENS_NONE; walked < LONGEST_WALK && from != point; walked++) {
        from = point;
        for (uint32_t i = rings->start[from]; i < rings->start[from + 1]; i++) {
            const float distance = distance_squared(under, rings->far_edges[i].a, place);
            point = distance < nearest ? rings->far_edges[i].a : point;
            nearest = least(distance, nearest);
        }
    }
    return point;
}

// The deepest request wins in any order, and positive floats sort as their bits do.
static inline void sink_below(const ens_under *under, uint32_t point, ens_spot plane) {
    const float height = lanes_dot(lanes(under->points[point]) - plane.at, plane.normal);
    if (height <= 0)
        return;
    const float depth = height / most(lanes_dot(lanes(under->normals[point]), plane.normal), 0.5f);
    uint32_t wanted, seen = atomic_load_explicit(&under->sinks[point], memory_order_relaxed);
    memcpy(&wanted, &depth, sizeof wanted);
    while (seen < wanted && !atomic_compare_exchange_weak(&under->sinks[point], &seen, wanted))
        ;
}

ENS_VECTORIZED_WHOLE void ens_under_press(const ens_under *under, uint32_t start, ens_spot plane,
                                          float spacing) {
    const ens_rings *rings = &under->statue->under_rings;
    const uint32_t nearest = walk_to_nearest(under, start, plane.at);
    sink_below(under, nearest, plane);
    // A deep dent has to be wide too, or its steep sides would stand through the plate.
    const float reach_squared =
        most(spacing * spacing / 2, 4 * distance_squared(under, nearest, plane.at));
    for (uint32_t i = rings->start[nearest]; i < rings->start[nearest + 1]; i++) {
        const uint32_t beside = rings->far_edges[i].a;
        sink_below(under, beside, plane);
        // Where the skin is squeezed, one ring does not reach the plate's next point.
        if (distance_squared(under, beside, lanes(under->points[nearest])) < reach_squared)
            for (uint32_t j = rings->start[beside]; j < rings->start[beside + 1]; j++)
                sink_below(under, rings->far_edges[j].a, plane);
    }
}

static ensue_status sink_points(void *user, size_t begin, size_t end) {
    const ens_under under = *(const ens_under *)user;
    for (size_t p = begin; p < end; p++) {
        const uint32_t bits = atomic_load_explicit(&under.sinks[p], memory_order_relaxed);
        if (!bits)
            continue;
        float depth;
        memcpy(&depth, &bits, sizeof depth);
        under.points[p] = v3_madd(under.points[p], under.normals[p],
                                  -least(depth, under.statue->under[p].deepest));
        atomic_store_explicit(&under.sinks[p], 0, memory_order_relaxed);
    }
    return ENSUE_OK;
}

ensue_status ens_under_sink(ensue_context *context, const ens_under *under) {
    return ens_parallel_for(context, under->statue->under_rings.point_count, GRAIN, sink_points,
                            (void *)under);
}
