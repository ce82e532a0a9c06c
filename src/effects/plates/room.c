#include "effects/plates/room.h"

#include "base/pool.h"
#include "geometry/bvh.h"
#include "geometry/normals.h"
#include "geometry/topology.h"

typedef struct sounding {
    ens_bvh tree;
    const ens_v3 *normals;
    const uint32_t *shells;
    float limit;
    float *room;
} sounding;

// How far a ray goes before it leaves the point's shell. With `first_only`, it must leave before it
// enters.
static float way_out(const sounding *s, uint32_t point, ens_v3 direction, bool first_only) {
    const ens_v3 *points = s->tree.points;
    const float past = 1e-3f * s->limit;
    ens_hit hit = {0};
    for (float from = past; ens_bvh_ray(&s->tree, points[point], direction, from, s->limit, &hit);
         from = fmaxf(from, hit.distance) + past) {
        const uint32_t *p = s->tree.triangles[hit.triangle];
        if (s->shells[p[0]] != s->shells[point])
            continue;
        if (v3_dot(v3_cross(v3_sub(points[p[1]], points[p[0]]), v3_sub(points[p[2]], points[p[0]])),
                   direction) > 0)
            return hit.distance;
        if (first_only)
            break;
    }
    return s->limit;
}

static float room_under(const sounding *s, uint32_t point) {
    const ens_v3 normal = s->normals[point];
    // Where a joint has pinched the skin inside out, the body lies on the wrong side of it.
    float room = fminf(way_out(s, point, v3_neg(normal), false), way_out(s, point, normal, true));
    // A ray from a tip or a rim runs the length of a thin part, close to its sides.
    for (int tries = 0; tries < 8; tries++) {
        const float depth = room / 4;
        ens_hit hit;
        if (!ens_bvh_closest(&s->tree, v3_madd(s->tree.points[point], normal, -depth), 0.4f * depth,
                             &hit) ||
            s->shells[s->tree.triangles[hit.triangle][0]] != s->shells[point])
            break;
        room *= 0.7f;
    }
    return room;
}

static ensue_status sound_points(void *user, size_t begin, size_t end) {
    const sounding *s = user;
    for (size_t p = begin; p < end; p++)
        s->room[p] = room_under(s, (uint32_t)p);
    return ENSUE_OK;
}

ensue_status ens_measure_room(ensue_context *context, ens_arena *arena, const ens_mesh *skin,
                              const ens_triangles *triangles, float limit, float **room) {
    ENS_SCRATCH(scratch);
    uint32_t shell_count;
    ens_v3 *normals = ENS_NEW_RAW(&scratch, ens_v3, skin->point_count);
    sounding s = {.normals = normals,
                  .shells = ens_point_shells(&scratch, skin, &shell_count),
                  .limit = limit,
                  .room = ENS_NEW_RAW(&scratch, float, skin->point_count)};
    ENS_TRY(ens_arena_status(&scratch));
    ens_point_normals(skin, normals);
    ENS_TRY(ens_bvh_build(&scratch, skin->points, triangles->points, triangles->count, &s.tree));
    ENS_TRY(ens_parallel_for(context, skin->point_count, 1024, sound_points, &s));

    // Each point also heeds those beside it, so that a layer's depth has no steps.
    float *even = *room = ens_copy(arena, s.room, skin->point_count, sizeof *even);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t corner = 0; corner < 3 * triangles->count; corner++) {
        const uint32_t *p = triangles->points[corner / 3], a = p[corner % 3],
                       b = p[(corner + 1) % 3];
        const float rise = 2 * v3_distance(skin->points[a], skin->points[b]);
        even[a] = fminf(even[a], s.room[b] + rise);
        even[b] = fminf(even[b], s.room[a] + rise);
    }
    return ENSUE_OK;
}
