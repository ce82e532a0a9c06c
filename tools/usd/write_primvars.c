// A mesh's attributes as primvars.
#include "geometry/wedges.h"
#include "names.h"
#include "writer.h"
#include <string.h>

static const char *const INTERPOLATIONS[] = {
    [ENS_ON_POINTS] = "vertex", [ENS_ON_CORNERS] = "faceVarying", [ENS_ON_FACES] = "uniform"};

static ensue_status put_primvar(usd_writer *writer, usd_surface *surface, const char *name,
                                const char *type, const char *interpolation, const void *values,
                                size_t count) {
    return usd_put_array(writer, surface, (usd_array){NULL, name, type, interpolation}, values,
                         count);
}

// NULL for one that is written as so many plain floats an element.
static const char *type_of(const ens_attribute *attribute) {
    static const char *const of_role[] = {
        [ENS_ROLE_LABEL] = "int[]",      [ENS_ROLE_UV] = "texCoord2f[]",
        [ENS_ROLE_COLOR] = "color4f[]",  [ENS_ROLE_NORMAL] = "normal3f[]",
        [ENS_ROLE_TANGENT] = "float4[]", [ENS_ROLE_VECTOR] = "vector3f[]"};
    static const char *const of_width[] = {NULL, "float[]", "float2[]", "float3[]", "float4[]"};
    if (attribute->role != ENS_ROLE_VALUE)
        return of_role[attribute->role];
    return attribute->width < ENS_COUNT(of_width) ? of_width[attribute->width] : NULL;
}

// NULL when memory runs out.
static const char *name_of(ens_arena *arena, const ens_attribute *attribute, bool is_indexed) {
    if (strcmp(attribute->name, ENS_NORMAL) == 0) // only a primvar can have indices
        return is_indexed ? "primvars:normals" : "normals";
    const char *word = usd_identifier(arena, attribute->name);
    if (word && attribute->role == ENS_ROLE_UV && strncmp(word, ENS_UV, strlen(ENS_UV)) == 0)
        return ens_format(arena, "primvars:st%s", word + strlen(ENS_UV));
    return word ? ens_format(arena, "primvars:%s", word) : NULL;
}

// Storm fails to draw a refined surface with subsets if its corner primvars have unlike indices.
static bool may_index(const usd_surface *surface, const ens_mesh *mesh) {
    const bool has_subsets =
        surface->object->materials.count > 1 || ens_mesh_find(mesh, USD_INTERNAL);
    size_t on_corners = 0;
    for (uint32_t i = 0; i < mesh->attribute_count; i++)
        on_corners += mesh->attributes[i].domain == ENS_ON_CORNERS ||
                      strcmp(mesh->attributes[i].name, ENS_COLOR) == 0;
    return !surface->is_subdivided || !has_subsets || on_corners == 1;
}

// Corners at a point share an index where they have the same value. That is how USD tells a
// subdivision surface's UV islands, and it takes a fraction of the room.
static ensue_status put_indexed(usd_writer *writer, usd_surface *surface, const ens_mesh *mesh,
                                usd_array array, const float *values, size_t width) {
    ENS_SCRATCH(scratch);
    ens_wedges wedges;
    ENS_TRY(ens_wedges_find(&scratch, mesh, values, width * sizeof *values, &wedges));
    float *distinct = ENS_NEW_RAW(&scratch, float, wedges.count *width);
    const usd_array indices = {NULL, ens_format(&scratch, "%s:indices", array.name), "int[]"};
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t i = 0; i < wedges.count; i++)
        memcpy(distinct + i * width, values + wedges.first_corner[i] * width,
               width * sizeof *values);
    ENS_TRY(usd_put_array(writer, surface, array, distinct, wedges.count));
    return usd_put_array(writer, surface, indices, wedges.of_corner, mesh->corner_count);
}

static ensue_status put_field(usd_writer *writer, usd_surface *surface, const ens_mesh *mesh,
                              const ens_attribute *attribute) {
    ENS_SCRATCH(scratch);
    const char *type = type_of(attribute);
    const bool is_indexed = type && attribute->domain == ENS_ON_CORNERS && may_index(surface, mesh);
    const uint32_t element_size = type ? 1 : attribute->width;
    const usd_array array = {NULL, name_of(&scratch, attribute, is_indexed),
                             type ? type : "float[]", INTERPOLATIONS[attribute->domain],
                             element_size};
    if (!array.name)
        return ENSUE_NO_MEMORY;
    if (is_indexed)
        return put_indexed(writer, surface, mesh, array, attribute->values, attribute->width);
    return usd_put_array(writer, surface, array, attribute->values,
                         (size_t)ens_domain_size(mesh, attribute->domain) * element_size);
}

static ens_v3 color_of(const ens_material *material) {
    return v3(material->color[0], material->color[1], material->color[2]);
}

// A preview surface cannot multiply, so the product of a mesh's colours and its materials' is
// written, and the materials read that.
static ensue_status put_tint(usd_writer *writer, usd_surface *surface, const ens_mesh *mesh,
                             const ens_attribute *tint, const int32_t *face_materials) {
    ENS_SCRATCH(scratch);
    const ens_object *object = surface->object;
    const bool is_mixed = object->materials.count > 1 && tint->domain == ENS_ON_POINTS;
    const ens_attribute product = {.domain = is_mixed ? ENS_ON_CORNERS : tint->domain};
    const size_t count = ens_domain_size(mesh, product.domain);
    ens_v3 *colors = ENS_NEW(&scratch, ens_v3, count);
    float *alphas = ENS_NEW(&scratch, float, count);
    ENS_TRY(ens_arena_status(&scratch));
    bool is_opaque = true;
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        const ens_material *material = ens_object_material(object, face_materials[f]);
        if (!f || face_materials[f] != face_materials[f - 1]) {
            usd_coat *coat;
            ENS_TRY(usd_find_coat(writer, material, &coat));
            coat->is_tinted = true;
        }
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++) {
            const float *own = tint->values + 4 * (size_t)ens_element_at(mesh, tint, f, c);
            const size_t at = ens_element_at(mesh, &product, f, c);
            colors[at] = v3_mul(v3(own[0], own[1], own[2]), color_of(material));
            alphas[at] = own[3];
            is_opaque &= own[3] == 1;
        }
    }
    const char *how = INTERPOLATIONS[product.domain];
    ENS_TRY(put_primvar(writer, surface, "primvars:displayColor", "color3f[]", how, colors, count));
    return is_opaque ? ENSUE_OK
                     : put_primvar(writer, surface, "primvars:displayOpacity", "float[]", how,
                                   alphas, count);
}

// For viewers that show no materials, and for materials that another mesh tints.
static ensue_status put_plain_colors(usd_writer *writer, usd_surface *surface, const ens_mesh *mesh,
                                     const int32_t *face_materials) {
    ENS_SCRATCH(scratch);
    const bool is_mixed = surface->object->materials.count > 1;
    const size_t count = is_mixed ? mesh->face_count : 1;
    ens_v3 *colors = ENS_NEW_RAW(&scratch, ens_v3, count);
    if (!colors)
        return ENSUE_NO_MEMORY;
    for (size_t f = 0; f < count; f++)
        colors[f] = color_of(ens_object_material(surface->object, face_materials[f]));
    return put_primvar(writer, surface, "primvars:displayColor", "color3f[]",
                       is_mixed ? "uniform" : "constant", colors, count);
}

// These are written in other ways.
static bool is_spoken_for(const ens_attribute *attribute) {
    return attribute->domain == ENS_ON_EDGES || !strcmp(attribute->name, ENS_MATERIAL) ||
           !strcmp(attribute->name, ENS_CORNER) || !strcmp(attribute->name, ENS_COLOR);
}

ensue_status usd_write_primvars(usd_writer *writer, usd_surface *surface, const ens_mesh *mesh,
                                const int32_t *face_materials) {
    for (uint32_t i = 0; i < mesh->attribute_count; i++)
        if (!is_spoken_for(&mesh->attributes[i]))
            ENS_TRY(put_field(writer, surface, mesh, &mesh->attributes[i]));
    const ens_attribute *tint = ens_mesh_find(mesh, ENS_COLOR);
    return tint ? put_tint(writer, surface, mesh, tint, face_materials)
                : put_plain_colors(writer, surface, mesh, face_materials);
}
