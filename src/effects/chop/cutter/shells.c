#include "effects/chop/cutter/shells.h"

#include "base/pool.h"

// From the points as they will be written.
static void measure(const ens_cut_solid *solid, ens_shell *shell) {
    ens_d3 origin = ens_edge_start(solid, 3 * shell->triangles[0]);
    shell->box = box_empty();
    for (uint32_t i = 0; i < shell->count; i++) {
        ens_d3 p[3];
        for (uint32_t k = 0; k < 3; k++) {
            ens_v3 point = to_v3(ens_edge_start(solid, 3 * shell->triangles[i] + k));
            shell->box = box_with(shell->box, point);
            p[k] = d3_sub(to_d3(point), origin);
        }
        ens_d3 normal = d3_cross(d3_sub(p[1], p[0]), d3_sub(p[2], p[0]));
        shell->volume += d3_dot(p[0], normal) / 6;
        shell->area += d3_length(normal) / 2;
        const ens_wall *wall = ens_triangle_wall(solid, shell->triangles[i]);
        shell->is_cut |= wall != NULL;
        shell->is_waste |= wall && wall->is_waste;
    }
}

ensue_status ens_find_shells(ens_arena *arena, const ens_cut_solid *solid,
                             const uint32_t *triangles, size_t count, bool *seen,
                             ens_shells *shells) {
    uint32_t *found = ENS_NEW_RAW(arena, uint32_t, count);
    ENS_TRY(ens_arena_status(arena));
    for (const uint32_t *seed = triangles; seed < triangles + count; seed++) {
        ens_shell shell = {found, 1, solid->triangles.at[*seed].body};
        if (seen[*seed] || shell.body == ENS_NONE)
            continue;
        found[0] = *seed;
        seen[*seed] = true;
        for (uint32_t i = 0; i < shell.count; i++)
            for (int k = 0; k < 3; k++) {
                uint32_t neighbour = solid->triangles.at[found[i]].twins[k] / 3;
                if (!seen[neighbour])
                    found[shell.count++] = neighbour;
                seen[neighbour] = true;
            }
        found += shell.count;
        ENS_TRY(ENS_PUSH(arena, *shells, shell));
    }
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
