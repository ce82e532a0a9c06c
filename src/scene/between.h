// Poses between those that a cache holds.
#pragma once

#include "scene/scene.h"
#include "scene/shot.h"

// Where a time falls among evenly spaced samples.
typedef struct ens_interval {
    size_t sample;
    double share; // of the way to the next; exactly 0 on a sample, and beyond the ends
} ens_interval;

// `position` counts samples from the first. One within rounding of a sample is on it.
ens_interval ens_interval_at(double position, size_t sample_count);

// A field with one value a point, such as vx; NULL if the mesh has none.
const float *ens_point_field(const ens_mesh *mesh, const char *name);
// Moves the points along their vx, vy and vz, if they have them.
ensue_status ens_pose_drift(ens_arena *arena, double seconds, ens_pose *pose);

typedef ensue_status (*ens_sample_loader)(ensue_context *context, const ens_object *object,
                                          size_t sample, ens_arena *arena, ens_pose *pose);

typedef struct ens_sample_pair {
    size_t before, after;
    double share; // of the way from one to the other; at 0, `after` need not exist
    double step;  // the seconds between them
} ens_sample_pair;

// A changing object drifts from the nearer sample. Any other is blended, but its labels and
// visibility hold, and so does everything if it is invisible at either.
ensue_status ens_pose_between(ensue_context *context, const ens_object *object,
                              ens_sample_loader load, ens_sample_pair pair, ens_arena *arena,
                              ens_pose *pose);
// The same at any time, from its poses at the shot's samples. Beyond the ends the nearest holds.
ensue_status ens_pose_from_samples(ensue_context *context, const ens_object *object,
                                   const ens_shot *shot, ens_sample_loader load, double time,
                                   ens_arena *arena, ens_pose *pose);
