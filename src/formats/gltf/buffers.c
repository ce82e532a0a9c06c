#include "formats/gltf/reader.h"
#include "formats/system/file.h"
#include "formats/system/inputs.h"
#include "formats/system/side_files.h"
#include <limits.h>
#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

static int base64_digit(char c) {
    return c >= 'A' && c <= 'Z'   ? c - 'A'
           : c >= 'a' && c <= 'z' ? c - 'a' + 26
           : c >= '0' && c <= '9' ? c - '0' + 52
           : c == '+' || c == '-' ? 62
           : c == '/' || c == '_' ? 63
                                  : -1;
}

static ensue_status decode_data_uri(ens_gltf_reader *reader, const char *uri,
                                    ens_gltf_bytes *data) {
    const char *comma = strchr(uri, ',');
    if (!comma)
        return ens_gltf_damaged(reader, "a data URI has no data");
    char *text = ens_text_copy(reader->scratch, comma + 1, strlen(comma + 1));
    if (!text)
        return ENSUE_NO_MEMORY;
    *data = (ens_gltf_bytes){(const uint8_t *)text, ens_decode_percents(text)};
    if (!memmem(uri, (size_t)(comma - uri), ";base64", strlen(";base64")))
        return ENSUE_OK;

    uint8_t *bytes = (uint8_t *)text;
    size_t size = 0;
    uint32_t bits = 0, bit_count = 0;
    for (size_t i = 0; i < data->size; i++) {
        const int digit = base64_digit(text[i]);
        if (digit < 0 && !strchr("= \r\n", text[i]))
            return ens_gltf_damaged(reader, "a data URI is not valid base64");
        if (digit < 0)
            continue;
        bits = bits << 6 | (uint32_t)digit;
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            bytes[size++] = (uint8_t)(bits >> bit_count);
        }
    }
    data->size = size;
    return ENSUE_OK;
}

ensue_status ens_gltf_locate(ens_gltf_reader *reader, const char *uri, ens_gltf_bytes *data,
                             const char **path) {
    *path = NULL;
    if (strncmp(uri, "data:", strlen("data:")) == 0)
        return decode_data_uri(reader, uri, data);
    if (strncmp(uri, "file://", strlen("file://")) == 0)
        uri += strlen("file://");
    // As the specification has it first, and then as careless exporters write it.
    char *name = ens_text_copy(reader->scratch, uri, strlen(uri));
    if (name)
        ens_decode_percents(name);
    *path = name ? ens_path_beside(reader->scratch, reader->path, name) : NULL;
    if (!*path)
        return ENSUE_NO_MEMORY;
    if (!ens_is_plain_file(*path))
        ENS_TRY(ens_find_side_file(reader->scratch, reader->path, uri, path));
    if (*path)
        return ens_note_input(reader->context, *path);
    return ens_fail(reader->context, ENSUE_BAD_INPUT,
                    "%s: it needs the file %.200s, which is not there; keep the two together",
                    reader->path, uri);
}

ensue_status ens_gltf_read_side_file(ens_gltf_reader *reader, const char *path,
                                     ens_gltf_bytes *bytes) {
    if (!reader->side_files) {
        reader->side_files = json_object();
        ENS_TRY(ens_json_keep(reader->scratch, reader->side_files));
    }
    char real[PATH_MAX];
    const char *key = realpath(path, real) ? real : path;
    const json_t *known = json_object_get(reader->side_files, key);
    if (known) {
        *bytes = reader->side_bytes.at[json_integer_value(known)];
        return ENSUE_OK;
    }
    ens_bytes file = {0};
    ENS_TRY(ens_read_file(reader->context, reader->scratch, path, &file));
    *bytes = (ens_gltf_bytes){file.at, file.count};
    reader->bytes_held += file.count;
    if (json_object_set_new_nocheck(reader->side_files, key,
                                    json_integer((json_int_t)reader->side_bytes.count)))
        return ENSUE_NO_MEMORY;
    return ENS_PUSH(reader->scratch, reader->side_bytes, *bytes);
}

static bool is_under_folder_of(const char *scene, const char *path) {
    char folder[PATH_MAX], real[PATH_MAX];
    return realpath(scene, folder) && realpath(path, real) &&
           strncmp(folder, real, (size_t)(ens_path_name(folder) - folder)) == 0;
}

// A buffer has no signature, and what is read from it ends up in the output. So a file is taken for
// one only if it is named as one, wherever its links lead; and, if it lies outside the scene's own
// folder, only if the scene knows its size.
static ensue_status read_buffer_file(ens_gltf_reader *reader, const char *path, size_t size,
                                     ens_gltf_bytes *buffer) {
    enum { PADDING = 3 };
    if (!ens_truly_has_extension(path, (const char *[]){".bin", ".glbin", ".glbuf", NULL}))
        return ens_fail(reader->context, ENSUE_BAD_INPUT,
                        "%s: its buffer %s is not a .bin file; if it is the model's data, rename "
                        "it, and its \"uri\", to end in .bin",
                        reader->path, path);
    ENS_TRY(ens_gltf_read_side_file(reader, path, buffer));
    if (buffer->size > size + PADDING && !is_under_folder_of(reader->path, path))
        return ens_fail(reader->context, ENSUE_BAD_INPUT,
                        "%s: its buffer %s is in another folder, and not of the size that it "
                        "states; if it is the model's data, copy it beside the model",
                        reader->path, path);
    return ENSUE_OK;
}

static ensue_status load_buffer(ens_gltf_reader *reader, uint32_t index, ens_gltf_bytes *buffer) {
    json_t *json;
    ENS_TRY(ens_gltf_item(reader, "buffers", index, &json));
    *buffer = reader->buffers[index];
    if (buffer->at)
        return ENSUE_OK;
    const char *uri = ens_gltf_text(reader, json, "uri", NULL), *path = NULL;
    if (uri)
        ENS_TRY(ens_gltf_locate(reader, uri, buffer, &path));
    else if (index == 0)
        *buffer = reader->binary;
    const uint32_t size = ens_gltf_whole(reader, json, "byteLength", 0);
    if (path)
        ENS_TRY(read_buffer_file(reader, path, size, buffer));
    if (!buffer->at || buffer->size < size)
        return ens_gltf_damaged(reader, "buffer %u%s%s is cut short: it has %zu of its %u bytes",
                                index, path ? ", " : "", path ? path : "", buffer->size, size);
    buffer->size = size;
    reader->buffers[index] = *buffer;
    return ENSUE_OK;
}

// The part of a buffer that a view, or its meshopt extension, gives.
static ensue_status slice_buffer(ens_gltf_reader *reader, uint32_t view, const json_t *json,
                                 ens_gltf_bytes *bytes) {
    ens_gltf_bytes buffer;
    ENS_TRY(load_buffer(reader, ens_gltf_whole(reader, json, "buffer", ENS_NONE), &buffer));
    const size_t offset = ens_gltf_whole(reader, json, "byteOffset", 0);
    const size_t size = ens_gltf_whole(reader, json, "byteLength", 0);
    if (offset + size > buffer.size)
        return ens_gltf_damaged(reader, "buffer view %u ends past its buffer", view);
    *bytes = (ens_gltf_bytes){buffer.at + offset, size};
    return ENSUE_OK;
}

enum { MODE_ATTRIBUTES, MODE_TRIANGLES, MODE_INDICES };
enum { FILTER_NONE, FILTER_OCTAHEDRAL, FILTER_QUATERNION, FILTER_EXPONENTIAL };

// The library asserts these rather than checking them.
static bool meshopt_accepts(int mode, int filter, size_t count, size_t stride) {
    if (mode != MODE_ATTRIBUTES)
        return (stride == 2 || stride == 4) && filter == FILTER_NONE &&
               (mode == MODE_INDICES || count % 3 == 0);
    return stride > 0 && stride <= 256 && stride % 4 == 0 &&
           (filter != FILTER_OCTAHEDRAL || stride <= 8) &&
           (filter != FILTER_QUATERNION || stride == 8);
}

ensue_status ens_gltf_count_unpacked(ens_gltf_reader *reader, size_t size) {
    enum { FREE_BYTES = 1 << 26, BEST_RATIO = 256 };
    const size_t stored = reader->bytes_held - reader->unpacked_bytes;
    if (reader->unpacked_bytes + size > FREE_BYTES + stored * BEST_RATIO)
        return ens_gltf_damaged(reader, "its compressed data claims more than the file holds");
    reader->unpacked_bytes += size;
    reader->bytes_held += size;
    return ENSUE_OK;
}

static ensue_status decompress(ens_gltf_reader *reader, uint32_t view, const json_t *json,
                               ens_gltf_bytes *bytes) {
    enum { BEST_RATIO = 128 }; // the codecs cannot do better than 64 to 1
    static const char *const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const filters[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};
    const int mode = ens_gltf_choice(reader, json, "mode", modes);
    const int filter = ens_gltf_choice(reader, json, "filter", filters);
    const size_t count = ens_gltf_whole(reader, json, "count", 0);
    const size_t stride = ens_gltf_whole(reader, json, "byteStride", 0);
    ens_gltf_bytes packed;
    ENS_TRY(slice_buffer(reader, view, json, &packed));
    if (!meshopt_accepts(mode, filter, count, stride) || count * stride > packed.size * BEST_RATIO)
        return ens_gltf_damaged(reader, "buffer view %u claims more than its meshopt data can hold",
                                view);
    ENS_TRY(ens_gltf_count_unpacked(reader, count * stride));
    uint8_t *plain = ens_alloc_raw(reader->scratch, count, stride);
    if (!plain)
        return ENSUE_NO_MEMORY;
    int (*const decoders[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence};
    if (decoders[mode](plain, count, stride, packed.at, packed.size) != 0)
        return ens_gltf_damaged(reader, "the meshopt data of buffer view %u is damaged", view);
    void (*const unfilters[])(void *, size_t, size_t) = {
        NULL, meshopt_decodeFilterOct, meshopt_decodeFilterQuat, meshopt_decodeFilterExp};
    if (unfilters[filter])
        unfilters[filter](plain, count, stride);
    *bytes = (ens_gltf_bytes){plain, count * stride};
    return ENSUE_OK;
}

ensue_status ens_gltf_view(ens_gltf_reader *reader, uint32_t index, ens_gltf_bytes *bytes) {
    json_t *json;
    ENS_TRY(ens_gltf_item(reader, "bufferViews", index, &json));
    ens_gltf_bytes *view = &reader->views[index];
    const json_t *meshopt = ens_gltf_extension(json, "EXT_meshopt_compression");
    if (!view->at)
        ENS_TRY(meshopt ? decompress(reader, index, meshopt, view)
                        : slice_buffer(reader, index, json, view));
    *bytes = *view;
    return ENSUE_OK;
}
