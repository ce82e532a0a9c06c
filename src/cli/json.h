// The JSON that commands print and write.
#pragma once

#include "base/text.h"
#include "formats/text/json.h"

json_t *cli_json_number(double value); // whole where it is whole; null for NaN and infinity
json_t *cli_json_vector(ens_d3 vector);
json_t *cli_json_names(const ens_names *names);

// Takes over `value`, and gives it as indented lines; NULL when memory runs out.
const char *cli_json_finish(ens_arena *arena, json_t *value);
// Takes over `value`.
ensue_status cli_json_write(ensue_context *context, const char *path, json_t *value);
// Has a value last as long as the arena, and gives it back; NULL when memory runs out.
json_t *cli_json_keep(ens_arena *arena, json_t *value);
