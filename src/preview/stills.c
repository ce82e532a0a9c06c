// PNG output: numbered frames, or a contact sheet.
#include "base/text.h"
#include "formats/system/file.h"
#include "preview/page.h"
#include "preview/sink.h"
#include "preview/survey.h"

static ensue_status write_frame(ensue_context *context, void *state, int frame,
                                const ens_canvas *picture) {
    ENS_SCRATCH(scratch);
    const char *path = ens_path_for_frame(&scratch, state, frame);
    return path ? ens_canvas_write_png(context, picture, path) : ENSUE_NO_MEMORY;
}

ensue_status ens_open_png_frames(ensue_context *context, ens_arena *arena, const char *path,
                                 const ens_reel *reel, ens_sink *sink) {
    (void)context;
    (void)reel;
    *sink = (ens_sink){ens_format(arena, "%s", path), .add = write_frame};
    return ens_arena_status(arena);
}

typedef struct sheet {
    const char *path;
    const ens_shot *shot;
    int tiles, filled;
    ens_page layout;
    ens_canvas canvas;
} sheet;

int ens_tile_frame(const ens_shot *shot, int tile, int tiles) {
    return tiles == 1 ? shot->last : ens_spread_frame(shot, (size_t)tile, (size_t)tiles);
}

static bool sheet_wants(const void *state, int frame) {
    const sheet *page = state;
    return frame == ens_tile_frame(page->shot, page->filled, page->tiles);
}

static ensue_status label_tile(sheet *page, ens_rectangle tile, int frame) {
    ENS_SCRATCH(scratch);
    const char *text =
        ens_format(&scratch, "frame %d  %.2f s", frame, ens_frame_time(page->shot, frame));
    const char *number = ens_format(&scratch, "%d", frame);
    ENS_TRY(ens_arena_status(&scratch));
    const int size = (int)fmax(7, fmin(tile.width / 50.0, tile.height / 25.0));
    if (!ens_draw_caption(&page->canvas, tile, text, size, false))
        ens_draw_caption(&page->canvas, tile, number, size, false);
    return ENSUE_OK;
}

static ensue_status add_tile(ensue_context *context, void *state, int frame,
                             const ens_canvas *picture) {
    (void)context;
    sheet *page = state;
    const ens_rectangle tile = ens_page_tile(&page->layout, page->filled);
    ens_canvas_paste(&page->canvas, picture, tile.x, tile.y);
    if (page->tiles > 1)
        ENS_TRY(label_tile(page, tile, frame));
    page->filled++;
    return ENSUE_OK;
}

static ensue_status write_sheet(ensue_context *context, void *state) {
    const sheet *page = state;
    return ens_canvas_write_png(context, &page->canvas, page->path);
}

// Square or a little wider, with no empty places if that can be had.
static int count_columns(int tiles) {
    const int square = (int)ceil(sqrt(tiles));
    return tiles % square != 0 && tiles % (square + 1) == 0 ? square + 1 : square;
}

ensue_status ens_open_sheet(ensue_context *context, ens_arena *arena, const char *path,
                            const ens_reel *reel, ens_sink *sink) {
    const size_t frames = ens_shot_frame_count(reel->shot);
    const int tiles = (int)(reel->tiles < frames ? reel->tiles : frames);
    const int columns = reel->columns ? reel->columns : count_columns(tiles);
    const ens_page layout = ens_page_layout(reel->width, reel->height, tiles, columns);
    if (ens_page_is_too_large(&layout))
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "%s: a sheet of %d by %d pixels is too large; lower --size or --tiles",
                        path, layout.width, layout.height);
    sheet *page = ENS_NEW(arena, sheet, 1);
    if (!page)
        return ENSUE_NO_MEMORY;
    *page = (sheet){path, reel->shot, tiles, .layout = layout};
    ENS_TRY(ens_page_canvas(arena, &layout, &page->canvas));
    *sink = (ens_sink){page, sheet_wants, add_tile, write_sheet};
    return ENSUE_OK;
}
