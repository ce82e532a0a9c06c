#include "formats/image.h"

#include "base/text.h"
#include "formats/file.h"
#include <limits.h>
#include <png.h>
#include <stb/stb_image.h>
#include <string.h>

enum { MOST_PIXELS = 16384 * 16384 };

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
    ENS_TRY(ens_read_file(context, arena, path, &bytes));
    *image = (ens_image){ens_path_stem(arena, path), ens_image_media_type(bytes.at, bytes.count),
                         bytes.at, bytes.count, ens_image_decode};
    ENS_TRY(ens_arena_status(arena));
    if (image->media_type)
        return ENSUE_OK;
    if (ens_path_has_extension(path, ".bmp") || ens_path_has_extension(path, ".tga"))
        return convert_to_png(context, arena, image);
    return ens_fail(context, ENSUE_BAD_INPUT,
                    "%s is not a PNG, JPEG, BMP or TGA picture; save it as PNG", path);
}

ensue_status ens_image_decode(ensue_context *context, ens_arena *arena, const ens_image *image,
                              ens_pixels *pixels) {
    const char *name = image->name ? image->name : "";
    int width = 0, height = 0, channels, size = image->size < INT_MAX ? (int)image->size : INT_MAX;
    if (stbi_info_from_memory(image->bytes, size, &width, &height, &channels) &&
        (int64_t)width * height > MOST_PIXELS)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "the picture \"%s\" is %d by %d; scale it down to 16384 by 16384", name,
                        width, height);
    uint16_t *rgba = stbi_load_16_from_memory(image->bytes, size, &width, &height, &channels, 4);
    if (rgba)
        ENS_TRY(ens_arena_defer(arena, stbi_image_free, rgba));
    if (!rgba || width < 1 || height < 1)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "the picture \"%s\" is damaged; save it again as PNG", name);
    *pixels = (ens_pixels){(uint32_t)width, (uint32_t)height, rgba};
    return ENSUE_OK;
}

ensue_status ens_image_encode(ens_arena *arena, const char *name, const uint8_t *rows,
                              uint32_t width, uint32_t height, uint32_t channels,
                              ens_image *image) {
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = width,
                     .height = height,
                     .format = channels == 4 ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    uint8_t *bytes = ENS_NEW_RAW(arena, uint8_t, size);
    if (!bytes || !png_image_write_to_memory(&png, bytes, &size, 0, rows, 0, NULL))
        return ENSUE_NO_MEMORY;
    *image = (ens_image){name, "image/png", bytes, size, ens_image_decode};
    return ENSUE_OK;
}
