#include "geometry/seams.h"

#include "geometry/wedges.h"
#include <string.h>

ensue_status ens_seams_create(ens_arena *arena, const ens_mesh *mesh, ens_seams *seams) {
    *seams = (ens_seams){.corner_count = mesh->corner_count};
    seams->corner_vertex =
        ens_copy(arena, mesh->corner_point, mesh->corner_count, sizeof(uint32_t));
    if (!seams->corner_vertex)
        return ENSUE_NO_MEMORY;
    for (uint32_t point = 0; point < mesh->point_count; point++)
        ENS_TRY(ENS_PUSH(arena, seams->vertices, (ens_vertex){point, ENS_NONE, ENS_NONE}));
    for (uint32_t corner = mesh->corner_count; corner-- > 0;)
        seams->vertices.at[mesh->corner_point[corner]].corner = corner;
    return ENSUE_OK;
}

// The usual case when a mesh is split pose after pose, and far quicker to see than its wedges.
static bool corners_agree(const ens_seams *seams, const uint8_t *rows, size_t row_size,
                          const uint32_t *corner_rows) {
    for (uint32_t corner = 0; corner < seams->corner_count; corner++) {
        const uint32_t first = seams->vertices.at[seams->corner_vertex[corner]].corner;
        const uint8_t *a = rows + row_size * (corner_rows ? corner_rows[corner] : corner);
        const uint8_t *b = rows + row_size * (corner_rows ? corner_rows[first] : first);
        // With a constant size the comparison is inlined.
        if (row_size == sizeof(ens_v3) ? memcmp(a, b, sizeof(ens_v3)) != 0
                                       : memcmp(a, b, row_size) != 0)
            return false;
    }
    return true;
}

ensue_status ens_seams_split(ens_arena *arena, ens_seams *seams, const void *rows, size_t row_size,
                             const uint32_t *corner_rows) {
    if (corners_agree(seams, rows, row_size, corner_rows))
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    const ens_mesh so_far = {.point_count = (uint32_t)seams->vertices.count,
                             .corner_count = seams->corner_count,
                             .corner_point = seams->corner_vertex};
    ens_wedges wedges;
    ENS_TRY(ens_wedges_of_rows(&scratch, &so_far, &(ens_corner_rows){rows, row_size, corner_rows},
                               &wedges));
    // A vertex stays with its first corner, and each of its other wedges becomes a new one.
    for (uint32_t corner = 0; corner < seams->corner_count; corner++) {
        const uint32_t first = wedges.first_corner[wedges.of_corner[corner]];
        const uint32_t parent = seams->corner_vertex[corner];
        if (first != corner) {
            seams->corner_vertex[corner] = seams->corner_vertex[first];
        } else if (seams->vertices.at[parent].corner != corner) {
            const ens_vertex split = {seams->vertices.at[parent].point, corner, parent};
            seams->corner_vertex[corner] = (uint32_t)seams->vertices.count;
            ENS_TRY(ENS_PUSH(arena, seams->vertices, split));
        }
    }
    return ENSUE_OK;
}
