// Pictures of a scene: a contact sheet, numbered PNG frames, GIF or MP4.
#pragma once

#include "base/parameters.h"
#include "preview/canvas.h"
#include "scene/scene.h"
#include "scene/shot.h"

extern const ens_parameter_table ens_preview_parameters;

// Whether the preview writes files with this path's extension.
bool ens_is_preview_path(const char *path);
// Fails, before any work is done, if the path could not be written, as for an MP4 without ffmpeg.
ensue_status ens_check_preview_output(ensue_context *context, const char *path);

// Renders the shot to each path. It poses the scene more than once, so spool it first.
ensue_status ens_write_previews(ensue_context *context, const ens_names *paths,
                                const ens_scene *scene, const ens_shot *shot,
                                const ens_settings *settings);

// The same pictures one at a time, in any order.
typedef struct ens_shoot ens_shoot;

// Goes through the whole shot once, for all that will render it. The camera, the floor and a
// field's range are fitted to `framed`: the scene's objects, and any that are to be compared with
// them. Of the settings only `color` has a say.
ensue_status ens_shoot_survey(ensue_context *context, ens_arena *arena, const ens_scene *framed,
                              const ens_shot *shot, const ens_settings *settings,
                              ens_bytes *surveyed);
// The scenes, the shot and the surveyed bytes must last as long as `arena`.
ensue_status ens_shoot_create(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                              const ens_scene *framed, const ens_bytes *surveyed,
                              const ens_shot *shot, const ens_settings *settings, ens_shoot **job);
// The picture lasts until the next call.
ensue_status ens_shoot_frame(ensue_context *context, ens_shoot *job, int frame,
                             const ens_canvas **picture);
