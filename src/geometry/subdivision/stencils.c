#include "geometry/subdivision/stencils.h"

#include "base/pool.h"
#include <string.h>

enum { GRAIN = 4096 };

typedef struct level_job {
    const ens_stencils *stencils;
    const float *from;
    float *to;
    size_t width;
} level_job;

static ensue_status blend_vectors(void *user, size_t begin, size_t end) {
    const level_job *job = user;
    const uint32_t *start = job->stencils->start;
    const ens_stencil_term *terms = job->stencils->terms;
    const ens_v3 *from = (const ens_v3 *)job->from;
    for (size_t i = begin; i < end; i++) {
        // Summing offsets keeps flat parts flat, and precision far from the origin.
        const ens_v3 base = from[terms[start[i]].from];
        ens_v3 offset = {0};
        for (uint32_t t = start[i] + 1; t < start[i + 1]; t++)
            offset = v3_madd(offset, v3_sub(from[terms[t].from], base), terms[t].weight);
        ((ens_v3 *)job->to)[i] = v3_add(base, offset);
    }
    return ENSUE_OK;
}

static ensue_status blend_values(void *user, size_t begin, size_t end) {
    const level_job *job = user;
    const uint32_t *start = job->stencils->start;
    const ens_stencil_term *terms = job->stencils->terms;
    for (size_t i = begin; i < end; i++) {
        for (size_t part = 0; part < job->width; part++) {
            const float *from = job->from + part;
            const float base = from[terms[start[i]].from * job->width];
            float offset = 0;
            for (uint32_t t = start[i] + 1; t < start[i + 1]; t++)
                offset += (from[terms[t].from * job->width] - base) * terms[t].weight;
            job->to[i * job->width + part] = base + offset;
        }
    }
    return ENSUE_OK;
}

static ensue_status pick_labels(void *user, size_t begin, size_t end) {
    const level_job *job = user;
    const uint32_t *start = job->stencils->start;
    const ens_stencil_term *terms = job->stencils->terms;
    for (size_t i = begin; i < end; i++) {
        uint32_t heaviest = start[i];
        for (uint32_t t = start[i] + 1; t < start[i + 1]; t++)
            if (terms[t].weight > terms[heaviest].weight)
                heaviest = t;
        memcpy(job->to + i * job->width, job->from + terms[heaviest].from * job->width,
               job->width * sizeof(int32_t));
    }
    return ENSUE_OK;
}

ensue_status ens_stencils_apply(ensue_context *context, ens_arena *arena,
                                const ens_stencils *levels, int count, ens_attribute *attribute) {
    ENS_SCRATCH(scratch);
    const ens_task task = attribute->role == ENS_ROLE_LABEL ? pick_labels
                          : attribute->width == 3           ? blend_vectors
                                                            : blend_values;
    for (int level = 0; level < count; level++) {
        level_job job = {&levels[level], attribute->values, NULL, attribute->width};
        job.to = ens_alloc_raw(level + 1 < count ? &scratch : arena, levels[level].count,
                               job.width * sizeof(float));
        if (!job.to)
            return ENSUE_NO_MEMORY;
        ENS_TRY(ens_parallel_for(context, levels[level].count, GRAIN, task, &job));
        attribute->values = job.to;
    }
    ens_v3 *normals = (ens_v3 *)attribute->values;
    for (uint32_t i = 0; attribute->role == ENS_ROLE_NORMAL && i < levels[count - 1].count; i++)
        normals[i] = v3_unit(normals[i]);
    return ENSUE_OK;
}
