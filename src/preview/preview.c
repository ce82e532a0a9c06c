#include "preview/preview.h"

#include "formats/system/file.h"
#include "preview/floor_map.h"
#include "preview/options.h"
#include "preview/sink.h"

// Everything that lasts for the whole shot.
struct ens_shoot {
    const ens_scene *scene, *framed;
    const ens_shot *shot;
    ens_preview_options options;
    ens_coloring coloring;
    ens_lens lens; // of the automatic camera
    ens_studio studio;
    ens_light_pattern pattern;
    ens_stage stage;
    ens_tracer *tracer;
    ens_canvas picture;
    bool has_picture;
    uint64_t fingerprint; // of what the picture shows
};

static ens_sink_opener *opener_for(const char *path) {
    if (ens_path_has_extension(path, ".png"))
        return ens_path_is_sequence(path) ? ens_open_png_frames : ens_open_sheet;
    if (ens_path_has_extension(path, ".gif"))
        return ens_open_gif;
    return ens_path_has_extension(path, ".mp4") ? ens_open_mp4 : NULL;
}

bool ens_is_preview_path(const char *path) { return opener_for(path) != NULL; }

ensue_status ens_check_preview_output(ensue_context *context, const char *path) {
    ens_sink_opener *opener = opener_for(path);
    if (!opener)
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "%s: the preview cannot write this; end the name in .png, .gif or .mp4",
                        path);
    if (ens_path_is_sequence(path) && opener != ens_open_png_frames)
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "%s: a film is one file; leave out the #, or write .png frames", path);
    return opener == ens_open_mp4 ? ens_check_ffmpeg(context, path) : ENSUE_OK;
}

ensue_status ens_open_sink(ensue_context *context, ens_arena *arena, const char *path,
                           const ens_reel *reel, ens_sink *sink) {
    ENS_TRY(ens_check_preview_output(context, path));
    return opener_for(path)(context, arena, path, reel, sink);
}

static ens_lens lens_at(const ens_shoot *job, int frame) {
    const ens_preview_options *options = &job->options;
    const ens_stage_space *space = &job->stage.space;
    // Objects that were named are at the stage's centre.
    const ens_v3 target = options->has_target ? ens_to_stage(space, options->target) : v3(0, 0, 0);
    ens_lens lens = job->lens;
    if (options->camera) {
        ens_camera_lens(options->camera, ens_frame_time(job->shot, frame), space, &lens);
        if (options->has_target || options->targets.count)
            ens_turn_lens_to(&lens, target);
    } else if (options->has_target) {
        ens_slide_lens_to(&lens, target);
    }
    lens.pixel /= (float)options->zoom;
    return lens;
}

static size_t place_in_framed(const ens_shoot *job, size_t object) {
    size_t place = job->framed == job->scene ? object : 0;
    while (job->framed->objects.at[place] != job->scene->objects.at[object])
        place++;
    return place;
}

static ensue_status set_up(ensue_context *context, ens_arena *arena, const ens_survey *survey,
                           ens_shoot *job) {
    ENS_SCRATCH(scratch);
    const ens_preview_options *options = &job->options;
    ens_subject subject;
    ENS_TRY(ens_find_subject(&scratch, job->framed, survey,
                             options->targets.count ? &options->targets : NULL, &subject));
    if (subject.action.count == 0)
        ens_warn(context,
                 "the preview has nothing to frame: no such faces are visible in these frames");
    job->lens = (ens_lens){.width = options->width, .height = options->height};
    ens_fit_lens(&subject, options->has_view ? options->view : ens_choose_view(&subject),
                 &job->lens);

    ENS_TRY(ens_stage_create(context, arena, job->scene, subject.space, subject.floor,
                             options->field ? &job->coloring : NULL, &job->stage));
    for (size_t i = 0; i < job->stage.part_count; i++)
        job->stage.parts[i].size =
            (float)(ens_largest_size(survey, place_in_framed(job, i)) / subject.space.radius);
    ENS_TRY(ens_tracer_create(context, arena, &job->stage, &job->tracer));
    const ens_v3 right = lens_at(job, job->shot->first).right;
    ens_studio_init(&job->studio, atan2f(-right.z, right.x));
    ENS_TRY(
        ens_light_pattern_create(arena, &job->studio, options->quality.light_rays, &job->pattern));
    return ens_canvas_create(arena, options->width, options->height, &job->picture);
}

// Leaves the picture as it is when nothing has moved.
static ensue_status draw_frame(ensue_context *context, ens_shoot *job, int frame) {
    ENS_SCRATCH(scratch);
    ens_pose *poses;
    ENS_TRY(
        ens_scene_pose(context, job->scene, ens_frame_time(job->shot, frame), &scratch, &poses));
    const ens_lens lens = lens_at(job, frame);
    uint64_t fingerprint = ens_fingerprint(0, &lens, sizeof lens);
    for (size_t i = 0; i < job->scene->objects.count; i++) {
        const uint64_t own = ens_pose_fingerprint(job->scene->objects.at[i], &poses[i]);
        fingerprint = ens_fingerprint(fingerprint, &own, sizeof own);
    }
    if (job->has_picture && fingerprint == job->fingerprint)
        return ENSUE_OK;
    job->has_picture = true;
    job->fingerprint = fingerprint;

    const double began = ens_now();
    ENS_TRY(ens_stage_set(context, &scratch, &job->stage, poses));
    ENS_TRY(ens_tracer_update(context, job->tracer));
    ens_set set = {&job->stage, job->tracer, &job->studio, &job->pattern};
    ENS_TRY(ens_map_floor(context, &scratch, &set));
    ENS_TRY(ens_render(context, &set, &lens, &job->options.quality, &job->picture));
    ens_draw_legend(&job->coloring, &job->picture);
    ens_record_time(context, "render", began);
    return ENSUE_OK;
}

static ensue_status start_shoot(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                                const ens_scene *framed, const ens_shot *shot,
                                const ens_settings *settings, ens_shoot **job) {
    *job = ens_copy(arena, &(ens_shoot){scene, framed, shot}, 1, sizeof **job);
    ENS_TRY(*job ? ens_read_preview_options(context, arena, framed, settings, &(*job)->options)
                 : ENSUE_NO_MEMORY);
    (*job)->coloring.field = (*job)->options.field;
    return ENSUE_OK;
}

ensue_status ens_shoot_survey(ensue_context *context, ens_arena *arena, const ens_scene *framed,
                              const ens_shot *shot, const ens_settings *settings,
                              ens_bytes *surveyed) {
    ENS_SCRATCH(scratch);
    ens_shoot *job;
    ens_survey survey;
    ENS_TRY(start_shoot(context, &scratch, framed, framed, shot, settings, &job));
    ENS_TRY(ens_survey_shot(context, &scratch, framed, shot, &job->coloring, &survey));
    return ens_survey_pack(arena, &survey, &job->coloring, surveyed);
}

ensue_status ens_shoot_create(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                              const ens_scene *framed, const ens_bytes *surveyed,
                              const ens_shot *shot, const ens_settings *settings, ens_shoot **job) {
    ens_survey survey;
    ENS_TRY(start_shoot(context, arena, scene, framed, shot, settings, job));
    if (!ens_survey_unpack(surveyed, framed, &survey, &(*job)->coloring))
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "the shot's framing is damaged; remove its cache");
    return set_up(context, arena, &survey, *job);
}

ensue_status ens_shoot_frame(ensue_context *context, ens_shoot *job, int frame,
                             const ens_canvas **picture) {
    *picture = &job->picture;
    return draw_frame(context, job, frame);
}

static ensue_status send_frame(ensue_context *context, ens_shoot *job, const ens_sink *sinks,
                               size_t sink_count, int frame) {
    bool is_drawn = false;
    for (const ens_sink *sink = sinks; sink < sinks + sink_count; sink++) {
        if (sink->wants && !sink->wants(sink->state, frame))
            continue;
        if (!is_drawn)
            ENS_TRY(draw_frame(context, job, frame));
        is_drawn = true;
        ENS_TRY(sink->add(context, sink->state, frame, &job->picture));
    }
    return ENSUE_OK;
}

ensue_status ens_write_previews(ensue_context *context, const ens_names *paths,
                                const ens_scene *scene, const ens_shot *shot,
                                const ens_settings *settings) {
    ENS_SCRATCH(arena);
    ens_shoot *job;
    ens_sink *sinks = ENS_NEW(&arena, ens_sink, paths->count);
    if (!sinks)
        return ENSUE_NO_MEMORY;
    ENS_TRY(start_shoot(context, &arena, scene, scene, shot, settings, &job));
    const ens_reel reel = {shot, job->options.width, job->options.height, job->options.tiles};
    for (size_t i = 0; i < paths->count; i++)
        ENS_TRY(ens_open_sink(context, &arena, paths->at[i], &reel, &sinks[i]));
    ens_survey survey;
    ENS_TRY(ens_survey_shot(context, &arena, scene, shot, &job->coloring, &survey));
    ENS_TRY(set_up(context, &arena, &survey, job));

    const size_t frames = ens_shot_frame_count(shot);
    for (size_t step = 0; step < frames; step++) {
        ENS_TRY(ens_progress(context, "preview", (double)step / (double)frames));
        ENS_TRY(send_frame(context, job, sinks, paths->count, shot->first + (int)step));
    }
    for (size_t i = 0; i < paths->count; i++)
        if (sinks[i].finish)
            ENS_TRY(sinks[i].finish(context, sinks[i].state));
    return ENSUE_OK;
}
