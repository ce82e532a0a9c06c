#include "volume/territory.h"

#include "base/pool.h"
#include "base/simd.h"

enum { TRIANGLES_A_CHUNK = 2048 };
static const float SLACK = 0.01f; // cells, and radians, against rounding

// The triangles round one point.
typedef struct fan {
    ens_v3 normal;    // the mean of theirs
    float cosine;     // of the widest angle between that and one of theirs
    uint64_t balance; // 0 when their outer edges join up in closed loops
} fan;

typedef struct surveying {
    const ens_soup *soup;
    float reach;
    fan *fans;
    ens_territory *territories;
} surveying;

// Sets each territory to the triangle's own box and normal, which is zero if it has no area.
static ensue_status measure_triangles(void *user, size_t begin, size_t end) {
    const surveying *job = user;
    for (uint32_t t = (uint32_t)begin; t < end; t++) {
        ens_territory *own = &job->territories[t];
        if (!ens_soup_box(job->soup, t, &own->box)) {
            *own = (ens_territory){box_empty()};
            continue;
        }
        const ens_v3 *points = job->soup->points;
        const uint32_t *corner = job->soup->triangles[t];
        const ens_v3 first = v3_sub(points[corner[1]], points[corner[0]]);
        const ens_v3 second = v3_sub(points[corner[2]], points[corner[0]]);
        const ens_v3 normal = v3_cross(first, second);
        const float length = v3_length(normal);
        const bool has_area = length > 1e-4f * (v3_dot(first, first) + v3_dot(second, second));
        own->axis = v3_scale(normal, has_area ? 1 / length : 0);
    }
    return ENSUE_OK;
}

static uint64_t scrambled(uint64_t point) { return (point + 1) * (point + 0x9e3779b97f4a7c15u); }

static void gather_fans(const surveying *job, uint32_t point_count) {
    const ens_soup *soup = job->soup;
    for (uint32_t t = 0; t < soup->count; t++)
        for (int i = 0; i < 3 && !box_is_empty(job->territories[t].box); i++) {
            const uint32_t *corner = soup->triangles[t];
            fan *own = &job->fans[corner[i]];
            own->normal = v3_add(own->normal, job->territories[t].axis);
            own->balance += scrambled(corner[(i + 1) % 3]) - scrambled(corner[(i + 2) % 3]);
        }
    for (uint32_t p = 0; p < point_count; p++)
        job->fans[p] = (fan){v3_unit(job->fans[p].normal), job->fans[p].balance == 0};
    for (uint32_t t = 0; t < soup->count; t++)
        for (int i = 0; i < 3; i++) {
            fan *own = &job->fans[soup->triangles[t][i]];
            own->cosine = ens_minf(own->cosine, v3_dot(own->normal, job->territories[t].axis));
        }
}

static float sine_of(float cosine) { return sqrtf(ens_maxf(1 - cosine * cosine, 0)); }

// The sine of the widest angle between the triangle's normal and any at its corners, or 1.
static float spread_of(const surveying *job, uint32_t triangle) {
    float widest = 0;
    for (int i = 0; i < 3; i++) {
        const fan *own = &job->fans[job->soup->triangles[triangle][i]];
        const float turned = v3_dot(own->normal, job->territories[triangle].axis);
        if (own->cosine < 0.75f) // two such angles could pass a right angle
            return 1;
        widest = ens_maxf(widest, turned * sine_of(own->cosine) + sine_of(turned) * own->cosine);
    }
    return widest + SLACK;
}

static ensue_status widen_territories(void *user, size_t begin, size_t end) {
    const surveying *job = user;
    for (uint32_t t = (uint32_t)begin; t < end; t++) {
        ens_territory *own = &job->territories[t];
        if (box_is_empty(own->box))
            continue;
        const float spread = spread_of(job, t);
        const ens_v3 tilt =
            v3_add(v3_max(own->axis, v3_neg(own->axis)), v3(spread, spread, spread));
        const ens_v3 pad = v3_scale(v3_min(tilt, v3(1, 1, 1)), job->reach);
        const ens_v3 *points = job->soup->points;
        const uint32_t *corner = job->soup->triangles[t];
        own->centre = v3_scale(
            v3_add(points[corner[0]], v3_add(points[corner[1]], points[corner[2]])), 1.0f / 3);
        float square = 0;
        for (int i = 0; i < 3; i++) {
            const ens_v3 out = v3_sub(points[corner[i]], own->centre);
            square = ens_maxf(square, v3_dot(out, out));
        }
        own->radius = spread < 1 ? sqrtf(square) + spread * job->reach + SLACK : INFINITY;
        own->box = (ens_box){v3_sub(own->box.low, pad), v3_add(own->box.high, pad)};
    }
    return ENSUE_OK;
}

ensue_status ens_find_territories(ensue_context *context, ens_arena *arena, const ens_soup *soup,
                                  float reach, ens_territory **territories) {
    ENS_SCRATCH(scratch);
    uint32_t point_count = 0;
    for (uint32_t t = 0; t < soup->count; t++)
        for (int i = 0; i < 3; i++)
            point_count =
                soup->triangles[t][i] < point_count ? point_count : soup->triangles[t][i] + 1;
    *territories = ENS_NEW_RAW(arena, ens_territory, soup->count);
    surveying job = {soup, reach, ENS_NEW(&scratch, fan, point_count), *territories};
    if (!job.fans || !job.territories)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_parallel_for(context, soup->count, TRIANGLES_A_CHUNK, measure_triangles, &job));
    gather_fans(&job, point_count);
    return ens_parallel_for(context, soup->count, TRIANGLES_A_CHUNK, widen_territories, &job);
}
