#include "scene/codec.h"

#include "base/context.h"
#include <limits.h>
#include <png.h>
#include <stb/stb_image.h>

enum { MOST_PIXELS = 16384 * 16384 };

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
