// Blocks and JSON values out of a scene cache.
#include "base/disk.h"
#include "formats/cache/reader.h"
#include <errno.h>
#include <string.h>

static bool is_in_file(const ens_cache_reader *reader, ens_span span) {
    return span.offset <= reader->size && span.size <= reader->size - span.offset;
}

ensue_status ens_cache_read_at(ensue_context *context, const ens_cache_reader *reader,
                               ens_span span, void *data) {
    if (!is_in_file(reader, span))
        return ens_cache_damaged(context, reader, "a block that lies past its end");
    if (!ens_read_at(reader->file, span.offset, data, span.size))
        return ens_fail(context, ENSUE_BAD_INPUT, "%s cannot be read: %s; copy it again",
                        reader->path, strerror(errno));
    return ENSUE_OK;
}

static ensue_status load(ensue_context *context, const ens_cache_reader *reader, ens_arena *arena,
                         ens_span span, void **data) {
    if (!is_in_file(reader, span))
        return ens_cache_damaged(context, reader, "a block that lies past its end");
    *data = ens_alloc_raw(arena, span.size, 1);
    return *data ? ens_cache_read_at(context, reader, span, *data) : ENSUE_NO_MEMORY;
}

ensue_status ens_cache_load_json(ensue_context *context, const ens_cache_reader *reader,
                                 ens_arena *arena, ens_span span, const json_t **json) {
    ENS_SCRATCH(scratch);
    void *text;
    ENS_TRY(load(context, reader, &scratch, span, &text));
    json_error_t error;
    json_t *parsed = json_loadb(text, span.size, JSON_REJECT_DUPLICATES, &error);
    if (!parsed && json_error_code(&error) != json_error_out_of_memory)
        return ens_cache_damaged(context, reader, "its JSON");
    ENS_TRY(ens_json_keep(arena, parsed));
    *json = parsed;
    return json_is_object(parsed) ? ENSUE_OK : ens_cache_damaged(context, reader, "its JSON");
}

// Spans name whole blocks, so all the different ones together are no larger than the file.
static ensue_status load_resident(ensue_context *context, ens_cache_reader *reader,
                                  ens_arena *arena, ens_span span, void **data) {
    if (span.size > reader->size - reader->resident_size)
        return ens_cache_damaged(context, reader, "blocks that claim more than it holds");
    reader->resident_size += span.size;
    ENS_TRY(load(context, reader, arena, span, data));
    return ens_blocks_add(arena, &reader->resident, (ens_known_block){span.offset, *data, span});
}

ensue_status ens_cache_load_array(ensue_context *context, ens_cache_reader *reader,
                                  ens_arena *arena, const json_t *json, const char *key,
                                  size_t element_size, ens_cached_array *array) {
    json_t *value = json_object_get(json, key);
    json_int_t offset = 0, size = 0;
    if ((value && json_unpack(value, "[II!]", &offset, &size) != 0) || offset < 0 || size < 0 ||
        size % element_size || size / element_size > INT32_MAX)
        return ens_cache_damaged(context, reader, key);
    const ens_span span = {size ? offset : 0, size};
    const ens_known_block *known = ens_blocks_find(&reader->resident, span.offset, size, NULL);
    *array = (ens_cached_array){known ? (void *)known->data : NULL, size / element_size};
    if (known)
        return ENSUE_OK;
    return reader->is_open ? load(context, reader, arena, span, &array->data)
                           : load_resident(context, reader, arena, span, &array->data);
}

bool ens_cache_number(const json_t *json, double *number) {
    if (json_is_number(json))
        *number = json_number_value(json);
    return !json || (json_is_number(json) && isfinite((float)*number));
}

bool ens_cache_word(const json_t *json, const char *const *words, int *position) {
    for (int i = 0; json_is_string(json) && words[i]; i++)
        if (strcmp(words[i], json_string_value(json)) == 0) {
            *position = i;
            return true;
        }
    return !json;
}

bool ens_cache_position(const json_t *json, size_t count, size_t *position) {
    *position = (size_t)json_integer_value(json);
    return json_is_integer(json) && *position < count;
}

bool ens_cache_is_list(const json_t *json) { return !json || json_is_array(json); }

ensue_status ens_cache_copy_text(ensue_context *context, const ens_cache_reader *reader,
                                 ens_arena *arena, const json_t *json, const char **text) {
    if (!json_is_string(json))
        return ens_cache_damaged(context, reader, "a name");
    *text = ens_text_copy(arena, json_string_value(json), json_string_length(json));
    return *text ? ENSUE_OK : ENSUE_NO_MEMORY;
}

ensue_status ens_cache_copy_names(ensue_context *context, const ens_cache_reader *reader,
                                  ens_arena *arena, const json_t *json, ens_names *names) {
    if (!ens_cache_is_list(json))
        return ens_cache_damaged(context, reader, "a list of names");
    for (size_t i = 0; i < json_array_size(json); i++) {
        const char *name;
        ENS_TRY(ens_cache_copy_text(context, reader, arena, json_array_get(json, i), &name));
        ENS_TRY(ENS_PUSH(arena, *names, name));
    }
    return ENSUE_OK;
}
