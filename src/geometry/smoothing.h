// Normals for a mesh that will take many poses. geometry/normals.h is for a single one.
#pragma once

#include "geometry/topology.h"

// Which faces are shaded smoothly together.
typedef struct ens_smoothing {
    ens_groups faces;          // those around each wedge
    const uint32_t *of_corner; // NULL when each point is one wedge
} ens_smoothing;

// Corners at a point are smoothed together if their keys, of `size` bytes each, are equal. With no
// keys all are.
ensue_status ens_smoothing_create(ens_arena *arena, const ens_mesh *mesh, const void *keys,
                                  size_t size, ens_smoothing *smoothing);
// Adds or replaces the mesh's normals, weighting faces by area.
ensue_status ens_smoothing_apply(ensue_context *context, ens_arena *arena,
                                 const ens_smoothing *smoothing, ens_mesh *mesh);
