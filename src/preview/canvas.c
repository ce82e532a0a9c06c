#include "preview/canvas.h"

#include "formats/system/file.h"
#include "scene/codec.h"
#include <string.h>

ensue_status ens_canvas_create(ens_arena *arena, int width, int height, ens_canvas *canvas) {
    *canvas = (ens_canvas){width, height};
    canvas->rgb = ENS_NEW(arena, uint8_t, ens_canvas_bytes(canvas));
    return canvas->rgb ? ENSUE_OK : ENSUE_NO_MEMORY;
}

ensue_status ens_canvas_write_png(ensue_context *context, const ens_canvas *canvas,
                                  const char *path) {
    ENS_SCRATCH(scratch);
    ens_image image;
    ENS_TRY(
        ens_image_encode(&scratch, path, canvas->rgb, canvas->width, canvas->height, 3, &image));
    return ens_write_file(context, path, image.bytes, image.size);
}

void ens_canvas_paste(ens_canvas *canvas, const ens_canvas *picture, int x, int y) {
    for (int row = 0; row < picture->height; row++)
        memcpy(ens_canvas_at(canvas, x, y + row), ens_canvas_at(picture, 0, row),
               (size_t)picture->width * 3);
}

void ens_canvas_blend(ens_canvas *canvas, int x, int y, ens_ink ink, float opacity) {
    if (x < 0 || y < 0 || x >= canvas->width || y >= canvas->height)
        return;
    uint8_t *pixel = ens_canvas_at(canvas, x, y);
    for (int c = 0; c < 3; c++)
        pixel[c] = (uint8_t)lrint(ens_lerp(pixel[c], ink.rgb[c], opacity));
}

void ens_canvas_fill(ens_canvas *canvas, ens_rectangle area, ens_ink ink, float opacity) {
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            ens_canvas_blend(canvas, x, y, ink, opacity);
}
