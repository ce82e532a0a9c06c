// Pictures of a scene: a contact sheet, numbered PNG frames, GIF or MP4.
#pragma once

#include "base/parameters.h"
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
