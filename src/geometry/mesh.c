#include "geometry/mesh.h"

#include <string.h>

ensue_status ens_mesh_create(ens_arena *arena, size_t point_count, size_t face_count,
                             size_t corner_count, ens_mesh *mesh) {
    if (point_count > INT32_MAX || face_count > INT32_MAX || corner_count > INT32_MAX)
        return ENSUE_NO_MEMORY;
    *mesh = (ens_mesh){.point_count = (uint32_t)point_count,
                       .face_count = (uint32_t)face_count,
                       .corner_count = (uint32_t)corner_count};
    mesh->points = ENS_NEW(arena, ens_v3, point_count);
    mesh->face_start = ENS_NEW(arena, uint32_t, face_count + 1);
    mesh->corner_point = ENS_NEW(arena, uint32_t, corner_count);
    return ens_arena_status(arena);
}

static ensue_status check_faces(ensue_context *context, const ensue_mesh *from, const char *name) {
    if (!from || !from->face_count || !from->points || !from->corner_point)
        return ens_fail(context, ENSUE_BAD_INPUT, "%s has no faces; give a mesh with some", name);
    if (from->face_start && from->face_start[0] != 0)
        return ens_fail(context, ENSUE_BAD_INPUT, "%s: face_start must begin with 0", name);
    for (size_t f = 0; from->face_start && f < from->face_count; f++)
        if (from->face_start[f + 1] < (uint64_t)from->face_start[f] + 3)
            return ens_fail(context, ENSUE_BAD_INPUT,
                            "%s: face %zu has fewer than three corners; remove it", name, f);
    return ENSUE_OK;
}

ensue_status ens_mesh_import(ensue_context *context, ens_arena *arena, const ensue_mesh *from,
                             const char *name, ens_mesh *mesh) {
    ENS_TRY(check_faces(context, from, name));
    size_t corners = from->face_start ? from->face_start[from->face_count] : from->face_count * 3;
    ENS_TRY(ens_mesh_create(arena, from->point_count, from->face_count, corners, mesh));
    memcpy(mesh->points, from->points, from->point_count * sizeof(ens_v3));
    memcpy(mesh->corner_point, from->corner_point, corners * sizeof(uint32_t));
    for (uint32_t f = 0; f <= mesh->face_count; f++)
        mesh->face_start[f] = from->face_start ? from->face_start[f] : 3 * f;
    for (uint32_t p = 0; p < mesh->point_count; p++)
        if (!v3_finite(mesh->points[p]))
            return ens_fail(context, ENSUE_BAD_INPUT,
                            "%s: point %u is NaN or infinite; give finite positions", name, p);
    for (uint32_t c = 0; c < mesh->corner_count; c++)
        if (mesh->corner_point[c] >= mesh->point_count)
            return ens_fail(context, ENSUE_BAD_INPUT,
                            "%s: corner %u uses point %u of %u; count points from 0", name, c,
                            mesh->corner_point[c], mesh->point_count);
    return ENSUE_OK;
}

ensue_mesh ens_mesh_export(const ens_mesh *mesh) {
    return (ensue_mesh){mesh->point_count, (const float *)mesh->points, mesh->face_count,
                        mesh->face_start, mesh->corner_point};
}

ensue_status ens_mesh_copy(ens_arena *arena, const ens_mesh *from, ens_mesh *mesh) {
    ens_mesh copy = *from;
    copy.points = ens_copy(arena, from->points, from->point_count, sizeof(ens_v3));
    copy.face_start =
        from->face_start ? ens_copy(arena, from->face_start, from->face_count + 1, sizeof(uint32_t))
                         : NULL;
    copy.corner_point = ens_copy(arena, from->corner_point, from->corner_count, sizeof(uint32_t));
    copy.edges = ens_copy(arena, from->edges, from->edge_count, sizeof(ens_edge));
    copy.attributes =
        ens_copy(arena, from->attributes, from->attribute_count, sizeof(ens_attribute));
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t i = 0; i < copy.attribute_count; i++) {
        ens_attribute *attribute = &copy.attributes[i];
        attribute->name = ens_copy(arena, attribute->name, strlen(attribute->name) + 1, 1);
        attribute->values =
            ens_copy(arena, attribute->values, ens_domain_size(from, attribute->domain),
                     attribute->width * sizeof(float));
    }
    *mesh = copy;
    return ens_arena_status(arena);
}

uint32_t ens_domain_size(const ens_mesh *mesh, ens_domain domain) {
    return domain == ENS_ON_POINTS    ? mesh->point_count
           : domain == ENS_ON_CORNERS ? mesh->corner_count
           : domain == ENS_ON_EDGES   ? mesh->edge_count
                                      : mesh->face_count;
}

const ens_attribute *ens_mesh_find(const ens_mesh *mesh, const char *name) {
    for (uint32_t i = 0; i < mesh->attribute_count; i++)
        if (strcmp(mesh->attributes[i].name, name) == 0)
            return &mesh->attributes[i];
    return NULL;
}

// Gives the mesh a new list of attributes, since copies of the struct share the old one. The
// attribute called `name` is left out, or replaced by `replacement`, which otherwise goes last.
static ensue_status relist(ens_arena *arena, ens_mesh *mesh, const char *name,
                           const ens_attribute *replacement) {
    ens_attribute *list = ENS_NEW_RAW(arena, ens_attribute, mesh->attribute_count + 1);
    if (!list)
        return ENSUE_NO_MEMORY;
    uint32_t count = 0;
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        if (strcmp(mesh->attributes[i].name, name) != 0) {
            list[count++] = mesh->attributes[i];
        } else if (replacement) {
            list[count++] = *replacement;
            replacement = NULL;
        }
    }
    if (replacement)
        list[count++] = *replacement;
    mesh->attributes = list;
    mesh->attribute_count = count;
    return ENSUE_OK;
}

ensue_status ens_mesh_set(ens_arena *arena, ens_mesh *mesh, ens_attribute attribute) {
    return relist(arena, mesh, attribute.name, &attribute);
}

ensue_status ens_mesh_remove(ens_arena *arena, ens_mesh *mesh, const char *name) {
    return ens_mesh_find(mesh, name) ? relist(arena, mesh, name, NULL) : ENSUE_OK;
}

float *ens_mesh_add_values(ens_arena *arena, ens_mesh *mesh, const char *name, ens_domain domain,
                           ens_role role, uint32_t width) {
    float *values = ens_alloc(arena, ens_domain_size(mesh, domain), width * sizeof(float));
    ens_attribute attribute = {name, domain, role, width, .values = values};
    return values && ens_mesh_set(arena, mesh, attribute) == ENSUE_OK ? values : NULL;
}

int32_t *ens_mesh_add_labels(ens_arena *arena, ens_mesh *mesh, const char *name,
                             ens_domain domain) {
    return (int32_t *)ens_mesh_add_values(arena, mesh, name, domain, ENS_ROLE_LABEL, 1);
}
