// Objects played by nodes, a skin and morphs. To make a character by hand, in world space:
//
//     nodes[0] = ens_node_at("hip", ENS_NONE, d3(0, 1, 0));
//     nodes[1] = ens_node_at("knee", 0, d3(0, -0.5, 0));
//     nodes[1].rotation = (ens_track){.key_count = 2, .times = times, .values = quaternions};
//     *hierarchy = (ens_hierarchy){.node_count = 2, .nodes = nodes, .end = times[1]};
//     ens_skin_create(arena, hierarchy, mesh.point_count, 2, joints, weights, &skin);
//     object = ens_object_create(arena, "Leg", &mesh);
//     ens_object_rig(context, arena, object,
//                    &(ens_rigging){.hierarchy = hierarchy, .node = ENS_NONE, .skin = skin});
//     ens_scene_span(scene, hierarchy->start, hierarchy->end);
//
// Everything that these structs point to is borrowed, and must last as long as the object.
#pragma once

#include "scene/hierarchy.h"
#include "scene/offsets.h"

typedef struct ens_skin {
    uint32_t joint_count;
    const uint32_t *joint_nodes;
    const ens_affine *inverse_binds; // from the mesh's space to each joint's
    const uint32_t *start;           // point p has entries start[p] to start[p + 1] - 1
    const uint32_t *joints;          // ascending for each point
    const float *weights;            // positive; a point has at least one, and they sum to 1
} ens_skin;

typedef struct ens_morph {
    const char *name;
    double weight;      // unless there are keys
    ens_offsets points; // a row is a point, 3 wide
} ens_morph;

// What the morphs do to one of the mesh's float attributes. Its elements may share rows.
typedef struct ens_attribute_morphs {
    const char *name;
    uint32_t row_count;
    const uint32_t *element_rows;
    const ens_offsets *offsets; // one a morph, as wide as the attribute
} ens_attribute_morphs;

typedef struct ens_rigging {
    const ens_hierarchy *hierarchy;
    uint32_t node;        // carries the mesh, unless a skin does; or ENS_NONE. Scale 0 hides it.
    const ens_skin *skin; // or NULL
    uint32_t morph_count;
    const ens_morph *morphs;
    ens_track morph_weights; // morph_count wide
    uint32_t morphed_attribute_count;
    const ens_attribute_morphs *morphed_attributes;
    bool is_from_gltf; // where a mesh with no normals is meant to be shaded flat
    ens_mesh mesh;     // before any deformation; set by ens_object_rig
} ens_rigging;

// Fills a skin's start, joints and weights from `width` joints and weights a point. They may come
// in any order, repeat, be zero and have any sum; a point with no weight follows its first joint.
ensue_status ens_skin_set_weights(ens_arena *arena, uint32_t point_count, uint32_t width,
                                  const uint32_t *joints, const float *weights, ens_skin *skin);
// A skin with every node as a joint, bound to a mesh in world space with the nodes at rest.
ensue_status ens_skin_create(ens_arena *arena, const ens_hierarchy *hierarchy, uint32_t point_count,
                             uint32_t width, const uint32_t *joints, const float *weights,
                             const ens_skin **skin);
// The first joint in the hierarchy that moves any point; it places the bind pose in the world.
uint32_t ens_skin_top(const ens_skin *skin, uint32_t point_count);

// Has a copy of `rigging` play an object that holds the undeformed mesh: sets its motion, pose,
// to_world, skin and rigging. A deformation that never changes is applied to the mesh once.
ensue_status ens_object_rig(ensue_context *context, ens_arena *arena, ens_object *object,
                            const ens_rigging *rigging);
