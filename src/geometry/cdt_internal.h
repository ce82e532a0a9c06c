// What the two halves of geometry/cdt.h share.
#pragma once

#include "geometry/cdt.h"

// Twice the triangle's area, exactly; positive when it turns left.
static inline int64_t ens_cdt_turn(ens_d2 a, ens_d2 b, ens_d2 c) {
    return (int64_t)(b.x - a.x) * (int64_t)(c.y - a.y) -
           (int64_t)(b.y - a.y) * (int64_t)(c.x - a.x);
}

static inline void ens_cdt_link(ens_cdt *cdt, uint32_t edge, uint32_t twin) {
    cdt->twins.at[edge] = twin;
    if (!(twin & ENS_CDT_OUTLINE))
        cdt->twins.at[twin] = edge;
}

// Appends a triangle whose half-edges have no twins yet.
ensue_status ens_cdt_add_triangle(ens_cdt *cdt, uint32_t a, uint32_t b, uint32_t c);
// Any triangulation of the outline.
ensue_status ens_cdt_clip_ears(ens_cdt *cdt, const ens_outline_edge *edges, uint32_t count);
