// What a ribbon must stay out of: its food, the knives, the colliders and the floor.
#pragma once

#include "effects/chop/food.h"
#include "geometry/winding.h"

typedef struct ens_obstacle {
    ens_mover mover;
    ens_winding solid; // in its rest pose
    double friction;
    ens_affine motion, to_rest, next_motion;
} ens_obstacle;

typedef struct ens_obstacles {
    ENS_LIST(ens_obstacle) objects;
    double floor;    // infinite for none
    double interval; // seconds from `motion` to `next_motion`
} ens_obstacles;

// The surface near a point, as a moving plane in the world.
typedef struct ens_touch {
    ens_d3 point, normal, velocity;
    double friction;
} ens_touch;

enum { ENS_MOST_TOUCHES = 3 };

// `whole` is the food before the ribbon was cut from it, in its rest space.
ensue_status ens_obstacles_create(ens_arena *arena, const ens_chop *chop, const ens_food *food,
                                  const ens_mesh *whole, ens_obstacles *obstacles);
ensue_status ens_obstacles_pose(ens_obstacles *obstacles, double time, double interval);

// Gives the number of surfaces within `reach`.
int ens_obstacles_near(const ens_obstacles *obstacles, ens_d3 point, double reach,
                       ens_touch touches[ENS_MOST_TOUCHES]);
