// JSON as people and exporters save it.
#pragma once

#include "base/context.h"
#include <jansson.h>

// Beyond the standard it takes a byte-order mark, UTF-16, Latin-1, comments, a comma that ends a
// list, integers of any size and zeros at the end. `*json` is NULL if the text is still no JSON,
// and else the caller's to release.
ensue_status ens_parse_json(const uint8_t *text, size_t size, json_t **json, json_error_t *error);
