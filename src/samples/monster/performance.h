// The monster's skeleton and what it does: it looks about, rears up and roars, then swipes.
#pragma once

#include "scene/hierarchy.h"

// Its left is +x, and it faces +z. Each joint on the left is followed by its mirror image.
enum {
    MONSTER_FEET,
    MONSTER_HIPS,
    MONSTER_CHEST,
    MONSTER_HEAD,
    MONSTER_JAW,
    MONSTER_BROW,
    MONSTER_RIGHT_BROW,
    MONSTER_ARM,
    MONSTER_RIGHT_ARM,
    MONSTER_FOREARM,
    MONSTER_RIGHT_FOREARM,
    MONSTER_JOINTS
};

static inline uint32_t ens_monster_mirror(uint32_t joint) {
    return joint < MONSTER_BROW ? joint : MONSTER_BROW + ((joint - MONSTER_BROW) ^ 1);
}

ensue_status ens_monster_perform(ens_arena *arena, ens_hierarchy *hierarchy);
