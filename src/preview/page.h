// Pictures of one size in rows, with captions: a contact sheet, or the takes of a wedge.
#pragma once

#include "preview/canvas.h"

typedef struct ens_page {
    int tile_width, tile_height, columns;
    int width, height; // of the whole
} ens_page;

ens_page ens_page_layout(int tile_width, int tile_height, int tiles, int columns);
bool ens_page_is_too_large(const ens_page *page);
// A canvas of its size, in the colour of the gutters.
ensue_status ens_page_canvas(ens_arena *arena, const ens_page *page, ens_canvas *canvas);
// Tiles count from 0, along the rows.
ens_rectangle ens_page_tile(const ens_page *page, int tile);

// Writes dark text on a pale panel, in a tile's upper or lower left corner. False, with nothing
// drawn, if it does not fit.
bool ens_draw_caption(ens_canvas *canvas, ens_rectangle tile, const char *text, int size,
                      bool at_foot);
