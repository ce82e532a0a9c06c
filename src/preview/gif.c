// GIF output. One palette serves the whole film, so the frames wait in a temporary file until all
// their colours are known. Each holds only the rectangle that changed.
#include "formats/system/file.h"
#include "preview/palette.h"
#include "preview/sink.h"
#include <errno.h>
#include <gif_lib.h>
#include <stdlib.h>
#include <string.h>

enum {
    UNCHANGED = ENS_PALETTE_SIZE,
    TICKS_A_SECOND = 100,
    LEAST_DELAY = 2, // browsers play anything shorter slowly
    MOST_DELAY = UINT16_MAX,
};

typedef struct waiting_frame {
    ens_rectangle area; // followed by its rows
    int64_t start;      // ticks
} waiting_frame;

typedef struct gif {
    const ens_shot *shot;
    ens_output *output;
    FILE *waiting;
    size_t frame_count;
    int64_t last_start;
    ens_canvas shown; // the latest frame, but for changes too small to see
    ens_histogram *histogram;

    GifFileType *file;
    ens_palette palette;
    uint8_t *indices; // on the screen
    uint8_t *row, *line;
} gif;

// Each frame's start is rounded, rather than its length, so that errors do not add up.
static int64_t start_of(const gif *film, double frame) {
    return llround(fmin((frame - film->shot->first) * TICKS_A_SECOND / film->shot->fps, 1e9));
}

static int64_t end_of(const gif *film) { return start_of(film, film->shot->last + 1.0); }

static bool wants_frame(const void *state, int frame) {
    const gif *film = state;
    const int64_t start = start_of(film, frame);
    return film->frame_count == 0 ||
           (start - film->last_start >= LEAST_DELAY && end_of(film) - start >= LEAST_DELAY);
}

static ensue_status fail_to_write(ensue_context *context, const gif *film) {
    return ens_fail(context, ENSUE_FAILED,
                    "%s: cannot be written (%s); check the disk's free space", film->output->path,
                    strerror(errno));
}

// A moving shadow alters much of the picture by one level, which costs nearly half of the file.
// Letting more than that pass leaves trails on a plain backdrop.
static bool looks_alike(const uint8_t a[3], const uint8_t b[3]) {
    return abs(a[0] - b[0]) <= 1 && abs(a[1] - b[1]) <= 1 && abs(a[2] - b[2]) <= 1;
}

// Brings `shown` up to date, and gives the rectangle that changed: one pixel, if none did.
static ens_rectangle take_changes(gif *film, const ens_canvas *picture) {
    int left = picture->width, right = -1, top = picture->height, bottom = -1;
    for (int y = 0; y < picture->height; y++)
        for (int x = 0; x < picture->width; x++) {
            const uint8_t *now = ens_canvas_at(picture, x, y);
            uint8_t *shown = ens_canvas_at(&film->shown, x, y);
            if (film->frame_count > 0 && looks_alike(now, shown))
                continue;
            memcpy(shown, now, 3);
            ens_histogram_add(film->histogram, now);
            left = x < left ? x : left;
            right = x > right ? x : right;
            top = y < top ? y : top;
            bottom = y;
        }
    return right < 0 ? (ens_rectangle){0, 0, 1, 1}
                     : (ens_rectangle){left, top, right - left + 1, bottom - top + 1};
}

static ensue_status add_frame(ensue_context *context, void *state, int frame,
                              const ens_canvas *picture) {
    gif *film = state;
    const waiting_frame header = {take_changes(film, picture), start_of(film, frame)};
    const ens_rectangle area = header.area;
    bool written = fwrite(&header, sizeof header, 1, film->waiting) == 1;
    for (int y = area.y; y < area.y + area.height && written; y++)
        written = fwrite(ens_canvas_at(&film->shown, area.x, y), (size_t)area.width * 3, 1,
                         film->waiting) == 1;
    film->frame_count++;
    film->last_start = header.start;
    return written ? ENSUE_OK : fail_to_write(context, film);
}

static int write_bytes(GifFileType *file, const GifByteType *bytes, int count) {
    return (int)fwrite(bytes, 1, (size_t)count, file->UserData);
}

static bool put_header(gif *film) {
    GifColorType colors[ENS_PALETTE_SIZE + 1] = {0};
    for (int i = 0; i < film->palette.count; i++) {
        const uint8_t *rgb = film->palette.colors[i];
        colors[i] = (GifColorType){rgb[0], rgb[1], rgb[2]};
    }
    const ColorMapObject map = {
        .ColorCount = ENS_COUNT(colors), .BitsPerPixel = 8, .Colors = colors};
    static const char application[] = "NETSCAPE2.0";
    static const uint8_t loop_for_ever[] = {1, 0, 0};
    EGifSetGifVersion(film->file, true);
    return EGifPutScreenDesc(film->file, film->shown.width, film->shown.height, 8, 0, &map) &&
           EGifPutExtensionLeader(film->file, APPLICATION_EXT_FUNC_CODE) &&
           EGifPutExtensionBlock(film->file, sizeof application - 1, application) &&
           EGifPutExtensionBlock(film->file, sizeof loop_for_ever, loop_for_ever) &&
           EGifPutExtensionTrailer(film->file);
}

static bool start_image(gif *film, ens_rectangle area, int64_t delay) {
    const GraphicsControlBlock control = {
        .DisposalMode = DISPOSE_DO_NOT, .DelayTime = (int)delay, .TransparentColor = UNCHANGED};
    GifByteType bytes[4];
    const int size = (int)EGifGCBToExtension(&control, bytes);
    return EGifPutExtension(film->file, GRAPHICS_EXT_FUNC_CODE, size, bytes) &&
           EGifPutImageDesc(film->file, area.x, area.y, area.width, area.height, false, NULL);
}

static bool put_row(gif *film, ens_rectangle area, int y) {
    if (fread(film->row, (size_t)area.width * 3, 1, film->waiting) != 1)
        return false;
    uint8_t *on_screen = film->indices + (size_t)y * film->shown.width + area.x;
    for (int x = 0; x < area.width; x++) {
        const uint8_t index = ens_dither(&film->palette, film->row + 3 * x, area.x + x, y);
        film->line[x] = index == on_screen[x] ? UNCHANGED : index;
        on_screen[x] = index;
    }
    return EGifPutLine(film->file, film->line, area.width);
}

// The next frame's start, which is stored after this one's rows.
static bool peek_end(gif *film, ens_rectangle area, int64_t *end) {
    const long rows = (long)area.width * area.height * 3;
    waiting_frame next;
    if (fseek(film->waiting, rows, SEEK_CUR) || fread(&next, sizeof next, 1, film->waiting) != 1)
        return false;
    *end = next.start;
    return fseek(film->waiting, -rows - (long)sizeof next, SEEK_CUR) == 0;
}

static bool put_frame(gif *film, bool is_last) {
    waiting_frame frame;
    int64_t end = end_of(film);
    if (fread(&frame, sizeof frame, 1, film->waiting) != 1 ||
        (!is_last && !peek_end(film, frame.area, &end)))
        return false;
    int64_t delay = end - frame.start < LEAST_DELAY ? LEAST_DELAY : end - frame.start;
    bool written = start_image(film, frame.area, delay < MOST_DELAY ? delay : MOST_DELAY);
    for (int y = 0; y < frame.area.height && written; y++)
        written = put_row(film, frame.area, frame.area.y + y);
    // Empty frames make up a wait that is too long for one.
    for (delay -= MOST_DELAY; delay > 0 && written; delay -= MOST_DELAY)
        written = start_image(film, (ens_rectangle){0, 0, 1, 1},
                              delay < MOST_DELAY ? delay : MOST_DELAY) &&
                  EGifPutPixel(film->file, UNCHANGED);
    return written;
}

static void close_encoder(void *file) { EGifCloseFile(file, NULL); }

// The file gets its trailer when `scratch` is freed.
static ensue_status encode(ensue_context *context, gif *film) {
    ENS_SCRATCH(scratch);
    const size_t width = (size_t)film->shown.width, pixels = width * film->shown.height;
    film->indices = ENS_NEW_RAW(&scratch, uint8_t, pixels);
    film->row = ENS_NEW(&scratch, uint8_t, 3 * width);
    film->line = ENS_NEW(&scratch, uint8_t, width);
    ENS_TRY(ens_arena_status(&scratch));
    memset(film->indices, UNCHANGED, pixels);
    ENS_TRY(ens_palette_create(&scratch, film->histogram, &film->palette));
    film->file = EGifOpen(film->output->stream, write_bytes, NULL);
    ENS_TRY(film->file ? ens_arena_defer(&scratch, close_encoder, film->file) : ENSUE_NO_MEMORY);

    if (fseek(film->waiting, 0, SEEK_SET) || !put_header(film))
        return fail_to_write(context, film);
    for (size_t i = 0; i < film->frame_count; i++) {
        ENS_TRY(ens_progress(context, "gif", (double)i / (double)film->frame_count));
        if (!put_frame(film, i + 1 == film->frame_count))
            return fail_to_write(context, film);
    }
    return ENSUE_OK;
}

static ensue_status finish(ensue_context *context, void *state) {
    gif *film = state;
    ENS_TRY(encode(context, film));
    return ens_output_commit(context, film->output);
}

static void close_stream(void *stream) { fclose(stream); }

// Beside the output, since the system's temporary folder may be held in memory. It loses its name
// at once, so nothing is left if the program is killed.
static ensue_status open_waiting_file(ensue_context *context, ens_arena *arena, gif *film) {
    const char *path = ens_format(arena, "%s.frames", film->output->temporary);
    if (!path)
        return ENSUE_NO_MEMORY;
    film->waiting = fopen(path, "w+bxe");
    if (!film->waiting)
        return fail_to_write(context, film);
    remove(path);
    return ens_arena_defer(arena, close_stream, film->waiting);
}

ensue_status ens_open_gif(ensue_context *context, ens_arena *arena, const char *path,
                          const ens_reel *reel, ens_sink *sink) {
    gif *film = ENS_NEW(arena, gif, 1);
    if (!film)
        return ENSUE_NO_MEMORY;
    film->shot = reel->shot;
    *sink = (ens_sink){film, wants_frame, add_frame, finish};
    ENS_TRY(ens_output_open(context, arena, path, &film->output));
    ENS_TRY(open_waiting_file(context, arena, film));
    ENS_TRY(ens_canvas_create(arena, reel->width, reel->height, &film->shown));
    return ens_histogram_create(arena, &film->histogram);
}
