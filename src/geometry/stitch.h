// Joins a mesh's faces along their edges, however carelessly it was modelled.
#pragma once

#include "geometry/topology.h"

typedef struct ens_stitched {
    ens_mesh mesh;   // with the source's own points, and no attributes
    uint32_t *twins; // as from ens_corner_twins, but they may pair up an edge that many faces share
    uint32_t *source_corners, *source_faces;
    bool *is_reversed; // for each face
    uint32_t welded_points, dropped_faces;
} ens_stitched;

// Welds open edges whose points lie within about `tolerance`, drops empty and repeated faces, and
// turns faces to agree with their neighbours. A closed mesh comes through as it is. A tolerance of
// 0 welds nothing.
ensue_status ens_stitch(ens_arena *arena, const ens_mesh *mesh, double tolerance,
                        ens_stitched *stitched);

// Turns the chosen faces over. The result is consistent if their twins' faces are too.
ensue_status ens_stitched_reverse(ens_stitched *stitched, const bool *chosen);

// The faces of each part that twins hold together. Parts end where three or more faces meet.
ensue_status ens_stitched_shells(ens_arena *arena, const ens_stitched *stitched,
                                 ens_groups *shells);
