#include "geometry/seams.h"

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

static const void *row_of(const void *rows, size_t row_size, const uint32_t *corner_rows,
                          uint32_t corner) {
    return (const char *)rows + row_size * (corner_rows ? corner_rows[corner] : corner);
}

ensue_status ens_seams_split(ens_arena *arena, ens_seams *seams, const void *rows, size_t row_size,
                             const uint32_t *corner_rows) {
    // At a pole with very many different values, a spare vertex is cheaper than a long search.
    enum { MOST_TRIES = 32 };
    ENS_SCRATCH(scratch);
    // Links each vertex to those split from it in this call.
    uint32_t *next = ens_alloc_none(&scratch, seams->vertices.count + seams->corner_count);
    if (!next)
        return ENSUE_NO_MEMORY;
    for (uint32_t corner = 0; corner < seams->corner_count; corner++) {
        const void *row = row_of(rows, row_size, corner_rows, corner);
        const uint32_t first = seams->corner_vertex[corner];
        uint32_t vertex = first;
        for (int tries = 1; vertex != ENS_NONE; tries++) {
            const uint32_t other = seams->vertices.at[vertex].corner;
            if (memcmp(row, row_of(rows, row_size, corner_rows, other), row_size) == 0)
                break;
            vertex = tries < MOST_TRIES ? next[vertex] : ENS_NONE;
        }
        if (vertex == ENS_NONE) {
            vertex = (uint32_t)seams->vertices.count;
            const ens_vertex split = {seams->vertices.at[first].point, corner, first};
            ENS_TRY(ENS_PUSH(arena, seams->vertices, split));
            next[vertex] = next[first];
            next[first] = vertex;
        }
        seams->corner_vertex[corner] = vertex;
    }
    return ENSUE_OK;
}
