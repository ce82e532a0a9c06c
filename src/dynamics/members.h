// A world from the inside, for world.c and saved.c alone. saved.c must pass whatever lasts from one
// step to the next.
#pragma once

#include "base/journal.h"
#include "dynamics/jolt.h"
#include "dynamics/world.h"
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

typedef struct ens_member {
    uint32_t id; // Jolt's, or ENS_NONE once removed
    ens_body_kind kind;
    bool ghostly;
    bool is_claimed; // see saved.h
    bool was_driven; // it has moved or changed shape at some time
    bool convex;     // so that its centroid is within it
    ens_finish finish;
    double mass, radius;
    double drag;   // deceleration for each (m/s)^2 through the air
    ens_d3 centre; // where it was added

    ens_jolt_state target; // of a driven body: where it is to be after the step
    ens_jolt_state placed; // and where any body is before

    atomic_bool touching;
    _Atomic uint64_t pierced; // a bit for each gentle body in it, by number
    uint64_t was_pierced;     // in the step before
    atomic_uint squeezed;     // the ways that gentle bodies deep in it push, within a step
    bool is_pinched;          // two of those were opposite in the last
    ens_impact impact;        // the strongest of this step
    double quiet_until;
} ens_member;

struct ens_world {
    ensue_context *context;
    ens_arena *arena;
    ens_world_setup setup;
    ens_jolt *jolt;
    double beat, slop, impact_speed;
    double time, step;
    double swing; // the greatest speed that spin gives to a point of a free body
    ENS_LIST(ens_member) bodies;
    ENS_LIST(ens_impact) impacts;
    pthread_mutex_t impact_lock;
    ens_journal *journal; // or NULL
};

typedef enum ens_call {
    ENS_CALL_ADD,
    ENS_CALL_REMOVE,
    ENS_CALL_RESHAPE,
    ENS_CALL_DRIVE,
    ENS_CALL_MOTION,
    ENS_CALL_VELOCITY,
    ENS_CALL_SET_VELOCITY,
    ENS_CALL_IS_RESTING,
    ENS_CALL_SET_SOLID,
    ENS_CALL_CLEARANCE,
    ENS_CALL_STEP,
} ens_call;

// With a journal, each notes a part of what the world is asked.
void ens_world_note_call(const ens_world *world, ens_call call, uint32_t body,
                         const void *arguments, size_t size);
void ens_world_note_mesh(const ens_world *world, const ens_mesh *mesh);
// With a journal, each writes what the world has found, or reads it while that is replaying and
// the calls so far agree.
void ens_world_pass_answer(const ens_world *world, void *doubles, size_t size);
ensue_status ens_world_pass_impacts(ens_world *world);
