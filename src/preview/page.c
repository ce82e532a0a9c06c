#include "preview/page.h"

#include "preview/lettering.h"

enum { GUTTER = 4, MOST_PIXELS = 1 << 28 };

ens_page ens_page_layout(int tile_width, int tile_height, int tiles, int columns) {
    const int rows = (tiles + columns - 1) / columns;
    return (ens_page){tile_width, tile_height, columns, columns * (tile_width + GUTTER) - GUTTER,
                      rows * (tile_height + GUTTER) - GUTTER};
}

bool ens_page_is_too_large(const ens_page *page) {
    return (double)page->width * page->height > MOST_PIXELS;
}

ensue_status ens_page_canvas(ens_arena *arena, const ens_page *page, ens_canvas *canvas) {
    ENS_TRY(ens_canvas_create(arena, page->width, page->height, canvas));
    ens_canvas_fill(canvas, (ens_rectangle){0, 0, page->width, page->height},
                    (ens_ink){{244, 244, 246}}, 1);
    return ENSUE_OK;
}

ens_rectangle ens_page_tile(const ens_page *page, int tile) {
    return (ens_rectangle){tile % page->columns * (page->tile_width + GUTTER),
                           tile / page->columns * (page->tile_height + GUTTER), page->tile_width,
                           page->tile_height};
}

bool ens_draw_caption(ens_canvas *canvas, ens_rectangle tile, const char *text, int size,
                      bool at_foot) {
    const int gap = size / 2 + 1, width = ens_text_width(text, size) + 2 * gap;
    const int height = size + 2 * gap;
    if (width + gap > tile.width)
        return false;
    const ens_rectangle panel = {
        tile.x + gap, tile.y + (at_foot ? tile.height - height - gap : gap), width, height};
    ens_canvas_fill(canvas, panel, (ens_ink){{255, 255, 255}}, 0.6f);
    ens_draw_text(canvas, text, panel.x + gap, panel.y + gap + size, size, (ens_ink){{36, 38, 44}});
    return true;
}
