#include "geometry/compare.h"

#include <string.h>

static bool same_indices(const uint32_t *a, const uint32_t *b, size_t count) {
    return a == b || count == 0 || memcmp(a, b, count * sizeof *a) == 0;
}

bool ens_same_faces(const ens_mesh *a, const ens_mesh *b) {
    return a->point_count == b->point_count && a->face_count == b->face_count &&
           a->corner_count == b->corner_count &&
           same_indices(a->face_start, b->face_start, a->face_count) &&
           same_indices(a->corner_point, b->corner_point, a->corner_count);
}
