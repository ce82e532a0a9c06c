// Blocks and JSON values on their way into a scene cache.
#include "formats/cache/writer.h"
#include <string.h>

enum { ALIGNMENT = 8 };

static ens_span append(ens_cache_writer *writer, const void *data, size_t size) {
    static const char zeros[ALIGNMENT];
    const ens_span span = {writer->size, size};
    const size_t padding = -size % ALIGNMENT;
    fwrite(data, 1, size, writer->output->stream);
    fwrite(zeros, 1, padding, writer->output->stream);
    writer->size += size + padding;
    return span;
}

ens_span ens_cache_store(ens_cache_writer *writer, const void *data, size_t size) {
    if (!size || !data)
        return (ens_span){0};
    const uint64_t key = ens_block_key(data, size);
    const ens_known_block *known = ens_blocks_find(&writer->lasting.blocks, key, size, data);
    if (!known)
        known = ens_blocks_find(&writer->current.blocks, key, size, data);
    if (known)
        return known->span;
    known = ens_blocks_find(&writer->previous.blocks, key, size, data);
    const ens_known_block block = {key, data, known ? known->span : append(writer, data, size)};
    ens_blocks_add(&writer->current.arena, &writer->current.blocks, block);
    return block.span;
}

json_t *ens_cache_store_array(ens_cache_writer *writer, const void *data, size_t count,
                              size_t size) {
    const ens_span span = ens_cache_store(writer, data, count * size);
    return json_pack("[II]", (json_int_t)span.offset, (json_int_t)span.size);
}

ensue_status ens_cache_store_json(ens_cache_writer *writer, json_t *json, ens_span *span) {
    ENS_SCRATCH(scratch);
    ENS_TRY(ens_json_keep(&scratch, json));
    const size_t size = json_dumpb(json, NULL, 0, JSON_COMPACT);
    char *text = ENS_NEW_RAW(&writer->current.arena, char, size);
    if (!size || !text || json_dumpb(json, text, size, JSON_COMPACT) != size)
        return ENSUE_NO_MEMORY;
    *span = ens_cache_store(writer, text, size);
    return ens_arena_status(&writer->current.arena);
}
