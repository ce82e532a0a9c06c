// Maps: values that vary over a surface.
#pragma once

#include "base/parameters.h"
#include "geometry/mesh.h"

// The attribute that a user's name means, in any format's spelling (_MORPH, COLOR_0), or NULL.
const ens_attribute *ens_mesh_find_spelled(const ens_mesh *mesh, const char *name);

// One value a point: the number, or the attribute or image there, a colour counting as its mean.
// `flag` and `object` are for the message when the mesh lacks the attribute or UVs.
ensue_status ens_map_at_points(ensue_context *context, ens_arena *arena, const ens_map *map,
                               const ens_mesh *mesh, const char *flag, const char *object,
                               float **values);
