// Makes a mesh's faces point outwards, without closing it.
#pragma once

#include "geometry/stitch.h"

// Stitches the mesh without welding it, and turns over each shell that is inside out. A shell that
// is too open to have an inside keeps the side that most of its area had. With `keep_cavities`, one
// within the bounds of the largest only turns with that.
ensue_status ens_orient(ens_arena *arena, const ens_mesh *mesh, bool keep_cavities,
                        ens_stitched *oriented);

// A few of an oriented mesh's triangles, from all over it, as a mesh that borrows `points`.
ensue_status ens_sample_triangles(ens_arena *arena, ens_v3 *points, uint32_t (*triangles)[3],
                                  uint32_t count, ens_mesh *sample);
// Whether a pose of a sample's points is its mirror image, and so inside out. What has no inside
// never is.
bool ens_is_mirrored(const ens_mesh *sample, const ens_v3 *posed);
