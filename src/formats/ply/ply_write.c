#include "formats/ply/ply.h"

#include "base/pool.h"
#include "formats/fields.h"
#include "formats/frames.h"
#include "formats/ply/conventions.h"
#include "formats/text/lines.h"
#include "geometry/combine.h"
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are written as they are held");

enum { GRAIN = 8192 };

// Part of each row: `size` bytes for the row itself, or a list with as many for each corner.
typedef struct column {
    const void *data;
    size_t size;
    bool is_list;
    const uint32_t *picks; // a list's element for each corner; NULL for the corner's own
} column;

typedef struct table {
    ens_bytes header;
    ENS_LIST(column) columns;
    size_t row_size, corner_size;
    uint8_t *rows;
} table;

typedef struct encoder {
    ens_arena *arena;
    ens_mesh mesh;
    uint32_t largest_face;
    ens_bytes comments;
    table tables[ENS_ON_FACES + 1]; // by domain; corners go in the faces'
} encoder;

static ensue_status add_line(ens_arena *arena, ens_bytes *text, const char *line) {
    if (!line)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_bytes_append(arena, text, line, strlen(line)));
    return ENS_PUSH(arena, *text, '\n');
}

// `names` holds one name for each of the column's numbers, and ends in NULL.
static ensue_status add_column(encoder *file, ens_domain domain, const void *data, const char *type,
                               const char *const *names) {
    table *to = &file->tables[domain];
    column added = {data};
    for (; *names; names++) {
        added.size += strcmp(type, "uchar") == 0 ? 1 : 4;
        ENS_TRY(add_line(file->arena, &to->header,
                         ens_format(file->arena, "property %s %s", type, *names)));
    }
    to->row_size += added.size;
    return data ? ENS_PUSH(file->arena, to->columns, added) : ENSUE_NO_MEMORY;
}

static size_t length_size(uint32_t largest_face, size_t size) {
    return largest_face * (size / 4) > UINT8_MAX ? sizeof(uint32_t) : 1;
}

static const char *type_of(const ens_attribute *attribute) {
    return attribute->role == ENS_ROLE_LABEL ? "int" : "float";
}

static ensue_status add_list(encoder *file, const ens_attribute *attribute, const char *name) {
    table *faces = &file->tables[ENS_ON_FACES];
    const column added = {attribute->values, attribute->width * sizeof(float), true,
                          attribute->domain == ENS_ON_POINTS ? file->mesh.corner_point : NULL};
    const size_t length = length_size(file->largest_face, added.size);
    faces->row_size += length;
    faces->corner_size += added.size;
    ENS_TRY(add_line(file->arena, &faces->header,
                     ens_format(file->arena, "property list %s %s %s",
                                length == 1 ? "uchar" : "uint", type_of(attribute), name)));
    return ENS_PUSH(file->arena, faces->columns, added);
}

// Whether the mesh has a field that is written as a property of this name.
static bool has_property(const ens_mesh *mesh, ens_domain domain, const char *name) {
    for (const ens_attribute *a = mesh->attributes; a < mesh->attributes + mesh->attribute_count;
         a++)
        if (a->domain == domain && a->width == 1 && ens_equal_ignoring_case(a->name, name))
            return true;
    return false;
}

// Fields called u and v, say, would be read as UVs. Either alone would not.
static bool completes_convention(const ens_mesh *mesh, ens_domain domain, const char *name) {
    for (const ens_ply_convention *known = ens_ply_conventions; known->name; known++) {
        bool is_part = false, is_complete = true;
        for (uint32_t i = 0; i < known->width; i++) {
            is_part |= ens_equal_ignoring_case(name, known->parts[i]);
            is_complete &= i >= ENS_PLY_NEEDED_PARTS || has_property(mesh, domain, known->parts[i]);
        }
        if (is_part && is_complete)
            return true;
    }
    return false;
}

static bool is_reserved(const ens_mesh *mesh, const ens_attribute *attribute) {
    static const char *const reserved[] = {"x",
                                           "y",
                                           "z",
                                           "nx",
                                           "ny",
                                           "nz",
                                           "red",
                                           "green",
                                           "blue",
                                           "alpha", // of a vertex
                                           "vertex_indices",
                                           "texcoord",
                                           "vertex1",
                                           "vertex2"};
    for (size_t i = 0; i < ENS_COUNT(reserved); i++)
        if (ens_equal_ignoring_case(attribute->name, reserved[i]))
            return true;
    return completes_convention(mesh, attribute->domain, attribute->name);
}

// One number is a plain property; anything else is declared in a comment.
static ensue_status add_field(encoder *file, const ens_attribute *attribute) {
    ens_arena *arena = file->arena;
    const char *name = ens_name_for_word(arena, attribute->name);
    name = name && is_reserved(&file->mesh, attribute) ? ens_format(arena, "field_%s", name) : name;
    const char **names = ENS_NEW(arena, const char *, attribute->width + 1);
    if (!name || !names)
        return ENSUE_NO_MEMORY;
    const bool plain = attribute->width == 1 && attribute->domain != ENS_ON_CORNERS;
    if (!plain) {
        ENS_TRY(ens_bytes_append(arena, &file->comments, "comment ", strlen("comment ")));
        ENS_TRY(add_line(arena, &file->comments, ens_field_declare(arena, attribute, name)));
    }
    if (attribute->domain == ENS_ON_CORNERS) {
        name = ens_format(arena, "corner_%s", name);
        return name ? add_list(file, attribute, name) : ENSUE_NO_MEMORY;
    }
    for (uint32_t i = 0; i < attribute->width; i++)
        names[i] = plain ? name : ens_format(arena, "%s_%u", name, i);
    ENS_TRY(ens_arena_status(arena));
    return add_column(file, attribute->domain, attribute->values, type_of(attribute), names);
}

// Bytes on the points are what other programs read.
static ensue_status add_colors(encoder *file, const ens_attribute *color) {
    const size_t count = (size_t)file->mesh.point_count * 4;
    const float *colors = ens_point_colors_srgb(file->arena, &file->mesh, color);
    uint8_t *bytes = ENS_NEW_RAW(file->arena, uint8_t, count);
    if (!colors || !bytes)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)lrintf(colors[i] * UINT8_MAX);
    ENS_TRY(add_column(file, ENS_ON_POINTS, bytes, "uchar",
                       (const char *[]){"red", "green", "blue", "alpha", NULL}));
    return color->domain == ENS_ON_POINTS ? ENSUE_OK : add_field(file, color);
}

static ensue_status add_columns(encoder *file) {
    const ens_mesh *mesh = &file->mesh;
    ENS_TRY(add_column(file, ENS_ON_POINTS, mesh->points, "float",
                       (const char *[]){"x", "y", "z", NULL}));
    const ens_attribute indices = {NULL, ENS_ON_CORNERS, ENS_ROLE_LABEL, 1,
                                   .labels = (int32_t *)mesh->corner_point};
    ENS_TRY(add_list(file, &indices, "vertex_indices"));
    if (mesh->edge_count)
        ENS_TRY(add_column(file, ENS_ON_EDGES, mesh->edges, "int",
                           (const char *[]){"vertex1", "vertex2", NULL}));

    const ens_attribute *uv = ens_mesh_find(mesh, ENS_UV), *color = ens_mesh_find(mesh, ENS_COLOR),
                        *normal = ens_mesh_find(mesh, ENS_NORMAL);
    uv = uv && uv->domain <= ENS_ON_CORNERS ? uv : NULL;
    normal = normal && normal->domain == ENS_ON_POINTS ? normal : NULL;
    if (uv)
        ENS_TRY(add_list(file, uv, "texcoord"));
    if (normal)
        ENS_TRY(add_column(file, ENS_ON_POINTS, normal->values, "float",
                           (const char *[]){"nx", "ny", "nz", NULL}));
    if (color)
        ENS_TRY(add_colors(file, color));
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        const ens_attribute *attribute = &mesh->attributes[i];
        if (attribute != uv && attribute != normal && attribute != color)
            ENS_TRY(add_field(file, attribute));
    }
    return ENSUE_OK;
}

// Copies whole 4-byte numbers. So few are moved at a time that a call to memcpy costs more.
static inline uint8_t *put(uint8_t *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i += 4)
        memcpy(to + i, (const uint8_t *)from + i, 4);
    return to + size;
}

typedef struct row_job {
    const table *rows;
    const uint32_t *face_start; // NULL unless the rows are faces
    uint32_t largest_face;
} row_job;

static uint8_t *put_list(const row_job *job, const column *list, size_t face, uint8_t *to) {
    const size_t first = job->face_start[face], end = job->face_start[face + 1];
    const uint32_t length = (end - first) * (list->size / 4);
    if (length_size(job->largest_face, list->size) == 1)
        *to++ = (uint8_t)length;
    else
        to = put(to, &length, sizeof length);
    const uint8_t *data = list->data;
    if (!list->picks)
        return put(to, data + first * list->size, (end - first) * list->size);
    for (size_t corner = first; corner < end; corner++)
        to = put(to, data + list->picks[corner] * list->size, list->size);
    return to;
}

static size_t size_of_rows(const row_job *job, size_t count) {
    const size_t corners = job->face_start && count ? job->face_start[count] : 0;
    return count * job->rows->row_size + corners * job->rows->corner_size;
}

static ensue_status fill_rows(void *user, size_t begin, size_t end) {
    const row_job *job = user;
    const column *columns = job->rows->columns.at;
    const size_t column_count = job->rows->columns.count;
    uint8_t *to = job->rows->rows + size_of_rows(job, begin);
    for (size_t row = begin; row < end; row++)
        for (const column *part = columns; part < columns + column_count; part++)
            to = part->is_list
                     ? put_list(job, part, row, to)
                     : put(to, (const uint8_t *)part->data + row * part->size, part->size);
    return ENSUE_OK;
}

// Gives an object's faces the labels that only make sense for the file as a whole.
static ensue_status label_faces(ens_arena *arena, const ens_materials *materials, bool has_pieces,
                                const ens_object *object, ens_mesh *mesh) {
    if (has_pieces && !ens_mesh_find(mesh, "piece")) {
        int32_t *none = (int32_t *)ens_alloc_none(arena, mesh->face_count);
        const ens_attribute piece = {"piece", ENS_ON_FACES, ENS_ROLE_LABEL, 1, .labels = none};
        ENS_TRY(none ? ens_mesh_set(arena, mesh, piece) : ENSUE_NO_MEMORY);
    }
    if (materials->count > 1) {
        int32_t *labels = ens_face_materials(arena, object, mesh, materials);
        const ens_attribute index = {"material_index", ENS_ON_FACES, ENS_ROLE_LABEL, 1,
                                     .labels = labels};
        ENS_TRY(labels ? ens_mesh_set(arena, mesh, index) : ENSUE_NO_MEMORY);
    }
    ENS_TRY(ens_mesh_remove(arena, mesh, ENS_MATERIAL));
    return ens_mesh_remove(arena, mesh, ENS_TANGENT);
}

static ensue_status merge_objects(ens_arena *arena, const ens_snapshot *snapshot,
                                  const ens_materials *materials, ens_mesh *mesh) {
    if (snapshot->count == 0)
        return ens_mesh_create(arena, 0, 0, 0, mesh);
    bool has_pieces = false;
    for (size_t i = 0; i < snapshot->count; i++) {
        const ens_attribute *piece = ens_mesh_find(&snapshot->meshes[i], "piece");
        has_pieces |= piece && piece->domain == ENS_ON_FACES && piece->role == ENS_ROLE_LABEL;
    }
    for (size_t i = 0; i < snapshot->count; i++)
        ENS_TRY(
            label_faces(arena, materials, has_pieces, snapshot->objects[i], &snapshot->meshes[i]));
    *mesh = snapshot->meshes[0];
    return snapshot->count == 1 ? ENSUE_OK
                                : ens_mesh_merge(arena, snapshot->meshes, snapshot->count, mesh);
}

static ensue_status encode_frame(ensue_context *context, ens_arena *arena,
                                 const ens_snapshot *snapshot, void *materials,
                                 ens_chunks *chunks) {
    static const struct {
        const char *name;
        ens_domain domain;
    } elements[] = {{"vertex", ENS_ON_POINTS}, {"face", ENS_ON_FACES}, {"edge", ENS_ON_EDGES}};
    encoder file = {.arena = arena};
    ENS_TRY(merge_objects(arena, snapshot, materials, &file.mesh));
    for (uint32_t face = 0; face < file.mesh.face_count; face++)
        if (ens_face_size(&file.mesh, face) > file.largest_face)
            file.largest_face = ens_face_size(&file.mesh, face);
    ENS_TRY(
        add_line(arena, &file.comments,
                 "ply\nformat binary_little_endian 1.0\ncomment Written by Ensue: metres, Y up"));
    ENS_TRY(add_columns(&file));

    ens_bytes header = file.comments;
    ENS_TRY(ENS_PUSH(arena, *chunks, header));
    for (size_t i = 0; i < ENS_COUNT(elements); i++) {
        const ens_domain domain = elements[i].domain;
        const uint32_t count = ens_domain_size(&file.mesh, domain);
        table *rows = &file.tables[domain];
        if (domain == ENS_ON_EDGES && count == 0)
            continue;
        ENS_TRY(
            add_line(arena, &header, ens_format(arena, "element %s %u", elements[i].name, count)));
        ENS_TRY(ens_bytes_append(arena, &header, rows->header.at, rows->header.count));
        row_job job = {rows, domain == ENS_ON_FACES ? file.mesh.face_start : NULL,
                       file.largest_face};
        const size_t size = size_of_rows(&job, count);
        rows->rows = ENS_NEW_RAW(arena, uint8_t, size);
        if (!rows->rows)
            return ENSUE_NO_MEMORY;
        ENS_TRY(ens_parallel_for(context, count, GRAIN, fill_rows, &job));
        ENS_TRY(ENS_PUSH(arena, *chunks, (ens_bytes){rows->rows, size, size}));
    }
    ENS_TRY(add_line(arena, &header, "end_header"));
    chunks->at[0] = header;
    return ENSUE_OK;
}

ensue_status ens_ply_write(ensue_context *context, const char *path, const ens_scene *scene,
                           const ens_shot *shot) {
    ENS_SCRATCH(scratch);
    ens_materials materials = {0};
    ENS_TRY(ens_scene_materials(&scratch, scene, &materials));
    return ens_write_frames(context, path, scene, shot, encode_frame, &materials);
}
