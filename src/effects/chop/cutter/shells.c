#include "effects/chop/cutter/shells.h"

#include "base/pool.h"
#include "geometry/topology.h"

// From the points as they will be written.
static void measure(const ens_cut_solid *solid, ens_shell *shell) {
    const ens_d3 origin = ens_edge_start(solid, 3 * shell->triangles[0]);
    ens_shell sum = *shell;
    sum.box = box_empty();
    for (uint32_t i = 0; i < sum.count; i++) {
        ens_prefetch_ahead(solid, sum.triangles, i, sum.count);
        const uint32_t *vertices = solid->triangles.at[sum.triangles[i]].vertices;
        ens_d3 p[3];
        for (uint32_t k = 0; k < 3; k++) {
            const ens_v3 point = to_v3(solid->vertices.at[vertices[k]].at);
            sum.box = box_with(sum.box, point);
            p[k] = d3_sub(to_d3(point), origin);
        }
        const ens_d3 normal = d3_cross(d3_sub(p[1], p[0]), d3_sub(p[2], p[0]));
        sum.volume += d3_dot(p[0], normal);
        sum.area += d3_length(normal);
        const ens_wall *wall = ens_triangle_wall(solid, sum.triangles[i]);
        sum.is_cut |= wall != NULL;
        sum.is_waste |= wall && wall->is_waste;
    }
    sum.volume /= 6;
    sum.area /= 2;
    *shell = sum;
}

enum { TRIANGLES_A_TASK = 16384 };

// Two triangles that share an edge, but not a task.
typedef struct bridge {
    uint32_t a, b;
} bridge;

typedef struct stretch {
    ens_arena arena;
    ENS_LIST(bridge) bridges;
} stretch;

// Disjoint sets rather than a flood, so that triangles are visited, and stay, in memory's order.
typedef struct joiner {
    const ens_cut_solid *solid;
    const uint32_t *triangles;
    uint32_t *sets; // for each of the solid's triangles; only the entries of these are used
    stretch *stretches;
} joiner;

static ensue_status join_stretch(void *user, size_t begin, size_t end) {
    const joiner *job = user;
    stretch *own = &job->stretches[begin / TRIANGLES_A_TASK];
    for (const uint32_t *t = job->triangles + begin; t < job->triangles + end; t++) {
        const ens_cut_triangle *triangle = &job->solid->triangles.at[*t];
        job->sets[*t] = triangle->body == ENS_NONE ? ENS_NONE : *t;
        for (int k = 0; k < 3 && triangle->body != ENS_NONE; k++) {
            const uint32_t neighbour = triangle->twins[k] / 3;
            if (neighbour < job->triangles[begin])
                ENS_TRY(ENS_PUSH(&own->arena, own->bridges, (bridge){neighbour, *t}));
            else if (neighbour < *t)
                ens_sets_join(job->sets, neighbour, *t);
        }
    }
    return ENSUE_OK;
}

static ensue_status join_neighbours(ens_arena *arena, joiner *job, size_t count) {
    const size_t stretch_count = count / TRIANGLES_A_TASK + 1;
    job->sets = ENS_NEW_RAW(arena, uint32_t, job->solid->triangles.count);
    job->stretches = ENS_NEW(arena, stretch, stretch_count);
    ENS_TRY(ens_arena_status(arena));
    const ensue_status status =
        ens_parallel_for(job->solid->context, count, TRIANGLES_A_TASK, join_stretch, job);
    for (stretch *s = job->stretches; s < job->stretches + stretch_count; s++) {
        for (size_t i = 0; i < s->bridges.count && status == ENSUE_OK; i++)
            ens_sets_join(job->sets, s->bridges.at[i].a, s->bridges.at[i].b);
        ens_arena_free(&s->arena);
    }
    return status;
}

ensue_status ens_find_shells(ens_arena *arena, const ens_cut_solid *solid,
                             const uint32_t *triangles, size_t count, ens_shells *shells) {
    ENS_SCRATCH(scratch);
    joiner job = {solid, triangles};
    ENS_TRY(join_neighbours(&scratch, &job, count));
    *shells = (ens_shells){0};
    for (const uint32_t *t = triangles; t < triangles + count; t++) {
        const uint32_t parent = job.sets[*t]; // it comes first, so its shell has a number
        if (parent == ENS_NONE)
            continue;
        job.sets[*t] = parent == *t ? (uint32_t)shells->count : job.sets[parent];
        if (parent == *t)
            ENS_TRY(ENS_PUSH(arena, *shells, (ens_shell){.body = solid->triangles.at[*t].body}));
        shells->at[job.sets[*t]].count++;
    }
    for (size_t s = 0; s < shells->count; s++) {
        shells->at[s].triangles = ENS_NEW_RAW(arena, uint32_t, shells->at[s].count);
        shells->at[s].count = 0;
    }
    ENS_TRY(ens_arena_status(arena));
    for (const uint32_t *t = triangles; t < triangles + count; t++)
        if (job.sets[*t] != ENS_NONE)
            shells->at[job.sets[*t]].triangles[shells->at[job.sets[*t]].count++] = *t;
    return ENSUE_OK;
}

typedef struct measuring {
    const ens_cut_solid *solid;
    ens_shell *shells;
} measuring;

static ensue_status measure_some(void *user, size_t begin, size_t end) {
    const measuring *job = user;
    for (size_t i = begin; i < end; i++)
        measure(job->solid, &job->shells[i]);
    return ENSUE_OK;
}

ensue_status ens_measure_shells(const ens_cut_solid *solid, ens_shells *shells) {
    return ens_parallel_for(solid->context, shells->count, 1, measure_some,
                            &(measuring){solid, shells->at});
}
