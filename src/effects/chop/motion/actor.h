// A piece's part in the simulation.
#pragma once

#include "effects/chop/motion/grip.h"
#include "effects/chop/motion/guide.h"
#include "effects/chop/motion/launch.h"

typedef enum ens_actor_state {
    ENS_ACTOR_UNBORN,
    ENS_ACTOR_CARRIED, // by the food: held, pinned or waiting for its last cut
    ENS_ACTOR_FREE,
    ENS_ACTOR_STUCK,    // to the blade
    ENS_ACTOR_KEYED,    // wholly by its guide
    ENS_ACTOR_ENCLOSED, // in a cavity of its host
    ENS_ACTOR_GONE,
} ens_actor_state;

typedef struct ens_actor {
    ens_food *food;
    uint32_t index; // of its piece; the list moves as it grows
    ens_actor_state state;
    bool has_keys, cavities_known;
    uint32_t host; // a place in the list of actors
    ens_finish finish;
    double density;

    uint32_t body;
    // Motions take the piece from rest space to the world.
    ens_affine made, from_made; // the one that its body was made at, and the inverse
    ens_affine driven;          // the latest, unless it is free
    ens_velocity driven_velocity;

    ens_launch launch;
    ens_grip grip;
    ens_guide guide;
} ens_actor;

typedef struct ens_simulation {
    ens_chop *chop;
    ens_arena *arena;
    ens_chop_world set;
    double step; // in simulated seconds
    ENS_LIST(ens_actor) actors;
    ens_blade_faces faces;
} ens_simulation;

static inline ens_piece *ens_actor_piece(const ens_actor *actor) {
    return &actor->food->pieces.at[actor->index];
}

static inline bool ens_actor_exists(const ens_actor *actor) {
    return actor->state != ENS_ACTOR_UNBORN && actor->state != ENS_ACTOR_GONE;
}

// As simulated, before any blending.
ens_affine ens_actor_motion(const ens_simulation *sim, const ens_actor *actor);

// Gives the actor a new body for `state`, at its driven motion and velocity.
ensue_status ens_actor_become(ens_simulation *sim, ens_actor *actor, ens_actor_state state);

// Brings a piece in. One cut from a free `parent` starts where that is and as it moves, any other
// in the food. `parted` says that its cut divided something, and so sends it off.
ensue_status ens_actor_enter(ens_simulation *sim, ens_actor *actor, const ens_actor *parent,
                             bool parted, double time);
ensue_status ens_actor_leave(ens_simulation *sim, ens_actor *actor, double time);

// Before a step that ends at `time`.
ensue_status ens_actor_drive(ens_simulation *sim, ens_actor *actor, double time);
// After one: records where the piece is shown, and hands it to its guide or takes it back.
ensue_status ens_actor_record(ens_simulation *sim, ens_actor *actor, double time);
