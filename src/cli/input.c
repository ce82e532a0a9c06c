#include "cli/input.h"

#include "formats/formats.h"
#include "formats/image.h"
#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { FARTHEST_FRAME = 10000000 };

static const char *read_frame(const char *text, int *frame) {
    char *end;
    long number = strtol(text, &end, 10);
    *frame = (int)number;
    return end > text && number >= -FARTHEST_FRAME && number <= FARTHEST_FRAME ? end : NULL;
}

static ensue_status parse_frames(ensue_context *context, const char *text, ens_shot *shot) {
    const char *rest = read_frame(text, &shot->first);
    shot->last = shot->first;
    if (rest && *rest == '-')
        rest = read_frame(rest + 1, &shot->last);
    if (!rest || *rest || shot->last < shot->first)
        return ens_fail(
            context, ENSUE_BAD_SETTING,
            "--frames %s: expected FIRST-LAST such as 1-48, or one frame, within %d of 0", text,
            FARTHEST_FRAME);
    return ENSUE_OK;
}

static ensue_status parse_rest(ensue_context *context, const char *text, ens_shot *shot) {
    shot->rest = ENS_BIND_TIME;
    if (strcmp(text, "bind") == 0)
        return ENSUE_OK;
    double frame = 0;
    const char *rest = ens_read_number(text, &frame);
    if (!rest || *rest || !(fabs(frame) <= FARTHEST_FRAME))
        return ens_fail(context, ENSUE_BAD_SETTING, "--rest %s: expected a frame, or bind", text);
    shot->rest = ens_frame_time(shot, frame);
    return ENSUE_OK;
}

static ensue_status apply_options(ensue_context *context, const cli_options *options,
                                  ens_shot *shot) {
    if (!isnan(options->start))
        shot->start = shot->rest = ens_frame_time(shot, options->start);
    shot->samples = options->samples;
    shot->subdivide = options->subdivide;
    shot->seed = (uint64_t)options->seed;
    shot->gravity = options->gravity;
    shot->wind = options->wind;
    shot->time_scale = options->time_scale;
    if (options->frames)
        ENS_TRY(parse_frames(context, options->frames, shot));
    if (ens_frame_time(shot, FARTHEST_FRAME) > FLT_MAX) // files hold times as floats
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "at %g frames a second, times are too large to write; raise --fps",
                        shot->fps);
    return options->rest ? parse_rest(context, options->rest, shot) : ENSUE_OK;
}

ensue_status cli_default_shot(ensue_context *context, const ens_scene *scene, double fps,
                              ens_shot *shot) {
    *shot = ens_shot_default(0, 0);
    shot->fps = fps > 0 ? fps : scene->fps > 0 ? scene->fps : shot->fps;
    if (!scene->animated)
        return ENSUE_OK;
    double first = round(scene->start * shot->fps), last = round(scene->end * shot->fps);
    if (!(first >= -FARTHEST_FRAME && last <= FARTHEST_FRAME))
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "the clip runs from frame %g to %g, beyond %d; check its keys and --fps",
                        first, last, FARTHEST_FRAME);
    shot->first = (int)first;
    shot->last = (int)last;
    shot->start = shot->rest = ens_frame_time(shot, shot->first);
    return ENSUE_OK;
}

ensue_status cli_shot_for(ensue_context *context, const ens_scene *scene,
                          const cli_options *options, ens_shot *shot) {
    ENS_TRY(cli_default_shot(context, scene, options->fps, shot));
    return apply_options(context, options, shot);
}

ensue_status cli_read_input(ensue_context *context, ens_arena *arena, const ens_names *paths,
                            const cli_options *options, ens_scene *scene, ens_shot *shot) {
    *shot = ens_shot_default(0, 0);
    ENS_TRY(apply_options(context, options, shot));

    double since = ens_now();
    const ens_read_options reading = {.clip = options->clip,
                                      .loop = options->loop,
                                      .fps = isnan(options->fps) ? 0 : options->fps,
                                      .unit = options->unit,
                                      .z_up = options->up == CLI_Z_UP};
    *scene = (ens_scene){0};
    ENS_TRY(ens_read_scenes(context, arena, paths, &reading, scene));
    ens_record_time(context, "read", since);
    return cli_shot_for(context, scene, options, shot);
}

ensue_status cli_load_maps(ensue_context *context, ens_arena *arena, ens_settings *settings) {
    for (size_t i = 0; i < settings->assignments.count; i++) {
        ens_assignment *map = &settings->assignments.at[i];
        if (!map->is_source || !ens_is_image_path(map->text))
            continue;
        ens_image image;
        ens_pixels *pixels = ENS_NEW(arena, ens_pixels, 1);
        ENS_TRY(ens_arena_status(arena));
        ENS_TRY(ens_image_read(context, arena, map->text, &image));
        image.name = map->text;
        ENS_TRY(ens_image_decode(context, arena, &image, pixels));
        map->image = pixels;
    }
    return ENSUE_OK;
}
