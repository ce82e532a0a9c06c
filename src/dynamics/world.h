// Rigid bodies, in metres, kilograms and simulated seconds. The same calls give the same motion
// with any number of threads.
//
// A body is given as a mesh where it stands in the world. Its "motion" is the rigid transform from
// there to where it is now.
#pragma once

#include "geometry/mesh.h"

typedef struct ens_world ens_world;

typedef struct ens_world_setup {
    double body_size; // the width of a typical free body; it sets the tolerances and the step
    ens_d3 centre;    // of the action, where precision is best
    ens_d3 gravity;
    ens_d3 wind;
    uint32_t max_bodies; // that exist at once; scene/colliders.h says how many it needs
} ens_world_setup;

// Two bodies meet with the geometric mean of their frictions and the greater of their bounces.
typedef struct ens_finish {
    double friction, bounce;
} ens_finish;

typedef struct ens_velocity {
    ens_d3 linear;  // of the centroid
    ens_d3 angular; // radians a second
} ens_velocity;

// The angular velocity that makes one rotation into another in this time, the short way round.
ens_d3 ens_spin_between(ens_quat from, ens_quat to, double seconds);

typedef enum ens_body_kind {
    ENS_BODY_FREE,   // simulated until it rests, and again when disturbed
    ENS_BODY_DRIVEN, // stays put or goes where ens_body_drive says, and nothing stops it
    // Driven too, but it passes through what it cannot push aside instead of crushing it: for
    // props, such as a knife, that were animated with no regard for the free bodies.
    ENS_BODY_GENTLE,
} ens_body_kind;

typedef struct ens_body_setup {
    ens_body_kind kind;
    const ens_mesh *mesh; // in world space; not kept
    // The mesh is closed and collides as convex hulls, as a free body always does. Otherwise it is
    // any surface, and collides as triangles.
    bool solid;
    bool one_sided; // a surface that stops nothing from behind, such as a patch of a body
    ens_finish finish;
    double density; // of a free body
    ens_velocity velocity;
} ens_body_setup;

// A free body hit something.
typedef struct ens_impact {
    uint32_t body;
    ens_d3 place;
    double impulse; // its mass times the speed of approach, in newton seconds
} ens_impact;

// The world lives in `arena`.
ensue_status ens_world_create(ensue_context *context, ens_arena *arena,
                              const ens_world_setup *setup, ens_world **created);
// A level floor that faces up the y axis.
ensue_status ens_world_add_ground(ens_world *world, double height, ens_finish finish);

// Bodies are numbered from 0 as they are added, and numbers are never used again. Bodies that
// overlap when added ease apart without gaining speed.
ensue_status ens_body_add(ens_world *world, const ens_body_setup *setup, uint32_t *body);
void ens_body_remove(ens_world *world, uint32_t body);
// Gives a driven body a new surface, in world space, from which its motion starts afresh.
ensue_status ens_body_reshape(ens_world *world, uint32_t body, const ens_mesh *mesh);

// The motion that a driven body is to have after the next step. Scale is ignored.
void ens_body_drive(ens_world *world, uint32_t body, const ens_affine *motion);
ens_affine ens_body_motion(const ens_world *world, uint32_t body);
ens_velocity ens_body_velocity(const ens_world *world, uint32_t body);
void ens_body_set_velocity(ens_world *world, uint32_t body, ens_velocity velocity);
bool ens_body_is_resting(const ens_world *world, uint32_t body);
// A body that is not solid touches nothing.
void ens_body_set_solid(ens_world *world, uint32_t body, bool solid);

// How far it is along a unit direction to the ground or an ENS_BODY_DRIVEN body; at most `limit`.
double ens_world_clearance(const ens_world *world, ens_d3 from, ens_d3 direction, double limit);

// The longest step that keeps thin bodies steady: 1/960 s for bodies 4 cm wide on Earth.
double ens_world_longest_step(const ens_world *world);
ensue_status ens_world_step(ens_world *world, double seconds);
// Those of the last step, in order of body. They last until the next.
const ens_impact *ens_world_impacts(const ens_world *world, size_t *count);
