// Patterns that follow a model's own faces. Each gives a label a face, counted from 0 with none
// left out, or NULL when memory runs out.
#pragma once

#include "geometry/mesh.h"

// Alike where a point, corner or face attribute is, in the order of its values. A face whose
// corners differ takes a value that two of them share, or else its first.
int32_t *ens_label_faces_by_value(ens_arena *arena, const ens_mesh *mesh,
                                  const ens_attribute *attribute);

// By connected part, or by UV island if `uv` is not NULL.
int32_t *ens_label_faces_by_part(ens_arena *arena, const ens_mesh *mesh, const ens_attribute *uv);

// By the patches that the edges marked in `seams`, a label on edges, enclose.
int32_t *ens_label_faces_by_seams(ens_arena *arena, const ens_mesh *mesh,
                                  const ens_attribute *seams);
