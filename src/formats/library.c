#include "formats/library.h"

#include "formats/image.h"
#include "formats/system/side_files.h"
#include <string.h>

enum { MOST_MATERIALS = 10000 };

ensue_status ens_library_material(ensue_context *context, ens_library *library, const char *from,
                                  const char *name, ens_material **material, bool *is_new) {
    *is_new = false;
    for (size_t i = 0; i < library->materials.count; i++) {
        *material = library->materials.at[i];
        if (strcmp((*material)->name, name) == 0)
            return ENSUE_OK;
    }
    if (library->materials.count == MOST_MATERIALS)
        return ens_fail(context, ENSUE_BAD_INPUT, "%s has over %d materials; merge some of them",
                        from, MOST_MATERIALS);
    const char *lasting = ens_text_copy(&library->arena, name, strlen(name));
    *material = ENS_NEW(&library->arena, ens_material, 1);
    if (!lasting || !*material)
        return ENSUE_NO_MEMORY;
    **material = ens_material_default(lasting);
    *is_new = true;
    return ENS_PUSH(&library->arena, library->materials, *material);
}

ensue_status ens_library_picture(ensue_context *context, ens_library *library, const char *from,
                                 const char *written, const ens_image **image) {
    ENS_SCRATCH(scratch);
    *image = NULL;
    const char *path = NULL;
    ENS_TRY(ens_find_side_file(&scratch, from, written, &path));
    if (!path) {
        ens_warn(context, "%s: the texture %s is missing and was left out; put it beside the file",
                 from, written);
        return ENSUE_OK;
    }
    for (size_t i = 0; i < library->pictures.count; i++) {
        if (strcmp(library->pictures.at[i].path, path) == 0) {
            *image = library->pictures.at[i].image;
            return ENSUE_OK;
        }
    }

    path = ens_text_copy(&library->arena, path, strlen(path));
    ens_image *read = ENS_NEW(&library->arena, ens_image, 1);
    if (!path || !read)
        return ENSUE_NO_MEMORY;
    const ensue_status status = ens_image_read(context, &library->arena, path, read);
    if (status == ENSUE_NO_MEMORY)
        return status;
    if (status == ENSUE_OK)
        *image = read;
    else
        ens_warn(context, "a texture was left out: %s", ensue_context_message(context, status));
    return ENS_PUSH(&library->arena, library->pictures, (ens_picture_file){path, *image});
}

// Fills one channel of `rows`, whose pixels are `stride` bytes apart.
static void copy_channel(const ens_pixels *from, int channel, uint32_t width, uint32_t height,
                         uint32_t stride, uint8_t *rows) {
    const bool same_size = from->width == width && from->height == height;
    for (size_t y = 0, i = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++, i++) {
            float rgba[4];
            if (same_size)
                rgba[channel] = from->rgba[4 * i + channel] / (float)UINT16_MAX;
            else
                ens_pixels_sample(from, (x + 0.5) / width, 1 - (y + 0.5) / height, rgba);
            rows[i * stride] = (uint8_t)lrintf(rgba[channel] * UINT8_MAX);
        }
    }
}

ensue_status ens_compose_picture(ensue_context *context, ens_arena *arena, const char *name,
                                 const ens_channel_source *sources, uint32_t channels,
                                 const ens_image **image) {
    ENS_SCRATCH(scratch);
    ens_pixels pixels[4] = {0};
    uint32_t width = 1, height = 1;
    for (uint32_t i = 0; i < channels; i++) {
        if (i > 0 && sources[i].image == sources[i - 1].image)
            pixels[i] = pixels[i - 1];
        else if (sources[i].image)
            ENS_TRY(ens_image_decode(context, &scratch, sources[i].image, &pixels[i]));
        width = pixels[i].width > width ? pixels[i].width : width;
        height = pixels[i].height > height ? pixels[i].height : height;
    }
    const size_t size = (size_t)width * height * channels;
    uint8_t *rows = ENS_NEW_RAW(&scratch, uint8_t, size);
    ens_image *made = ENS_NEW(arena, ens_image, 1);
    name = ens_text_copy(arena, name, strlen(name));
    if (!rows || !made || !name)
        return ENSUE_NO_MEMORY;
    memset(rows, UINT8_MAX, size);
    for (uint32_t i = 0; i < channels; i++)
        if (pixels[i].rgba)
            copy_channel(&pixels[i], sources[i].channel, width, height, channels, rows + i);
    ENS_TRY(ens_image_encode(arena, name, rows, width, height, channels, made));
    *image = made;
    return ENSUE_OK;
}
