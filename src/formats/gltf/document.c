#include "formats/gltf/reader.h"
#include "formats/system/file.h"
#include "formats/text/json_text.h"
#include <float.h>
#include <string.h>

void ens_gltf_set_damage(const ens_gltf_reader *reader, const char *cause) {
    // A malformed value was replaced by its default, so it is the likelier cause.
    if (reader->malformed)
        cause = ens_format(reader->scratch, "a \"%s\" has a value that glTF does not allow",
                           reader->malformed);
    ens_set_message(reader->context, "%s: %s; export the file again", reader->path,
                    cause ? cause : "it is damaged");
}

ensue_status ens_gltf_spend(ens_gltf_reader *reader, size_t values) {
    enum { FREE_VALUES = 1 << 25, MOST_VALUES_A_BYTE = 32 };
    reader->values_made += values;
    if (reader->values_made > FREE_VALUES + reader->bytes_held * MOST_VALUES_A_BYTE)
        return ens_gltf_damaged(reader, "it uses the same data too many times");
    return ENSUE_OK;
}

// Whether a member is there and `usable`. Some exporters write null for what is absent.
static bool accept(ens_gltf_reader *reader, const json_t *value, bool usable, const char *key) {
    if (value && !json_is_null(value) && !usable && !reader->malformed)
        reader->malformed = key;
    return usable;
}

static bool is_float(const json_t *value) {
    return json_is_number(value) && fabs(json_number_value(value)) <= FLT_MAX;
}

json_t *ens_gltf_list(ens_gltf_reader *reader, const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return accept(reader, value, json_is_array(value), key) ? value : NULL;
}

const char *ens_gltf_text(ens_gltf_reader *reader, const json_t *object, const char *key,
                          const char *fallback) {
    const json_t *value = json_object_get(object, key);
    return accept(reader, value, json_is_string(value), key) ? json_string_value(value) : fallback;
}

double ens_gltf_number(ens_gltf_reader *reader, const json_t *object, const char *key,
                       double fallback) {
    const json_t *value = json_object_get(object, key);
    return accept(reader, value, is_float(value), key) ? json_number_value(value) : fallback;
}

uint32_t ens_gltf_whole(ens_gltf_reader *reader, const json_t *object, const char *key,
                        uint32_t fallback) {
    const json_t *value = json_object_get(object, key);
    const uint32_t whole = ens_gltf_as_index(value);
    return accept(reader, value, whole != ENS_NONE, key) ? whole : fallback;
}

bool ens_gltf_flag(ens_gltf_reader *reader, const json_t *object, const char *key, bool fallback) {
    const json_t *value = json_object_get(object, key);
    return accept(reader, value, json_is_boolean(value), key) ? json_is_true(value) : fallback;
}

double ens_gltf_weight(ens_gltf_reader *reader, const json_t *object, uint32_t morph) {
    const json_t *value = json_array_get(ens_gltf_list(reader, object, "weights"), morph);
    return accept(reader, value, is_float(value), "weights") ? json_number_value(value) : 0;
}

int ens_gltf_choice(ens_gltf_reader *reader, const json_t *object, const char *key,
                    const char *const *words) {
    const char *text = ens_gltf_text(reader, object, key, words[0]);
    for (int i = 0; words[i]; i++)
        if (strcmp(words[i], text) == 0)
            return i;
    accept(reader, json_object_get(object, key), false, key);
    return 0;
}

void ens_gltf_numbers(ens_gltf_reader *reader, const json_t *object, const char *key, size_t count,
                      double *values) {
    const json_t *list = json_object_get(object, key);
    bool usable = json_is_array(list) && json_array_size(list) == count;
    for (size_t i = 0; usable && i < count; i++)
        usable = is_float(json_array_get(list, i));
    if (accept(reader, list, usable, key))
        for (size_t i = 0; i < count; i++)
            values[i] = json_number_value(json_array_get(list, i));
}

json_t *ens_gltf_extension(const json_t *object, const char *name) {
    return json_object_get(json_object_get(object, "extensions"), name);
}

json_t *ens_gltf_notes(const ens_gltf_reader *reader, const json_t *object) {
    return reader->is_ours ? json_object_get(json_object_get(object, "extras"), "ensue") : NULL;
}

ensue_status ens_gltf_item(ens_gltf_reader *reader, const char *list, uint32_t index,
                           json_t **item) {
    *item = json_array_get(json_object_get(reader->root, list), index);
    if (json_is_object(*item))
        return ENSUE_OK;
    if (index == ENS_NONE)
        return ens_gltf_damaged(reader, "a reference to one of its %s is missing", list);
    return ens_gltf_damaged(reader, "it refers to %s[%u], which it does not have", list, index);
}

const char *ens_gltf_name(ens_gltf_reader *reader, const json_t *item, const char *kind,
                          uint32_t index) {
    const char *name = ens_gltf_text(reader, item, "name", "");
    return *name ? ens_format(reader->arena, "%s", name)
                 : ens_format(reader->arena, "%s%u", kind, index);
}

static uint32_t word_at(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

// Narrows `file` to its JSON chunk, and finds the binary one.
static ensue_status unpack_glb(ens_gltf_reader *reader, ens_gltf_bytes *file) {
    const uint32_t version = word_at(file->at + 4), size = word_at(file->at + 8);
    if (version != 2)
        return ens_fail(reader->context, ENSUE_BAD_INPUT,
                        "%s: it is glTF version %u; export it as glTF 2.0", reader->path, version);
    if (size > file->size)
        return ens_gltf_damaged(reader, "it is cut short: it has %zu of its %u bytes", file->size,
                                size);
    ens_gltf_bytes json = {0};
    for (size_t at = ENS_GLB_HEADER_SIZE; at + ENS_GLB_CHUNK_HEADER_SIZE <= size;) {
        const uint32_t type = word_at(file->at + at + 4);
        const ens_gltf_bytes chunk = {file->at + at + ENS_GLB_CHUNK_HEADER_SIZE,
                                      word_at(file->at + at)};
        at += ENS_GLB_CHUNK_HEADER_SIZE + chunk.size;
        if (at > size)
            return ens_gltf_damaged(reader, "a chunk claims more bytes than the file holds");
        if (type == ENS_GLB_JSON && !json.at)
            json = chunk;
        if (type == ENS_GLB_BINARY && !reader->binary.at)
            reader->binary = chunk;
    }
    if (!json.at)
        return ens_gltf_damaged(reader, "it has no JSON chunk");
    *file = json;
    return ENSUE_OK;
}

static ensue_status parse_json(ens_gltf_reader *reader, ens_gltf_bytes text) {
    json_error_t error;
    ENS_TRY(ens_parse_json(text.at, text.size, &reader->root, &error));
    if (!reader->root)
        return ens_gltf_damaged(reader, "it is damaged or is not glTF: %s, on line %d of its JSON",
                                error.text, error.line);
    return ens_json_keep(reader->scratch, reader->root);
}

// Whether a file that requires this extension still gives the right geometry.
static bool can_do_with(const char *extension) {
    static const char *const patterns[] = {"KHR_draco_mesh_compression",
                                           "EXT_meshopt_compression",
                                           "KHR_mesh_quantization",
                                           "EXT_mesh_gpu_instancing",
                                           "KHR_lights_punctual",
                                           "KHR_node_visibility",
                                           "KHR_animation_pointer",
                                           "KHR_materials_*",
                                           "KHR_texture_*",
                                           "EXT_texture_*",
                                           "MSFT_texture_dds"};
    for (size_t i = 0; i < ENS_COUNT(patterns); i++)
        if (ens_glob_match(patterns[i], extension))
            return true;
    return false;
}

static ensue_status check_asset(ens_gltf_reader *reader) {
    const json_t *asset = json_object_get(reader->root, "asset");
    const char *version = ens_gltf_text(reader, asset, "version", NULL);
    if (!version)
        return ens_gltf_damaged(reader, "it is not glTF: it has no asset version");
    if (version[0] != '2')
        return ens_fail(reader->context, ENSUE_BAD_INPUT,
                        "%s: it is glTF version %s; export it as glTF 2.0", reader->path, version);
    const json_t *required = ens_gltf_list(reader, reader->root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (name && !can_do_with(name))
            return ens_fail(reader->context, ENSUE_BAD_INPUT,
                            "%s: it requires the extension %s, which Ensue does not read; export "
                            "it without that",
                            reader->path, name);
    }
    const char *generator = ens_gltf_text(reader, asset, "generator", "");
    reader->is_ours = strncmp(generator, ENS_GLTF_GENERATOR, strlen(ENS_GLTF_GENERATOR)) == 0;
    return ENSUE_OK;
}

static size_t count_of(ens_gltf_reader *reader, const char *list) {
    return json_array_size(ens_gltf_list(reader, reader->root, list));
}

ensue_status ens_gltf_open(ens_gltf_reader *reader) {
    ens_arena *scratch = reader->scratch;
    ens_bytes bytes = {0};
    ENS_TRY(ens_read_file(reader->context, scratch, reader->path, &bytes));
    ens_gltf_bytes file = {bytes.at, bytes.count};
    reader->bytes_held = file.size;
    if (file.size >= ENS_GLB_HEADER_SIZE && word_at(file.at) == ENS_GLB_MAGIC)
        ENS_TRY(unpack_glb(reader, &file));
    ENS_TRY(parse_json(reader, file));
    ENS_TRY(check_asset(reader));
    reader->buffers = ENS_NEW(scratch, ens_gltf_bytes, count_of(reader, "buffers"));
    reader->views = ENS_NEW(scratch, ens_gltf_bytes, count_of(reader, "bufferViews"));
    reader->images = ENS_NEW(scratch, const ens_image *, count_of(reader, "images"));
    // The last is for faces that have no material.
    reader->materials = ENS_NEW(scratch, const ens_material *, count_of(reader, "materials") + 1);
    reader->shapes = ENS_NEW(scratch, ens_gltf_shape, count_of(reader, "meshes"));
    return ens_arena_status(scratch);
}
