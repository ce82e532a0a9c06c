// A solid as a few convex parts.
#pragma once

#include "geometry/mesh.h"

enum { ENS_MAX_HULLS = 24 };

// Stands for the convex hull of its points, which may repeat or lie inside it.
typedef struct ens_hull {
    const ens_v3 *points;
    size_t count;
} ens_hull;

typedef struct ens_hulls {
    ens_hull at[ENS_MAX_HULLS];
    uint32_t count;
} ens_hulls;

// Covers a closed mesh with hulls, splitting until no hollow deeper than `tolerance` is bridged or
// the hulls run out.
ensue_status ens_hulls_cover(ens_arena *arena, const ens_mesh *mesh, double tolerance,
                             ens_hulls *hulls);
