// Where rendered frames go. A sink lives in the arena that it was opened in, and leaves no file
// behind unless it is finished.
#pragma once

#include "base/text.h"
#include "preview/canvas.h"
#include "scene/shot.h"

// What every sink is told beforehand.
typedef struct ens_reel {
    const ens_shot *shot;
    int width, height;
    size_t tiles; // the most frames on a contact sheet
    int columns;  // of a contact sheet; 0 makes it about square
} ens_reel;

typedef struct ens_sink {
    void *state;
    bool (*wants)(const void *state, int frame); // NULL wants every frame
    // Frames come in order.
    ensue_status (*add)(ensue_context *context, void *state, int frame, const ens_canvas *picture);
    ensue_status (*finish)(ensue_context *context, void *state); // or NULL
} ens_sink;

typedef ensue_status ens_sink_opener(ensue_context *context, ens_arena *arena, const char *path,
                                     const ens_reel *reel, ens_sink *sink);

ens_sink_opener ens_open_sheet, ens_open_png_frames, ens_open_gif, ens_open_mp4;
// The one that the path's extension picks.
ens_sink_opener ens_open_sink;

// The frame that a contact sheet of so many tiles shows on one of them.
int ens_tile_frame(const ens_shot *shot, int tile, int tiles);

// Fails, naming `path` and the remedy, unless ffmpeg is on PATH.
ensue_status ens_check_ffmpeg(ensue_context *context, const char *path);
