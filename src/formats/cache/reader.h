// The scene cache's reader. Nothing in the file is trusted.
#pragma once

#include "formats/cache/blocks.h"

typedef struct ens_cache_reader {
    const char *path;
    int file;
    uint64_t size;
    ens_blocks resident; // what was read with the index, by offset
    uint64_t resident_size;
    bool is_open; // the index is read, and what is read from now on is not kept
    size_t sample_count;
    const double *times;
    const uint64_t *tables;
    ens_clip clip;
    bool loop;
} ens_cache_reader;

// Fails, saying that the file's `what` is wrong.
#define ens_cache_damaged(context, reader, what)                                                   \
    ens_fail(context, ENSUE_BAD_INPUT, "%s is damaged, at %s; write or copy it again",             \
             (reader)->path, what)

ensue_status ens_cache_read_at(ensue_context *context, const ens_cache_reader *reader,
                               ens_span span, void *data);
// A JSON object, which lasts as long as `arena`.
ensue_status ens_cache_load_json(ensue_context *context, const ens_cache_reader *reader,
                                 ens_arena *arena, ens_span span, const json_t **json);

typedef struct ens_cached_array {
    void *data;
    uint32_t count;
} ens_cached_array;

// The elements of the span under `key`; none if there is no such key.
ensue_status ens_cache_load_array(ensue_context *context, ens_cache_reader *reader,
                                  ens_arena *arena, const json_t *json, const char *key,
                                  size_t element_size, ens_cached_array *array);

// These give false if the value is of the wrong kind, and leave their result if it is NULL.
bool ens_cache_number(const json_t *json, double *number);
bool ens_cache_word(const json_t *json, const char *const *words, int *position);
// False also if it is NULL.
bool ens_cache_position(const json_t *json, size_t count, size_t *position);
bool ens_cache_is_list(const json_t *json); // or NULL
ensue_status ens_cache_copy_text(ensue_context *context, const ens_cache_reader *reader,
                                 ens_arena *arena, const json_t *json, const char **text);
ensue_status ens_cache_copy_names(ensue_context *context, const ens_cache_reader *reader,
                                  ens_arena *arena, const json_t *json, ens_names *names);

ensue_status ens_cache_read_mesh(ensue_context *context, ens_cache_reader *reader, ens_arena *arena,
                                 const json_t *json, ens_mesh *mesh);
ensue_status ens_cache_read_skin(ensue_context *context, ens_cache_reader *reader, ens_arena *arena,
                                 const json_t *json, ens_object *object);
ensue_status ens_cache_read_materials(ensue_context *context, ens_cache_reader *reader,
                                      ens_arena *arena, const json_t *index,
                                      ens_materials *materials);

// Have the object or camera play the `row`th record of each pose table.
ensue_status ens_cache_play_object(ens_cache_reader *reader, ens_arena *arena, size_t row,
                                   ens_object *object);
ensue_status ens_cache_play_camera(ensue_context *context, ens_cache_reader *reader,
                                   ens_arena *arena, size_t row, ens_camera *camera);
