// The triangles round each point. Rings hold no positions, so they serve every pose and every
// thread.
#pragma once

#include "geometry/topology.h"

typedef struct ens_rings {
    uint32_t point_count;
    uint32_t *start;     // point p has the entries start[p] to start[p + 1] - 1
    ens_edge *far_edges; // of each triangle round a point, the edge that faces the point
} ens_rings;

ensue_status ens_rings_create(ens_arena *arena, uint32_t point_count, uint32_t (*triangles)[3],
                              uint32_t triangle_count, ens_rings *rings);
