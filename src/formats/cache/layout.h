// What the scene cache's reader and writer agree on.
#pragma once

#include "formats/text/json.h"
#include "scene/scene.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are copied to memory as they are");

#define ENS_CACHE_SIGNATURE "ENSUESCN"
enum { ENS_CACHE_VERSION = 1, ENS_MATRIX_SIZE = 12, ENS_UNSAMPLED = 2 };

typedef struct ens_cache_header {
    char signature[8];
    uint32_t version, reserved;
} ens_cache_header;

typedef struct ens_span {
    uint64_t offset, size;
} ens_span;

typedef struct ens_cached_pose {
    double rows[ENS_MATRIX_SIZE];
    ens_span mesh;    // empty for the object's own
    uint64_t visible; // 0, 1 or ENS_UNSAMPLED
} ens_cached_pose;

// The words for the values of enums, each list ending with NULL.
extern const char *const ens_motion_words[];
extern const char *const ens_domain_words[];
extern const char *const ens_alpha_words[];
extern const char *const ens_wrap_words[];
extern const char *const ens_slot_words[];

// A run of floats in a struct: a number in the file if there is one, else a list.
typedef struct ens_float_key {
    const char *key; // NULL ends a list of these
    size_t offset, count;
} ens_float_key;

extern const ens_float_key ens_material_floats[], ens_texture_floats[];

void ens_matrix_rows(const ens_affine *matrix, double rows[ENS_MATRIX_SIZE]);
// False if a number is not finite.
bool ens_matrix_from_rows(const double rows[ENS_MATRIX_SIZE], ens_affine *matrix);
