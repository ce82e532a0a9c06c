#include "preview/options.h"

#include "preview/preview.h"
#include "scene/select.h"
#include <string.h>

enum { DEFAULT_WIDTH = 640, DEFAULT_HEIGHT = 480, LEAST_SIDE = 16, MOST_SIDE = 8192 };

typedef struct preview_flags {
    const char *color, *camera, *view, *size, *look_at;
    double zoom;
    int quality, tiles;
} preview_flags;

static const ens_parameter PARAMETERS[] = {
    {"color", ENS_TEXT, offsetof(preview_flags, color),
     .help = "Shows a point, corner or face field in place of the materials: a label such as piece "
             "in distinct colours, a value on a ramp over the shot's range."},
    {"camera", ENS_TEXT, offsetof(preview_flags, camera),
     .help = "The name of one of the scene's cameras, or auto to frame the action. By default the "
             "scene's first camera, unless it has none or --view or --look-at is given."},
    {"view", ENS_TEXT, offsetof(preview_flags, view),
     .help = "Where the automatic camera stands: AZIMUTH,ELEVATION in degrees, with 0,0 on +z and "
             "90,0 on +x; or front, side or top, which have no perspective. By default a "
             "three-quarter view."},
    {"size", ENS_TEXT, offsetof(preview_flags, size),
     .help = "WIDTHxHEIGHT of each frame in pixels. By default 640x480, or 640 wide in the shape "
             "of the scene's camera."},
    {"zoom", ENS_NUMBER, offsetof(preview_flags, zoom), NULL, 0.01, 1000, "1",
     .help = "Magnifies the middle of the picture."},
    {"look-at", ENS_TEXT, offsetof(preview_flags, look_at),
     .help = "A point X,Y,Z to put in the middle of the picture, or the name of the objects to "
             "frame."},
    {"quality", ENS_CHOICE, offsetof(preview_flags, quality), .fallback = "good",
     .choices = "draft|good|best", .help = "How many rays go to edges, shadows and reflections."},
    {"tiles", ENS_INTEGER, offsetof(preview_flags, tiles), NULL, 1, 400, "9",
     .help = "The number of frames on a contact sheet. One gives a plain picture of the last "
             "frame."},
};

const ens_parameter_table ens_preview_parameters = {PARAMETERS, ENS_COUNT(PARAMETERS),
                                                    sizeof(preview_flags)};

static const ens_quality QUALITIES[] = {
    {ENS_FOUR_RAYS, 4, 1}, {ENS_SIXTEEN_AT_EDGES, 10, 4}, {ENS_SIXTEEN_RAYS, 48, 16}};

// Whether the text is exactly `count` finite numbers with `separator` between them.
static bool read_numbers(const char *text, char separator, int count, double *values) {
    for (int i = 0; i < count; i++) {
        text = ens_read_number(text, &values[i]);
        if (!text || !isfinite(values[i]) || *text++ != (i + 1 < count ? separator : '\0'))
            return false;
    }
    return true;
}

static ensue_status read_view(ensue_context *context, const char *text, ens_view *view) {
    static const struct {
        const char *name;
        ens_view view;
    } named[] = {
        {"front", {0, 0, true}}, {"side", {ENS_PI / 2, 0, true}}, {"top", {0, ENS_PI / 2, true}}};
    for (size_t i = 0; i < ENS_COUNT(named); i++)
        if (strcmp(text, named[i].name) == 0) {
            *view = named[i].view;
            return ENSUE_OK;
        }
    double degrees[2];
    if (!read_numbers(text, ',', 2, degrees) || fabs(degrees[1]) > 90)
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "--view: \"%s\" is not a view; give front, side, top, or an azimuth and an "
                        "elevation from -90 to 90 in degrees, such as 30,20",
                        text);
    *view = (ens_view){fmod(degrees[0], 360) * ENS_PI / 180, degrees[1] * ENS_PI / 180};
    return ENSUE_OK;
}

static bool is_side(double pixels) {
    return pixels >= LEAST_SIDE && pixels <= MOST_SIDE && pixels == floor(pixels);
}

static ensue_status read_size(ensue_context *context, const char *text,
                              ens_preview_options *options) {
    double size[2] = {DEFAULT_WIDTH, DEFAULT_HEIGHT};
    if (options->camera && options->camera->aspect > 0)
        size[1] = 2 * round(DEFAULT_WIDTH / ens_clamp(options->camera->aspect, 0.25, 4) / 2);
    if (text && !(read_numbers(text, 'x', 2, size) && is_side(size[0]) && is_side(size[1])))
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "--size: \"%s\" is not a size; give a width and a height from %d to %d "
                        "pixels, such as 1280x720",
                        text, LEAST_SIDE, MOST_SIDE);
    options->width = (int)size[0];
    options->height = (int)size[1];
    return ENSUE_OK;
}

static ensue_status find_camera(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                                const preview_flags *flags, const ens_camera **camera) {
    if (!flags->camera && scene->cameras.count && !flags->view && !flags->look_at)
        *camera = scene->cameras.at[0];
    if (!flags->camera || strcmp(flags->camera, "auto") == 0)
        return ENSUE_OK;
    if (flags->view)
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "--view places the automatic camera, so it cannot go with --camera %s; "
                        "leave one out",
                        flags->camera);
    ens_names names = {0};
    ENS_TRY(ENS_PUSH(arena, names, "auto"));
    for (size_t i = 0; i < scene->cameras.count; i++) {
        if (ens_glob_match(flags->camera, scene->cameras.at[i]->name)) {
            *camera = scene->cameras.at[i];
            return ENSUE_OK;
        }
        ENS_TRY(ENS_PUSH(arena, names, scene->cameras.at[i]->name));
    }
    return ens_fail(context, ENSUE_BAD_INPUT,
                    "--camera: no camera is called \"%s\"; choose from %s", flags->camera,
                    ens_join_names(arena, &names));
}

static ensue_status read_target(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                                const char *text, ens_preview_options *options) {
    double point[3];
    options->has_target = read_numbers(text, ',', 3, point);
    if (options->has_target) {
        options->target = d3(point[0], point[1], point[2]);
        return ENSUE_OK;
    }
    const ens_names patterns = {&text, 1, 1};
    return ens_select(context, arena, scene, "look-at", &patterns, NULL, &options->targets);
}

ensue_status ens_read_preview_options(ensue_context *context, ens_arena *arena,
                                      const ens_scene *scene, const ens_settings *settings,
                                      ens_preview_options *options) {
    preview_flags flags = {0};
    ENS_TRY(ens_settings_resolve(settings, 0, NULL, arena, &flags));
    *options = (ens_preview_options){.field = flags.color,
                                     .has_view = flags.view != NULL,
                                     .zoom = flags.zoom,
                                     .quality = QUALITIES[flags.quality],
                                     .tiles = (size_t)flags.tiles};
    ENS_TRY(find_camera(context, arena, scene, &flags, &options->camera));
    if (flags.view)
        ENS_TRY(read_view(context, flags.view, &options->view));
    if (flags.look_at)
        ENS_TRY(read_target(context, arena, scene, flags.look_at, options));
    return read_size(context, flags.size, options);
}
