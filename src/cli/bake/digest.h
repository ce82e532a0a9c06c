// Digests, which name what is in a cache by all that it was made from. Each call extends one.
#pragma once

#include "base/parameters.h"
#include "scene/shot.h"

typedef uint64_t cli_digest;

cli_digest cli_digest_bytes(cli_digest digest, const void *bytes, size_t size);
cli_digest cli_digest_text(cli_digest digest, const char *text); // which may be NULL
cli_digest cli_digest_number(cli_digest digest, double number);
cli_digest cli_digest_frames(cli_digest digest, const ens_shot *shot);
ensue_status cli_digest_file(ensue_context *context, const char *path, cli_digest *digest);
// What the settings mean, whatever their spelling and order, with a map's pixels for its path.
// `left_out` ends with NULL, or is NULL.
cli_digest cli_digest_settings(cli_digest digest, const ens_settings *settings,
                               const char *const *left_out);
