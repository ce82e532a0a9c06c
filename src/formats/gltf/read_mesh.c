// From a table of vertices to a mesh of points, with its skin weights and morphs.
#include "formats/fields.h"
#include "formats/gltf/vertices.h"
#include "geometry/normals.h"
#include <string.h>

enum { CORNERS_A_VERTEX = 6 }; // in an ordinary mesh

typedef struct mesh_reader {
    ens_gltf_reader *reader;
    ens_arena *scratch;
    const json_t *json, *notes;
    ens_gltf_vertices vertices;
    uint32_t point_count;
    uint32_t *vertex_point;
    // The vertex that each element takes its values from; in the scene's arena if there are morphs.
    uint32_t *element_vertex[ENS_ON_FACES + 1];
} mesh_reader;

static ensue_status notes_do_not_fit(const mesh_reader *source) {
    return ens_gltf_damaged(source->reader, "Ensue's notes on mesh %s do not fit its vertices",
                            source->vertices.name);
}

// Replaces `list` with the accessor that the notes give for `key`, if any. All must be under `end`.
static ensue_status read_noted(const mesh_reader *source, const char *key, size_t end,
                               ens_indices *list) {
    const uint32_t accessor = ens_gltf_whole(source->reader, source->notes, key, ENS_NONE);
    if (accessor == ENS_NONE)
        return ENSUE_OK;
    ens_gltf_array array = {0};
    ENS_TRY(ens_gltf_indices(source->reader, source->scratch, accessor, &array));
    for (size_t i = 0; i < array.count; i++) {
        if (array.width == 2) // the halves of a 32-bit number
            array.indices[i] = array.indices[2 * i] | array.indices[2 * i + 1] << 16;
        if (array.width > 2 || array.indices[i] >= end)
            return notes_do_not_fit(source);
    }
    *list = (ens_indices){array.indices, array.count, array.count};
    return ENSUE_OK;
}

// In Ensue's own files the points come first, and the notes give the point of each later vertex.
static ensue_status restore_points(mesh_reader *source) {
    const uint32_t count = source->vertices.count;
    ens_indices seams = {0};
    source->point_count = ens_gltf_whole(source->reader, source->notes, "points", 0);
    ENS_TRY(read_noted(source, "seams", source->point_count, &seams));
    if (source->point_count + seams.count != count)
        return notes_do_not_fit(source);
    for (uint32_t point = 0; point < source->point_count; point++)
        source->vertex_point[point] = point;
    for (size_t i = 0; i < seams.count; i++)
        source->vertex_point[source->point_count + i] = seams.at[i];
    return ENSUE_OK;
}

// The notes also give the polygons, in their order, and the object's own list of materials.
static ensue_status restore_faces(mesh_reader *source) {
    ens_gltf_vertices *vertices = &source->vertices;
    const json_t *listed = ens_gltf_list(source->reader, source->notes, "materials");
    ens_materials materials = {0};
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const ens_material *material;
        ENS_TRY(ens_gltf_material(source->reader, ens_gltf_as_index(json_array_get(listed, i)),
                                  &material));
        ENS_TRY(ENS_PUSH(source->reader->arena, materials, material));
    }
    if (materials.count) {
        vertices->materials = materials;
        ENS_TRY(read_noted(source, "faceMaterials", materials.count, &vertices->face_materials));
    }
    ens_indices sizes = {0};
    ENS_TRY(read_noted(source, "corners", vertices->count, &vertices->corners));
    ENS_TRY(read_noted(source, "faceSizes", INT32_MAX, &sizes));
    size_t corner_count = sizes.count ? 0 : vertices->corners.count / 3 * 3;
    for (size_t face = 0; face < sizes.count; face++) {
        if (sizes.at[face] < 3)
            return notes_do_not_fit(source);
        ENS_TRY(ENS_PUSH(source->scratch, vertices->face_start, (uint32_t)corner_count));
        corner_count += sizes.at[face];
    }
    const size_t face_count = sizes.count ? sizes.count : corner_count / 3;
    if (corner_count != vertices->corners.count ||
        (vertices->materials.count > 1 && vertices->face_materials.count != face_count))
        return notes_do_not_fit(source);
    return ENSUE_OK;
}

static ensue_status restore_edges(const mesh_reader *source, ens_mesh *mesh) {
    ens_gltf_reader *reader = source->reader;
    ens_indices ends = {0};
    ENS_TRY(read_noted(source, "edges", mesh->point_count, &ends));
    if (ends.count < 2)
        return ENSUE_OK;
    mesh->edge_count = (uint32_t)(ends.count / 2);
    mesh->edges = ens_copy(reader->arena, ends.at, mesh->edge_count, sizeof(ens_edge));
    const json_t *list = ens_gltf_list(reader, source->notes, "edgeAttributes");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *json = json_array_get(list, i);
        ens_gltf_array array = {.count = mesh->edge_count};
        const uint32_t accessor = ens_gltf_whole(reader, json, "values", ENS_NONE);
        ENS_TRY(ens_gltf_finite_floats(reader, reader->arena, accessor, &array));
        ens_attribute attribute = {ens_gltf_name(reader, json, "edge_value", (uint32_t)i),
                                   ENS_ON_EDGES, ENS_ROLE_VALUE, array.width,
                                   .values = array.values};
        ENS_TRY(ens_arena_status(reader->arena));
        if (i >= ENS_MOST_ATTRIBUTES || !ens_field_is_well_formed(&attribute) ||
            ens_mesh_find(mesh, attribute.name))
            return notes_do_not_fit(source);
        ENS_TRY(ens_mesh_set(reader->arena, mesh, attribute));
    }
    return ens_arena_status(reader->arena);
}

static ensue_status make_topology(mesh_reader *source, ens_mesh *mesh) {
    const ens_gltf_vertices *vertices = &source->vertices;
    const ens_indices *corners = &vertices->corners, *starts = &vertices->face_start;
    ENS_TRY(ens_mesh_create(source->reader->arena, source->point_count,
                            starts->count ? starts->count : corners->count / 3, corners->count,
                            mesh));
    ens_arena *arena = vertices->morph_count ? source->reader->arena : source->scratch;
    uint32_t *point_vertex = ENS_NEW(arena, uint32_t, mesh->point_count);
    uint32_t *corner_vertex = ens_copy(arena, corners->at, corners->count, sizeof(uint32_t));
    uint32_t *face_vertex = ENS_NEW(arena, uint32_t, mesh->face_count);
    if (!point_vertex || !corner_vertex || !face_vertex)
        return ENSUE_NO_MEMORY;
    for (uint32_t vertex = vertices->count; vertex-- > 0;)
        if (source->vertex_point[vertex] != ENS_NONE)
            point_vertex[source->vertex_point[vertex]] = vertex;
    const ens_v3 *positions = (const ens_v3 *)vertices->positions.attribute.values;
    for (uint32_t point = 0; point < mesh->point_count; point++)
        mesh->points[point] = positions[point_vertex[point]];
    for (uint32_t corner = 0; corner < mesh->corner_count; corner++)
        mesh->corner_point[corner] = source->vertex_point[corner_vertex[corner]];
    for (uint32_t face = 0; face < mesh->face_count; face++) {
        mesh->face_start[face] = starts->count ? starts->at[face] : 3 * face;
        face_vertex[face] = corner_vertex[mesh->face_start[face]];
    }
    mesh->face_start[mesh->face_count] = mesh->corner_count;
    source->element_vertex[ENS_ON_POINTS] = point_vertex;
    source->element_vertex[ENS_ON_CORNERS] = corner_vertex;
    source->element_vertex[ENS_ON_FACES] = face_vertex;
    return ENSUE_OK;
}

// Points, unless a seam runs through the attribute. UVs are always on corners.
static ens_domain choose_domain(const mesh_reader *source, const ens_gltf_column *column) {
    const ens_attribute *attribute = &column->attribute;
    if (column->domain_is_known && attribute->domain != ENS_ON_EDGES)
        return attribute->domain;
    if (attribute->role == ENS_ROLE_UV)
        return ENS_ON_CORNERS;
    const size_t width = attribute->width;
    for (size_t vertex = 0; vertex < source->vertices.count; vertex++) {
        const uint32_t point = source->vertex_point[vertex];
        const size_t first =
            point == ENS_NONE ? vertex : source->element_vertex[ENS_ON_POINTS][point];
        for (size_t k = 0; first != vertex && k < width; k++)
            if (column->offsets ||
                attribute->values[first * width + k] != attribute->values[vertex * width + k])
                return ENS_ON_CORNERS;
    }
    return ENS_ON_POINTS;
}

static ensue_status add_attribute(const mesh_reader *source, const ens_gltf_column *column,
                                  ens_domain domain, ens_mesh *mesh) {
    ens_attribute attribute = column->attribute;
    const size_t width = attribute.width, count = ens_domain_size(mesh, domain);
    attribute.domain = domain;
    ENS_TRY(ens_gltf_spend(source->reader, count * width / CORNERS_A_VERTEX));
    attribute.values = ens_alloc_raw(source->reader->arena, count, width * sizeof(float));
    if (!attribute.values)
        return ENSUE_NO_MEMORY;
    if (attribute.role == ENS_ROLE_NORMAL || attribute.role == ENS_ROLE_TANGENT)
        for (size_t vertex = 0; vertex < source->vertices.count; vertex++)
            ens_make_unit((ens_v3 *)(column->attribute.values + vertex * width));
    for (size_t element = 0; element < count; element++) {
        const float *from =
            column->attribute.values + source->element_vertex[domain][element] * width;
        for (size_t k = 0; k < width; k++)
            if (attribute.role == ENS_ROLE_LABEL)
                attribute.labels[element * width + k] =
                    (int32_t)ens_clamp(from[k], INT32_MIN, INT32_MAX);
            else
                attribute.values[element * width + k] = from[k];
    }
    return ens_mesh_set(source->reader->arena, mesh, attribute);
}

// Computes the normals that are zero, as they are for a primitive that came without any.
static ensue_status fill_normals(ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    const ens_attribute *given = ens_mesh_find(mesh, ENS_NORMAL);
    if (!given || given->role != ENS_ROLE_NORMAL || given->domain == ENS_ON_FACES)
        return ENSUE_OK;
    ens_v3 *normals = (ens_v3 *)given->values;
    const ens_attribute *computed = NULL;
    for (uint32_t corner = 0; corner < mesh->corner_count; corner++) {
        ens_v3 *normal = &normals[ens_element_at(mesh, given, 0, corner)];
        if (!v3_equal(*normal, v3(0, 0, 0)))
            continue;
        if (!computed) {
            ens_mesh bare = *mesh;
            bare.attribute_count = 0;
            ENS_TRY(ens_mesh_compute_normals(&scratch, &bare, ENS_CREASE_ANGLE));
            computed = ens_mesh_find(&bare, ENS_NORMAL);
        }
        *normal = ((const ens_v3 *)computed->values)[corner];
    }
    return ENSUE_OK;
}

static ensue_status add_attributes(const mesh_reader *source, ens_rigging *rigging) {
    ens_arena *arena = source->reader->arena;
    const ens_gltf_vertices *vertices = &source->vertices;
    ens_mesh *mesh = &rigging->mesh;
    ENS_LIST(ens_attribute_morphs) morphed = {0};
    for (size_t i = 0; i < vertices->columns.count; i++) {
        const ens_gltf_column *column = &vertices->columns.at[i];
        if (ens_mesh_find(mesh, column->attribute.name)) {
            ens_warn(source->reader->context,
                     "%s: two attributes of mesh %s are called %s, so the second is left out",
                     source->reader->path, vertices->name, column->attribute.name);
            continue;
        }
        const ens_domain domain = choose_domain(source, column);
        ENS_TRY(add_attribute(source, column, domain, mesh));
        if (column->offsets)
            ENS_TRY(
                ENS_PUSH(arena, morphed,
                         (ens_attribute_morphs){column->attribute.name, vertices->count,
                                                source->element_vertex[domain], column->offsets}));
    }
    rigging->morphed_attribute_count = (uint32_t)morphed.count;
    rigging->morphed_attributes = morphed.at;
    if (vertices->materials.count > 1) {
        int32_t *labels = ens_mesh_add_labels(arena, mesh, ENS_MATERIAL, ENS_ON_FACES);
        if (!labels)
            return ENSUE_NO_MEMORY;
        for (uint32_t face = 0; face < mesh->face_count; face++)
            labels[face] = (int32_t)vertices->face_materials.at[face];
    }
    return fill_normals(mesh);
}

// Keeps the offsets of each point's first vertex, in place.
static ens_offsets offsets_by_point(const mesh_reader *source, ens_offsets by_vertex) {
    uint32_t *rows = (uint32_t *)by_vertex.rows, count = 0;
    ens_v3 *values = (ens_v3 *)by_vertex.values;
    for (uint32_t i = 0; i < by_vertex.count; i++) {
        const uint32_t point = source->vertex_point[rows[i]];
        if (point != ENS_NONE && source->element_vertex[ENS_ON_POINTS][point] == rows[i]) {
            values[count] = values[i];
            rows[count++] = point;
        }
    }
    return (ens_offsets){count, count == source->point_count ? NULL : rows, by_vertex.values};
}

static ensue_status add_morphs(const mesh_reader *source, ens_rigging *rigging) {
    ens_arena *arena = source->reader->arena;
    const ens_gltf_vertices *vertices = &source->vertices;
    const json_t *names = json_object_get(json_object_get(source->json, "extras"), "targetNames");
    ens_morph *morphs = ENS_NEW(arena, ens_morph, vertices->morph_count);
    if (!morphs)
        return ENSUE_NO_MEMORY;
    for (uint32_t i = 0; i < vertices->morph_count; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        morphs[i].name = name ? ens_format(arena, "%s", name) : ens_format(arena, "morph%u", i);
        morphs[i].weight = ens_gltf_weight(source->reader, source->json, i);
        if (vertices->positions.offsets)
            morphs[i].points = offsets_by_point(source, vertices->positions.offsets[i]);
    }
    rigging->morph_count = vertices->morph_count;
    rigging->morphs = morphs;
    return ens_arena_status(arena);
}

static ensue_status add_weights(const mesh_reader *source, ens_skin *skin) {
    ens_arena *arena = source->reader->arena;
    const ens_skin *from = &source->vertices.weights;
    if (!from->start)
        return ENSUE_OK;
    uint32_t *start = ENS_NEW(arena, uint32_t, (size_t)source->point_count + 1);
    uint32_t *joints = ENS_NEW_RAW(arena, uint32_t, from->start[source->vertices.count]);
    float *weights = ENS_NEW_RAW(arena, float, from->start[source->vertices.count]);
    if (!start || !joints || !weights)
        return ENSUE_NO_MEMORY;
    for (uint32_t point = 0, end = 0; point < source->point_count; point++) {
        const uint32_t vertex = source->element_vertex[ENS_ON_POINTS][point];
        for (uint32_t entry = from->start[vertex]; entry < from->start[vertex + 1]; entry++) {
            joints[end] = from->joints[entry];
            weights[end++] = from->weights[entry];
        }
        start[point + 1] = end;
    }
    *skin = (ens_skin){.start = start, .joints = joints, .weights = weights};
    return ENSUE_OK;
}

static ensue_status make_shape(mesh_reader *source, ens_gltf_shape *shape) {
    ens_gltf_vertices *vertices = &source->vertices;
    ENS_TRY(ens_gltf_read_vertices(source->reader, source->scratch, source->json, vertices));
    if (!vertices->corners.count)
        return ENSUE_OK;
    source->vertex_point = ENS_NEW_RAW(source->reader->arena, uint32_t, vertices->count);
    if (!source->vertex_point)
        return ENSUE_NO_MEMORY;
    if (source->notes) {
        ENS_TRY(restore_points(source));
        ENS_TRY(restore_faces(source));
    } else {
        enum { COMPARED_IN_A_STEP = 16 };
        ENS_TRY(ens_gltf_spend(source->reader, (size_t)vertices->count * vertices->morph_count /
                                                   COMPARED_IN_A_STEP));
        ENS_TRY(ens_gltf_weld(vertices, source->vertex_point, &source->point_count));
    }
    shape->materials = vertices->materials;
    shape->rigging.is_from_gltf = true;
    ENS_TRY(make_topology(source, &shape->rigging.mesh));
    ENS_TRY(add_attributes(source, &shape->rigging));
    ENS_TRY(restore_edges(source, &shape->rigging.mesh));
    ENS_TRY(add_morphs(source, &shape->rigging));
    return add_weights(source, &shape->weights);
}

ensue_status ens_gltf_read_shape(ens_gltf_reader *reader, uint32_t mesh,
                                 const ens_gltf_shape **shape) {
    ENS_SCRATCH(scratch);
    json_t *json;
    ENS_TRY(ens_gltf_item(reader, "meshes", mesh, &json));
    *shape = &reader->shapes[mesh];
    if (reader->shapes[mesh].loaded)
        return ENSUE_OK;
    reader->shapes[mesh].loaded = true;
    mesh_reader source = {reader, &scratch, json, ens_gltf_notes(reader, json),
                          .vertices.name = ens_gltf_name(reader, json, "mesh", mesh)};
    return source.vertices.name ? make_shape(&source, &reader->shapes[mesh]) : ENSUE_NO_MEMORY;
}
