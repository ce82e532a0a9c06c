// Digests, which name what is in a cache by all that it was made from. Each call extends one.
#pragma once

#include "cli/options.h"
#include "effects/effect.h"

enum { CLI_CACHE_VERSION = 1 };

typedef uint64_t cli_digest;

cli_digest cli_digest_bytes(cli_digest digest, const void *bytes, size_t size);
cli_digest cli_digest_text(cli_digest digest, const char *text); // which may be NULL
cli_digest cli_digest_number(cli_digest digest, double number);
cli_digest cli_digest_frames(cli_digest digest, const ens_shot *shot);
// Begins a digest. Only one build is sure to give the same bytes, so the program is an input too.
ensue_status cli_digest_program(ensue_context *context, cli_digest *digest);
// The scenes that have just been read, with the files that were noted meanwhile, and how.
ensue_status cli_digest_inputs(ensue_context *context, const ens_names *scenes, size_t noted_before,
                               const cli_options *options, const ens_shot *shot,
                               cli_digest *digest);
// What the settings mean, whatever their spelling and order, with a map's pixels for its path.
// `left_out` ends with NULL, or is NULL.
cli_digest cli_digest_settings(cli_digest digest, const ens_settings *settings,
                               const char *const *left_out);
// All that an effect's frames depend on, but for its input and which frames they are.
cli_digest cli_digest_effect(cli_digest digest, const ens_effect *effect, const ens_shot *shot,
                             const ens_settings *settings, const char *const *left_out);
