#include "effects/contact/flesh.h"

#include "base/pool.h"
#include "effects/contact/surface.h"
#include "geometry/bvh.h"
#include "geometry/measure.h"
#include "geometry/orient.h"
#include <string.h>

enum { CLUSTER_SIZE = 32 };

// A shell is a sheet if this share of its area is holes.
static const double SHEET = 0.7;

ens_v3 ens_flesh_normal(const ens_flesh *skin, const ens_v3 *points, uint32_t point) {
    ens_v3 sum = {0};
    ENS_EACH_FAN_EDGE(edge, skin, point)
        sum = v3_add(sum, v3_cross(v3_sub(points[edge->a], points[point]),
                                   v3_sub(points[edge->b], points[point])));
    const double length = d3_length(to_d3(sum)); // its square can be too small for a float
    const double sign = skin->is_mirrored && points == skin->points ? -1 : 1;
    return length > 0 ? to_v3(d3_scale(to_d3(sum), sign / length)) : v3(0, 0, 0);
}

static void frame_at(const ens_flesh *skin, const ens_v3 *points, uint32_t point, ens_v3 axes[3]) {
    const uint32_t neighbour = skin->fans.far_edges[skin->fans.start[point]].a;
    axes[0] = ens_flesh_normal(skin, points, point);
    axes[1] = v3_unit(v3_cross(axes[0], v3_sub(points[neighbour], points[point])));
    axes[2] = v3_cross(axes[0], axes[1]);
    if (skin->is_mirrored && points == skin->points)
        axes[1] = v3_neg(axes[1]);
}

ens_v3 ens_flesh_turn(const ens_flesh *skin, uint32_t point, ens_v3 vector) {
    ens_v3 at_rest[3], posed[3], turned = {0};
    frame_at(skin, skin->rest.points, point, at_rest);
    frame_at(skin, skin->points, point, posed);
    for (int i = 0; i < 3; i++)
        turned = v3_madd(turned, posed[i], v3_dot(vector, at_rest[i]));
    return turned;
}

static ensue_status measure_shells(ens_flesh *skin, const ens_contact_surface *surface) {
    const uint32_t count = skin->rest.point_count;
    skin->shell = ens_sets_create(&skin->tables, count);
    skin->area = ENS_NEW(&skin->tables, float, count);
    ENS_TRY(ens_arena_status(&skin->tables));
    for (uint32_t t = 0; t < surface->triangle_count; t++)
        for (int i = 1; i < 3; i++)
            ens_sets_join(skin->shell, surface->triangles[t][0], surface->triangles[t][i]);
    skin->shell_count = ens_sets_number(skin->shell, count);

    ENS_SCRATCH(scratch);
    skin->shells = ENS_NEW(&skin->tables, struct ens_flesh_shell, skin->shell_count);
    ens_d2 *sums = ENS_NEW(&scratch, ens_d2, skin->shell_count); // area and opening
    if (!skin->shells || !sums)
        return ENSUE_NO_MEMORY;
    for (uint32_t t = 0; t < surface->triangle_count; t++) {
        const uint32_t *corners = surface->triangles[t];
        const ens_contact_piece *piece = &surface->pieces[surface->piece[t]];
        const double area =
            d3_length(to_d3(ens_contact_triangle_normal(skin->rest.points, corners))) / 2;
        for (int i = 0; i < 3; i++)
            skin->area[corners[i]] += (float)(area / 3);
        ens_d2 *sum = &sums[skin->shell[corners[0]]];
        *sum = d2_add(*sum, d2(area, area > 0 ? area * piece->opening / piece->area : 0));
    }
    skin->whole_area = 0;
    for (uint32_t s = 0; s < skin->shell_count; s++) {
        skin->shells[s] = (struct ens_flesh_shell){(float)sums[s].x, sums[s].y > SHEET * sums[s].x};
        skin->whole_area += skin->shells[s].area;
    }
    return ENSUE_OK;
}

static ensue_status list_faces(ens_flesh *skin) {
    ENS_SCRATCH(scratch);
    const ens_mesh *rest = &skin->rest;
    uint32_t *keys = ENS_NEW_RAW(&scratch, uint32_t, rest->corner_count);
    const uint32_t *corner_face = ens_corner_faces(&scratch, rest);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t c = 0; c < rest->corner_count; c++)
        keys[c] = skin->weld[rest->corner_point[c]];
    ENS_TRY(ens_group_by(&skin->tables, keys, rest->corner_count, rest->point_count, &skin->faces));
    for (uint32_t c = 0; c < rest->corner_count; c++)
        skin->faces.items[c] = corner_face[skin->faces.items[c]];
    return ENSUE_OK;
}

// Makes a cluster of each largest subtree that is small enough. It holds items `begin` to `end`
// - 1.
static void gather_clusters(ens_flesh *skin, const ens_bvh *bvh, uint32_t node, uint32_t begin,
                            uint32_t end) {
    if (end - begin <= CLUSTER_SIZE) {
        for (uint32_t i = begin; i < end; i++)
            skin->cluster[bvh->items[i]] = skin->clusters.count;
        skin->clusters.count++;
        return;
    }
    const uint32_t child = bvh->nodes[node].first;
    const ens_bvh_node *leaf = &bvh->nodes[child + 1];
    while (leaf->count == 0)
        leaf = &bvh->nodes[leaf->first];
    gather_clusters(skin, bvh, child, begin, leaf->first);
    gather_clusters(skin, bvh, child + 1, leaf->first, end);
}

static ensue_status list_fringes(ens_flesh *skin) {
    ENS_SCRATCH(scratch);
    const ens_groups *clusters = &skin->clusters;
    uint32_t *listed_for = ens_alloc_none(&scratch, skin->rest.point_count);
    uint32_t *start = ENS_NEW(&skin->tables, uint32_t, clusters->count + 1);
    if (!listed_for || !start)
        return ENSUE_NO_MEMORY;
    ens_indices items = {0};
    for (uint32_t c = 0; c < clusters->count; c++) {
        for (uint32_t i = clusters->start[c]; i < clusters->start[c + 1]; i++)
            ENS_EACH_FAN_EDGE(edge, skin, clusters->items[i])
                if (skin->cluster[edge->a] != c && listed_for[edge->a] != c) {
                    listed_for[edge->a] = c;
                    ENS_TRY(ENS_PUSH(&skin->tables, items, edge->a));
                }
        start[c + 1] = (uint32_t)items.count;
    }
    skin->fringes = (ens_groups){clusters->count, start, items.at};
    return ENSUE_OK;
}

static ensue_status make_clusters(ens_flesh *skin) {
    ENS_SCRATCH(scratch);
    const uint32_t count = skin->rest.point_count;
    ens_box *boxes = ENS_NEW_RAW(&scratch, ens_box, count);
    skin->cluster = ENS_NEW(&skin->tables, uint32_t, count);
    if (!boxes || !skin->cluster)
        return ENSUE_NO_MEMORY;
    for (uint32_t p = 0; p < count; p++)
        boxes[p] = (ens_box){skin->rest.points[p], skin->rest.points[p]};
    ens_bvh bvh;
    ENS_TRY(ens_bvh_build_boxes(&scratch, boxes, count, &bvh));
    skin->clusters.count = 0;
    gather_clusters(skin, &bvh, 0, 0, count);
    for (uint32_t p = 0; p < count; p++)
        if (skin->fans.start[p] == skin->fans.start[p + 1])
            skin->cluster[p] = ENS_NONE;
    ENS_TRY(
        ens_group_by(&skin->tables, skin->cluster, count, skin->clusters.count, &skin->clusters));
    skin->cluster_boxes = ENS_NEW(&skin->tables, ens_box, skin->clusters.count);
    ENS_TRY(ens_arena_status(&skin->tables));
    return list_fringes(skin);
}

static void spread_probes(ens_flesh *skin) {
    double passed = 0;
    int placed = 0;
    memset(skin->probes, 0, sizeof skin->probes);
    for (uint32_t i = 0; i < skin->clusters.start[skin->clusters.count]; i++) {
        passed += skin->area[skin->clusters.items[i]];
        while (placed < ENS_FLESH_PROBES &&
               passed * ENS_FLESH_PROBES > (placed + 0.5) * skin->whole_area)
            skin->probes[placed++] = skin->clusters.items[i];
    }
}

static ensue_status build_tables(ens_flesh *skin) {
    ENS_SCRATCH(scratch);
    ens_contact_surface surface;
    ENS_TRY(ens_contact_surface_create(&scratch, &skin->rest, skin->weld, false, &surface));
    skin->is_closed = surface.watertight;
    ENS_TRY(ens_rings_create(&skin->tables, skin->rest.point_count, surface.triangles,
                             surface.triangle_count, &skin->fans));
    ENS_TRY(measure_shells(skin, &surface));
    if (!(skin->whole_area > 0))
        return ens_fail(
            skin->context, ENSUE_BAD_INPUT,
            "the skin has no area at rest; give a rest pose in which it is not scaled to nothing");
    ENS_TRY(ens_sample_triangles(&skin->tables, skin->rest.points, surface.triangles,
                                 surface.triangle_count, &skin->sample));
    ENS_TRY(list_faces(skin));
    ENS_TRY(make_clusters(skin));
    spread_probes(skin);
    return ens_flesh_find_links(skin, surface.triangles, surface.triangle_count);
}

// On failure the skin has no tables, and no pose.
static ensue_status rebuild_tables(ens_flesh *skin) {
    ens_arena_free(&skin->tables);
    skin->margin = NULL;
    const ensue_status status = build_tables(skin);
    if (status != ENSUE_OK)
        ens_arena_free(&skin->tables);
    return status;
}

static ensue_status bound_clusters(void *user, size_t begin, size_t end) {
    ens_flesh *skin = user;
    const ens_groups *lists[] = {&skin->clusters, &skin->fringes};
    for (size_t c = begin; c < end; c++) {
        ens_box box = box_empty();
        for (int list = 0; list < 2; list++)
            for (uint32_t i = lists[list]->start[c]; i < lists[list]->start[c + 1]; i++)
                box = box_with(box, skin->points[lists[list]->items[i]]);
        skin->cluster_boxes[c] = box;
    }
    return ENSUE_OK;
}

// Points that coincide at rest but not now are lips or a slit, not a seam. Gives whether any
// changed.
static bool part_copies(ens_flesh *skin) {
    const float apart = 1e-5f * skin->size;
    bool changed = false;
    for (size_t i = 0; i < skin->copies.count; i++) {
        const uint32_t copy = skin->copies.at[i], first = skin->coincident[copy];
        uint32_t weld = v3_distance(skin->points[copy], skin->points[first]) > apart ? copy : first;
        for (size_t j = i;
             weld == copy && j-- > 0 && skin->coincident[skin->copies.at[j]] == first;)
            if (v3_distance(skin->points[copy], skin->points[skin->copies.at[j]]) <= apart)
                weld = skin->weld[skin->copies.at[j]];
        changed |= weld != skin->weld[copy];
        skin->weld[copy] = weld;
    }
    return changed;
}

typedef struct posing {
    ens_flesh *skin;
    const ens_v3 *points;
} posing;

static ensue_status find_non_finite(void *user, size_t begin, size_t end) {
    const float *numbers = &((const posing *)user)->points->x;
    int wrong = 0;
    for (size_t i = 3 * begin; i < 3 * end; i++)
        wrong |= numbers[i] * 0 != 0; // without a branch, so that it vectorises
    return wrong ? ENSUE_BAD_INPUT : ENSUE_OK;
}

static ensue_status take_points(void *user, size_t begin, size_t end) {
    const posing *pose = user;
    memcpy(pose->skin->points + begin, pose->points + begin, (end - begin) * sizeof(ens_v3));
    memset(pose->skin->normals + begin, 0xff, (end - begin) * sizeof(ens_v3)); // NaN
    return ENSUE_OK;
}

ensue_status ens_flesh_pose(ens_flesh *skin, const ens_v3 *points) {
    enum { GRAIN = 16384 };
    const uint32_t count = skin->rest.point_count;
    if (skin->tables.blocks && memcmp(skin->points, points, count * sizeof *points) == 0)
        return ENSUE_OK;
    posing pose = {skin, points};
    if (ens_parallel_for(skin->context, count, GRAIN, find_non_finite, &pose) != ENSUE_OK) {
        uint32_t point = 0;
        while (v3_finite(points[point]))
            point++;
        return ens_fail(skin->context, ENSUE_BAD_INPUT,
                        "the skin's point %u is NaN or infinite; check its animation", point);
    }
    ENS_TRY(ens_parallel_for(skin->context, count, GRAIN, take_points, &pose));
    if (part_copies(skin) || !skin->tables.blocks)
        ENS_TRY(rebuild_tables(skin));
    skin->is_mirrored = ens_is_mirrored(&skin->sample, skin->points);
    ENS_TRY(ens_parallel_for(skin->context, skin->clusters.count, 256, bound_clusters, skin));
    skin->box = box_empty();
    for (uint32_t c = 0; c < skin->clusters.count; c++)
        skin->box = box_union(skin->box, skin->cluster_boxes[c]);
    return ENSUE_OK;
}

ensue_status ens_flesh_check(const ens_flesh *skin) {
    return skin->tables.blocks ? ENSUE_OK
                               : ens_fail(skin->context, ENSUE_FAILED,
                                          "the skin's last pose failed; pose it again");
}

// Copies of one point follow each other in the list.
static ensue_status list_copies(ens_arena *arena, ens_flesh *skin) {
    ENS_SCRATCH(scratch);
    const uint32_t count = skin->rest.point_count;
    ens_groups alike;
    ENS_TRY(ens_group_by(&scratch, skin->coincident, count, count, &alike));
    for (uint32_t i = 0; i < count; i++)
        if (skin->coincident[alike.items[i]] != alike.items[i])
            ENS_TRY(ENS_PUSH(arena, skin->copies, alike.items[i]));
    return ENSUE_OK;
}

static void free_tables(void *skin) { ens_arena_free(&((ens_flesh *)skin)->tables); }

ensue_status ens_flesh_create(ensue_context *context, ens_arena *arena, const ensue_mesh *rest,
                              ens_flesh *skin) {
    *skin = (ens_flesh){.context = context};
    ENS_TRY(ens_arena_defer(arena, free_tables, skin));
    ENS_TRY(ens_mesh_import(context, arena, rest, "the skin", &skin->rest));
    const uint32_t count = skin->rest.point_count;
    skin->size = box_diagonal(ens_mesh_box(&skin->rest));
    skin->points = ENS_NEW_RAW(arena, ens_v3, count);
    skin->normals = ENS_NEW_RAW(arena, ens_v3, count);
    skin->coincident = ens_coincident_points(arena, skin->rest.points, count);
    skin->weld = ENS_NEW_RAW(arena, uint32_t, count);
    ENS_TRY(ens_arena_status(arena));
    memcpy(skin->weld, skin->coincident, count * sizeof *skin->weld);
    ENS_TRY(list_copies(arena, skin));
    return ens_flesh_pose(skin, skin->rest.points);
}
