// What each pixel sees. Edges are found with many rays, but the rays that land on one smooth patch
// are gathered into a fragment, which is shaded once.
#pragma once

#include "preview/lens.h"
#include "preview/tracer.h"

enum { ENS_MAX_FRAGMENTS = 5 };

typedef enum ens_edge_sampling {
    ENS_FOUR_RAYS,
    ENS_SIXTEEN_AT_EDGES,
    ENS_SIXTEEN_RAYS
} ens_edge_sampling;

typedef struct ens_fragment {
    ens_ray_hit hit;                // a miss for the backdrop
    float x, y;                     // where its ray crosses the picture
    float shift_across, shift_down; // from there to the fragment's middle
    float coverage;                 // its share of the pixel
    bool is_twin; // on the same patch as the one before, and only apart to sharpen an image
} ens_fragment;

typedef struct ens_pixel_fragments {
    int count;
    ens_fragment at[ENS_MAX_FRAGMENTS];
} ens_pixel_fragments;

// For the two by two pixels from (x, y), row by row.
void ens_find_fragments(const ens_stage *stage, const ens_tracer *tracer, const ens_lens *lens,
                        ens_edge_sampling sampling, int x, int y, ens_pixel_fragments pixels[4]);
