// Trees of keyed transforms: a file's nodes, or a character's skeleton.
#pragma once

#include "scene/scene.h"
#include "scene/track.h"

typedef struct ens_node {
    const char *name;
    uint32_t parent; // an earlier node, or ENS_NONE
    ens_trs rest;    // in the parent's space; each part applies unless its track has keys
    ens_track translation, rotation, scale;
    // Its place in the world at ENS_BIND_TIME, or NULL to take `rest`.
    const ens_affine *bind;
} ens_node;

typedef struct ens_hierarchy {
    uint32_t node_count;
    const ens_node *nodes;
    double start, end; // seconds: the clip, beyond which its ends hold unless it loops
    bool loop;
} ens_hierarchy;

// A node with no keys, at `offset` from its parent. The name is borrowed.
ens_node ens_node_at(const char *name, uint32_t parent, ens_d3 offset);

// The time at which to read the tracks.
double ens_hierarchy_time(const ens_hierarchy *hierarchy, double time);

// These take ENS_BIND_TIME too. The node ENS_NONE is the world itself.
ens_trs ens_node_local(const ens_hierarchy *hierarchy, uint32_t node, double time);
ens_affine ens_node_world(const ens_hierarchy *hierarchy, uint32_t node, double time);

// Whether it, or a node above it, has keys that differ.
bool ens_node_moves(const ens_hierarchy *hierarchy, uint32_t node);

// Places a camera on a node, whose scale it ignores.
ensue_status ens_camera_mount(ens_arena *arena, const ens_hierarchy *hierarchy, uint32_t node,
                              ens_camera *camera);
