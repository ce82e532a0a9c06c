// Characters sculpted as lumps of clay that melt into each other, skinned by the lumps' joints.
#pragma once

#include "scene/rigging.h"

// A cone with round ends. Each lump has a mirror image at -x.
typedef struct ens_lump {
    ens_v3 from, to;
    float from_radius, to_radius;
    uint32_t joint;
    bool carves; // it is scooped out of the lumps before it
} ens_lump;

typedef struct ens_clay {
    const ens_lump *lumps;
    size_t count;
    float melt; // the gap over which lumps flow together, in metres
    float cell; // the size of the triangles
} ens_clay;

typedef struct ens_sculpture {
    const char *name;
    const ens_clay *clays;
    size_t clay_count;
    ens_material material;
    ensue_status (*finish)(ens_arena *arena, ens_mesh *mesh); // adds attributes; or NULL
} ens_sculpture;

// Meshes the clays as one object, skinned to `hierarchy`, and adds it to the scene. `mirrors` gives
// each joint's mirror image, which may be itself.
ensue_status ens_sculpt(ensue_context *context, ens_arena *arena, const ens_sculpture *sculpture,
                        const ens_hierarchy *hierarchy, const uint32_t *mirrors, ens_scene *scene);
