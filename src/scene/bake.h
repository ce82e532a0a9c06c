// Records a deforming mesh as morphs, one for each different pose, for formats that cannot cache
// points. Memory grows with what moves, not with the whole mesh.
#pragma once

#include "scene/rigging.h"

typedef struct ens_bake ens_bake;

// The first pose is the mesh that the morphs apply to. It is copied.
ensue_status ens_bake_create(ens_arena *arena, const ens_mesh *first, ens_bake **bake);

// Whether a pose has the first one's numbers of points, faces and corners, as it must.
bool ens_bake_accepts(const ens_bake *bake, const ens_mesh *pose);
// Gives the morph that makes this pose, or ENS_NONE if it is the first one again. A new morph is
// called `name`, which is borrowed. Labels and values on edges stay as they first were.
ensue_status ens_bake_add(ens_bake *bake, const ens_mesh *pose, const char *name, uint32_t *morph);

// Fills the mesh, morphs and morphed attributes. Nothing can be added afterwards.
ensue_status ens_bake_finish(ens_bake *bake, ens_rigging *rigging);
