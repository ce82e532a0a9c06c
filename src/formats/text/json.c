#include "formats/text/json.h"

#include "base/utf8.h"

json_t *ens_json_text(const char *text) {
    ENS_SCRATCH(scratch);
    return json_string(ens_as_utf8(&scratch, text ? text : ""));
}

static void drop(json_t **value) {
    json_decref(*value);
    *value = NULL;
}

void ens_json_append(json_t **array, json_t *value) {
    if (json_array_append_new(*array, value) != 0)
        drop(array);
}

void ens_json_set(json_t **object, const char *key, json_t *value) {
    if (json_object_set_new(*object, key, value) != 0)
        drop(object);
}

static void release(void *value) { json_decref(value); }

ensue_status ens_json_keep(ens_arena *arena, json_t *value) {
    return value ? ens_arena_defer(arena, release, value) : ENSUE_NO_MEMORY;
}
