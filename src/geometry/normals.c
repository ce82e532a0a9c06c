#include "geometry/normals.h"

#include "geometry/measure.h"
#include "geometry/topology.h"
#include <string.h>

// The angle between unit vectors, to 1e-4 radians (Abramowitz and Stegun, formula 4.4.45).
static float angle_between(ens_v3 a, ens_v3 b) {
    float cosine = v3_dot(a, b), x = fabsf(cosine) < 1 ? fabsf(cosine) : 1;
    float acute =
        sqrtf(1 - x) * (1.5707288f + x * (-0.2121144f + x * (0.0742610f - 0.0187293f * x)));
    return cosine < 0 ? (float)ENS_PI - acute : acute;
}

static ens_v3 face_normal(const ens_mesh *mesh, uint32_t face) {
    return to_v3(d3_unit(ens_face_area_vector(mesh, face)));
}

static ens_v3 edge_direction(const ens_mesh *mesh, uint32_t face, uint32_t corner) {
    return v3_unit(v3_sub(mesh->points[mesh->corner_point[ens_next_corner(mesh, face, corner)]],
                          mesh->points[mesh->corner_point[corner]]));
}

// Adds each face's normal, times its angle at a corner, to the normal of the corner's `owner`.
static void sum_normals(const ens_mesh *mesh, const uint32_t *owner, ens_v3 *normals,
                        uint32_t normal_count) {
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        ens_v3 normal = face_normal(mesh, f);
        ens_v3 arriving = edge_direction(mesh, f, mesh->face_start[f + 1] - 1);
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++) {
            ens_v3 leaving = edge_direction(mesh, f, c);
            normals[owner[c]] =
                v3_madd(normals[owner[c]], normal, angle_between(v3_neg(arriving), leaving));
            arriving = leaving;
        }
    }
    for (uint32_t i = 0; i < normal_count; i++)
        normals[i] = v3_length(normals[i]) > 1e-12f ? v3_unit(normals[i]) : v3(0, 1, 0);
}

void ens_point_normals(const ens_mesh *mesh, ens_v3 *normals) {
    if (mesh->point_count)
        memset(normals, 0, mesh->point_count * sizeof *normals);
    sum_normals(mesh, mesh->corner_point, normals, mesh->point_count);
}

ensue_status ens_mesh_compute_normals(ens_arena *arena, ens_mesh *mesh, double crease_angle) {
    ENS_SCRATCH(scratch);
    const uint32_t *twins = ens_corner_twins(&scratch, mesh);
    const uint32_t *faces = ens_corner_faces(&scratch, mesh);
    uint32_t *fans = ens_sets_create(&scratch, mesh->corner_count); // corners that shade alike
    ens_v3 *flat = ENS_NEW_RAW(&scratch, ens_v3, mesh->face_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t f = 0; f < mesh->face_count; f++)
        flat[f] = face_normal(mesh, f);
    double least_cosine = crease_angle < ENS_PI ? cos(crease_angle) : -2;
    for (uint32_t c = 0; c < mesh->corner_count; c++)
        if (twins[c] != ENS_NONE && v3_dot(flat[faces[c]], flat[faces[twins[c]]]) >= least_cosine)
            ens_sets_join(fans, c, ens_next_corner(mesh, faces[twins[c]], twins[c]));

    uint32_t fan_count = ens_sets_number(fans, mesh->corner_count);
    ens_v3 *fan_normals = ENS_NEW(&scratch, ens_v3, fan_count);
    ens_v3 *normals =
        (ens_v3 *)ens_mesh_add_values(arena, mesh, ENS_NORMAL, ENS_ON_CORNERS, ENS_ROLE_NORMAL, 3);
    if (!fan_normals || !normals)
        return ENSUE_NO_MEMORY;
    sum_normals(mesh, fans, fan_normals, fan_count);
    for (uint32_t c = 0; c < mesh->corner_count; c++)
        normals[c] = fan_normals[fans[c]];
    return ENSUE_OK;
}
