// One mesh on its way into a .glb. write_mesh.c leads, and write_vertices.c has these functions.
#pragma once

#include "formats/gltf/writer.h"
#include "geometry/seams.h"

typedef struct ens_glb_mesh_job {
    ens_glb_writer *writer;
    ens_arena *scratch;
    const ens_object *object;
    const ens_rigging *rigging;
    const ens_glb_packing *packing;
    ens_mesh mesh;
    ens_seams seams;
    size_t vertex_count;
    const uint32_t *corner_face;
    uint32_t *face_material;
    uint32_t material_count;
    json_t *json, *notes;
    json_t *shared; // the "attributes" and "targets" of every primitive
} ens_glb_mesh_job;

// Adds the UV sets that the materials need, and sets `seams` and `vertex_count`.
ensue_status ens_glb_split_vertices(ens_glb_mesh_job *job);
ensue_status ens_glb_put_vertices(const ens_glb_mesh_job *job);
// Adds an accessor to the notes, unless it would be empty.
void ens_glb_note_indices(const ens_glb_mesh_job *job, const char *key, const uint32_t *values,
                          size_t count);
