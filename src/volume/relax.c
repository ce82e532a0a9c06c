#include "base/pool.h"
#include "volume/surfacing.h"

enum { POINTS_A_CHUNK = 4096 };
// A value goes this share of the way to the mean of its neighbours' at each pass.
static const float PULL = 0.7f;

typedef struct smoothing {
    ens_rings rings;
    const ens_v3 *points, *normals;
    const float *values;
    void *out;
} smoothing;

ensue_status ens_surface_rings(ens_arena *arena, const ens_surface *surface, ens_rings *rings) {
    return ens_rings_create(arena, surface->point_count, surface->triangles,
                            surface->triangle_count, rings);
}

// As long as the area round each point.
static ensue_status find_normals(void *user, size_t begin, size_t end) {
    const smoothing job = *(const smoothing *)user;
    for (size_t p = begin; p < end; p++) {
        ens_v3 sum = {0};
        for (uint32_t i = job.rings.start[p]; i < job.rings.start[p + 1]; i++)
            sum =
                v3_add(sum, v3_cross(v3_sub(job.points[job.rings.far_edges[i].a], job.points[p]),
                                     v3_sub(job.points[job.rings.far_edges[i].b], job.points[p])));
        ((ens_v3 *)job.out)[p] = sum;
    }
    return ENSUE_OK;
}

// From a point's vector towards the mean of its neighbours'.
static inline ens_v3 pull_on(const ens_rings *rings, const ens_v3 *vectors, size_t p) {
    ens_v3 sum = {0};
    for (uint32_t i = rings->start[p]; i < rings->start[p + 1]; i++)
        sum = v3_add(sum, v3_sub(vectors[rings->far_edges[i].a], vectors[p]));
    return v3_scale(sum, PULL / (float)(rings->start[p + 1] - rings->start[p]));
}

static ensue_status blur_normals(void *user, size_t begin, size_t end) {
    const smoothing job = *(const smoothing *)user;
    for (size_t p = begin; p < end; p++) {
        const ens_v3 normal = v3_add(job.normals[p], pull_on(&job.rings, job.normals, p));
        ((ens_v3 *)job.out)[p] = v3_dot(normal, normal) > 0 ? v3_unit(normal) : v3(0, 1, 0);
    }
    return ENSUE_OK;
}

static ensue_status slide_points(void *user, size_t begin, size_t end) {
    const smoothing job = *(const smoothing *)user;
    for (size_t p = begin; p < end; p++) {
        const ens_v3 pull = pull_on(&job.rings, job.points, p), normal = job.normals[p];
        ((ens_v3 *)job.out)[p] =
            v3_add(job.points[p], v3_madd(pull, normal, -v3_dot(pull, normal)));
    }
    return ENSUE_OK;
}

static ensue_status blur_values(void *user, size_t begin, size_t end) {
    const smoothing job = *(const smoothing *)user;
    for (size_t p = begin; p < end; p++) {
        float sum = job.values[p];
        for (uint32_t i = job.rings.start[p]; i < job.rings.start[p + 1]; i++)
            sum += job.values[job.rings.far_edges[i].a];
        ((float *)job.out)[p] = sum / (float)(job.rings.start[p + 1] - job.rings.start[p] + 1);
    }
    return ENSUE_OK;
}

static ensue_status run(ensue_context *context, ens_task task, smoothing job) {
    return ens_parallel_for(context, job.rings.point_count, POINTS_A_CHUNK, task, &job);
}

ensue_status ens_surface_normals(ensue_context *context, const ens_rings *rings,
                                 const ens_v3 *points, ens_v3 *normals) {
    ENS_SCRATCH(scratch);
    ens_v3 *rough = ENS_NEW_RAW(&scratch, ens_v3, rings->point_count);
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(run(context, find_normals, (smoothing){*rings, points, .out = rough}));
    return run(context, blur_normals, (smoothing){*rings, .normals = rough, .out = normals});
}

ensue_status ens_surface_relax(ensue_context *context, const ens_rings *rings,
                               const ens_v3 *normals, ens_v3 *points) {
    ENS_SCRATCH(scratch);
    ens_v3 *halfway = ENS_NEW_RAW(&scratch, ens_v3, rings->point_count);
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(run(context, slide_points, (smoothing){*rings, points, normals, .out = halfway}));
    return run(context, slide_points, (smoothing){*rings, halfway, normals, .out = points});
}

ensue_status ens_surface_blur(ensue_context *context, const ens_rings *rings, float *values) {
    ENS_SCRATCH(scratch);
    float *halfway = ENS_NEW_RAW(&scratch, float, rings->point_count);
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(run(context, blur_values, (smoothing){*rings, .values = values, .out = halfway}));
    return run(context, blur_values, (smoothing){*rings, .values = halfway, .out = values});
}
