// The shim over Jolt, for this folder alone. It takes metres and scales them to the sizes that
// Jolt's built-in tolerances suit; every decision about how bodies behave is world.c's.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "base/arena.h"
#include "base/transform.h"
#include <ensue/context.h>
#include <stdint.h>

typedef struct ens_jolt ens_jolt;

// Two bodies that touch, or may within this step.
typedef struct ens_jolt_contact {
    uint32_t tags[2];
    ens_d3 place;
    ens_d3 normal;   // from the first body to the second
    double depth;    // negative while there is a gap
    double approach; // speed
    // The answer.
    double friction, bounce;
    double mobility[2]; // multiplies each body's inverse mass
    bool ignore;
} ens_jolt_contact;

typedef struct ens_jolt_setup {
    ensue_context *context;
    double scale; // Jolt's units to a metre
    ens_d3 centre, gravity;
    uint32_t max_bodies;
    double slop;                       // overlap that is left alone
    double max_overlap;                // deeper overlaps are undone no faster than this one
    double rounding;                   // of hulls' edges
    double sleep_speed, sleep_seconds; // a body rests after being this slow for this long
    double bounce_speed;               // slower impacts do not bounce
    void (*on_contact)(void *user, ens_jolt_contact *contact); // called from any thread
    void *user;
} ens_jolt_setup;

// Triangles if there are any, else hulls if there are any, else the ground. In world space.
typedef struct ens_jolt_shape {
    ens_d3 centre; // becomes the body's position and centre of mass
    const ens_v3 *points;
    uint32_t point_count, triangle_count;
    uint32_t (*triangles)[3];
    uint32_t hull_count;
    const ens_v3 *const *hull_points;
    const size_t *hull_sizes;
} ens_jolt_shape;

typedef struct ens_jolt_body {
    uint32_t tag;
    bool free;      // else it meets only free bodies, and ignores gravity
    bool one_sided; // its triangles collide only from the front
    double mass, inertia[3][3];
} ens_jolt_body;

typedef struct ens_jolt_state {
    ens_d3 position;
    ens_quat rotation;
    ens_d3 linear, angular;
    bool awake;
} ens_jolt_state;

ens_jolt *ens_jolt_create(const ens_jolt_setup *setup); // NULL when memory runs out
void ens_jolt_destroy(void *jolt);

// With no message: ENSUE_FAILED when there is no room for the body, and ENSUE_BAD_INPUT when its
// hulls cannot be made.
ensue_status ens_jolt_add(ens_jolt *jolt, const ens_jolt_body *body, const ens_jolt_shape *shape,
                          uint32_t *id);
// For triangles only.
ensue_status ens_jolt_reshape(ens_jolt *jolt, uint32_t id, const ens_jolt_shape *shape);
void ens_jolt_remove(ens_jolt *jolt, uint32_t id);

ens_jolt_state ens_jolt_read(const ens_jolt *jolt, uint32_t id);
// Wakes the body unless both are zero.
void ens_jolt_set_velocity(ens_jolt *jolt, uint32_t id, ens_d3 linear, ens_d3 angular);
// Puts a body in a state. If it `yields`, as a free one must, contacts can slow it during a step.
void ens_jolt_place(ens_jolt *jolt, uint32_t id, const ens_jolt_state *state, bool yields);

// The share of `ray` that comes before the first body that is not free and that `counts`.
double ens_jolt_cast(const ens_jolt *jolt, ens_d3 from, ens_d3 ray, bool front_only,
                     bool (*counts)(const void *user, uint32_t tag));

// Contacts are looked for across gaps up to `reach`. ENSUE_FAILED, with no message, when there are
// too many.
ensue_status ens_jolt_step(ens_jolt *jolt, double seconds, int substeps, double reach);

uint64_t ens_jolt_version(void); // which covers the options that it was built with
// Appends all the bodies, their shapes and their contacts.
ensue_status ens_jolt_save(const ens_jolt *jolt, ens_arena *arena, ens_bytes *bytes);
// Replaces them with those. The bytes must be just what this version saved, since Jolt checks
// little. ENSUE_BAD_INPUT, with no message, if they do not fit the setup.
ensue_status ens_jolt_restore(ens_jolt *jolt, const uint8_t *bytes, size_t size);
uint32_t ens_jolt_count(const ens_jolt *jolt);
// `id` may be any number.
bool ens_jolt_has(const ens_jolt *jolt, uint32_t id, uint32_t tag, bool free);

#ifdef __cplusplus
}
#endif
