#include "formats/image.h"

#include "base/text.h"
#include "formats/system/file.h"
#include "formats/system/inputs.h"
#include "formats/system/side_files.h"
#include <string.h>

bool ens_is_image_path(const char *path) {
    static const char *const EXTENSIONS[] = {".png", ".jpg", ".jpeg", ".bmp", ".tga"};
    for (size_t i = 0; i < ENS_COUNT(EXTENSIONS); i++)
        if (ens_path_has_extension(path, EXTENSIONS[i]))
            return true;
    return false;
}

static bool starts_with(const uint8_t *bytes, size_t size, const char *signature) {
    return size >= strlen(signature) && memcmp(bytes, signature, strlen(signature)) == 0;
}

const char *ens_image_media_type(const uint8_t *bytes, size_t size) {
    if (starts_with(bytes, size, "\x89PNG\r\n\x1a\n"))
        return "image/png";
    return starts_with(bytes, size, "\xff\xd8\xff") ? "image/jpeg" : NULL;
}

// Scenes hold only PNG and JPEG, which every format can embed.
static ensue_status convert_to_png(ensue_context *context, ens_arena *arena, ens_image *image) {
    ENS_SCRATCH(scratch);
    ens_pixels pixels;
    ENS_TRY(ens_image_decode(context, &scratch, image, &pixels));
    size_t count = (size_t)pixels.width * pixels.height * 4;
    uint8_t *rows = ENS_NEW_RAW(&scratch, uint8_t, count);
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint8_t)(pixels.rgba[i] >> 8);
    return ens_image_encode(arena, image->name, rows, pixels.width, pixels.height, 4, image);
}

ensue_status ens_image_read(ensue_context *context, ens_arena *arena, const char *path,
                            ens_image *image) {
    ens_bytes bytes;
    ENS_TRY(ens_note_input(context, path));
    ENS_TRY(ens_read_file(context, arena, path, &bytes));
    *image = (ens_image){ens_path_stem(arena, path), ens_image_media_type(bytes.at, bytes.count),
                         bytes.at, bytes.count, ens_image_decode};
    ENS_TRY(ens_arena_status(arena));
    if (image->media_type)
        return ENSUE_OK;
    // TGA has no signature, so a link of that name could pass off some other file as one.
    if (ens_truly_has_extension(path, (const char *[]){".bmp", ".tga", NULL}))
        return convert_to_png(context, arena, image);
    return ens_fail(context, ENSUE_BAD_INPUT,
                    "%s is not a PNG, JPEG, BMP or TGA picture; save it as PNG", path);
}
