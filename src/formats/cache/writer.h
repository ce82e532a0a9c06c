// The scene cache's writer. Its functions that make JSON give NULL when memory runs out, which
// json_pack passes on, so only the outermost value needs checking.
#pragma once

#include "formats/cache/blocks.h"
#include "formats/system/file.h"

// Blocks, and the arena that holds their bytes unless the scene does.
typedef struct ens_generation {
    ens_arena arena;
    ens_blocks blocks;
} ens_generation;

typedef struct ens_cache_writer {
    ens_output *output;
    uint64_t size;
    // A block is looked for among the objects' own, the previous sample's and this one's.
    ens_generation lasting, previous, current;
    ens_materials materials;
    ENS_LIST(const ens_image *) images;
} ens_cache_writer;

// Writes the bytes unless they are in the file already. They must last as long as the current
// generation, whose arena records any failure.
ens_span ens_cache_store(ens_cache_writer *writer, const void *data, size_t size);
json_t *ens_cache_store_array(ens_cache_writer *writer, const void *data, size_t count,
                              size_t size);
// Takes over `json`.
ensue_status ens_cache_store_json(ens_cache_writer *writer, json_t *json, ens_span *span);

// An object's materials as positions in the file's list, to which they are added.
json_t *ens_cache_material_positions(ens_cache_writer *writer, const ens_object *object);
// Adds the file's materials and images to the index.
void ens_cache_add_materials(ens_cache_writer *writer, json_t **index);
