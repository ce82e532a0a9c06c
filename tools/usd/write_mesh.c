// A Mesh prim, a sample at a time.
#include "geometry/measure.h"
#include "names.h"
#include "writer.h"
#include <string.h>

static bool is_same(const char *a, const char *b) { return a == b || (a && b && !strcmp(a, b)); }

static ensue_status declare(usd_writer *writer, usd_surface *surface, usd_array array) {
    const char *path = ens_format(writer->arena, "%s.%s", array.prim, array.name);
    if (!path)
        return ENSUE_NO_MEMORY;
    array.name = path + strlen(array.prim) + 1;
    array.attribute = usd_declare(writer->layer, array.prim, array.name, array.type);
    if (array.interpolation)
        usd_note(writer->layer, path, "interpolation", "token", array.interpolation);
    if (array.element_size > 1)
        usd_note(writer->layer, path, "elementSize", "int", &array.element_size);
    if (surface->sample > 1) // or its first values would hold for the earlier meshes too
        usd_key(array.attribute, NULL, 0, surface->last_code);
    return ENS_PUSH(writer->arena, surface->arrays, array);
}

// USD takes velocities only where they have the same samples as the points.
static bool needs_every_sample(const usd_array *array) {
    return is_same(array->name, "points") || is_same(array->name, "velocities");
}

ensue_status usd_put_array(usd_writer *writer, usd_surface *surface, usd_array array,
                           const void *values, size_t count) {
    array.prim = array.prim ? array.prim : surface->place->path;
    size_t at = 0;
    while (at < surface->arrays.count && (surface->arrays.at[at].prim != array.prim ||
                                          !is_same(surface->arrays.at[at].name, array.name)))
        at++;
    if (at == surface->arrays.count)
        ENS_TRY(declare(writer, surface, array));
    usd_array *known = &surface->arrays.at[at];
    if (known->sample == surface->sample || !is_same(known->type, array.type) ||
        !is_same(known->interpolation, array.interpolation) ||
        known->element_size != array.element_size) {
        ens_warn(writer->context, "%s has two kinds of %s, and USD keeps only the first",
                 surface->object->name, array.name);
        return ENSUE_OK;
    }
    known->sample = surface->sample;
    (needs_every_sample(known) ? usd_set : usd_key)(known->attribute, values, count, surface->code);
    return ENSUE_OK;
}

static ensue_status put(usd_writer *writer, usd_surface *surface, const char *name,
                        const char *type, const void *values, size_t count) {
    return usd_put_array(writer, surface, (usd_array){NULL, name, type}, values, count);
}

// Defines the subset when it first has faces.
static ensue_status put_subset(usd_writer *writer, usd_surface *surface, size_t number,
                               const ens_indices *faces) {
    if (!faces->count)
        return ENSUE_OK;
    usd_place **subset = &surface->subsets[number];
    if (!*subset) {
        usd_coat *coat;
        ENS_TRY(usd_find_coat(writer, ens_object_material(surface->object, (int32_t)(number / 2)),
                              &coat));
        const char *name = number % 2 ? USD_INTERNAL : strrchr(coat->place->path, '/') + 1;
        ENS_TRY(usd_add_prim(writer, surface->place, name, "GeomSubset", subset));
        usd_put(writer, (*subset)->path, "elementType", "uniform token", "face");
        usd_put(writer, (*subset)->path, "familyName", "uniform token", "materialBind");
        usd_bind(writer->layer, (*subset)->path, coat->place->path);
    }
    return usd_put_array(writer, surface, (usd_array){(*subset)->path, "indices", "int[]"},
                         faces->at, faces->count);
}

// NULL if the mesh has no such label.
static const int32_t *face_labels(const ens_mesh *mesh, const char *name) {
    const ens_attribute *found = ens_mesh_find(mesh, name);
    return found && found->domain == ENS_ON_FACES && found->role == ENS_ROLE_LABEL ? found->labels
                                                                                   : NULL;
}

// One past the object's materials stands for the default one. NULL when memory runs out.
static int32_t *materials_of_faces(ens_arena *arena, const ens_object *object,
                                   const ens_mesh *mesh) {
    const int32_t *labels = face_labels(mesh, ENS_MATERIAL);
    int32_t *materials = ENS_NEW(arena, int32_t, mesh->face_count);
    for (uint32_t f = 0; materials && labels && f < mesh->face_count; f++)
        materials[f] = (size_t)labels[f] < object->materials.count
                           ? labels[f]
                           : (int32_t)object->materials.count;
    return materials;
}

static size_t subset_count(const ens_object *object) { return 2 * (object->materials.count + 1); }

// The mesh itself is bound to its first face's material, which the subsets override.
static ensue_status bind_mesh(usd_writer *writer, usd_surface *surface, int32_t label) {
    surface->subsets = ENS_NEW(writer->arena, usd_place *, subset_count(surface->object));
    if (!surface->subsets)
        return ENSUE_NO_MEMORY;
    usd_coat *coat;
    ENS_TRY(usd_find_coat(writer, ens_object_material(surface->object, label), &coat));
    usd_bind(writer->layer, surface->place->path, coat->place->path);
    surface->bound = 2 * (size_t)label;
    return ENSUE_OK;
}

// Storm takes every subset for a material's, whatever its family, so none may overlap another.
static ensue_status put_subsets(usd_writer *writer, usd_surface *surface, const ens_mesh *mesh,
                                const int32_t *materials) {
    ENS_SCRATCH(scratch);
    const int32_t *internal = face_labels(mesh, USD_INTERNAL);
    ens_indices *faces = ENS_NEW(&scratch, ens_indices, subset_count(surface->object));
    if (!faces)
        return ENSUE_NO_MEMORY;
    for (uint32_t f = 0; f < mesh->face_count; f++)
        ENS_TRY(ENS_PUSH(&scratch, faces[2 * materials[f] + (internal && internal[f])], f));
    if (!surface->subsets)
        ENS_TRY(bind_mesh(writer, surface, materials[0]));
    surface->is_mixed |= faces[surface->bound].count < mesh->face_count;
    for (size_t i = 0; surface->is_mixed && i < subset_count(surface->object); i++)
        ENS_TRY(put_subset(writer, surface, i, &faces[i]));
    return ENSUE_OK;
}

static ensue_status put_topology(usd_writer *writer, usd_surface *surface, const ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    uint32_t *sizes = ENS_NEW_RAW(&scratch, uint32_t, mesh->face_count);
    if (!sizes)
        return ENSUE_NO_MEMORY;
    for (uint32_t f = 0; f < mesh->face_count; f++)
        sizes[f] = ens_face_size(mesh, f);
    ENS_TRY(put(writer, surface, "faceVertexCounts", "int[]", sizes, mesh->face_count));
    ENS_TRY(
        put(writer, surface, "faceVertexIndices", "int[]", mesh->corner_point, mesh->corner_count));
    return usd_write_creases(writer, surface, mesh);
}

ensue_status usd_write_surface(usd_writer *writer, usd_surface *surface, const ens_mesh *mesh,
                               const ens_v3 *velocities, double code) {
    ENS_SCRATCH(scratch);
    const bool changes = surface->object->motion == ENS_CHANGING;
    surface->sample++;
    surface->last_code = surface->code;
    surface->code = changes ? code : USD_ALWAYS;
    if (changes || surface->sample == 1)
        ENS_TRY(put_topology(writer, surface, mesh));
    if (!changes && surface->sample == 1)
        surface->lasting = surface->arrays.count;
    surface->code = code;

    const ens_box extent = ens_mesh_box(mesh);
    ENS_TRY(put(writer, surface, "points", "point3f[]", mesh->points, mesh->point_count));
    ENS_TRY(put(writer, surface, "extent", "float3[]", &extent, 2));
    if (velocities)
        ENS_TRY(put(writer, surface, "velocities", "vector3f[]", velocities, mesh->point_count));
    const int32_t *materials = materials_of_faces(&scratch, surface->object, mesh);
    if (!materials)
        return ENSUE_NO_MEMORY;
    ENS_TRY(usd_write_primvars(writer, surface, mesh, materials));
    ENS_TRY(put_subsets(writer, surface, mesh, materials));
    // What this sample lacks must not keep an earlier one's values.
    for (size_t i = surface->lasting; i < surface->arrays.count; i++) {
        const usd_array array = surface->arrays.at[i];
        if (array.sample != surface->sample)
            ENS_TRY(usd_put_array(writer, surface, array, NULL, 0));
    }
    return ENSUE_OK;
}

void usd_surface_finish(const usd_writer *writer, const usd_surface *surface) {
    const char *prim = surface->place->path;
    usd_put(writer, prim, "subdivisionScheme", "uniform token",
            surface->is_subdivided ? "catmullClark" : "none");
    if (surface->is_mixed)
        usd_put(writer, prim, "subsetFamily:materialBind:familyType", "uniform token",
                "nonOverlapping");
    bool double_sided = false;
    for (size_t i = 0; i < surface->object->materials.count; i++)
        double_sided |= ens_object_material(surface->object, (int32_t)i)->double_sided;
    if (double_sided)
        usd_put(writer, prim, "doubleSided", "uniform bool", &double_sided);
}
