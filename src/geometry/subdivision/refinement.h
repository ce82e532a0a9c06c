// OpenSubdiv's refinement of one topology, as plain tables that can be applied on many threads.
#pragma once

#include <math.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "geometry/wedges.h"

// OpenSubdiv counts a face's corners and a point's edges in 16 bits.
enum { ENS_MAX_VALENCE = 65535 };

typedef struct ens_stencil_term {
    uint32_t from;
    float weight;
} ens_stencil_term;

// One level: new value i is the sum of terms start[i] to start[i + 1] - 1 over the old values.
typedef struct ens_stencils {
    uint32_t count;
    uint32_t *start;
    ens_stencil_term *terms;
} ens_stencils;

// Values that are shared between corners: the points, or one attribute's wedges.
typedef struct ens_channel {
    ens_stencils *levels;
    uint32_t *of_corner; // each final corner's value
} ens_channel;

typedef struct ens_refinement_request {
    const ens_mesh *mesh; // with faces; each listed edge must be a face's
    int levels;
    bool loop;              // for triangles; else Catmull-Clark
    const float *sharpness; // of each listed edge, or NULL
    const ens_wedges *wedges;
    uint32_t wedge_set_count;
    const float *point_sharpness; // or NULL
} ens_refinement_request;

typedef struct ens_refinement {
    uint32_t face_count;
    uint32_t face_size;  // 3 or 4
    uint32_t *face_from; // each face's ancestor
    ens_edge *edges;     // each listed edge's 2^levels parts in turn
    ens_channel points;
    ens_channel *wedges; // one for each set in the request
} ens_refinement;

// ENSUE_FAILED, with no message, if OpenSubdiv refuses the mesh.
ensue_status ens_refine(ens_arena *arena, const ens_refinement_request *request,
                        ens_refinement *refinement);

#ifdef __cplusplus
}
#endif
