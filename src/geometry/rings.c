#include "geometry/rings.h"

ensue_status ens_rings_create(ens_arena *arena, uint32_t point_count, uint32_t (*triangles)[3],
                              uint32_t triangle_count, ens_rings *rings) {
    uint32_t *start = ENS_NEW(arena, uint32_t, (size_t)point_count + 2);
    ens_edge *far_edges = ENS_NEW_RAW(arena, ens_edge, 3 * (size_t)triangle_count);
    ENS_TRY(ens_arena_status(arena));
    // As in ens_group_by, but with no list of corners in between.
    for (uint32_t t = 0; t < triangle_count; t++)
        for (int i = 0; i < 3; i++)
            start[triangles[t][i] + 2]++;
    for (uint32_t p = 0; p < point_count; p++)
        start[p + 2] += start[p + 1];
    for (uint32_t t = 0; t < triangle_count; t++)
        for (int i = 0; i < 3; i++)
            far_edges[start[triangles[t][i] + 1]++] =
                (ens_edge){triangles[t][(i + 1) % 3], triangles[t][(i + 2) % 3]};
    *rings = (ens_rings){point_count, start, far_edges};
    return ENSUE_OK;
}
