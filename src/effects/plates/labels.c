#include "effects/plates/labels.h"

#include "geometry/topology.h"
#include <stdlib.h>

typedef struct face_value {
    const ens_attribute *attribute;
    uint32_t element, face;
} face_value;

static int compare_elements(const ens_attribute *attribute, size_t a, size_t b) {
    for (uint32_t i = 0; i < attribute->width; i++) {
        const size_t p = a * attribute->width + i, q = b * attribute->width + i;
        const int order = attribute->role == ENS_ROLE_LABEL
                              ? (attribute->labels[p] > attribute->labels[q]) -
                                    (attribute->labels[p] < attribute->labels[q])
                              : (attribute->values[p] > attribute->values[q]) -
                                    (attribute->values[p] < attribute->values[q]);
        if (order)
            return order;
    }
    return 0;
}

static int compare_faces(const void *a, const void *b) {
    const face_value *p = a, *q = b;
    return compare_elements(p->attribute, p->element, q->element);
}

static uint32_t element_of_face(const ens_mesh *mesh, const ens_attribute *attribute,
                                uint32_t face) {
    for (uint32_t c = mesh->face_start[face]; c < mesh->face_start[face + 1]; c++) {
        const uint32_t own = ens_element_at(mesh, attribute, face, c);
        const uint32_t next = ens_element_at(mesh, attribute, face, ens_next_corner(mesh, face, c));
        if (compare_elements(attribute, own, next) == 0)
            return own;
    }
    return ens_element_at(mesh, attribute, face, mesh->face_start[face]);
}

int32_t *ens_label_faces_by_value(ens_arena *arena, const ens_mesh *mesh,
                                  const ens_attribute *attribute) {
    face_value *faces = ENS_NEW_RAW(arena, face_value, mesh->face_count);
    int32_t *labels = ENS_NEW(arena, int32_t, mesh->face_count);
    if (!faces || !labels)
        return NULL;
    for (uint32_t f = 0; f < mesh->face_count; f++)
        faces[f] = (face_value){attribute, element_of_face(mesh, attribute, f), f};
    qsort(faces, mesh->face_count, sizeof *faces, compare_faces);
    for (uint32_t i = 1; i < mesh->face_count; i++)
        labels[faces[i].face] =
            labels[faces[i - 1].face] + (compare_faces(&faces[i - 1], &faces[i]) != 0);
    ens_release(arena, faces);
    return labels;
}

static bool same_uv(const ens_mesh *mesh, const ens_attribute *uv, const uint32_t *faces,
                    uint32_t a, uint32_t b) {
    const float *p = uv->values + (size_t)uv->width * ens_element_at(mesh, uv, faces[a], a);
    const float *q = uv->values + (size_t)uv->width * ens_element_at(mesh, uv, faces[b], b);
    const float rounding = 1e-5f;
    return fabsf(p[0] - q[0]) < rounding && fabsf(p[1] - q[1]) < rounding;
}

int32_t *ens_label_faces_by_part(ens_arena *arena, const ens_mesh *mesh, const ens_attribute *uv) {
    ENS_SCRATCH(scratch);
    uint32_t *parts = ens_sets_create(arena, mesh->face_count);
    const uint32_t *faces = ens_corner_faces(&scratch, mesh);
    const uint32_t *twins = uv ? ens_corner_twins(&scratch, mesh) : NULL;
    uint32_t *face_at_point = ens_alloc_none(&scratch, mesh->point_count);
    arena->failed |= scratch.failed;
    if (!parts || scratch.failed)
        return NULL;
    for (uint32_t c = 0; c < mesh->corner_count; c++) {
        uint32_t *other = &face_at_point[mesh->corner_point[c]];
        if (!uv && *other != ENS_NONE)
            ens_sets_join(parts, faces[c], *other);
        *other = faces[c];
        const uint32_t twin = twins ? twins[c] : ENS_NONE;
        if (twin != ENS_NONE &&
            same_uv(mesh, uv, faces, c, ens_next_corner(mesh, faces[twin], twin)) &&
            same_uv(mesh, uv, faces, twin, ens_next_corner(mesh, faces[c], c)))
            ens_sets_join(parts, faces[c], faces[twin]);
    }
    ens_sets_number(parts, mesh->face_count);
    return (int32_t *)parts;
}

int32_t *ens_label_faces_by_seams(ens_arena *arena, const ens_mesh *mesh,
                                  const ens_attribute *seams) {
    ENS_SCRATCH(scratch);
    uint32_t *patches = ens_sets_create(arena, mesh->face_count);
    const uint32_t *faces = ens_corner_faces(&scratch, mesh);
    uint32_t *twins = ens_corner_twins(&scratch, mesh);
    ens_groups corners;
    arena->failed |= ens_group_by(&scratch, mesh->corner_point, mesh->corner_count,
                                  mesh->point_count, &corners) != ENSUE_OK ||
                     scratch.failed;
    if (arena->failed)
        return NULL;
    for (uint32_t e = 0; e < mesh->edge_count; e++) {
        const ens_edge edge = mesh->edges[e];
        for (uint32_t i = corners.start[edge.a]; i < corners.start[edge.a + 1]; i++) {
            const uint32_t c = corners.items[i], twin = twins[c];
            if (seams->labels[e] && twin != ENS_NONE && mesh->corner_point[twin] == edge.b)
                twins[c] = twins[twin] = ENS_NONE;
        }
    }
    for (uint32_t c = 0; c < mesh->corner_count; c++)
        if (twins[c] != ENS_NONE)
            ens_sets_join(patches, faces[c], faces[twins[c]]);
    ens_sets_number(patches, mesh->face_count);
    return (int32_t *)patches;
}
