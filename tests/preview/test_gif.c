#include "support/check.h"

#include "preview/sink.h"
#include <gif_lib.h>
#include <string.h>

enum { SIDE = 8, FRAMES = 21 };

static void close_decoder(void *file) { DGifCloseFile(file, NULL); }

// Writes a film of plain greys, and reads it back.
static const GifFileType *film_of(const uint8_t greys[FRAMES]) {
    const char *path = scratch_path("a.gif");
    const ens_shot shot = ens_shot_default(0, FRAMES - 1);
    ens_sink sink;
    ens_canvas picture;
    CHECK_OK(ens_open_gif(context, arena, path, &(ens_reel){&shot, SIDE, SIDE}, &sink));
    CHECK_OK(ens_canvas_create(arena, SIDE, SIDE, &picture));
    for (int frame = 0; frame < FRAMES; frame++) {
        memset(picture.rgb, greys[frame], ens_canvas_bytes(&picture));
        CHECK_OK(sink.add(context, sink.state, frame, &picture));
    }
    CHECK_OK(sink.finish(context, sink.state));
    GifFileType *file = DGifOpenFileName(path, NULL);
    CHECK(file);
    CHECK_OK(ens_arena_defer(arena, close_decoder, file));
    CHECK(DGifSlurp(file) == GIF_OK && file->ImageCount == FRAMES);
    return file;
}

TEST(a_flicker_of_one_level_is_not_stored) {
    uint8_t greys[FRAMES];
    for (int frame = 0; frame < FRAMES; frame++)
        greys[frame] = (uint8_t)(99 + frame % 2);
    const GifFileType *film = film_of(greys);
    for (int frame = 1; frame < FRAMES; frame++)
        CHECK(film->SavedImages[frame].ImageDesc.Width == 1);
}

TEST(a_slow_fade_is_followed) {
    uint8_t greys[FRAMES];
    for (int frame = 0; frame < FRAMES; frame++)
        greys[frame] = (uint8_t)(100 + frame);
    const GifFileType *film = film_of(greys);
    int shown = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        const uint8_t index = film->SavedImages[frame].RasterBits[0];
        shown = index == UINT8_MAX ? shown : film->SColorMap->Colors[index].Green;
        CHECK_NEAR(shown, greys[frame], 4); // the palette's colours are four levels apart
    }
}

RUN_TESTS(CASE(a_flicker_of_one_level_is_not_stored), CASE(a_slow_fade_is_followed))
