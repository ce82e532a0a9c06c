// The two deformations behind scene/rigging.h. Each gives `mesh` new arrays, in `arena`.
#pragma once

#include "geometry/topology.h"
#include "scene/rigging.h"

// Adds the morphs, each times its weight, to the points and attributes.
ensue_status ens_deform_by_morphs(ens_arena *arena, const ens_rigging *rigging,
                                  const double *weights, ens_mesh *mesh);

// Moves points, normals, tangents and vectors by a blend of one transform a joint.
// `point_corners` is the mesh's corners grouped by point.
ensue_status ens_deform_by_skin(ensue_context *context, ens_arena *arena, const ens_skin *skin,
                                const ens_affine *transforms, const ens_groups *point_corners,
                                ens_mesh *mesh);
