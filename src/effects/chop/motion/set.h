// The world that the pieces fall in.
#pragma once

#include "effects/chop/food.h"
#include "scene/colliders.h"

#define ENS_FOOD_FRICTION 0.5

typedef ENS_LIST(ens_collider *) ens_collider_list;

typedef struct ens_chop_world {
    ens_world *world;
    ens_d3 gravity;
    double food_length;
    double start; // when there is first anything to simulate
    int steps_per_frame;
    ens_collider_list knives; // one a knife part, unless the knife is no collider
    ens_collider_list obstacles;
} ens_chop_world;

ens_finish ens_chop_finish(const ens_chop_settings *settings, double usual_friction);

// Scaled for food that is not at life size.
ens_d3 ens_chop_gravity(const ens_chop *chop);
// The unseen floor's height; not finite when there is none.
ensue_status ens_chop_floor(const ens_chop *chop, double *height);

// Leaves `world` NULL when nothing moves by itself before the last frame.
ensue_status ens_chop_world_create(const ens_chop *chop, ens_arena *arena, ens_chop_world *made);
