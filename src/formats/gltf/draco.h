// Draco's mesh decoder, for C.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "base/arena.h"

typedef struct ens_draco_attribute {
    uint32_t id, width;
    float *values; // as stored: integers are not normalised
} ens_draco_attribute;

typedef struct ens_draco_mesh {
    uint32_t vertex_count, index_count, attribute_count;
    uint32_t *indices; // of triangles
    ens_draco_attribute *attributes;
} ens_draco_mesh;

// Each gives ENSUE_BAD_INPUT, with no message, when the bytes are no Draco mesh.

// The bytes of indices and positions that the header claims, which decoding would allocate on
// trust.
ensue_status ens_draco_measure(const uint8_t *bytes, size_t size, size_t *claimed);
ensue_status ens_draco_decode(ens_arena *arena, const uint8_t *bytes, size_t size,
                              ens_draco_mesh *mesh);

#ifdef __cplusplus
}
#endif
