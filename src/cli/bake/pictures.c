// Pictures are rendered into the cache a frame at a time, and then put together as films and
// sheets, with the takes of a wedge side by side.
#include "cli/bake/plan.h"

#include "cli/report.h"
#include "formats/system/file.h"
#include "preview/page.h"
#include "preview/preview.h"
#include "preview/sink.h"
#include "scene/codec.h"
#include "scene/select.h"

enum { MOST_IN_A_ROW = 4, SMALLEST_LETTERS = 5 };

// The objects of all takes, so that one camera and one range of colours serve them all.
static ensue_status gather_takes(cli_plan *plan, ens_arena *arena, const ens_scene **framed) {
    ENS_TRY(cli_take_scene(plan, plan->takes.at, framed));
    if (plan->takes.count == 1)
        return ENSUE_OK;
    ens_scene *all = ENS_NEW(arena, ens_scene, 1);
    ENS_TRY(all ? ens_scene_derive(arena, *framed, NULL, all) : ENSUE_NO_MEMORY);
    for (size_t t = 1; t < plan->takes.count; t++) {
        const ens_scene *scene;
        ENS_TRY(cli_take_scene(plan, &plan->takes.at[t], &scene));
        for (size_t i = 0; i < scene->objects.count; i++)
            if (!ens_objects_contain(&all->objects, scene->objects.at[i]))
                ENS_TRY(ENS_PUSH(arena, all->objects, scene->objects.at[i]));
    }
    *framed = all;
    return ENSUE_OK;
}

ensue_status cli_frame(cli_plan *plan, const cli_task *task) {
    ENS_SCRATCH(scratch);
    const double began = cli_timing_begins(plan->context);
    const ens_scene *framed;
    ens_bytes surveyed;
    ENS_TRY(gather_takes(plan, &scratch, &framed));
    ENS_TRY(ens_shoot_survey(plan->context, &scratch, framed, &plan->shot,
                             &task->take->settings->pictures, &surveyed));
    cli_timing_ends(plan->context, "preview", began);
    return ens_write_file(plan->context, task->path, surveyed.at, surveyed.count);
}

static ensue_status set_up(cli_plan *plan, cli_take *take, ens_shoot **shoot) {
    *shoot = cli_plan_warm(plan, take);
    if (*shoot)
        return ENSUE_OK;
    const ens_scene *scene, *framed;
    ENS_TRY(cli_take_scene(plan, take, &scene));
    ENS_TRY(gather_takes(plan, &plan->warm.arena, &framed));
    ens_bytes surveyed;
    ENS_TRY(ens_read_file(plan->context, &plan->warm.arena, take->framing->path, &surveyed));
    ENS_TRY(ens_shoot_create(plan->context, &plan->warm.arena, scene, framed, &surveyed,
                             &plan->shot, &take->settings->pictures, shoot));
    plan->warm.thing = *shoot;
    return ENSUE_OK;
}

static double share_done(const cli_task *task, int frame) {
    return (frame - task->first) / (task->last - task->first + 1.0);
}

ensue_status cli_render(cli_plan *plan, const cli_task *task) {
    const double began = cli_timing_begins(plan->context);
    ens_shoot *shoot;
    ENS_TRY(set_up(plan, task->take, &shoot));
    for (int frame = task->first; frame <= task->last; frame++) {
        ENS_SCRATCH(scratch);
        const ens_canvas *picture;
        ens_image image;
        const char *path = ens_path_for_frame(&scratch, task->path, frame);
        ENS_TRY(path ? ens_progress(plan->context, "preview", share_done(task, frame))
                     : ENSUE_NO_MEMORY);
        ENS_TRY(ens_shoot_frame(plan->context, shoot, frame, &picture));
        ENS_TRY(ens_image_encode_grainy(&scratch, path, picture->rgb, picture->width,
                                        picture->height, &image));
        ENS_TRY(ens_write_file(plan->context, path, image.bytes, image.size));
    }
    cli_timing_ends(plan->context, "preview", began);
    return ENSUE_OK;
}

static ensue_status load_picture(ensue_context *context, ens_arena *arena, const cli_take *take,
                                 int frame, ens_canvas *picture) {
    ENS_SCRATCH(scratch);
    const char *path = ens_path_for_frame(&scratch, take->frames, frame);
    ens_bytes bytes;
    ens_pixels pixels;
    ENS_TRY(path ? ens_read_file(context, &scratch, path, &bytes) : ENSUE_NO_MEMORY);
    ENS_TRY(ens_image_decode(context, &scratch,
                             &(ens_image){path, "image/png", bytes.at, bytes.count}, &pixels));
    ENS_TRY(ens_canvas_create(arena, (int)pixels.width, (int)pixels.height, picture));
    for (size_t i = 0; i < (size_t)pixels.width * pixels.height; i++)
        for (size_t c = 0; c < 3; c++)
            picture->rgb[3 * i + c] = (uint8_t)(pixels.rgba[4 * i + c] >> 8);
    return ENSUE_OK;
}

// One line for each wedged key, as large as the longest allows.
static void caption(ens_canvas *page, ens_rectangle tile, const ens_names *choices) {
    int size = (int)fmax(7, tile.width / 40.0);
    for (size_t i = choices->count; i-- > 0; tile.height -= 2 * size + 2)
        while (!ens_draw_caption(page, tile, choices->at[i], size, true) && size > SMALLEST_LETTERS)
            size--;
}

// With several wedges, a row has the values of the last.
static int count_columns(const cli_plan *plan) {
    const size_t count = plan->takes.count;
    if (plan->wedge_columns < count || count <= MOST_IN_A_ROW)
        return (int)plan->wedge_columns;
    return (int)ceil(sqrt((double)count));
}

static ensue_status start_page(const cli_plan *plan, ens_arena *arena, const ens_canvas *tile,
                               ens_page *layout, ens_canvas *page) {
    *layout =
        ens_page_layout(tile->width, tile->height, (int)plan->takes.count, count_columns(plan));
    if (ens_page_is_too_large(layout))
        return ens_fail(plan->context, ENSUE_BAD_SETTING,
                        "side by side, the takes are %d by %d pixels; lower pictures.size",
                        layout->width, layout->height);
    return ens_page_canvas(arena, layout, page);
}

static ensue_status load_page(const cli_plan *plan, ens_arena *arena, int frame, ens_canvas *page) {
    if (plan->takes.count == 1)
        return load_picture(plan->context, arena, plan->takes.at, frame, page);
    ens_page layout = {0};
    for (int t = 0; t < (int)plan->takes.count; t++) {
        ENS_SCRATCH(scratch);
        ens_canvas picture;
        ENS_TRY(load_picture(plan->context, &scratch, &plan->takes.at[t], frame, &picture));
        if (t == 0)
            ENS_TRY(start_page(plan, arena, &picture, &layout, page));
        if (picture.width != layout.tile_width || picture.height != layout.tile_height)
            return ens_fail(plan->context, ENSUE_BAD_SETTING,
                            "the takes' cameras differ in shape; set pictures.size");
        const ens_rectangle tile = ens_page_tile(&layout, t);
        ens_canvas_paste(page, &picture, tile.x, tile.y);
        caption(page, tile, &plan->takes.at[t].settings->choices);
    }
    return ENSUE_OK;
}

ensue_status cli_assemble(const cli_plan *plan, const cli_task *task) {
    ENS_SCRATCH(arena);
    const double began = cli_timing_begins(plan->context);
    ens_canvas last = {0}; // which every kind of output shows
    ENS_TRY(load_page(plan, &arena, task->last, &last));
    // On a sheet, takes that make one row have time run down the page.
    const bool is_a_row = plan->takes.count > 1 && count_columns(plan) == (int)plan->takes.count;
    const ens_reel reel = {&plan->shot, last.width, last.height, plan->tiles, is_a_row};
    ens_sink sink;
    ENS_TRY(ens_open_sink(plan->context, &arena, task->path, &reel, &sink));
    for (int frame = task->first; frame <= task->last; frame++) {
        ENS_SCRATCH(scratch);
        ENS_TRY(ens_progress(plan->context, "pictures", share_done(task, frame)));
        if (sink.wants && !sink.wants(sink.state, frame))
            continue;
        ens_canvas page = last;
        if (frame < task->last)
            ENS_TRY(load_page(plan, &scratch, frame, &page));
        if (page.width != last.width || page.height != last.height)
            return ens_fail(plan->context, ENSUE_FAILED,
                            "%s has pictures of two sizes; remove its folder", task->take->frames);
        ENS_TRY(sink.add(plan->context, sink.state, frame, &page));
    }
    if (sink.finish)
        ENS_TRY(sink.finish(plan->context, sink.state));
    cli_timing_ends(plan->context, "preview", began);
    return ENSUE_OK;
}
