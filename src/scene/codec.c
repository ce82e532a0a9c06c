#include "scene/codec.h"

#include "base/context.h"
#include <limits.h>
#include <png.h>
#include <stb/stb_image.h>
#include <zlib.h>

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

typedef struct png_sink {
    ens_arena *arena;
    ens_bytes bytes;
} png_sink;

// Only memory can run out, so there is nothing to say.
static void give_up(png_structp png, png_const_charp message) {
    (void)message;
    png_longjmp(png, 1);
}

static void append_bytes(png_structp png, png_bytep data, size_t size) {
    png_sink *sink = png_get_io_ptr(png);
    if (ens_bytes_append(sink->arena, &sink->bytes, data, size) != ENSUE_OK)
        png_longjmp(png, 1);
}

// Searching for repeats is most of zlib's time, and finds little in grain.
static bool write_runs(png_structp png, png_infop info, const uint8_t *rows, uint32_t width,
                       uint32_t height) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_PAETH);
    png_set_compression_strategy(png, Z_RLE);
    png_set_IHDR(png, info, width, height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    for (size_t row = 0; row < height; row++)
        png_write_row(png, rows + row * width * 3);
    png_write_end(png, info);
    return true;
}

ensue_status ens_image_encode_grainy(ens_arena *arena, const char *name, const uint8_t *rows,
                                     uint32_t width, uint32_t height, ens_image *image) {
    png_sink sink = {arena};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, give_up, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &sink, append_bytes, NULL);
    const bool written = info && write_runs(png, info, rows, width, height);
    png_destroy_write_struct(&png, &info);
    *image = (ens_image){name, "image/png", sink.bytes.at, sink.bytes.count, ens_image_decode};
    return written ? ENSUE_OK : ENSUE_NO_MEMORY;
}
