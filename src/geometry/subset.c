#include "geometry/subset.h"

#include "geometry/combine.h"

ensue_status ens_mesh_take_faces(ens_arena *arena, const ens_mesh *from, const uint32_t *faces,
                                 uint32_t count, ens_mesh *mesh, uint32_t **sources) {
    ENS_SCRATCH(scratch);
    size_t corners = 0;
    for (uint32_t k = 0; k < count; k++)
        corners += ens_face_size(from, faces[k]);
    const size_t most_points = corners < from->point_count ? corners : from->point_count;
    ENS_TRY(ens_mesh_create(arena, most_points, count, corners, mesh));
    uint32_t *renumbered = ens_alloc_none(&scratch, from->point_count);
    uint32_t *source = ENS_NEW_RAW(sources ? arena : &scratch, uint32_t, most_points);
    if (!renumbered || !source)
        return ENSUE_NO_MEMORY;

    uint32_t corner = 0;
    mesh->point_count = 0;
    for (uint32_t k = 0; k < count; k++) {
        for (uint32_t c = from->face_start[faces[k]]; c < from->face_start[faces[k] + 1]; c++) {
            const uint32_t point = from->corner_point[c];
            if (renumbered[point] == ENS_NONE) {
                renumbered[point] = mesh->point_count++;
                source[renumbered[point]] = point;
                mesh->points[renumbered[point]] = from->points[point];
            }
            mesh->corner_point[corner++] = renumbered[point];
        }
        mesh->face_start[k + 1] = corner;
    }
    if (sources)
        *sources = source;
    return ENSUE_OK;
}

ensue_status ens_mesh_take_dressed_faces(ens_arena *arena, const ens_mesh *from,
                                         const uint32_t *faces, uint32_t count, ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    ENS_TRY(ens_mesh_take_faces(arena, from, faces, count, mesh, NULL));
    ens_blend *points = ENS_NEW_RAW(&scratch, ens_blend, mesh->point_count);
    ens_blend *corners = ENS_NEW_RAW(&scratch, ens_blend, mesh->corner_count);
    if (!points || !corners)
        return ENSUE_NO_MEMORY;
    for (uint32_t k = 0, corner = 0; k < count; k++)
        for (uint32_t c = from->face_start[faces[k]]; c < from->face_start[faces[k] + 1];
             c++, corner++)
            points[mesh->corner_point[corner]] = corners[corner] = (ens_blend){{c}, {1}};
    return ens_mesh_carry(arena, from, &(ens_origins){points, corners, faces}, mesh);
}

ensue_status ens_mesh_keep_faces(ens_arena *arena, const ens_mesh *from, const uint32_t *faces,
                                 uint32_t count, ens_mesh *mesh) {
    const ens_mesh whole = *from;
    ENS_TRY(ens_mesh_take_dressed_faces(arena, &whole, faces, count, mesh));
    for (uint32_t k = 0, corner = 0; k < count; k++)
        for (uint32_t c = whole.face_start[faces[k]]; c < whole.face_start[faces[k] + 1]; c++)
            mesh->corner_point[corner++] = whole.corner_point[c];
    mesh->point_count = whole.point_count;
    mesh->points = whole.points;
    mesh->edge_count = whole.edge_count;
    mesh->edges = whole.edges;
    for (uint32_t i = 0; i < whole.attribute_count; i++)
        if (whole.attributes[i].domain == ENS_ON_POINTS ||
            whole.attributes[i].domain == ENS_ON_EDGES)
            ENS_TRY(ens_mesh_set(arena, mesh, whole.attributes[i]));
    return ENSUE_OK;
}
