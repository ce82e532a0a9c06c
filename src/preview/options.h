// The preview's flags, read and checked.
#pragma once

#include "base/parameters.h"
#include "preview/framing.h"
#include "preview/render.h"

typedef struct ens_preview_options {
    const char *field;        // NULL shows the materials
    const ens_camera *camera; // NULL frames the shot
    bool has_view;
    ens_view view;
    int width, height;
    double zoom;
    bool has_target;
    ens_d3 target;
    ens_objects targets; // the objects to frame, if any were named
    ens_quality quality;
    size_t tiles;
} ens_preview_options;

ensue_status ens_read_preview_options(ensue_context *context, ens_arena *arena,
                                      const ens_scene *scene, const ens_settings *settings,
                                      ens_preview_options *options);
