// A frame is planned as blocks of lines, which are then spelt out on the pool.
#include "formats/obj/obj.h"

#include "base/decimal.h"
#include "base/pool.h"
#include "formats/fields.h"
#include "formats/frames.h"
#include "formats/obj/mtl.h"
#include "formats/text/lines.h"
#include "geometry/normals.h"
#include "geometry/wedges.h"
#include <string.h>

enum { BLOCK_LINES = 8192, LONGEST_INDEX = 12 };

typedef struct writer {
    ens_arena *arena;
    const char *path;
    ens_materials materials; // the scene's; the default one follows them in the MTL file
    const char *mtl_name;    // NULL until that file is written
    ens_names material_names;
} writer;

// An object's `v`, `vt` or `vn` lines, or a field's.
typedef struct vertex_lines {
    const char *keyword;
    const float *values; // NULL if there are none
    uint32_t width, count;
    const uint32_t *picks;     // each line's element; NULL for its own
    const uint32_t *of_corner; // each corner's line
    const float *colors;       // four a point, or NULL
    size_t first;              // the file's number for the first line
    bool are_labels;
} vertex_lines;

typedef struct object_lines {
    ens_arena arena; // for the task that prepares it
    const ens_object *object;
    ens_mesh mesh;
    vertex_lines points, uvs, normals;
    const int32_t *materials; // each face's, or NULL
} object_lines;

typedef struct block {
    const object_lines *object;
    const vertex_lines *vertices; // NULL for faces
    uint32_t begin, end;
    size_t chunk;
} block;

typedef struct frame {
    const writer *file;
    object_lines *objects;
    size_t object_count;
    bool has_normals;
    ENS_LIST(block) blocks;
    ens_chunks *chunks;
} frame;

// Corners that share a point and a value share a line, so that other programs see the UV islands.
static ensue_status index_attribute(object_lines *object, const char *name, vertex_lines *lines) {
    const ens_mesh *mesh = &object->mesh;
    const ens_attribute *attribute = ens_mesh_find(mesh, name);
    if (!attribute || attribute->width != lines->width || attribute->domain == ENS_ON_EDGES)
        return ENSUE_OK;
    lines->values = attribute->values;
    lines->count = ens_domain_size(mesh, attribute->domain);
    if (attribute->domain != ENS_ON_CORNERS) {
        lines->of_corner = attribute->domain == ENS_ON_POINTS
                               ? mesh->corner_point
                               : ens_corner_faces(&object->arena, mesh);
        return ens_arena_status(&object->arena);
    }
    ens_wedges wedges;
    ENS_TRY(ens_wedges_find(&object->arena, mesh, attribute->values, lines->width * sizeof(float),
                            &wedges));
    lines->count = wedges.count;
    lines->picks = wedges.first_corner;
    lines->of_corner = wedges.of_corner;
    return ENSUE_OK;
}

static ensue_status prepare_objects(void *user, size_t begin, size_t end) {
    const frame *job = user;
    for (object_lines *object = job->objects + begin; object < job->objects + end; object++) {
        ens_mesh *mesh = &object->mesh;
        object->points = (vertex_lines){"v", (const float *)mesh->points, 3, mesh->point_count,
                                        .of_corner = mesh->corner_point};
        object->uvs = (vertex_lines){"vt", .width = 2};
        object->normals = (vertex_lines){"vn", .width = 3};
        // The file is marked as smooth, which would round off an object with no normals.
        if (job->has_normals && !ens_mesh_find(mesh, ENS_NORMAL))
            ENS_TRY(ens_mesh_compute_normals(&object->arena, mesh, ENS_CREASE_ANGLE));
        ENS_TRY(index_attribute(object, ENS_UV, &object->uvs));
        ENS_TRY(index_attribute(object, ENS_NORMAL, &object->normals));
        const ens_attribute *color = ens_mesh_find(mesh, ENS_COLOR);
        if (color)
            object->points.colors = ens_point_colors_srgb(&object->arena, mesh, color);
        if (job->file->mtl_name)
            object->materials =
                ens_face_materials(&object->arena, object->object, mesh, &job->file->materials);
        ENS_TRY(ens_arena_status(&object->arena));
    }
    return ENSUE_OK;
}

// The material to switch to before a face; NULL if it stays.
static const char *material_change(const frame *job, const object_lines *object, uint32_t face) {
    const int32_t *materials = object->materials;
    if (!materials || (face > 0 && materials[face] == materials[face - 1]))
        return NULL;
    return job->file->material_names.at[materials[face]];
}

static char *put_floats(char *to, const float *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        *to++ = ' ';
        to = ens_put_float(to, values[i]);
    }
    return to;
}

static char *put_labels(char *to, const int32_t *labels, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        *to++ = ' ';
        to = ens_put_integer(to, labels[i]);
    }
    return to;
}

static char *put_vertices(const block *lines, char *to) {
    const vertex_lines *vertices = lines->vertices;
    for (size_t line = lines->begin; line < lines->end; line++) {
        const size_t element = vertices->picks ? vertices->picks[line] : line;
        to = stpcpy(to, vertices->keyword);
        const void *values = vertices->values + element * vertices->width;
        to = vertices->are_labels ? put_labels(to, values, vertices->width)
                                  : put_floats(to, values, vertices->width);
        if (vertices->colors)
            to = put_floats(to, vertices->colors + element * 4, 3);
        *to++ = '\n';
    }
    return to;
}

static char *put_index(char *to, char before, const vertex_lines *lines, uint32_t corner) {
    *to++ = before;
    return lines->values ? ens_put_integer(to, (int64_t)(lines->first + lines->of_corner[corner]))
                         : to;
}

static char *put_faces(const frame *job, const block *lines, char *to) {
    const object_lines *object = lines->object;
    const uint32_t *start = object->mesh.face_start;
    for (uint32_t face = lines->begin; face < lines->end; face++) {
        const char *material = material_change(job, object, face);
        if (material)
            to = stpcpy(stpcpy(stpcpy(to, "usemtl "), material), "\n");
        *to++ = 'f';
        for (uint32_t corner = start[face]; corner < start[face + 1]; corner++) {
            to = put_index(to, ' ', &object->points, corner);
            if (object->uvs.values || object->normals.values)
                to = put_index(to, '/', &object->uvs, corner);
            if (object->normals.values)
                to = put_index(to, '/', &object->normals, corner);
        }
        *to++ = '\n';
    }
    return to;
}

static ensue_status put_blocks(void *user, size_t begin, size_t end) {
    const frame *job = user;
    for (const block *lines = job->blocks.at + begin; lines < job->blocks.at + end; lines++) {
        ens_bytes *chunk = &job->chunks->at[lines->chunk];
        char *text = (char *)chunk->at;
        chunk->count =
            (lines->vertices ? put_vertices(lines, text) : put_faces(job, lines, text)) - text;
    }
    return ENSUE_OK;
}

// The most that a block's text can take.
static size_t room_for(const frame *job, const block *lines) {
    const size_t count = lines->end - lines->begin;
    if (lines->vertices) {
        const size_t numbers = lines->vertices->width + (lines->vertices->colors ? 3 : 0);
        return count * (sizeof "vn\n" + numbers * (1 + ENS_LONGEST_FLOAT)) + ENS_LONGEST_INTEGER;
    }
    const uint32_t *start = lines->object->mesh.face_start;
    const size_t corners = start[lines->end] - start[lines->begin];
    size_t room = count * sizeof "f\n" + corners * 3 * (1 + LONGEST_INDEX) + ENS_LONGEST_INTEGER;
    for (uint32_t face = lines->begin; face < lines->end; face++) {
        const char *material = material_change(job, lines->object, face);
        room += material ? sizeof "usemtl \n" + strlen(material) : 0;
    }
    return room;
}

static ensue_status add_blocks(ens_arena *arena, frame *job, const object_lines *object,
                               const vertex_lines *vertices) {
    const uint32_t count = vertices ? vertices->count : object->mesh.face_count;
    for (uint32_t begin = 0; begin < count; begin += BLOCK_LINES) {
        const block lines = {object, vertices, begin,
                             count - begin > BLOCK_LINES ? begin + BLOCK_LINES : count,
                             job->chunks->count};
        const ens_bytes chunk = {ENS_NEW_RAW(arena, uint8_t, room_for(job, &lines))};
        ENS_TRY(chunk.at ? ENS_PUSH(arena, *job->chunks, chunk) : ENSUE_NO_MEMORY);
        ENS_TRY(ENS_PUSH(arena, job->blocks, lines));
    }
    return ENSUE_OK;
}

static ensue_status add_line(ens_arena *arena, frame *job, const char *keyword, const char *rest) {
    char *line = rest ? ens_format(arena, "%s %s\n", keyword, rest) : NULL;
    return line ? ENS_PUSH(arena, *job->chunks, (ens_bytes){(uint8_t *)line, strlen(line)})
                : ENSUE_NO_MEMORY;
}

static ensue_status add_fields(ens_arena *arena, frame *job, const object_lines *object) {
    static const char *const keywords[] = ENS_OBJ_FIELD_KEYWORDS;
    for (uint32_t i = 0; i < object->mesh.attribute_count; i++) {
        const ens_attribute *field = &object->mesh.attributes[i];
        const bool has_own_lines =
            !strcmp(field->name, ENS_UV) || !strcmp(field->name, ENS_COLOR) ||
            !strcmp(field->name, ENS_NORMAL) || !strcmp(field->name, ENS_MATERIAL);
        if (has_own_lines || field->role == ENS_ROLE_TANGENT || !keywords[field->domain])
            continue;
        const char *name = ens_name_for_word(arena, field->name);
        vertex_lines *lines = ENS_NEW(arena, vertex_lines, 1);
        if (!name || !lines)
            return ENSUE_NO_MEMORY;
        *lines = (vertex_lines){ENS_OBJ_VALUES_KEYWORD, field->values, field->width,
                                ens_domain_size(&object->mesh, field->domain),
                                .are_labels = field->role == ENS_ROLE_LABEL};
        ENS_TRY(
            add_line(arena, job, keywords[field->domain], ens_field_declare(arena, field, name)));
        ENS_TRY(add_blocks(arena, job, object, lines));
    }
    return ENSUE_OK;
}

static ensue_status plan_blocks(ens_arena *arena, frame *job) {
    ENS_TRY(add_line(arena, job, ENS_OBJ_SIGNATURE ":", "metres, Y up"));
    if (job->file->mtl_name)
        ENS_TRY(add_line(arena, job, "mtllib", job->file->mtl_name));
    size_t next_number[3] = {1, 1, 1};
    for (object_lines *object = job->objects; object < job->objects + job->object_count; object++) {
        ENS_TRY(add_line(arena, job, "o", ens_name_for_line(arena, object->object->name)));
        vertex_lines *kinds[] = {&object->points, &object->uvs, &object->normals};
        for (size_t i = 0; i < ENS_COUNT(kinds); i++) {
            kinds[i]->first = next_number[i];
            next_number[i] += kinds[i]->count;
            ENS_TRY(add_blocks(arena, job, object, kinds[i]));
        }
        if (job->has_normals)
            ENS_TRY(add_line(arena, job, "s", "1"));
        ENS_TRY(add_blocks(arena, job, object, NULL));
        ENS_TRY(add_fields(arena, job, object));
    }
    return ENSUE_OK;
}

static ensue_status write_materials(ensue_context *context, writer *file) {
    ENS_SCRATCH(scratch);
    const ens_material plain = ens_material_default("default");
    ens_materials all = {0};
    for (size_t i = 0; i < file->materials.count; i++)
        ENS_TRY(ENS_PUSH(&scratch, all, file->materials.at[i]));
    ENS_TRY(ENS_PUSH(&scratch, all, &plain));
    return ens_mtl_write(context, file->arena, file->path, &all, &file->mtl_name,
                         &file->material_names);
}

static ensue_status encode_frame(ensue_context *context, ens_arena *arena,
                                 const ens_snapshot *snapshot, void *user, ens_chunks *chunks) {
    writer *file = user;
    // Not before now, so that a scene which cannot be posed leaves earlier output alone.
    if (file->materials.count && !file->mtl_name)
        ENS_TRY(write_materials(context, file));
    frame job = {file, ENS_NEW(arena, object_lines, snapshot->count), snapshot->count,
                 .chunks = chunks};
    if (!job.objects)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < snapshot->count; i++) {
        job.objects[i] =
            (object_lines){.object = snapshot->objects[i], .mesh = snapshot->meshes[i]};
        job.has_normals |= ens_mesh_find(&snapshot->meshes[i], ENS_NORMAL) != NULL;
    }
    const ensue_status prepared =
        ens_parallel_for(context, job.object_count, 1, prepare_objects, &job);
    for (size_t i = 0; i < job.object_count; i++)
        ens_arena_adopt(arena, &job.objects[i].arena);
    ENS_TRY(prepared);
    ENS_TRY(plan_blocks(arena, &job));
    return ens_parallel_for(context, job.blocks.count, 1, put_blocks, &job);
}

ensue_status ens_obj_write(ensue_context *context, const char *path, const ens_scene *scene,
                           const ens_shot *shot) {
    ENS_SCRATCH(scratch);
    writer file = {&scratch, path};
    ENS_TRY(ens_scene_materials(&scratch, scene, &file.materials));
    return ens_write_frames(context, path, scene, shot, encode_frame, &file);
}
