// Points split into vertices, for formats that hold one value of each attribute a vertex.
#pragma once

#include "geometry/mesh.h"

typedef struct ens_vertex {
    uint32_t point;
    uint32_t corner; // the first that uses it; ENS_NONE for a point that no face uses
    uint32_t parent; // the earlier vertex that it was split from; ENS_NONE for a point's first
} ens_vertex;

// The first vertices are the mesh's points, in order. Splitting only ever adds to them.
typedef struct ens_seams {
    ENS_LIST(ens_vertex) vertices;
    uint32_t corner_count;
    uint32_t *corner_vertex;
} ens_seams;

// One vertex a point.
ensue_status ens_seams_create(ens_arena *arena, const ens_mesh *mesh, ens_seams *seams);

// Splits the vertices whose corners differ in their rows of `row_size` bytes. `corner_rows` gives
// each corner's row, or is NULL for one row a corner.
ensue_status ens_seams_split(ens_arena *arena, ens_seams *seams, const void *rows, size_t row_size,
                             const uint32_t *corner_rows);
