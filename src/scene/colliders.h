// A scene's objects as obstacles in a rigid-body world: still, animated or deforming.
#pragma once

#include "base/blob.h"
#include "dynamics/world.h"
#include "scene/scene.h"

typedef struct ens_collider ens_collider;

// How many of the world's max_bodies an object may need.
enum { ENS_COLLIDER_BODIES = 64 };

// `kind` is ENS_BODY_DRIVEN or ENS_BODY_GENTLE. The collider lives in `arena`.
ensue_status ens_collider_create(ensue_context *context, ens_arena *arena, ens_world *world,
                                 const ens_object *object, ens_body_kind kind, ens_finish finish,
                                 ens_collider **collider);

// Readies the collider for the steps between two of the shot's times, about a frame apart. A
// surface that deforms is taken as it is at `from`, in patches that each move rigidly.
ensue_status ens_collider_begin(ens_collider *collider, double from, double to);
// Call before each of those steps, with the shot's time at its end.
ensue_status ens_collider_drive(ens_collider *collider, double time);

// Lets bodies leave through it from behind. Call before the first ens_collider_begin.
void ens_collider_make_one_sided(ens_collider *collider);

// One that is not solid touches nothing. It holds until the next ens_collider_begin.
void ens_collider_set_solid(ens_collider *collider, bool solid);

// Writes or reads what the next ens_collider_begin needs, after ens_world_pass.
ensue_status ens_collider_pass(ens_collider *collider, ens_blob *blob);
