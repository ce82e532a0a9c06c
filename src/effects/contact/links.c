// The links that make a skin more than a surface: across each shell, so that a thin part moves as
// a whole, and between shells that touch at rest, so that a model of many parts holds together.
#include "effects/contact/flesh.h"

#include "base/pool.h"
#include "effects/contact/surface.h"
#include "geometry/bvh.h"
#include <string.h>

// Shares of the skin's size.
static const float TOUCHING = 2e-4f, GLUE_RANGE = 0.03f, RIDING_RANGE = 0.2f;

typedef struct linker {
    ens_flesh *skin;
    ens_bvh *shells;    // a tree for each
    ens_box *boxes;     // of each shell, padded by the glue's range
    float *glue_length; // of each point's link so far
    uint32_t *hosts;    // for each shell, the largest that it is attached to, or itself
} linker;

static ens_flesh_link link_to(const ens_bvh *shell, const ens_hit *hit) {
    ens_flesh_link link;
    memcpy(link.points, shell->triangles[hit->triangle], sizeof link.points);
    memcpy(link.weights, hit->weight, sizeof link.weights);
    return link;
}

static ensue_status link_across(void *user, size_t begin, size_t end) {
    const linker *work = user;
    ens_flesh *skin = work->skin;
    const ens_v3 *points = skin->rest.points;
    for (uint32_t p = (uint32_t)begin; p < end; p++) {
        const ens_bvh *shell = &work->shells[skin->shell[p]];
        const ens_v3 inwards = v3_neg(ens_flesh_normal(skin, points, p));
        ens_hit hit;
        // Where nothing is opposite, the body is taken to be as thick as its shell is wide.
        skin->girth[p] = box_diagonal(ens_bvh_box(shell)) / 2;
        if (!ens_bvh_ray(shell, points[p], inwards, TOUCHING * skin->size, INFINITY, &hit) ||
            v3_dot(inwards, ens_contact_triangle_normal(points, shell->triangles[hit.triangle])) <=
                0)
            continue;
        skin->links[ENS_LINKS * p + ENS_LINK_ACROSS] = link_to(shell, &hit);
        skin->girth[p] = hit.distance;
    }
    return ENSUE_OK;
}

// One ray a point is noisy. Averaging reciprocals keeps a ray down a limb from counting for much.
static ensue_status smooth_girth(ens_flesh *skin) {
    enum { PASSES = 6 };
    ENS_SCRATCH(scratch);
    float *thinness = ENS_NEW_RAW(&scratch, float, skin->rest.point_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (int pass = 0; pass < PASSES; pass++) {
        for (uint32_t p = 0; p < skin->rest.point_count; p++)
            thinness[p] = 1 / (skin->girth[p] + TOUCHING * skin->size);
        for (uint32_t p = 0; p < skin->rest.point_count; p++) {
            float sum = thinness[p] * skin->area[p], area = skin->area[p];
            ENS_EACH_FAN_EDGE(edge, skin, p) {
                sum += thinness[edge->a] * skin->area[edge->a];
                area += skin->area[edge->a];
            }
            skin->girth[p] = sum > 0 ? area / sum : 0;
        }
    }
    return ENSUE_OK;
}

// Whether a point lies on a shell, or one of its edges passes through it.
static bool meets(const ens_flesh *skin, uint32_t point, const ens_bvh *shell) {
    const ens_v3 *points = skin->rest.points;
    ens_hit hit;
    ENS_EACH_FAN_EDGE(edge, skin, point)
        if (ens_bvh_ray(shell, points[point], v3_sub(points[edge->a], points[point]), 0, 1, &hit))
            return true;
    return ens_bvh_closest(shell, points[point], TOUCHING * skin->size, &hit);
}

static void glue(const linker *work, uint32_t point, uint32_t other) {
    ens_flesh *skin = work->skin;
    ens_hit hit;
    if (!ens_bvh_closest(&work->shells[other], skin->rest.points[point], work->glue_length[point],
                         &hit))
        return;
    work->glue_length[point] = hit.distance;
    skin->links[ENS_LINKS * point + ENS_LINK_GLUE] = link_to(&work->shells[other], &hit);
}

// The points of each of two shells that are near the other.
static ensue_status glue_pair(const linker *work, const uint32_t pair[2]) {
    const ens_flesh *skin = work->skin;
    ENS_SCRATCH(scratch);
    ens_indices near[2] = {0};
    bool attached = false;
    for (int side = 0; side < 2; side++) {
        const ens_bvh *own = &work->shells[pair[side]];
        ens_indices triangles = {0};
        ENS_TRY(ens_bvh_overlaps(own, work->boxes[pair[1 - side]], &scratch, &triangles));
        for (size_t i = 0; i < 3 * triangles.count; i++) {
            // Each point is taken from the first triangle round it.
            const uint32_t *corners = own->triangles[triangles.at[i / 3]], point = corners[i % 3];
            if (skin->fans.far_edges[skin->fans.start[point]].a != corners[(i + 1) % 3])
                continue;
            ENS_TRY(ENS_PUSH(&scratch, near[side], point));
            attached = attached || meets(skin, point, &work->shells[pair[1 - side]]);
        }
    }
    for (int side = 0; attached && side < 2; side++) {
        for (size_t i = 0; i < near[side].count; i++)
            glue(work, near[side].at[i], pair[1 - side]);
        uint32_t *host = &work->hosts[pair[side]];
        if (skin->shells[pair[1 - side]].area > skin->shells[*host].area)
            *host = pair[1 - side];
    }
    return ENSUE_OK;
}

// Shells are taken a generation at a time, so that a glint rides on an eye after the eye has moved.
static ensue_status list_riders(const linker *work) {
    enum { MOST_GENERATIONS = 8 };
    ens_flesh *skin = work->skin;
    const float range = RIDING_RANGE * skin->size;
    skin->riders.at = NULL;
    skin->riders.count = skin->riders.capacity = 0;
    for (int wanted = 1; wanted <= MOST_GENERATIONS && skin->shell_count > 1; wanted++)
        for (uint32_t p = 0; p < skin->rest.point_count; p++) {
            int generation = 0;
            for (uint32_t s = skin->shell[p]; work->hosts[s] != s && generation < MOST_GENERATIONS;
                 s = work->hosts[s])
                generation++;
            const ens_bvh *host = &work->shells[work->hosts[skin->shell[p]]];
            ens_hit hit;
            if (generation == wanted && ens_bvh_closest(host, skin->rest.points[p], range, &hit))
                ENS_TRY(ENS_PUSH(
                    &skin->tables, skin->riders,
                    (ens_flesh_rider){p, (float)ens_smoothstep(range, range / 3, hit.distance),
                                      link_to(host, &hit)}));
        }
    return ENSUE_OK;
}

static ensue_status glue_shells(const linker *work) {
    const ens_flesh *skin = work->skin;
    ENS_SCRATCH(scratch);
    ens_bvh tree;
    ENS_TRY(ens_bvh_build_boxes(&scratch, work->boxes, skin->shell_count, &tree));
    ens_indices others = {0};
    for (uint32_t s = 0; s < skin->shell_count; s++) {
        const ens_box box = box_padded(ens_bvh_box(&work->shells[s]), TOUCHING * skin->size);
        others.count = 0;
        ENS_TRY(ens_bvh_overlaps(&tree, box, &scratch, &others));
        for (size_t i = 0; i < others.count; i++)
            if (others.at[i] > s && box_overlaps(box, ens_bvh_box(&work->shells[others.at[i]])))
                ENS_TRY(glue_pair(work, (const uint32_t[]){s, others.at[i]}));
    }
    return ENSUE_OK;
}

static ensue_status plant_trees(ens_arena *arena, const linker *work, uint32_t (*triangles)[3],
                                uint32_t count) {
    const ens_flesh *skin = work->skin;
    uint32_t *keys = ENS_NEW_RAW(arena, uint32_t, count);
    uint32_t(*sorted)[3] = ens_alloc_raw(arena, count, sizeof *sorted);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t t = 0; t < count; t++)
        keys[t] = skin->shell[triangles[t][0]];
    ens_groups groups;
    ENS_TRY(ens_group_by(arena, keys, count, skin->shell_count, &groups));
    for (uint32_t i = 0; i < count; i++)
        memcpy(sorted[i], triangles[groups.items[i]], sizeof *sorted);
    for (uint32_t s = 0; s < skin->shell_count; s++) {
        ENS_TRY(ens_bvh_build(arena, skin->rest.points, sorted + groups.start[s],
                              groups.start[s + 1] - groups.start[s], &work->shells[s]));
        work->boxes[s] = box_padded(ens_bvh_box(&work->shells[s]), GLUE_RANGE * skin->size);
    }
    return ENSUE_OK;
}

static ensue_status list_followers(ens_arena *scratch, ens_flesh *skin) {
    const size_t count = 3 * ENS_LINKS * (size_t)skin->rest.point_count;
    uint32_t *keys = count < ENS_NONE ? ENS_NEW_RAW(scratch, uint32_t, count) : NULL;
    if (!keys)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        keys[i] = skin->links[i / 3].points[i % 3];
    return ens_group_by(&skin->tables, keys, (uint32_t)count, skin->rest.point_count,
                        &skin->followers);
}

ensue_status ens_flesh_find_links(ens_flesh *skin, uint32_t (*triangles)[3],
                                  uint32_t triangle_count) {
    ENS_SCRATCH(scratch);
    const uint32_t count = skin->rest.point_count;
    linker work = {.skin = skin,
                   .shells = ENS_NEW(&scratch, ens_bvh, skin->shell_count),
                   .boxes = ENS_NEW(&scratch, ens_box, skin->shell_count),
                   .glue_length = ENS_NEW_RAW(&scratch, float, count),
                   .hosts = ens_sets_create(&scratch, skin->shell_count)};
    skin->links = ENS_NEW_RAW(&skin->tables, ens_flesh_link, ENS_LINKS * (size_t)count);

    skin->girth = ENS_NEW(&skin->tables, float, count);
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_arena_status(&skin->tables));
    for (size_t i = 0; i < ENS_LINKS * (size_t)count; i++) {
        skin->links[i] = (ens_flesh_link){.points = {ENS_NONE, ENS_NONE, ENS_NONE}};
        work.glue_length[i / ENS_LINKS] = GLUE_RANGE * skin->size;
    }
    ENS_TRY(plant_trees(&scratch, &work, triangles, triangle_count));
    ENS_TRY(ens_parallel_for(skin->context, count, 1024, link_across, &work));
    ENS_TRY(smooth_girth(skin));
    ENS_TRY(glue_shells(&work));
    ENS_TRY(list_riders(&work));
    return list_followers(&scratch, skin);
}
