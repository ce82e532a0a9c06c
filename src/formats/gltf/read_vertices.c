#include "formats/fields.h"
#include "formats/gltf/draco.h"
#include "formats/gltf/vertices.h"
#include <string.h>

enum { MODE_TRIANGLES = 4, MODE_STRIP = 5, MODE_FAN = 6 };
enum { INFLUENCES_A_SET = 4 };

// The vertices of a primitive, and of any that follow it with the same accessors.
typedef struct vertex_batch {
    json_t *attributes, *targets;
    const json_t *draco_ids; // NULL unless it is compressed
    ens_draco_mesh draco;
    uint32_t first, count; // its rows in the table
} vertex_batch;

typedef struct table_reader {
    ens_gltf_reader *reader;
    ens_arena *scratch;
    ens_gltf_vertices *vertices;
    const json_t *notes; // on attributes, by semantic
    ENS_LIST(vertex_batch) batches;
} table_reader;

// Reads one of a batch's attributes, which `array` describes as for ens_gltf_floats.
static ensue_status read_attribute(const table_reader *table, ens_arena *arena,
                                   const vertex_batch *batch, const char *semantic,
                                   ens_gltf_array *array) {
    ens_gltf_reader *reader = table->reader;
    const uint32_t accessor = ens_gltf_as_index(json_object_get(batch->attributes, semantic));
    const uint32_t id = ens_gltf_as_index(json_object_get(batch->draco_ids, semantic));
    if (id == ENS_NONE)
        return ens_gltf_floats(reader, arena, accessor, array);
    for (uint32_t i = 0; i < batch->draco.attribute_count; i++) {
        const ens_draco_attribute *decoded = &batch->draco.attributes[i];
        if (decoded->id != id || !decoded->width ||
            (array->width && decoded->width != array->width))
            continue;
        *array = (ens_gltf_array){batch->draco.vertex_count, decoded->width};
        array->values =
            ens_copy(arena, decoded->values, array->count, array->width * sizeof(float));
        return array->values ? ens_gltf_normalize(reader, accessor, array) : ENSUE_NO_MEMORY;
    }
    return ens_gltf_damaged(reader, "the Draco data of mesh %s lacks its %s", table->vertices->name,
                            semantic);
}

static ensue_status decode_draco(const table_reader *table, const json_t *draco,
                                 vertex_batch *batch) {
    ens_gltf_reader *reader = table->reader;
    ens_gltf_bytes bytes;
    ENS_TRY(ens_gltf_view(reader, ens_gltf_whole(reader, draco, "bufferView", ENS_NONE), &bytes));
    batch->draco_ids = json_object_get(draco, "attributes");
    size_t claimed = 0;
    ensue_status status = ens_draco_measure(bytes.at, bytes.size, &claimed);
    ENS_TRY(ens_gltf_count_unpacked(reader, claimed));
    if (status == ENSUE_OK)
        status = ens_draco_decode(table->scratch, bytes.at, bytes.size, &batch->draco);
    if (status == ENSUE_BAD_INPUT)
        return ens_gltf_damaged(reader, "the Draco data of mesh %s is damaged",
                                table->vertices->name);
    return status;
}

static bool same_json(json_t *a, json_t *b) { return a == b || json_equal(a, b); }

// Makes the last batch the primitive's.
static ensue_status add_batch(table_reader *table, const json_t *primitive) {
    ENS_SCRATCH(scratch);
    ens_gltf_vertices *vertices = table->vertices;
    const json_t *draco = ens_gltf_extension(primitive, "KHR_draco_mesh_compression");
    vertex_batch batch = {.attributes = json_object_get(primitive, "attributes"),
                          .targets = ens_gltf_list(table->reader, primitive, "targets"),
                          .first = vertices->count};
    if (table->batches.count && !draco) {
        const vertex_batch *last = &table->batches.at[table->batches.count - 1];
        if (same_json(last->attributes, batch.attributes) &&
            same_json(last->targets, batch.targets))
            return ENSUE_OK;
    }
    if (draco)
        ENS_TRY(decode_draco(table, draco, &batch));
    ens_gltf_array positions = {.width = 3};
    ENS_TRY(read_attribute(table, &scratch, &batch, "POSITION", &positions));
    batch.count = positions.count;
    if (batch.count > INT32_MAX - vertices->count)
        return ens_gltf_damaged(table->reader, "mesh %s has too many vertices", vertices->name);
    vertices->count += batch.count;
    if (json_array_size(batch.targets) > vertices->morph_count)
        vertices->morph_count = (uint32_t)json_array_size(batch.targets);
    return ENS_PUSH(table->scratch, table->batches, batch);
}

static ensue_status material_label(table_reader *table, const json_t *primitive, uint32_t *label) {
    ens_gltf_reader *reader = table->reader;
    ens_materials *materials = &table->vertices->materials;
    const ens_material *material;
    ENS_TRY(ens_gltf_material(reader, ens_gltf_whole(reader, primitive, "material", ENS_NONE),
                              &material));
    for (*label = 0; *label < materials->count; ++*label)
        if (materials->at[*label] == material)
            return ENSUE_OK;
    return ENS_PUSH(reader->arena, *materials, material);
}

static ensue_status add_triangles(table_reader *table, const json_t *primitive, uint32_t mode) {
    ENS_SCRATCH(scratch);
    ens_gltf_reader *reader = table->reader;
    ens_gltf_vertices *vertices = table->vertices;
    const vertex_batch *batch = &table->batches.at[table->batches.count - 1];
    const uint32_t accessor = ens_gltf_whole(reader, primitive, "indices", ENS_NONE);
    ens_gltf_array list = {.count = batch->count};
    if (batch->draco.indices) {
        list = (ens_gltf_array){batch->draco.index_count, 1, .indices = batch->draco.indices};
        mode = MODE_TRIANGLES;
    } else if (accessor != ENS_NONE) {
        list = (ens_gltf_array){.width = 1};
        ENS_TRY(ens_gltf_indices(reader, &scratch, accessor, &list));
    }
    ENS_TRY(ens_gltf_spend(reader, (size_t)list.count * (mode == MODE_TRIANGLES ? 1 : 3)));
    uint32_t label;
    ENS_TRY(material_label(table, primitive, &label));
    for (uint32_t i = 0; i + 2 < list.count; i += mode == MODE_TRIANGLES ? 3 : 1) {
        const uint32_t flip = mode == MODE_STRIP ? i % 2 : 0;
        uint32_t triangle[3] = {mode == MODE_FAN ? 0 : i, i + 1 + flip, i + 2 - flip};
        for (int k = 0; k < 3 && list.indices; k++)
            triangle[k] = list.indices[triangle[k]];
        // Strips are stitched together by triangles that repeat a vertex.
        if (mode == MODE_STRIP && (triangle[0] == triangle[1] || triangle[1] == triangle[2] ||
                                   triangle[2] == triangle[0]))
            continue;
        for (int k = 0; k < 3; k++) {
            if (triangle[k] >= batch->count)
                return ens_gltf_damaged(reader, "mesh %s refers to vertex %u, but has only %u",
                                        vertices->name, triangle[k], batch->count);
            ENS_TRY(ENS_PUSH(table->scratch, vertices->corners, batch->first + triangle[k]));
        }
        ENS_TRY(ENS_PUSH(table->scratch, vertices->face_materials, label));
    }
    return ENSUE_OK;
}

static ensue_status read_primitives(table_reader *table, const json_t *primitives) {
    ens_gltf_reader *reader = table->reader;
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        const json_t *primitive = json_array_get(primitives, i);
        const uint32_t mode = ens_gltf_whole(reader, primitive, "mode", MODE_TRIANGLES);
        if (mode > MODE_FAN)
            return ens_gltf_damaged(reader, "mesh %s has the unknown mode %u",
                                    table->vertices->name, mode);
        if (mode < MODE_TRIANGLES) {
            ens_warn(reader->context, "%s: its points and lines are left out; only faces are read",
                     reader->path);
        } else if (!json_object_get(json_object_get(primitive, "attributes"), "POSITION")) {
            ens_warn(reader->context, "%s: a part of mesh %s has no positions, so it is left out",
                     reader->path, table->vertices->name);
        } else {
            ENS_TRY(add_batch(table, primitive));
            ENS_TRY(add_triangles(table, primitive, mode));
        }
    }
    return ENSUE_OK;
}

// A NaN position is an error. Elsewhere, as in the tangents of degenerate faces, it is common.
static ensue_status screen_values(const table_reader *table, const char *semantic,
                                  const uint32_t *rows, ens_gltf_array *array) {
    ens_gltf_reader *reader = table->reader;
    bool repaired = false;
    for (size_t i = 0; i < (size_t)array->count * array->width; i++) {
        if (isfinite(array->values[i]))
            continue;
        if (strcmp(semantic, "POSITION") == 0)
            return ens_fail(reader->context, ENSUE_BAD_INPUT,
                            "%s: mesh %s has a NaN or infinite position at vertex %zu; delete or "
                            "move that vertex and export the file again",
                            reader->path, table->vertices->name,
                            rows ? rows[i / array->width] : i / array->width);
        array->values[i] = 0;
        repaired = true;
    }
    if (repaired)
        ens_warn(reader->context, "%s: NaN or infinite values in the %s of mesh %s were made 0",
                 reader->path, semantic, table->vertices->name);
    return ENSUE_OK;
}

static ensue_status read_offsets(const table_reader *table, const char *semantic, uint32_t morph,
                                 const ens_attribute *attribute, ens_offsets *offsets) {
    ENS_SCRATCH(scratch);
    ens_gltf_reader *reader = table->reader;
    ens_indices rows = {0};
    ENS_LIST(float) values = {0};
    for (size_t i = 0; i < table->batches.count; i++) {
        const vertex_batch *batch = &table->batches.at[i];
        const json_t *accessor = json_object_get(json_array_get(batch->targets, morph), semantic);
        if (!accessor || !batch->count)
            continue;
        ens_gltf_array array = {.count = batch->count};
        const uint32_t *stored;
        ENS_TRY(
            ens_gltf_sparse_floats(reader, &scratch, ens_gltf_as_index(accessor), &array, &stored));
        ENS_TRY(screen_values(table, semantic, stored, &array));
        for (uint32_t row = 0; row < array.count; row++) {
            const float *offset = array.values + (size_t)row * array.width;
            bool moves = false;
            for (uint32_t k = 0; k < array.width; k++)
                moves |= offset[k] != 0;
            if (!moves)
                continue;
            ENS_TRY(ENS_PUSH(&scratch, rows, batch->first + (stored ? stored[row] : row)));
            for (uint32_t k = 0; k < attribute->width; k++) {
                const float sign = attribute->role == ENS_ROLE_UV && k == 1 ? -1 : 1;
                ENS_TRY(ENS_PUSH(&scratch, values, k < array.width ? sign * offset[k] : 0));
            }
        }
    }
    if (rows.count)
        *offsets = (ens_offsets){(uint32_t)rows.count,
                                 ens_copy(reader->arena, rows.at, rows.count, sizeof *rows.at),
                                 ens_copy(reader->arena, values.at, values.count, sizeof(float))};
    return ens_arena_status(reader->arena);
}

static ensue_status read_morphs(const table_reader *table, const char *semantic,
                                ens_gltf_column *column) {
    const uint32_t morph_count = table->vertices->morph_count;
    if (!morph_count || column->attribute.role == ENS_ROLE_LABEL)
        return ENSUE_OK;
    ENS_TRY(ens_gltf_spend(
        table->reader, morph_count * (sizeof(ens_offsets) / sizeof(float) + table->batches.count)));
    ens_offsets *offsets = ENS_NEW(table->reader->arena, ens_offsets, morph_count);
    if (!offsets)
        return ENSUE_NO_MEMORY;
    for (uint32_t morph = 0; morph < morph_count; morph++) {
        ENS_TRY(read_offsets(table, semantic, morph, &column->attribute, &offsets[morph]));
        if (offsets[morph].count)
            column->offsets = offsets;
    }
    return ENSUE_OK;
}

// Fills a column whose role is set, and its width too if that is fixed. Primitives that lack the
// attribute get white or zeros.
static ensue_status read_column(const table_reader *table, const char *semantic,
                                ens_gltf_column *column) {
    ens_attribute *attribute = &column->attribute;
    const bool is_color = attribute->role == ENS_ROLE_COLOR;
    for (size_t i = 0; i < table->batches.count; i++) {
        ENS_SCRATCH(scratch);
        const vertex_batch *batch = &table->batches.at[i];
        if (!json_object_get(batch->attributes, semantic))
            continue;
        ens_gltf_array array = {batch->count, is_color ? 0 : attribute->width};
        ENS_TRY(read_attribute(table, &scratch, batch, semantic, &array));
        ENS_TRY(screen_values(table, semantic, NULL, &array));
        if (!attribute->width)
            attribute->width = array.width;
        const size_t width = attribute->width, total = table->vertices->count * width;
        if (!attribute->values) {
            const size_t elsewhere = total - batch->count * width; // may be backed by nothing
            ENS_TRY(ens_gltf_spend(table->reader, elsewhere + table->batches.count));
            attribute->values = ENS_NEW(table->scratch, float, total);
            if (!attribute->values)
                return ENSUE_NO_MEMORY;
            for (size_t k = 0; is_color && k < total; k++)
                attribute->values[k] = 1;
        }
        for (size_t row = 0; row < batch->count; row++) {
            float *to = attribute->values + (batch->first + row) * width;
            for (size_t k = 0; k < width && k < array.width; k++)
                to[k] = array.values[row * array.width + k];
            if (attribute->role == ENS_ROLE_UV)
                to[1] = 1 - to[1];
        }
    }
    return read_morphs(table, semantic, column);
}

static bool is_sharpness(const char *name) {
    return strcmp(name, ENS_CREASE) == 0 || strcmp(name, ENS_CORNER) == 0;
}

static ensue_status add_column(table_reader *table, const char *semantic) {
    ens_gltf_reader *reader = table->reader;
    const json_t *notes = json_object_get(table->notes, semantic);
    ens_gltf_column column = {.domain_is_known = notes != NULL};
    ens_attribute *attribute = &column.attribute;
    ENS_TRY(ens_gltf_attribute_for(reader->arena, semantic, attribute));
    if (notes) {
        attribute->name =
            ens_format(reader->arena, "%s", ens_gltf_text(reader, notes, "name", attribute->name));
        attribute->domain = ens_gltf_choice(reader, notes, "domain", ens_gltf_domains);
        attribute->role = ens_gltf_choice(reader, notes, "role", ens_role_words);
    }
    if (!attribute->name)
        return ENSUE_NO_MEMORY;
    attribute->width = ens_role_width(attribute->role);
    ENS_TRY(read_column(table, semantic, &column));
    // The names that Ensue gives a meaning are not free for a custom attribute.
    if (!ens_field_is_well_formed(attribute) || (!notes && is_sharpness(attribute->name)))
        attribute->name = ens_format(reader->arena, "custom_%s", attribute->name);
    ENS_TRY(ens_arena_status(reader->arena));
    return ENS_PUSH(table->scratch, table->vertices->columns, column);
}

static size_t batches_with(const table_reader *table, const char *semantic) {
    size_t count = 0;
    for (size_t i = 0; i < table->batches.count; i++)
        count += json_object_get(table->batches.at[i].attributes, semantic) != NULL;
    return count;
}

static ensue_status read_columns(table_reader *table) {
    json_t *semantics = json_object();
    ENS_TRY(ens_json_keep(table->scratch, semantics));
    for (size_t i = 0; i < table->batches.count; i++)
        if (json_object_update(semantics, table->batches.at[i].attributes))
            return ENSUE_NO_MEMORY;
    if (json_object_size(semantics) > ENS_MOST_ATTRIBUTES)
        return ens_fail(table->reader->context, ENSUE_BAD_INPUT,
                        "%s: mesh %s has over %d attributes; export it with fewer",
                        table->reader->path, table->vertices->name, ENS_MOST_ATTRIBUTES);
    // Viewers work out missing tangents for a whole primitive, but could not for part of one.
    if (batches_with(table, "TANGENT") < table->batches.count)
        json_object_del(semantics, "TANGENT");
    const char *semantic;
    json_t *accessor;
    json_object_foreach(semantics, semantic, accessor) {
        json_t *json;
        ENS_TRY(ens_gltf_item(table->reader, "accessors", ens_gltf_as_index(accessor), &json));
        if (semantic[0] == '_' &&
            ens_glob_match("MAT?", ens_gltf_text(table->reader, json, "type", "")))
            ens_warn(table->reader->context,
                     "%s: the attribute %s holds matrices, so it is left out", table->reader->path,
                     semantic);
        else if (strcmp(semantic, "POSITION") != 0 && !ens_glob_match("JOINTS_*", semantic) &&
                 !ens_glob_match("WEIGHTS_*", semantic))
            ENS_TRY(add_column(table, semantic));
    }
    table->vertices->positions.attribute.width = 3;
    return read_column(table, "POSITION", &table->vertices->positions);
}

static ensue_status read_weights(const table_reader *table) {
    ENS_SCRATCH(scratch);
    ens_gltf_vertices *vertices = table->vertices;
    ENS_LIST(ens_gltf_column) columns = {0}; // each set's joints, then its weights
    for (;;) {
        const char *semantic = ens_format(
            &scratch, columns.count % 2 ? "WEIGHTS_%zu" : "JOINTS_%zu", columns.count / 2);
        if (!semantic)
            return ENSUE_NO_MEMORY;
        if (!batches_with(table, semantic))
            break;
        ens_gltf_column column = {.attribute.width = INFLUENCES_A_SET};
        ENS_TRY(read_column(table, semantic, &column));
        ENS_TRY(ENS_PUSH(&scratch, columns, column));
    }
    const size_t width = columns.count / 2 * INFLUENCES_A_SET, total = vertices->count * width;
    if (!width)
        return ENSUE_OK;
    uint32_t *joints = ENS_NEW_RAW(&scratch, uint32_t, total);
    float *weights = ENS_NEW_RAW(&scratch, float, total);
    if (!joints || !weights)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < total; i++) {
        const ens_gltf_column *set = &columns.at[i % width / INFLUENCES_A_SET * 2];
        const size_t at = i / width * INFLUENCES_A_SET + i % INFLUENCES_A_SET;
        const float joint = set[0].attribute.values[at];
        joints[i] = joint >= 0 && joint <= UINT16_MAX ? (uint32_t)joint : ENS_NONE;
        weights[i] = set[1].attribute.values[at];
    }
    return ens_skin_set_weights(table->scratch, vertices->count, (uint32_t)width, joints, weights,
                                &vertices->weights);
}

ensue_status ens_gltf_read_vertices(ens_gltf_reader *reader, ens_arena *scratch, const json_t *mesh,
                                    ens_gltf_vertices *vertices) {
    table_reader table = {reader, scratch, vertices,
                          json_object_get(ens_gltf_notes(reader, mesh), "attributes")};
    ENS_TRY(read_primitives(&table, ens_gltf_list(reader, mesh, "primitives")));
    if (!vertices->corners.count)
        return ENSUE_OK;
    ENS_TRY(read_columns(&table));
    return read_weights(&table);
}
