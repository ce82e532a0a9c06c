// A glTF mesh's primitives as one table of vertices, and the welding of that into points.
#pragma once

#include "formats/gltf/reader.h"

typedef struct ens_gltf_column {
    ens_attribute attribute; // one element a vertex, whatever its domain says
    bool domain_is_known;    // from Ensue's own notes
    ens_offsets *offsets;    // one a morph, with vertices as rows; NULL if none changes it
} ens_gltf_column;

typedef struct ens_gltf_vertices {
    const char *name; // the mesh's
    uint32_t count;
    ens_gltf_column positions;
    ENS_LIST(ens_gltf_column) columns;
    uint32_t morph_count;
    ens_skin weights; // by vertex; no start if there are none

    ens_indices corners;    // their vertices
    ens_indices face_start; // empty when all faces are triangles
    ens_indices face_materials;
    ens_materials materials;
} ens_gltf_vertices;

// The table's arrays go in `scratch`. Names, materials and offsets go in the reader's arena.
ensue_status ens_gltf_read_vertices(ens_gltf_reader *reader, ens_arena *scratch, const json_t *mesh,
                                    ens_gltf_vertices *vertices);

// Numbers the points: vertices that faces use, taken as one where they have the same position,
// skin weights and morph offsets, and so can never part. Others get ENS_NONE.
ensue_status ens_gltf_weld(const ens_gltf_vertices *vertices, uint32_t *vertex_point,
                           uint32_t *point_count);
