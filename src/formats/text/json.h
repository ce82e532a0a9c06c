// Building JSON. A NULL value, left by a failed allocation, makes whatever it is added to NULL in
// turn, as json_pack does, so only the outermost value needs checking.
#pragma once

#include "base/arena.h"
#include <jansson.h>

json_t *ens_json_text(const char *text); // taken for Latin-1 if it is not UTF-8; NULL is ""

// These take over `value`.
void ens_json_append(json_t **array, json_t *value);
void ens_json_set(json_t **object, const char *key, json_t *value);

// Has `value` released when the arena is freed. ENSUE_NO_MEMORY if it is NULL.
ensue_status ens_json_keep(ens_arena *arena, json_t *value);
