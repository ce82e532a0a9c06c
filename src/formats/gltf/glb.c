#include "base/decimal.h"
#include "formats/gltf/writer.h"
#include "formats/system/file.h"
#include <string.h>

bool ens_glb_note(ens_glb_writer *writer, ensue_status status) {
    if (writer->status == ENSUE_OK)
        writer->status = status;
    return writer->status == ENSUE_OK;
}

void ens_glb_put(ens_glb_writer *writer, json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) != 0)
        ens_glb_note(writer, ENSUE_NO_MEMORY);
}

uint32_t ens_glb_append(ens_glb_writer *writer, json_t *object, const char *key, json_t *value) {
    if (!json_object_get(object, key))
        ens_glb_put(writer, object, key, json_array());
    json_t *list = json_object_get(object, key);
    if (json_array_append_new(list, value) != 0)
        ens_glb_note(writer, ENSUE_NO_MEMORY);
    return (uint32_t)json_array_size(list) - 1;
}

json_t *ens_glb_member(ens_glb_writer *writer, json_t *object, const char *key) {
    if (!json_object_get(object, key))
        ens_glb_put(writer, object, key, json_object());
    return json_object_get(object, key);
}

json_t *ens_glb_notes(ens_glb_writer *writer, json_t *object) {
    return ens_glb_member(writer, ens_glb_member(writer, object, "extras"), "ensue");
}

static void list_once(ens_glb_writer *writer, const char *list, const char *name) {
    const json_t *listed = json_object_get(writer->root, list);
    for (size_t i = 0; i < json_array_size(listed); i++)
        if (strcmp(json_string_value(json_array_get(listed, i)), name) == 0)
            return;
    ens_glb_append(writer, writer->root, list, json_string(name));
}

json_t *ens_glb_extension(ens_glb_writer *writer, json_t *object, const char *name) {
    list_once(writer, "extensionsUsed", name);
    return ens_glb_member(writer, ens_glb_member(writer, object, "extensions"), name);
}

void ens_glb_require(ens_glb_writer *writer, const char *name) {
    list_once(writer, "extensionsUsed", name);
    list_once(writer, "extensionsRequired", name);
}

json_t *ens_glb_item(const ens_glb_writer *writer, const char *list, uint32_t index) {
    return json_array_get(json_object_get(writer->root, list), index);
}

json_t *ens_glb_add(ens_glb_writer *writer, const char *list, uint32_t *index) {
    *index = ens_glb_append(writer, writer->root, list, json_object());
    return ens_glb_item(writer, list, *index);
}

uint32_t ens_glb_add_node(ens_glb_writer *writer, const char *name, uint32_t parent) {
    uint32_t node;
    ens_glb_put(writer, ens_glb_add(writer, "nodes", &node), "name", ens_json_text(name));
    ens_glb_note(writer, ENS_PUSH(writer->arena, writer->parents, parent));
    return node;
}

json_t *ens_glb_number(double value) {
    // By way of its shortest spelling, so that 0.8 is not written as 0.800000011920929.
    char text[ENS_LONGEST_FLOAT + 1];
    *ens_put_float(text, isfinite((float)value) ? (float)value : 0) = 0;
    ens_read_number(text, &value);
    return json_real(value);
}

json_t *ens_glb_numbers(const float *values, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        ens_json_append(&list, ens_glb_number(values[i]));
    return list;
}

uint32_t ens_glb_find(const ens_glb_cache *cache, const void *source) {
    for (size_t i = 0; i < cache->count; i++)
        if (cache->at[i].source == source)
            return cache->at[i].index;
    return ENS_NONE;
}

void ens_glb_remember(ens_glb_writer *writer, ens_glb_cache *cache, const void *source,
                      uint32_t index) {
    ens_glb_note(writer, ENS_PUSH(writer->arena, *cache, (ens_glb_written){source, index}));
}

ensue_status ens_glb_begin(ens_glb_writer *writer) {
    writer->root = json_pack("{s:{s:s, s:s+}, s:i, s:[{}]}", "asset", "version", "2.0", "generator",
                             ENS_GLTF_GENERATOR, ensue_version(), "scene", 0, "scenes");
    ENS_TRY(ens_json_keep(writer->arena, writer->root));
    json_t *notes = ens_glb_notes(writer, json_object_get(writer->root, "asset"));
    ens_glb_put(writer, notes, "fps", json_real(writer->shot->fps));
    if (writer->delay > 0)
        ens_glb_put(writer, notes, "delay", json_real(writer->delay));
    return writer->status;
}

static void link_nodes(ens_glb_writer *writer) {
    for (uint32_t node = 0; node < writer->parents.count; node++) {
        const uint32_t parent = writer->parents.at[node];
        if (parent == ENS_NONE)
            ens_glb_append(writer, ens_glb_item(writer, "scenes", 0), "nodes", json_integer(node));
        else
            ens_glb_append(writer, ens_glb_item(writer, "nodes", parent), "children",
                           json_integer(node));
    }
}

typedef struct json_sink {
    ens_arena *arena;
    ens_bytes text;
} json_sink;

static int append_json(const char *text, size_t size, void *user) {
    json_sink *sink = user;
    return ens_bytes_append(sink->arena, &sink->text, text, size) == ENSUE_OK ? 0 : -1;
}

static size_t padded(size_t size) { return (size + 3) / 4 * 4; }

static void write_chunk(FILE *stream, uint32_t type, const void *bytes, size_t size, int padding) {
    const uint32_t header[] = {(uint32_t)padded(size), type};
    fwrite(header, sizeof header, 1, stream);
    fwrite(bytes, 1, size, stream);
    for (size_t i = size; i < padded(size); i++)
        fputc(padding, stream);
}

ensue_status ens_glb_save(ens_glb_writer *writer) {
    const ens_bytes *binary = &writer->binary;
    link_nodes(writer);
    if (binary->count)
        ens_glb_append(writer, writer->root, "buffers",
                       json_pack("{s:I}", "byteLength", (json_int_t)binary->count));
    ENS_TRY(writer->status);
    // Jansson overlooks some failed writes, but the arena remembers them.
    json_sink json = {writer->arena};
    if (json_dump_callback(writer->root, append_json, &json,
                           JSON_COMPACT | JSON_REAL_PRECISION(15)) != 0)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_arena_status(writer->arena));
    const size_t size = ENS_GLB_HEADER_SIZE + ENS_GLB_CHUNK_HEADER_SIZE + padded(json.text.count) +
                        (binary->count ? ENS_GLB_CHUNK_HEADER_SIZE + padded(binary->count) : 0);
    ENS_TRY(ens_glb_check_size(writer, size));
    const size_t megabyte = 1000000, heavy_size = 250 * megabyte;
    if (size > heavy_size)
        ens_warn(writer->context,
                 "%s takes %zu MB, which viewers may not play; write fewer --frames, a lighter "
                 "mesh or a .ply sequence",
                 writer->path, size / megabyte);

    ens_output *output;
    ENS_TRY(ens_output_open(writer->context, writer->arena, writer->path, &output));
    const uint32_t header[] = {ENS_GLB_MAGIC, 2, (uint32_t)size};
    fwrite(header, sizeof header, 1, output->stream);
    write_chunk(output->stream, ENS_GLB_JSON, json.text.at, json.text.count, ' ');
    if (binary->count)
        write_chunk(output->stream, ENS_GLB_BINARY, binary->at, binary->count, 0);
    return ens_output_commit(writer->context, output);
}

ensue_status ens_glb_check_size(const ens_glb_writer *writer, size_t size) {
    if (size <= UINT32_MAX)
        return ENSUE_OK;
    return ens_fail(writer->context, ENSUE_FAILED,
                    "%s: the shot needs more than the 4 GB that a .glb can hold; write fewer "
                    "--frames, or a sequence such as name.####.ply",
                    writer->path);
}
