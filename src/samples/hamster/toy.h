// Toys: characters and props put together from painted blobs, each of which follows one joint.
#pragma once

#include "geometry/shapes.h"
#include "scene/rigging.h"

typedef ens_d3 (*ens_toy_paint)(ens_d3 place); // a linear colour

// A capsule whose ends may differ in radius, or an ellipsoid where they are in one place.
typedef struct ens_toy_blob {
    ens_d3 from, to;
    double from_radius, to_radius;
    ens_d3 colour;
    uint32_t joint;
    double flatness; // 0 is round, and 1 has no depth along z
} ens_toy_blob;

typedef struct ens_toy {
    ens_arena *arena;
    ENS_LIST(ens_mesh) meshes;
    ens_indices joints; // of each point
} ens_toy;

ensue_status ens_toy_add_surface(ens_toy *toy, ens_surface_fn surface, ens_wrap wrap, uint32_t rows,
                                 ens_toy_paint paint);
// With `mirrored_joint` other than ENS_NONE, a mirror image at -x is added too.
ensue_status ens_toy_add_blob(ens_toy *toy, ens_toy_blob blob, uint32_t mirrored_joint);

// Adds the toy to the scene, skinned to the whole hierarchy, or carried by its only node.
ensue_status ens_toy_finish(ensue_context *context, const ens_toy *toy, const char *name,
                            ens_material material, const ens_hierarchy *hierarchy,
                            ens_scene *scene);

// Where a node is at a frame, and how it is turned: an axis as long as the angle in radians.
typedef struct ens_toy_key {
    int frame;
    ens_d3 place, turn;
    bool at_speed; // it is passed or bounced off, and not eased into
} ens_toy_key;

// Gives a node a key at every frame, at 24 a second. Places are offsets from its rest.
ensue_status ens_toy_animate(ens_arena *arena, const ens_toy_key *keys, size_t count,
                             ens_node *node);
