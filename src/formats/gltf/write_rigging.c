// Untouched objects keep their nodes, skins and morphs.
#include "formats/gltf/writer.h"
#include <string.h>

typedef struct ens_glb_tree {
    const ens_hierarchy *hierarchy;
    uint32_t *written; // each node's index in the file, or ENS_NONE
} ens_glb_tree;

static ensue_status find_tree(ens_glb_writer *writer, ens_glb_rigs *rigs,
                              const ens_hierarchy *hierarchy, ens_glb_tree *tree) {
    for (size_t i = 0; i < rigs->trees.count; i++) {
        *tree = rigs->trees.at[i];
        if (tree->hierarchy == hierarchy)
            return ENSUE_OK;
    }
    *tree = (ens_glb_tree){hierarchy, ens_alloc_none(writer->arena, hierarchy->node_count)};
    return tree->written ? ENS_PUSH(writer->arena, rigs->trees, *tree) : ENSUE_NO_MEMORY;
}

// Writes a node and those above it, unless the file has them.
static ensue_status keep_node(ens_glb_writer *writer, const ens_glb_tree *tree, uint32_t node,
                              uint32_t *index) {
    *index = node == ENS_NONE ? ENS_NONE : tree->written[node];
    if (node == ENS_NONE || *index != ENS_NONE)
        return ENSUE_OK;
    const ens_hierarchy *hierarchy = tree->hierarchy;
    const ens_node *kept = &hierarchy->nodes[node];
    uint32_t parent;
    ENS_TRY(keep_node(writer, tree, kept->parent, &parent));
    *index = tree->written[node] = ens_glb_add_node(writer, kept->name, parent);
    ens_glb_set_rest(writer, *index, kept->rest);
    ENS_TRY(ens_glb_replay(writer, *index, ENS_GLB_TRANSLATION, 3, hierarchy, &kept->translation));
    ENS_TRY(ens_glb_replay(writer, *index, ENS_GLB_ROTATION, 4, hierarchy, &kept->rotation));
    return ens_glb_replay(writer, *index, ENS_GLB_SCALE, 3, hierarchy, &kept->scale);
}

static uint32_t root_of(const ens_glb_writer *writer, uint32_t node) {
    while (writer->parents.at[node] != ENS_NONE)
        node = writer->parents.at[node];
    return node;
}

// glTF wants a skin's joints under one root.
static ensue_status join_roots(ens_glb_writer *writer, const ens_glb_tree *tree,
                               const ens_skin *skin) {
    ENS_TRY(writer->status);
    uint32_t common = ENS_NONE;
    for (uint32_t joint = 1; joint < skin->joint_count; joint++) {
        const uint32_t first = root_of(writer, tree->written[skin->joint_nodes[0]]);
        const uint32_t root = root_of(writer, tree->written[skin->joint_nodes[joint]]);
        if (root == first)
            continue;
        if (common == ENS_NONE) {
            common = ens_glb_add_node(writer, "Skeleton", ENS_NONE);
            writer->parents.at[first] = common;
        }
        writer->parents.at[root] = common;
        ENS_TRY(writer->status);
    }
    return ENSUE_OK;
}

static bool same_skin(const ens_rigging *a, const ens_rigging *b) {
    if (a->hierarchy != b->hierarchy || a->skin->joint_count != b->skin->joint_count)
        return false;
    for (uint32_t joint = 0; joint < a->skin->joint_count; joint++)
        if (a->skin->joint_nodes[joint] != b->skin->joint_nodes[joint] ||
            !affine_equal(&a->skin->inverse_binds[joint], &b->skin->inverse_binds[joint]))
            return false;
    return true;
}

static ensue_status keep_skin(ens_glb_writer *writer, ens_glb_rigs *rigs, const ens_glb_tree *tree,
                              const ens_rigging *rigging, uint32_t *index) {
    for (size_t i = 0; i < rigs->skins.count; i++) {
        *index = rigs->skins.at[i].index;
        if (same_skin(rigs->skins.at[i].source, rigging))
            return ENSUE_OK;
    }
    ENS_SCRATCH(scratch);
    const ens_skin *skin = rigging->skin;
    float(*columns)[4] = ens_alloc(&scratch, skin->joint_count, 4 * sizeof *columns);
    if (!columns)
        return ENSUE_NO_MEMORY;
    json_t *json = ens_glb_add(writer, "skins", index);
    for (size_t joint = 0; joint < skin->joint_count; joint++) {
        uint32_t node;
        ENS_TRY(keep_node(writer, tree, skin->joint_nodes[joint], &node));
        ens_glb_append(writer, json, "joints", json_integer(node));
        const ens_affine *bind = &skin->inverse_binds[joint];
        const ens_v3 parts[] = {to_v3(bind->x), to_v3(bind->y), to_v3(bind->z),
                                to_v3(bind->origin)};
        for (size_t i = 0; i < ENS_COUNT(parts); i++)
            memcpy(columns[4 * joint + i], &parts[i], sizeof parts[i]);
        columns[4 * joint + 3][3] = 1;
    }
    ens_glb_put(writer, json, "inverseBindMatrices",
                json_integer(ens_glb_floats(writer, (const float *)columns, skin->joint_count, 16,
                                            ENS_GLB_PLAIN)));
    ens_glb_remember(writer, &rigs->skins, rigging, *index);
    return join_roots(writer, tree, skin);
}

static bool same_mesh(const ens_object *first, const ens_object *second) {
    const ens_rigging *a = first->rigging, *b = second->rigging;
    return a->mesh.points == b->mesh.points && a->mesh.corner_point == b->mesh.corner_point &&
           a->mesh.attributes == b->mesh.attributes && a->morphs == b->morphs &&
           (a->skin ? a->skin->weights : NULL) == (b->skin ? b->skin->weights : NULL) &&
           first->materials.at == second->materials.at;
}

static ensue_status keep_mesh(ens_glb_writer *writer, ens_glb_rigs *rigs, const ens_object *object,
                              uint32_t *index) {
    for (size_t i = 0; i < rigs->meshes.count; i++) {
        *index = rigs->meshes.at[i].index;
        if (same_mesh(rigs->meshes.at[i].source, object))
            return ENSUE_OK;
    }
    ens_glb_packing packing = ENS_GLB_UNPACKED;
    if (ens_glb_is_heavy(object->mesh.point_count, object->rigging->morph_count))
        packing.leeway = ENS_GLB_LOSSLESS;
    ENS_TRY(ens_glb_mesh(writer, object, object->rigging, &packing, index));
    ens_glb_remember(writer, &rigs->meshes, object, *index);
    return ENSUE_OK;
}

ensue_status ens_glb_rigged(ens_glb_writer *writer, ens_glb_rigs *rigs, const ens_object *object,
                            uint32_t *node) {
    const ens_rigging *rigging = object->rigging;
    ens_glb_tree tree;
    ENS_TRY(find_tree(writer, rigs, rigging->hierarchy, &tree));
    ENS_TRY(keep_node(writer, &tree, rigging->node, node));
    if (*node == ENS_NONE || json_object_get(ens_glb_item(writer, "nodes", *node), "mesh") ||
        strcmp(rigging->hierarchy->nodes[rigging->node].name, object->name) != 0)
        *node = ens_glb_add_node(writer, object->name, *node);
    json_t *json = ens_glb_item(writer, "nodes", *node);
    uint32_t index;
    ENS_TRY(keep_mesh(writer, rigs, object, &index));
    ens_glb_put(writer, json, "mesh", json_integer(index));
    if (rigging->skin) {
        ENS_TRY(keep_skin(writer, rigs, &tree, rigging, &index));
        ens_glb_put(writer, json, "skin", json_integer(index));
    }
    if (!rigging->morph_count)
        return writer->status;
    return ens_glb_replay(writer, *node, ENS_GLB_WEIGHTS, rigging->morph_count, rigging->hierarchy,
                          &rigging->morph_weights);
}
