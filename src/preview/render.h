// Drawing one frame.
#pragma once

#include "preview/canvas.h"
#include "preview/fragments.h"
#include "preview/shadows.h"

typedef struct ens_quality {
    ens_edge_sampling edges;
    int light_rays;      // a pixel, to the key and again to the sky
    int reflection_rays; // a pixel of rough metal
} ens_quality;

// The canvas has the lens's size.
ensue_status ens_render(ensue_context *context, const ens_set *set, const ens_lens *lens,
                        const ens_quality *quality, ens_canvas *canvas);
