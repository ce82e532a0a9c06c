#include "cli/bake/digest.h"

#include "cli/paths.h"
#include "formats/system/file.h"
#include "formats/system/inputs.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { PIECE_SIZE = 1 << 20 };

cli_digest cli_digest_bytes(cli_digest digest, const void *bytes, size_t size) {
    const uint64_t both[] = {digest, XXH3_64bits(bytes, size)};
    return XXH3_64bits(both, sizeof both);
}

cli_digest cli_digest_text(cli_digest digest, const char *text) {
    return cli_digest_bytes(digest, text, text ? strlen(text) + 1 : 0);
}

cli_digest cli_digest_number(cli_digest digest, double number) {
    return cli_digest_bytes(digest, &number, sizeof number);
}

cli_digest cli_digest_frames(cli_digest digest, const ens_shot *shot) {
    const double frames[] = {shot->first, shot->last, shot->samples};
    return cli_digest_bytes(digest, frames, sizeof frames);
}

static ensue_status digest_file(ensue_context *context, const char *path, cli_digest *digest) {
    ENS_SCRATCH(scratch);
    uint8_t *piece = ENS_NEW_RAW(&scratch, uint8_t, PIECE_SIZE);
    if (!piece)
        return ENSUE_NO_MEMORY;
    FILE *file = fopen(path, "rbe");
    for (size_t size; file && (size = fread(piece, 1, PIECE_SIZE, file));)
        *digest = cli_digest_bytes(*digest, piece, size);
    const int error = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    return error ? ens_fail(context, ENSUE_BAD_INPUT, "%s cannot be read: %s; check the path", path,
                            strerror(error))
                 : ENSUE_OK;
}

ensue_status cli_digest_program(ensue_context *context, cli_digest *digest) {
    *digest = CLI_CACHE_VERSION;
    return digest_file(context, "/proc/self/exe", digest);
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// Names count as well as contents: a stem selects objects, and a number places a frame. They are
// taken from the first scene's folder, so that a project can be moved.
static ensue_status digest_files(ensue_context *context, const ens_names *scenes,
                                 size_t noted_before, cli_digest *digest) {
    ENS_SCRATCH(scratch);
    const char *first = scenes->at[0], *name;
    for (size_t i = 0; i < scenes->count; i++) {
        ENS_TRY(cli_path_from(context, &scratch, first, scenes->at[i], &name));
        *digest = cli_digest_text(*digest, name);
    }
    const ens_names read = ens_noted_inputs(context);
    ens_names names = {0};
    for (size_t i = noted_before; i < read.count; i++) {
        ENS_TRY(cli_path_from(context, &scratch, first, read.at[i], &name));
        ENS_TRY(ENS_PUSH(&scratch, names, name));
    }
    if (names.count) // another program may list them in any order
        qsort(names.at, names.count, sizeof *names.at, by_text);
    for (size_t i = 0; i < names.count; i++) {
        if (i && strcmp(names.at[i], names.at[i - 1]) == 0)
            continue;
        const char *path = ens_path_beside(&scratch, first, names.at[i]);
        *digest = cli_digest_text(*digest, names.at[i]);
        ENS_TRY(path ? digest_file(context, path, digest) : ENSUE_NO_MEMORY);
    }
    return ENSUE_OK;
}

ensue_status cli_digest_inputs(ensue_context *context, const ens_names *scenes, size_t noted_before,
                               const cli_options *options, const ens_shot *shot,
                               cli_digest *digest) {
    ENS_TRY(digest_files(context, scenes, noted_before, digest));
    // The old scene's results would be kept under the new one's digest, for good.
    const char *changed = ens_changed_input(context, noted_before);
    if (changed)
        return ens_fail(context, ENSUE_FAILED,
                        "%s changed while it was being read; run or submit the shot again",
                        changed);
    const double reading[] = {options->loop, shot->fps, options->unit, options->up};
    *digest = cli_digest_bytes(cli_digest_text(*digest, options->clip), reading, sizeof reading);
    return ENSUE_OK;
}

static cli_digest digest_assignment(cli_digest digest, const ens_assignment *given) {
    const ens_pixels *image = given->image;
    digest = cli_digest_text(cli_digest_text(digest, given->parameter->name), given->target);
    if (image)
        return cli_digest_bytes(cli_digest_number(digest, image->width), image->rgba,
                                (size_t)image->width * image->height * 4 * sizeof *image->rgba);
    if (given->keys.count)
        return cli_digest_bytes(digest, given->keys.at, given->keys.count * sizeof(ens_key));
    return cli_is_numeric(given) ? cli_digest_bytes(digest, given->value, sizeof given->value)
                                 : cli_digest_text(digest, given->text);
}

cli_digest cli_digest_settings(cli_digest digest, const ens_settings *settings,
                               const char *const *left_out) {
    for (size_t p = 0; p < settings->table->count; p++) {
        const ens_parameter *parameter = &settings->table->parameters[p];
        if (left_out && cli_is_among(parameter->name, left_out))
            continue;
        for (size_t i = 0; i < settings->assignments.count; i++)
            if (settings->assignments.at[i].parameter == parameter)
                digest = digest_assignment(digest, &settings->assignments.at[i]);
    }
    return digest;
}

cli_digest cli_digest_effect(cli_digest digest, const ens_effect *effect, const ens_shot *shot,
                             const ens_settings *settings, const char *const *left_out) {
    const double always[] = {shot->samples, shot->rest, shot->subdivide, (double)shot->seed};
    const double world[] = {shot->start,     shot->time_scale, shot->gravity.x, shot->gravity.y,
                            shot->gravity.z, shot->wind.x,     shot->wind.y,    shot->wind.z};
    digest = cli_digest_bytes(cli_digest_text(digest, effect->name), always, sizeof always);
    if (effect->has_history)
        digest = cli_digest_bytes(digest, world, sizeof world);
    return cli_digest_settings(digest, settings, left_out);
}
