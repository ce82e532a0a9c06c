// Turns a mesh's own normals and tangents with its deformed faces, so that hard edges stay hard
// and edited normals stay edited.
#pragma once

#include "geometry/topology.h"

typedef struct ens_contact_shading {
    uint32_t *weld;     // NULL for a mesh without normals
    bool is_split;      // some points coincide
    ens_groups corners; // round each welded point
    ens_edge *wings;    // for each of those corners, the points after and before it in its face
} ens_contact_shading;

ensue_status ens_contact_shading_create(ens_arena *arena, const ens_mesh *mesh,
                                        ens_contact_shading *shading);

// `mesh` has new points in place of `before`.
ensue_status ens_contact_shade(ensue_context *context, ens_arena *arena,
                               const ens_contact_shading *shading, const ens_v3 *before,
                               ens_mesh *mesh);
