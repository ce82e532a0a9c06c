// What the liquid's tests share: shapes, and measures of a running simulation.
#pragma once

#include "effects/liquid/liquid.h"
#include "support/check.h"

// Whether ENSUE_FULL_SIZE is set, which asks for the accuracy tests at their published sizes.
bool is_full_size(void);

ens_mesh box_between(ens_d3 low, ens_d3 high);
ens_mesh ball_at(ens_d3 centre, double radius);
ens_mesh meshes_merged(const ens_mesh *meshes, size_t count);
// Triangles of a mesh whose points are taken as grid space.
ens_soup soup_of(const ens_mesh *mesh);

// A preset at a voxel size, with no emission or grain, so that only physics is left.
ensue_liquid_settings plain_settings(const char *preset, double voxel);
// It is destroyed after the test. Either mesh may be NULL.
ensue_liquid *liquid_on(const ens_mesh *character, const ens_mesh *collider,
                        const ensue_liquid_settings *settings);
void pour(ensue_liquid *liquid, ens_mesh shape, ens_d3 velocity);
void run_for(ensue_liquid *liquid, double seconds, int steps);
// A copy of the liquid's surface, which is checked to be closed.
ens_mesh surface_of(ensue_liquid *liquid);

// The simulation's own fields at a place in the world, in metres and seconds.
double level_at(const ensue_liquid *liquid, ens_d3 place);
double velocity_at(const ensue_liquid *liquid, ens_d3 place, int axis);
// Of the level set, outside the solids.
double liquid_volume(const ensue_liquid *liquid);
// Of any face of a liquid cell outside the solids.
double fastest_speed(const ensue_liquid *liquid);

// Overwrites the velocity on every face.
typedef double (*flow_fn)(ens_d3 place, int axis, double time);
void set_flow(ensue_liquid *liquid, flow_fn flow, double time);
