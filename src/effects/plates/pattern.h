// The crack pattern: the skin in its rest pose, cut into plates.
#pragma once

#include "effects/plates/drawn.h"
#include "geometry/stitch.h"
#include <ensue/plates.h>

typedef struct ens_pattern_setup {
    const char *name; // of the skin, for messages
    const ens_mesh *skin;
    const ens_v3 *moved; // another pose, to tell seams from lips that will open; or NULL
    const ensue_plates_settings *settings;
    const ens_drawing *drawing; // or NULL
    bool break_further;         // the artist's plates are broken up to settings->count
} ens_pattern_setup;

typedef struct ens_pattern {
    ens_mesh given;
    ens_mesh skin;       // on the same points, with its seams welded and its faces tidied
    ens_stitched tidied; // where its faces and corners come from
    ens_triangles triangles;
    float *room; // of each skin point: the way through the body, up to `room_limit`
    float room_limit;
    double width; // of a plate of average area

    ens_sheet under;  // the skin, refined but whole
    ens_sheet plates; // split into its plates
    // Split further, into each plate's core and then the chips that it can lose.
    ens_sheet shards;
    uint32_t *first_shard; // of each plate, and then their total
} ens_pattern;

// The settings' detail, or as much more as their waves and chips need.
double ens_edges_across_plate(const ensue_plates_settings *settings);

ensue_status ens_pattern_create(ensue_context *context, ens_arena *arena,
                                const ens_pattern_setup *setup, ens_pattern *pattern);
