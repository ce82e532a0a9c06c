#include "geometry/wedges.h"

#include <string.h>

// How many of a point's latest wedges a corner is compared with. Without a limit, the tip of a fan
// of a million flat faces would take quadratic time.
enum { SEARCH_LIMIT = 256 };

static const void *row_of(const ens_corner_rows *rows, uint32_t corner) {
    return (const char *)rows->at + rows->size * (rows->picks ? rows->picks[corner] : corner);
}

ensue_status ens_wedges_of_rows(ens_arena *arena, const ens_mesh *mesh, const ens_corner_rows *rows,
                                ens_wedges *wedges) {
    ENS_SCRATCH(scratch);
    uint32_t *latest = ens_alloc_none(&scratch, mesh->point_count);
    uint32_t *earlier = ENS_NEW_RAW(&scratch, uint32_t, mesh->corner_count);
    uint32_t *of_corner = ENS_NEW_RAW(arena, uint32_t, mesh->corner_count);
    uint32_t *first_corner = ENS_NEW_RAW(arena, uint32_t, mesh->corner_count);
    if (!latest || !earlier || !of_corner || !first_corner)
        return ENSUE_NO_MEMORY;

    uint32_t count = 0;
    for (uint32_t corner = 0; corner < mesh->corner_count; corner++) {
        const uint32_t point = mesh->corner_point[corner];
        const void *row = row_of(rows, corner);
        uint32_t wedge = latest[point];
        for (int tried = 1; wedge != ENS_NONE; tried++) {
            if (memcmp(row_of(rows, first_corner[wedge]), row, rows->size) == 0)
                break;
            wedge = tried < SEARCH_LIMIT ? earlier[wedge] : ENS_NONE;
        }
        if (wedge == ENS_NONE) {
            wedge = count++;
            first_corner[wedge] = corner;
            earlier[wedge] = latest[point];
            latest[point] = wedge;
        }
        of_corner[corner] = wedge;
    }
    *wedges = (ens_wedges){count, of_corner, first_corner};
    return ENSUE_OK;
}

ensue_status ens_wedges_find(ens_arena *arena, const ens_mesh *mesh, const void *values,
                             size_t size, ens_wedges *wedges) {
    return ens_wedges_of_rows(arena, mesh, &(ens_corner_rows){values, size}, wedges);
}
