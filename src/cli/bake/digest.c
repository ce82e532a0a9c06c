#include "cli/bake/digest.h"

#include "cli/options.h"
#include <errno.h>
#include <stdio.h>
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

ensue_status cli_digest_file(ensue_context *context, const char *path, cli_digest *digest) {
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
