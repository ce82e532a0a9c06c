// A mesh as contact needs it, skin or collider: triangles joined across seams and wound alike.
#pragma once

#include "geometry/mesh.h"

// Triangles that hang together by their edges.
typedef struct ens_contact_piece {
    double area, volume;
    double opening; // the area of its holes as seen from one side: 0 if closed, `area` if flat
} ens_contact_piece;

typedef struct ens_contact_surface {
    uint32_t triangle_count, piece_count;
    uint32_t (*triangles)[3];
    uint32_t *piece; // of each triangle
    // For the edge from each triangle corner to the next, the one triangle across it, or ENS_NONE.
    uint32_t (*across)[3];
    ens_contact_piece *pieces;
    bool watertight;
} ens_contact_surface;

// `weld` gives each point the one that stands for it. The faces are tidied as by ens_orient.
ensue_status ens_contact_surface_create(ens_arena *arena, const ens_mesh *mesh,
                                        const uint32_t *weld, bool keep_cavities,
                                        ens_contact_surface *surface);

// At right angles to the triangle and twice as long as its area.
static inline ens_v3 ens_contact_triangle_normal(const ens_v3 *points, const uint32_t corners[3]) {
    return v3_cross(v3_sub(points[corners[1]], points[corners[0]]),
                    v3_sub(points[corners[2]], points[corners[0]]));
}
