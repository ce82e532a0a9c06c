// Deciding what a shot is about: the points that the camera should hold, and where the floor is.
#pragma once

#include "preview/stage.h"
#include "preview/survey.h"

typedef ENS_LIST(ens_v3) ens_stage_points;

typedef struct ens_subject {
    ens_stage_space space;
    double floor;             // its height in world space
    ens_stage_points action;  // must be in the picture
    ens_stage_points scenery; // boards and the like: shown whole if that costs little
    ens_stage_points figure;  // the main thing when first seen, whose shape decides the view
} ens_subject;

// `chosen` holds the only objects to look at, or is NULL to judge them all.
ensue_status ens_find_subject(ens_arena *arena, const ens_scene *scene, const ens_survey *survey,
                              const ens_objects *chosen, ens_subject *subject);
