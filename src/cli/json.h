// Building JSON. A NULL value, left by a failed allocation, makes
// whatever it is added to NULL in turn, so only the outermost value needs checking.
#pragma once

#include "base/text.h"
#include <jansson.h>

json_t *cli_json_text(const char *text); // taken for Latin-1 if it is not UTF-8
json_t *cli_json_number(double value);   // whole where it is whole; null for NaN and infinity
json_t *cli_json_vector(ens_d3 vector);
json_t *cli_json_names(const ens_names *names);

// These take over `value`.
void cli_json_append(json_t **array, json_t *value);
void cli_json_set(json_t **object, const char *key, json_t *value);
// Takes over `value`, and gives it as indented lines; NULL when memory runs out.
const char *cli_json_finish(ens_arena *arena, json_t *value);
// Takes over `value`.
ensue_status cli_json_write(ensue_context *context, const char *path, json_t *value);
// Has a value last as long as the arena, and gives it back; NULL when memory runs out.
json_t *cli_json_keep(ens_arena *arena, json_t *value);
