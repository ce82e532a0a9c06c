// What the effect takes from the scene: the skin's poses, and the pattern and maps that the flags
// name.
#pragma once

#include "effects/plates/pattern.h"
#include "effects/plates/settings.h"
#include "scene/scene.h"
#include "scene/shot.h"

typedef struct ens_plates_subject {
    const ens_object *skin;
    ens_objects used;      // all that the result replaces
    ens_objects obstacles; // for the chips
    ens_mesh faces;        // of the skin at rest, in its own space
    ens_mesh rest;         // in the world

    ensue_plates_settings settings; // with its arrays
    ens_drawing drawing;
    ens_pattern_setup setup; // it points into this struct
} ens_plates_subject;

ensue_status ens_plates_subject_read(ensue_context *context, ens_arena *arena,
                                     const ens_scene *scene, const ens_settings *settings,
                                     const ens_shot *shot, ens_plates_subject *subject);

// The skin's points in the world; NULL while it is hidden. Fails if its faces are not those of the
// rest pose.
ensue_status ens_plates_subject_pose(ensue_context *context, const ens_plates_subject *subject,
                                     double time, ens_arena *arena, const ens_v3 **points);
