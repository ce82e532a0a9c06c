// An object as one shape that is carried about.
#pragma once

#include "scene/scene.h"

// The seconds in which the knife may cut.
typedef struct ens_span {
    double start, end, fps;
} ens_span;

typedef struct ens_mover {
    ensue_context *context;
    const ens_object *object;
    ens_mesh rest; // in world space; the object's own points come first
    double rest_time;
    ens_affine rest_to_world, world_to_rest;
    struct ens_tissue *tissue; // of food that deforms; else NULL
} ens_mover;

// Takes the shape at `rest_time`; if the object has no size then, at the first frame of `span`
// at which it has.
ensue_status ens_mover_create(ensue_context *context, ens_arena *arena, const ens_object *object,
                              double rest_time, ens_span span, ens_mover *mover);

// The transform from the rest pose to the pose at `time`: the rigid one that fits best, if the
// object deforms.
ensue_status ens_mover_motion(const ens_mover *mover, double time, ens_affine *motion);

ensue_status ens_mover_is_visible(const ens_mover *mover, double time, bool *visible);

// Adds another object's surface to the rest pose, if it moves with the mover all through `span`.
ensue_status ens_mover_attach(ens_arena *arena, ens_mover *mover, const ens_object *object,
                              ens_span span, bool *attached);
