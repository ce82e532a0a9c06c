// The scene's objects as the solver's two bodies, and the user's settings at each frame.
#pragma once

#include "effects/liquid/liquid.h"
#include "effects/liquid/settings.h"
#include "scene/scene.h"
#include "scene/shot.h"

typedef struct ens_liquid_cast {
    const ens_settings *settings;
    const ens_shot *shot;
    ens_objects parts[ENS_BODIES];
    const ens_object *character; // the skin's parts as one, with their attributes and materials
    // For each collider whose faces change: its pose at `held_time`, which drifts to other times.
    ens_pose *held;
    double held_time;
    ens_arena held_memory;
} ens_liquid_cast;

// Chooses the objects, and creates a liquid for them that has not started and goes with `arena`.
ensue_status ens_cast_create(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                             const ens_settings *settings, const ens_shot *shot,
                             ens_liquid_cast *cast, ensue_liquid **liquid);

// Gives the liquid the faces that changing colliders have at `to`, as they stand at `from`.
ensue_status ens_cast_hold_colliders(ens_liquid_cast *cast, ensue_liquid *liquid, double from,
                                     double to);
// Continues a hash with both bodies' poses.
ensue_status ens_cast_hash_pose(ensue_context *context, const ens_liquid_cast *cast, double time,
                                uint64_t *hash);
// The points of hidden objects are NaN.
ensue_status ens_cast_pose(const ens_liquid_cast *cast, const ensue_liquid *liquid, double time,
                           ens_arena *arena, ens_liquid_pose *pose);
// Gives the liquid the settings and maps for a time.
ensue_status ens_cast_apply_settings(const ens_liquid_cast *cast, ensue_liquid *liquid,
                                     double time);
