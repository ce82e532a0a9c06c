// Half-edge collapses on each point's ring of neighbours. Marching cubes numbers its points layer
// by layer, so a run of numbers is a slab of the surface, which one thread can have to itself.
#include "volume/decimation.h"

#include "base/pool.h"
#include "volume/grid.h"
#include <string.h>

enum { USUAL_ROOM = 10, MOST_ROOM = 48, SLABS = 8, SMALLEST_SLAB = 4096, POINTS_A_CHUNK = 4096 };
enum { TARGETS_TRIED = 2 };
// Edges may grow a pass at a time, which keeps the triangles even. The first limit is in spacings.
static const float FIRST_LONGEST = 2.1f, GROWTH = 1.4f;
// The least that a new triangle's doubled area may be, over its sides' summed squares.
static const float THINNEST = 0.07f;

typedef struct decimating {
    ens_decimation limits;
    const ens_rings *rings;
    const ens_v3 *points;
    // Point p's neighbours, anticlockwise, are `count[p]` entries of `around` from `start[p]` on.
    uint32_t *start, *around;
    uint8_t *count;    // 0 once it has gone
    uint8_t *grown_in; // the last pass in which it took over a neighbour's triangles
    uint8_t pass;
    uint32_t slab, shift;
    float longest; // in this pass
    uint32_t *number, *first_triangle;
    ens_surface *result;
} decimating;

static ensue_status order_rings(void *user, size_t begin, size_t end) {
    const decimating job = *(const decimating *)user;
    for (size_t p = begin; p < end; p++) {
        const ens_edge *rim = job.rings->far_edges + job.rings->start[p];
        const uint32_t count = job.rings->start[p + 1] - job.rings->start[p];
        uint32_t *ring = job.around + job.start[p], edge = 0;
        for (uint32_t i = 0; i < count; i++) {
            ring[i] = rim[edge].a;
            const uint32_t next = rim[edge].b;
            for (uint32_t k = 0; k < count; k++)
                edge = rim[k].a == next ? k : edge;
        }
        job.count[p] = (uint8_t)count;
    }
    return ENSUE_OK;
}

// A point's neighbours, starting with the one that it would join.
typedef struct fan {
    int count;
    uint32_t point[MOST_ROOM];
    ens_v3 offset[MOST_ROOM];
} fan;

static bool gives_back(const decimating *job, uint32_t p, const fan *own, int i,
                       const float weight[3]) {
    const int corner[3] = {0, i, i + 1};
    ens_v3 place = {0}, normal = {0};
    for (int k = 0; k < 3; k++) {
        place = v3_madd(place, own->offset[corner[k]], weight[k]);
        normal = v3_madd(normal, job->limits.normals[own->point[corner[k]]], weight[k]);
    }
    const float area = weight[0] + weight[1] + weight[2];
    const ens_v3 turn = v3_cross(normal, job->limits.normals[p]);
    if (!(v3_length(place) <= job->limits.most_shift * area &&
          v3_length(turn) <= job->limits.most_turn * v3_dot(normal, job->limits.normals[p])))
        return false;
    for (int set = 0; set < 2 && job->limits.textures[set]; set++) {
        const ens_v3 *texture = job->limits.textures[set];
        ens_v3 slip = {0};
        for (int k = 0; k < 3; k++)
            slip = v3_madd(slip, v3_sub(texture[own->point[corner[k]]], texture[p]), weight[k]);
        if (!(v3_length(slip) <= job->limits.most_slip * area))
            return false;
    }
    return true;
}

// Whether the triangles from the fan's first point are well shaped, and pass close enough to `p`.
static bool keeps_shape(const decimating *job, uint32_t p, const fan *own) {
    const ens_v3 normal = job->limits.normals[p], aside = v3_cross(normal, own->offset[0]);
    const float longest = job->longest * job->longest;
    bool is_found = false;
    float before = v3_dot(aside, own->offset[1]);
    ens_v3 spoke = v3_sub(own->offset[1], own->offset[0]);
    for (int i = 1; i + 1 < own->count; i++) {
        const ens_v3 next = v3_sub(own->offset[i + 1], own->offset[0]), rim = v3_sub(next, spoke);
        const float after = v3_dot(aside, own->offset[i + 1]);
        const float area = v3_dot(normal, v3_cross(spoke, next));
        if ((i + 2 < own->count && v3_dot(next, next) > longest) ||
            !(area > THINNEST * (v3_dot(spoke, spoke) + v3_dot(next, next) + v3_dot(rim, rim))))
            return false;
        if (before >= 0 && after <= 0) {
            if (!gives_back(job, p, own, i, (float[]){area - before + after, -after, before}))
                return false;
            is_found = true;
        }
        before = after;
        spoke = next;
    }
    return is_found;
}

static int place_in_ring(const decimating *job, uint32_t p, uint32_t neighbour) {
    int place = 0;
    while (job->around[job->start[p] + place] != neighbour)
        place++;
    return place;
}

// The two ends of the edge may share no neighbours but those on its two triangles.
static bool keeps_topology(const decimating *job, const fan *own) {
    const uint32_t target = own->point[0], *ring = job->around + job->start[target];
    const uint32_t room = job->start[target + 1] - job->start[target];
    if (job->count[target] + (uint32_t)own->count - 4 > room || job->count[own->point[1]] <= 3 ||
        job->count[own->point[own->count - 1]] <= 3)
        return false;
    bool is_shared = false;
    for (int i = 2; i + 1 < own->count; i++)
        for (int k = 0; k < job->count[target]; k++)
            is_shared |= ring[k] == own->point[i];
    return !is_shared;
}

// Puts `count` points in the place of `gone` in the ring of `p`.
static void replace_in_ring(const decimating *job, uint32_t p, uint32_t gone,
                            const uint32_t *points, int count) {
    const int place = place_in_ring(job, p, gone);
    uint32_t *at = job->around + job->start[p] + place;
    if (count != 1)
        memmove(at + count, at + 1, (size_t)(job->count[p] - place - 1) * sizeof *at);
    for (int i = 0; i < count; i++)
        at[i] = points[i];
    job->count[p] = (uint8_t)(job->count[p] + count - 1);
}

static void collapse(const decimating *job, uint32_t p, const fan *own) {
    replace_in_ring(job, own->point[0], p, own->point + 2, own->count - 3);
    for (int i = 1; i < own->count; i++)
        replace_in_ring(job, own->point[i], p, own->point, i > 1 && i + 1 < own->count);
    job->count[p] = 0;
    job->grown_in[own->point[0]] = job->pass;
}

// Tries to join a point to its nearest neighbours, if all are in the slab from `begin` to `end`.
static void try_point(const decimating *job, uint32_t p, size_t begin, size_t end) {
    const uint32_t *ring = job->around + job->start[p];
    const int count = job->count[p];
    ens_v3 offset[MOST_ROOM];
    float square[MOST_ROOM];
    for (int i = 0; i < count; i++) {
        if (ring[i] < begin || ring[i] >= end)
            return;
        offset[i] = v3_sub(job->points[ring[i]], job->points[p]);
        square[i] = v3_dot(offset[i], offset[i]);
    }
    for (int attempt = 0; attempt < TARGETS_TRIED; attempt++) {
        int nearest = 0;
        for (int i = 1; i < count; i++)
            nearest = square[i] < square[nearest] ? i : nearest;
        square[nearest] = INFINITY;
        fan own;
        own.count = count;
        for (int i = 0, from = nearest; i < count; i++, from = from + 1 < count ? from + 1 : 0) {
            own.point[i] = ring[from];
            own.offset[i] = offset[from];
        }
        if (keeps_shape(job, p, &own) && keeps_topology(job, &own)) {
            collapse(job, p, &own);
            return;
        }
    }
}

static ensue_status thin_slab(void *user, size_t begin, size_t end) {
    const decimating job = *(const decimating *)user;
    begin = begin > job.shift ? begin - job.shift : 0;
    end -= job.shift;
    for (uint32_t p = (uint32_t)begin; p < end; p++)
        if (job.count[p] >= 3 && job.count[p] <= MOST_ROOM && job.grown_in[p] != job.pass &&
            !(job.limits.is_fixed && job.limits.is_fixed[p]))
            try_point(&job, p, begin, end);
    return ENSUE_OK;
}

// A triangle belongs to its lowest point. They are counted until the result has room for them.
static ensue_status list_triangles(void *user, size_t begin, size_t end) {
    const decimating job = *(const decimating *)user;
    for (size_t p = begin; p < end; p++) {
        const uint32_t *ring = job.around + job.start[p];
        uint32_t found = 0;
        for (int i = 0, last = job.count[p] - 1; i < job.count[p]; last = i++) {
            const bool is_own = (ring[last] > p) & (ring[i] > p);
            if (job.result && is_own) {
                uint32_t *triangle = job.result->triangles[job.first_triangle[p] + found];
                triangle[0] = job.number[p];
                triangle[1] = job.number[ring[last]];
                triangle[2] = job.number[ring[i]];
            }
            found += is_own;
        }
        if (!job.result)
            job.first_triangle[p] = found;
    }
    return ENSUE_OK;
}

static ensue_status gather(ensue_context *context, ens_arena *arena, decimating *job,
                           ens_surface *surface, uint32_t *sources) {
    const uint32_t count = surface->point_count;
    job->number = ENS_NEW_RAW(arena, uint32_t, count);
    job->first_triangle = ENS_NEW_RAW(arena, uint32_t, count + 1);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ens_parallel_for(context, count, POINTS_A_CHUNK, list_triangles, job));
    surface->triangle_count = ens_counts_to_starts(job->first_triangle, count);
    surface->point_count = 0;
    for (uint32_t p = 0; p < count; p++) {
        job->number[p] = surface->point_count;
        sources[surface->point_count] = p;
        surface->points[surface->point_count] = surface->points[p];
        surface->point_count += job->count[p] > 0;
    }
    job->result = surface;
    return ens_parallel_for(context, count, POINTS_A_CHUNK, list_triangles, job);
}

ensue_status ens_decimate(ensue_context *context, ens_arena *arena, const ens_decimation *limits,
                          const ens_rings *rings, ens_surface *surface, uint32_t **sources) {
    ENS_SCRATCH(scratch);
    const uint32_t count = surface->point_count;
    decimating job = {.limits = *limits,
                      .rings = rings,
                      .points = surface->points,
                      .start = ENS_NEW_RAW(&scratch, uint32_t, count + 1),
                      .count = ENS_NEW_RAW(&scratch, uint8_t, count),
                      .grown_in = ENS_NEW(&scratch, uint8_t, count),
                      .slab = count / SLABS + SMALLEST_SLAB};
    *sources = ENS_NEW_RAW(arena, uint32_t, count);
    if (!*sources || scratch.failed)
        return ENSUE_NO_MEMORY;
    for (uint32_t p = 0; p < count; p++) {
        const uint32_t own = rings->start[p + 1] - rings->start[p];
        job.start[p] = own > USUAL_ROOM ? own : USUAL_ROOM;
    }
    job.around = ENS_NEW_RAW(&scratch, uint32_t, ens_counts_to_starts(job.start, count));
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_parallel_for(context, count, POINTS_A_CHUNK, order_rings, &job));

    for (float longest = FIRST_LONGEST * limits->spacing; job.longest < limits->longest_edge;) {
        job.longest = ens_minf(longest, limits->longest_edge);
        job.shift = job.pass++ % 2 * job.slab / 2; // so that no seam between slabs is left
        ENS_TRY(ens_parallel_for(context, count + job.shift, job.slab, thin_slab, &job));
        longest *= GROWTH;
    }
    return gather(context, &scratch, &job, surface, *sources);
}
