// A first pass over the shot, to learn where things go and what range a field has.
#pragma once

#include "preview/coloring.h"
#include "scene/scene.h"
#include "scene/shot.h"

// An object at one of the surveyed moments.
typedef struct ens_glimpse {
    ens_d3 low, high;    // its box in world space
    size_t first, count; // its points in the survey; none while it is invisible
} ens_glimpse;

typedef struct ens_survey {
    size_t moment_count, object_count;
    ens_glimpse *glimpses;   // moment after moment
    ENS_LIST(ens_d3) points; // in world space: the outermost ones, and some from all over
} ens_survey;

static inline const ens_glimpse *ens_glimpse_at(const ens_survey *survey, size_t moment,
                                                size_t object) {
    return &survey->glimpses[moment * survey->object_count + object];
}

// The longest diagonal that the object's box ever has.
double ens_largest_size(const ens_survey *survey, size_t object);

// The frame that is number `index` of `count`, spread evenly from the shot's first to its last.
int ens_spread_frame(const ens_shot *shot, size_t index, size_t count);

// The survey's size has a bound, however long the shot. `coloring` sees every frame.
ensue_status ens_survey_shot(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                             const ens_shot *shot, ens_coloring *coloring, ens_survey *survey);

// A survey with its field's range as bytes, for another process of the same build.
ensue_status ens_survey_pack(ens_arena *arena, const ens_survey *survey,
                             const ens_coloring *coloring, ens_bytes *bytes);
// The results point into the bytes, which must be aligned as an arena's are. False if they are not
// a survey of this scene.
bool ens_survey_unpack(const ens_bytes *bytes, const ens_scene *scene, ens_survey *survey,
                       ens_coloring *coloring);
