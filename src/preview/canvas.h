// Finished pictures, and drawing on them.
#pragma once

#include "base/context.h"

typedef struct ens_canvas {
    int width, height;
    uint8_t *rgb; // sRGB, in rows from the top
} ens_canvas;

typedef struct ens_rectangle {
    int x, y, width, height;
} ens_rectangle;

typedef struct ens_ink {
    uint8_t rgb[3];
} ens_ink;

static inline uint8_t *ens_canvas_at(const ens_canvas *canvas, int x, int y) {
    return canvas->rgb + ((size_t)y * (size_t)canvas->width + (size_t)x) * 3;
}

static inline size_t ens_canvas_bytes(const ens_canvas *canvas) {
    return (size_t)canvas->width * (size_t)canvas->height * 3;
}

ensue_status ens_canvas_create(ens_arena *arena, int width, int height, ens_canvas *canvas);
ensue_status ens_canvas_write_png(ensue_context *context, const ens_canvas *canvas,
                                  const char *path);

// `picture` must fit.
void ens_canvas_paste(ens_canvas *canvas, const ens_canvas *picture, int x, int y);
// These two ignore what falls outside the canvas.
void ens_canvas_blend(ens_canvas *canvas, int x, int y, ens_ink ink, float opacity);
void ens_canvas_fill(ens_canvas *canvas, ens_rectangle area, ens_ink ink, float opacity);
