#include "formats/ply/ply.h"

#include "base/pixels.h"
#include "base/utf8.h"
#include "formats/fields.h"
#include "formats/frames.h"
#include "formats/ply/conventions.h"
#include "formats/ply/ply_table.h"
#include "formats/sequence.h"
#include <stdio.h>
#include <string.h>

typedef struct reader {
    ensue_context *context;
    ens_arena *arena;
    const char *path;
    ens_ply_table table;
    ens_ply_element *elements[ENS_ON_FACES + 1]; // by domain; NULL where the file has none
    ens_mesh mesh;
} reader;

static ens_ply_element *find_element(const ens_ply_table *table, const char *name) {
    for (size_t i = 0; i < table->elements.count; i++)
        if (!strcmp(table->elements.at[i].name, name) && table->elements.at[i].properties.count)
            return &table->elements.at[i];
    return NULL;
}

static ens_ply_property *find_property(const ens_ply_element *element, const char *name,
                                       bool is_list) {
    for (size_t i = 0; element && i < element->properties.count; i++) {
        ens_ply_property *property = &element->properties.at[i];
        if (property->is_list == is_list && ens_equal_ignoring_case(property->name, name))
            return property;
    }
    return NULL;
}

static float real_at(const ens_ply_property *property, size_t i) {
    const ens_ply_value value = property->values.at[i];
    return ens_ply_is_real(property->type) ? value.real : (float)value.whole;
}

// -1 for what cannot be an index.
static int32_t index_at(const ens_ply_property *property, size_t i) {
    const ens_ply_value value = property->values.at[i];
    if (!ens_ply_is_real(property->type))
        return value.whole;
    const bool usable = value.real >= 0 && value.real < 0x1p31f && value.real == floorf(value.real);
    return usable ? (int32_t)value.real : -1;
}

static ensue_status fail_row(const reader *file, const ens_ply_element *element, uint32_t row,
                             const char *fault) {
    char line[ENS_NUMBER_SIZE] = "";
    if (element->row_lines)
        snprintf(line, sizeof line, "line %u: ", element->row_lines[row]);
    return ens_fail(file->context, ENSUE_BAD_INPUT, "%s: %s%s %u %s; correct it or export again",
                    file->path, line, element->name, row, fault);
}

// Points, faces and edges

static ensue_status read_points(reader *file) {
    const ens_ply_element *vertices = file->elements[ENS_ON_POINTS];
    ens_ply_property *x = find_property(vertices, "x", false),
                     *y = find_property(vertices, "y", false),
                     *z = find_property(vertices, "z", false);
    if (!x || !y || !z)
        return ens_fail(file->context, ENSUE_BAD_INPUT,
                        "%s has no vertex element with x, y and z; export a polygon mesh",
                        file->path);
    x->used = y->used = z->used = true;
    file->mesh.point_count = vertices->count;
    file->mesh.points = ENS_NEW_RAW(file->arena, ens_v3, vertices->count);
    if (!file->mesh.points)
        return ENSUE_NO_MEMORY;
    for (uint32_t i = 0; i < vertices->count; i++) {
        file->mesh.points[i] = v3(real_at(x, i), real_at(y, i), real_at(z, i));
        if (!v3_finite(file->mesh.points[i]))
            return fail_row(file, vertices, i, "has a NaN or infinite position");
    }
    return ENSUE_OK;
}

static ensue_status check_index(const reader *file, const ens_ply_element *element, uint32_t row,
                                int32_t index) {
    if ((uint32_t)index < file->mesh.point_count)
        return ENSUE_OK;
    char fault[100];
    snprintf(fault, sizeof fault, "uses vertex %d, but there are %u, numbered from 0", index,
             file->mesh.point_count);
    return fail_row(file, element, row, fault);
}

// Takes the rows out whose list of points is too short for a face.
static void drop_short_faces(ens_ply_element *faces, const uint32_t *start) {
    uint32_t kept = 0;
    for (size_t i = 0; i < faces->properties.count; i++) {
        ens_ply_property *property = &faces->properties.at[i];
        size_t count = 0;
        kept = 0;
        for (uint32_t row = 0, from = 0; row < faces->count; row++) {
            const uint32_t to = property->is_list ? property->start[row + 1] : row + 1;
            const bool keep = start[row + 1] - start[row] >= 3;
            for (; from < to; from++)
                if (keep)
                    property->values.at[count++] = property->values.at[from];
            kept += keep;
            if (keep && property->is_list)
                property->start[kept] = count;
        }
        property->values.count = count;
    }
    faces->count = kept;
}

static ensue_status read_faces(reader *file) {
    ens_ply_element *faces = file->elements[ENS_ON_FACES];
    ens_ply_property *points = find_property(faces, "vertex_indices", true);
    points = points ? points : find_property(faces, "vertex_index", true);
    if (!points) {
        file->elements[ENS_ON_FACES] = NULL;
        file->mesh.face_start = ENS_NEW(file->arena, uint32_t, 1);
        file->mesh.corner_point = ENS_NEW(file->arena, uint32_t, 0);
        return ens_arena_status(file->arena);
    }
    points->used = true;
    bool any_short = false;
    for (uint32_t face = 0; face < faces->count; face++) {
        any_short |= points->start[face + 1] - points->start[face] < 3;
        for (uint32_t i = points->start[face]; i < points->start[face + 1]; i++) {
            points->values.at[i].whole = index_at(points, i);
            ENS_TRY(check_index(file, faces, face, points->values.at[i].whole));
        }
    }
    if (any_short) {
        ens_warn(file->context, "%s: faces of fewer than three corners were left out", file->path);
        const uint32_t *start =
            ens_copy(file->arena, points->start, (size_t)faces->count + 1, sizeof *start);
        if (!start)
            return ENSUE_NO_MEMORY;
        drop_short_faces(faces, start);
    }
    file->mesh.face_count = faces->count;
    file->mesh.face_start = points->start;
    file->mesh.corner_count = points->values.count;
    file->mesh.corner_point = (uint32_t *)points->values.at;
    return ENSUE_OK;
}

// Only edges that carry something are kept.
static ensue_status read_edges(reader *file) {
    const ens_ply_element *edges = file->elements[ENS_ON_EDGES];
    ens_ply_property *a = find_property(edges, "vertex1", false),
                     *b = find_property(edges, "vertex2", false);
    if (!a || !b || edges->properties.count == 2) {
        file->elements[ENS_ON_EDGES] = NULL;
        return ENSUE_OK;
    }
    a->used = b->used = true;
    file->mesh.edge_count = edges->count;
    file->mesh.edges = ENS_NEW(file->arena, ens_edge, edges->count);
    if (!file->mesh.edges)
        return ENSUE_NO_MEMORY;
    for (uint32_t i = 0; i < edges->count; i++) {
        ENS_TRY(check_index(file, edges, i, index_at(a, i)));
        ENS_TRY(check_index(file, edges, i, index_at(b, i)));
        file->mesh.edges[i] = (ens_edge){index_at(a, i), index_at(b, i)};
    }
    return ENSUE_OK;
}

// Attributes

static ensue_status add_attribute(reader *file, ens_attribute attribute) {
    return ens_field_add(file->context, file->arena, file->path, attribute, &file->mesh);
}

// Makes one attribute's values from several properties. A missing one gives 1.
static ensue_status interleave(reader *file, ens_ply_property *const *parts,
                               ens_attribute *attribute) {
    const size_t count = ens_domain_size(&file->mesh, attribute->domain), width = attribute->width;
    attribute->values = ENS_NEW_RAW(file->arena, float, (count * width));
    if (!attribute->values)
        return ENSUE_NO_MEMORY;
    for (size_t part = 0; part < width; part++) {
        for (size_t i = 0; i < count; i++) {
            if (attribute->role == ENS_ROLE_LABEL)
                attribute->labels[i * width + part] = parts[part] ? index_at(parts[part], i) : 1;
            else
                attribute->values[i * width + part] = parts[part] ? real_at(parts[part], i) : 1;
        }
        if (parts[part])
            parts[part]->used = true;
    }
    return ENSUE_OK;
}

// The value of full brightness. Floats run to 1, unless they are plainly bytes.
static float color_range(const ens_ply_property *part, const float *values, size_t count) {
    if (part->type == ENS_PLY_UINT16)
        return UINT16_MAX;
    bool bytes = !ens_ply_is_real(part->type);
    for (size_t i = 0; !bytes && i < count; i++)
        bytes = values[i] > ENS_BRIGHTEST_UNIT_COLOR;
    return bytes ? UINT8_MAX : 1;
}

static void linearize_colors(ens_ply_property *const *parts, size_t count, float *values) {
    const float range = color_range(parts[0], values, count * 4);
    const float alpha_range = !parts[3]                          ? 1
                              : parts[3]->type == parts[0]->type ? range
                                                                 : color_range(parts[3], NULL, 0);
    for (size_t i = 0; i < count * 4; i++)
        values[i] = i % 4 == 3 ? values[i] / alpha_range : ens_srgb_to_linear(values[i] / range);
}

static ensue_status read_convention(reader *file, const ens_ply_convention *known,
                                    ens_domain domain) {
    ens_ply_property *parts[4] = {0};
    for (uint32_t i = 0; i < known->width; i++) {
        parts[i] = find_property(file->elements[domain], known->parts[i], false);
        if (!parts[i] && i < ENS_PLY_NEEDED_PARTS)
            return ENSUE_OK;
    }
    ens_attribute attribute = {known->name, domain, known->role, known->width};
    ENS_TRY(interleave(file, parts, &attribute));
    if (ens_mesh_find(&file->mesh, known->name))
        return ENSUE_OK;
    if (known->role == ENS_ROLE_COLOR && parts[0])
        linearize_colors(parts, ens_domain_size(&file->mesh, domain), attribute.values);
    return add_attribute(file, attribute);
}

// A face whose list is empty gets zeros.
static ensue_status read_corner_list(reader *file, ens_ply_property *list,
                                     ens_attribute attribute) {
    const ens_mesh *mesh = &file->mesh;
    const size_t width = attribute.width;
    list->used = true;
    for (uint32_t face = 0; face < mesh->face_count; face++) {
        const uint32_t length = list->start[face + 1] - list->start[face];
        if (length && length != ens_face_size(mesh, face) * width) {
            ens_warn(file->context, "%s: %s was left out, as face %u has not %zu numbers a corner",
                     file->path, list->name, face, width);
            return ENSUE_OK;
        }
    }
    attribute.domain = ENS_ON_CORNERS;
    attribute.values = ENS_NEW(file->arena, float, (mesh->corner_count * width));
    if (!attribute.values)
        return ENSUE_NO_MEMORY;
    for (uint32_t face = 0; face < mesh->face_count; face++) {
        size_t to = mesh->face_start[face] * width;
        for (uint32_t i = list->start[face]; i < list->start[face + 1]; i++, to++) {
            if (attribute.role == ENS_ROLE_LABEL)
                attribute.labels[to] = index_at(list, i);
            else
                attribute.values[to] = real_at(list, i);
        }
    }
    return add_attribute(file, attribute);
}

// A declared attribute is in the properties NAME_0, NAME_1 and so on, or the list corner_NAME.
static ensue_status read_declared(reader *file, const char *comment) {
    char name[ENS_FIELD_NAME_SIZE], part[sizeof name + ENS_NUMBER_SIZE];
    ens_attribute attribute = {0};
    if (!ens_field_parse(comment, name, &attribute))
        return ENSUE_OK;

    snprintf(part, sizeof part, "corner_%s", name);
    ens_ply_property *list = find_property(file->elements[ENS_ON_FACES], part, true);
    if (list && !list->used)
        return read_corner_list(file, list, attribute);
    for (attribute.domain = ENS_ON_POINTS; attribute.domain <= ENS_ON_FACES; attribute.domain++) {
        ens_ply_property *parts[ENS_WIDEST_FIELD] = {0};
        bool complete = ens_field_is_well_formed(&attribute);
        for (uint32_t i = 0; complete && i < attribute.width; i++) {
            snprintf(part, sizeof part, "%s_%u", name, i);
            parts[i] = find_property(file->elements[attribute.domain], part, false);
            complete = parts[i] && !parts[i]->used;
        }
        if (complete) {
            ENS_TRY(interleave(file, parts, &attribute));
            return add_attribute(file, attribute);
        }
    }
    return ENSUE_OK;
}

// Integers become labels. A name that is taken or has another meaning gains the element's name.
static ensue_status read_custom(reader *file, ens_domain domain) {
    const ens_ply_element *element = file->elements[domain];
    for (size_t i = 0; element && i < element->properties.count; i++) {
        const ens_ply_property *property = &element->properties.at[i];
        if (property->used)
            continue;
        if (property->is_list) {
            ens_warn(file->context, "%s: the list %s was left out", file->path, property->name);
            continue;
        }
        const char *name = property->name + (property->name[0] == '_' && property->name[1]);
        const ens_role role = ens_ply_is_real(property->type) ? ENS_ROLE_VALUE : ENS_ROLE_LABEL;
        ens_attribute attribute = {name, domain, role, 1, .values = &property->values.at->real};
        if (!ens_field_is_well_formed(&attribute) || ens_mesh_find(&file->mesh, name))
            attribute.name = ens_format(file->arena, "%s_%s", element->name, name);
        ENS_TRY(attribute.name ? add_attribute(file, attribute) : ENSUE_NO_MEMORY);
    }
    return ENSUE_OK;
}

static ensue_status read_attributes(reader *file) {
    ens_ply_property *texcoord = find_property(file->elements[ENS_ON_FACES], "texcoord", true);
    if (texcoord)
        ENS_TRY(read_corner_list(file, texcoord, (ens_attribute){ENS_UV, 0, ENS_ROLE_UV, 2}));
    for (size_t i = 0; i < file->table.comments.count; i++)
        ENS_TRY(read_declared(file, file->table.comments.at[i]));
    for (const ens_ply_convention *known = ens_ply_conventions; known->name; known++) {
        ENS_TRY(read_convention(file, known, ENS_ON_POINTS));
        ENS_TRY(read_convention(file, known, ENS_ON_FACES));
    }
    ENS_TRY(read_custom(file, ENS_ON_POINTS));
    ENS_TRY(read_custom(file, ENS_ON_FACES));
    return read_custom(file, ENS_ON_EDGES);
}

// Each "comment TextureFile NAME" is a material, which a face's texnumber picks, as in MeshLab.
static ensue_status read_materials(reader *file, ens_library *library, ens_materials *materials) {
    static const char keyword[] = "TextureFile";
    for (size_t i = 0; i < file->table.comments.count; i++) {
        const char *name = file->table.comments.at[i];
        if (!ens_starts_with_word(name, keyword) || !name[strlen(keyword)])
            continue;
        for (name += strlen(keyword); ens_is_blank(*name);)
            name++;
        const char *label = ens_as_utf8(file->arena, name);
        if (!label)
            return ENSUE_NO_MEMORY;
        ens_material *material = NULL;
        bool is_new = false;
        ENS_TRY(
            ens_library_material(file->context, library, file->path, label, &material, &is_new));
        ENS_TRY(ENS_PUSH(file->arena, *materials, material));
        if (!is_new)
            continue;
        ens_texture *texture = &material->textures[ENS_TEXTURE_COLOR];
        *texture = (ens_texture){.scale = {1, 1}};
        ENS_TRY(ens_library_picture(file->context, library, file->path, name, &texture->image));
        if (texture->image)
            material->color[0] = material->color[1] = material->color[2] = 1;
    }
    ens_ply_property *numbers = find_property(file->elements[ENS_ON_FACES], "texnumber", false);
    if (!numbers || !materials->count)
        return ENSUE_OK;
    ens_attribute labels = {ENS_MATERIAL, ENS_ON_FACES, ENS_ROLE_LABEL, 1};
    ENS_TRY(interleave(file, &numbers, &labels));
    for (uint32_t face = 0; face < file->mesh.face_count; face++)
        if ((uint32_t)labels.labels[face] > materials->count)
            labels.labels[face] = (int32_t)materials->count;
    return add_attribute(file, labels);
}

static ensue_status read_frame(ensue_context *context, ens_arena *arena, const char *path,
                               const char *stem, ens_library *library, ens_frame_objects *objects) {
    ENS_SCRATCH(scratch);
    reader file = {.context = context, .arena = arena, .path = path};
    ENS_TRY(ens_ply_table_read(context, arena, &scratch, path, &file.table));
    file.elements[ENS_ON_POINTS] = find_element(&file.table, "vertex");
    file.elements[ENS_ON_EDGES] = find_element(&file.table, "edge");
    file.elements[ENS_ON_FACES] = find_element(&file.table, "face");
    if (find_element(&file.table, "tristrips"))
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s holds triangle strips; export it with ordinary faces", path);
    ENS_TRY(read_points(&file));
    ENS_TRY(read_faces(&file));
    ENS_TRY(read_edges(&file));
    if (!file.mesh.point_count)
        return ENSUE_OK;
    ens_materials materials = {0};
    ENS_TRY(read_materials(&file, library, &materials));
    ENS_TRY(read_attributes(&file));

    ens_object *object = ens_object_create(arena, stem, &file.mesh);
    if (!object)
        return ENSUE_NO_MEMORY;
    object->materials = materials;
    return ENS_PUSH(arena, *objects, object);
}

ensue_status ens_ply_read(ensue_context *context, ens_arena *arena, const char *path,
                          const ens_read_options *options, ens_scene *scene) {
    return ens_read_frames(context, arena, path, options, read_frame, scene);
}
