#include "effects/plates/front.h"

#include "base/pool.h"
#include <string.h>

// Distance along the skin. A part that is not joined to the start is entered at its nearest point.
static ensue_status order_by_distance(const ens_pattern *pattern, const double from[3],
                                      float *order) {
    ENS_SCRATCH(scratch);
    const ens_mesh *skin = &pattern->skin;
    ens_v3 start = to_v3(d3(from[0], from[1], from[2]));
    if (!v3_finite(start)) {
        start = skin->points[skin->corner_point[0]];
        for (uint32_t c = 1; c < skin->corner_count; c++)
            if (skin->points[skin->corner_point[c]].y > start.y)
                start = skin->points[skin->corner_point[c]];
    }
    uint32_t shell_count = 0;
    const uint32_t *shells = ens_point_shells(&scratch, skin, &shell_count);
    uint32_t *entries = ens_alloc_none(&scratch, shell_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t c = 0; c < skin->corner_count; c++) {
        const uint32_t p = skin->corner_point[c];
        uint32_t *entry = &entries[shells[p]];
        if (*entry == ENS_NONE ||
            v3_distance(skin->points[p], start) < v3_distance(skin->points[*entry], start))
            *entry = p;
    }
    ens_rings rings;
    ens_geodesic field;
    ENS_TRY(ens_rings_create(&scratch, skin->point_count, pattern->triangles.points,
                             pattern->triangles.count, &rings));
    ENS_TRY(ens_geodesic_create(&scratch, &rings, &field));
    for (uint32_t shell = 0; shell < shell_count; shell++)
        if (entries[shell] != ENS_NONE) {
            const float head_start = v3_distance(skin->points[entries[shell]], start);
            ens_geodesic_march(&field, skin->points, &entries[shell], &head_start, 1, INFINITY);
        }
    memcpy(order, field.distance, skin->point_count * sizeof *order);
    return ENSUE_OK;
}

ensue_status ens_front_create(ens_arena *arena, const ens_pattern *pattern,
                              const ensue_plates_settings *settings, ens_front *front) {
    const uint32_t count = pattern->skin.point_count;
    *front = (ens_front){.point_count = count,
                         .order = ENS_NEW_RAW(arena, float, count),
                         .held = ens_copy(arena, pattern->skin.points, count, sizeof(ens_v3)),
                         .life = ENS_NEW_RAW(arena, float, count),
                         .blended = ENS_NEW_RAW(arena, ens_v3, count)};
    ENS_TRY(ens_arena_status(arena));
    if (settings->point_front)
        memcpy(front->order, settings->point_front, count * sizeof *front->order);
    else
        ENS_TRY(order_by_distance(pattern, settings->front_from, front->order));
    float low = INFINITY, high = -INFINITY;
    for (uint32_t p = 0; p < count; p++)
        if (isfinite(front->order[p])) {
            low = fminf(low, front->order[p]);
            high = fmaxf(high, front->order[p]);
        }
    for (uint32_t p = 0; p < count; p++)
        front->order[p] = high > low ? fminf((front->order[p] - low) / (high - low), 1) : 0.5f;
    return ENSUE_OK;
}

typedef struct holding {
    const ens_v3 *points;
    ens_v3 *held;
} holding;

static ensue_status hold_points(void *user, size_t begin, size_t end) {
    const holding *work = user;
    memcpy(work->held + begin, work->points + begin, (end - begin) * sizeof *work->held);
    return ENSUE_OK;
}

bool ens_front_follow(ens_front *front, double alive) {
    const bool holds = alive >= 1 || !front->has_held;
    front->has_held = true;
    if (alive >= 1 || alive <= 0)
        front->freezing = alive >= 1;
    return holds;
}

ensue_status ens_front_hold(ensue_context *context, ens_front *front, const ens_v3 *points) {
    return ens_parallel_for(context, front->point_count, 16384, hold_points,
                            &(holding){points, front->held});
}

const ens_v3 *ens_front_blend(ens_front *front, const ens_v3 *points, double alive, double width) {
    if (alive >= 1)
        return points;
    const double reach = (front->freezing ? 1 - alive : alive) * (1 + width);
    ens_d3 lag = {0};
    double frozen = 0;
    for (uint32_t p = 0; p < front->point_count; p++) {
        const double passed = ens_smoothstep(0, width, reach - front->order[p]);
        front->life[p] = alive <= 0 ? 0 : (float)(front->freezing ? 1 - passed : passed);
        lag = d3_madd(lag, to_d3(v3_sub(front->held[p], points[p])), 1 - front->life[p]);
        frozen += 1 - front->life[p];
    }
    // The frozen part holds the living one back, or a creature that runs on would be drawn out. It
    // lets go as the last of it wakes.
    const double grip = ens_smoothstep(0, 0.4, frozen / front->point_count);
    const ens_v3 shift = to_v3(d3_scale(lag, frozen > 0 ? grip / frozen : 0));
    for (uint32_t p = 0; p < front->point_count; p++)
        front->blended[p] = v3_lerp(front->held[p], v3_add(points[p], shift), front->life[p]);
    return front->blended;
}
