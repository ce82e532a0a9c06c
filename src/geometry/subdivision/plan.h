// What the parts of a subdivision share: its tables, and the rules for what is carried.
#pragma once

#include "base/text.h"
#include "geometry/smoothing.h"
#include "geometry/subdivision/subdivision.h"

struct ens_subdivision {
    const char *name;
    int levels;
    ens_mesh coarse, fine;
    ens_indices edges;  // the coarse mesh's listed edges that belong to a face
    ens_wedges *wedges; // one set for each corner attribute that is carried
    ens_names wedge_names;
    ens_refinement refinement;
    ens_smoothing smoothing;
};

static inline const float *ens_sharpness_of(const ens_mesh *mesh, const char *name,
                                            ens_domain domain) {
    const ens_attribute *found = ens_mesh_find(mesh, name);
    const bool usable =
        found && found->domain == domain && found->width == 1 && found->role == ENS_ROLE_VALUE;
    return usable ? found->values : NULL;
}

static inline const float *ens_creases_of(const ens_mesh *mesh) {
    return ens_sharpness_of(mesh, ENS_CREASE, ENS_ON_EDGES);
}

static inline const float *ens_sharp_points_of(const ens_mesh *mesh) {
    return ens_sharpness_of(mesh, ENS_CORNER, ENS_ON_POINTS);
}

// Parts that meet along creases, as chop's pieces do, would show their joins if each computed its
// own normals.
static inline bool ens_keeps_normals(const ens_mesh *mesh) {
    return ens_creases_of(mesh) && ens_mesh_find(mesh, ENS_NORMAL);
}

static inline bool ens_is_carried(const ens_mesh *mesh, const ens_attribute *attribute) {
    return attribute->role == ENS_ROLE_NORMAL ? ens_keeps_normals(mesh)
                                              : attribute->role != ENS_ROLE_TANGENT;
}

static inline bool ens_has_wedges(const ens_mesh *mesh, const ens_attribute *attribute) {
    return attribute->domain == ENS_ON_CORNERS && ens_is_carried(mesh, attribute);
}

static inline bool ens_is_all_triangles(const ens_mesh *mesh) {
    return mesh->corner_count == 3 * (size_t)mesh->face_count;
}

// Fails if the result would not fit in memory, or the mesh in OpenSubdiv's tables.
ensue_status ens_subdivision_check(ensue_context *context, const ens_subdivision *plan);

// Everything but the normals that are computed anew.
ensue_status ens_refine_pose(ensue_context *context, ens_arena *arena, const ens_subdivision *plan,
                             const ens_mesh *pose, ens_mesh *mesh);
