// The horse's skeleton and what it does: it lifts its head, paws the plinth, rears and comes down.
#pragma once

#include "scene/hierarchy.h"

// It faces +z, and its left is +x. The hind legs move as one, and the chain runs up them from the
// hooves, which keeps those planted.
enum {
    HORSE_HIND_HOOVES,
    HORSE_HIND_CANNONS,
    HORSE_GASKINS,
    HORSE_THIGHS,
    HORSE_HIPS,
    HORSE_BARREL,
    HORSE_CHEST,
    HORSE_NECK,
    HORSE_CREST,
    HORSE_HEAD,
    HORSE_DOCK,
    HORSE_TAIL,
    HORSE_ARM, // the left foreleg, and then the right one in the same order
    HORSE_FOREARM,
    HORSE_CANNON,
    HORSE_HOOF,
    HORSE_RIGHT_ARM,
    HORSE_JOINTS = 2 * HORSE_RIGHT_ARM - HORSE_ARM
};

ensue_status ens_horse_rear(ens_arena *arena, ens_hierarchy *hierarchy);
