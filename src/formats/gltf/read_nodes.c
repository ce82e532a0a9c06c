#include "formats/gltf/reader.h"
#include <string.h>

// Posing an object costs the depth of its node.
enum { DEEPEST = 4096 };

ens_affine ens_gltf_affine(const double matrix[16]) {
    return (ens_affine){d3(matrix[0], matrix[1], matrix[2]), d3(matrix[4], matrix[5], matrix[6]),
                        d3(matrix[8], matrix[9], matrix[10]),
                        d3(matrix[12], matrix[13], matrix[14])};
}

static ens_trs trs_of(const double translation[3], const double rotation[4],
                      const double scale[3]) {
    return (ens_trs){d3(translation[0], translation[1], translation[2]),
                     quat_unit((ens_quat){rotation[0], rotation[1], rotation[2], rotation[3]}),
                     d3(scale[0], scale[1], scale[2])};
}

static ensue_status link_parents(ens_gltf_reader *reader, ens_gltf_tree *tree) {
    for (uint32_t index = 0; index < tree->count; index++) {
        tree->nodes[index].parent = tree->nodes[index].placed = ENS_NONE;
        ENS_TRY(ens_gltf_item(reader, "nodes", index, &tree->nodes[index].json));
    }
    for (uint32_t index = 0; index < tree->count; index++) {
        const json_t *children = ens_gltf_list(reader, tree->nodes[index].json, "children");
        for (size_t i = 0; i < json_array_size(children); i++) {
            const uint32_t child = ens_gltf_as_index(json_array_get(children, i));
            json_t *json;
            ENS_TRY(ens_gltf_item(reader, "nodes", child, &json));
            if (tree->nodes[child].parent != ENS_NONE)
                return ens_gltf_damaged(reader, "node %u has two parents, or is in a cycle", child);
            tree->nodes[child].parent = index;
        }
    }
    return ENSUE_OK;
}

// Marks the roots of the file's own scene, or every root if it has no scenes.
static ensue_status mark_scene(ens_gltf_reader *reader, ens_gltf_tree *tree) {
    if (!json_array_size(ens_gltf_list(reader, reader->root, "scenes"))) {
        for (uint32_t index = 0; index < tree->count; index++)
            tree->nodes[index].in_scene = true;
        return ENSUE_OK;
    }
    json_t *scene, *node;
    ENS_TRY(
        ens_gltf_item(reader, "scenes", ens_gltf_whole(reader, reader->root, "scene", 0), &scene));
    const json_t *roots = ens_gltf_list(reader, scene, "nodes");
    for (size_t i = 0; i < json_array_size(roots); i++) {
        const uint32_t index = ens_gltf_as_index(json_array_get(roots, i));
        ENS_TRY(ens_gltf_item(reader, "nodes", index, &node));
        tree->nodes[index].in_scene = true;
    }
    return ENSUE_OK;
}

static ensue_status fail_too_many(const ens_gltf_reader *reader) {
    return ens_fail(reader->context, ENSUE_BAD_INPUT,
                    "%s has over %d nodes and instances; join some of them", reader->path,
                    ENS_MOST_OBJECTS);
}

// EXT_mesh_gpu_instancing: a node below this one for each instance.
static ensue_status place_instances(ens_gltf_reader *reader, ens_gltf_tree *tree,
                                    ens_gltf_node *node) {
    ENS_SCRATCH(scratch);
    static const char *const keys[] = {"TRANSLATION", "ROTATION", "SCALE"};
    const json_t *attributes =
        json_object_get(ens_gltf_extension(node->json, "EXT_mesh_gpu_instancing"), "attributes");
    ens_gltf_array parts[3] = {{.width = 3}, {.width = 4}, {.width = 3}};
    uint32_t count = 0;
    for (size_t part = 0; part < ENS_COUNT(parts); part++) {
        const uint32_t accessor = ens_gltf_whole(reader, attributes, keys[part], ENS_NONE);
        parts[part].count = count;
        if (accessor != ENS_NONE)
            ENS_TRY(ens_gltf_finite_floats(reader, &scratch, accessor, &parts[part]));
        count = parts[part].count;
    }
    if (tree->placed.count + count > ENS_MOST_OBJECTS)
        return fail_too_many(reader);
    const char *name = tree->placed.at[node->placed].name;
    ENS_TRY(ens_gltf_spend(reader, count * strlen(name)));
    for (size_t i = 0; i < count; i++) {
        double values[3][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
        for (size_t part = 0; part < ENS_COUNT(parts); part++)
            for (size_t k = 0; i < parts[part].count && parts[part].values && k < parts[part].width;
                 k++)
                values[part][k] = parts[part].values[i * parts[part].width + k];
        const ens_node instance = {ens_format(reader->arena, "%s.%zu", name, i), node->placed,
                                   trs_of(values[0], values[1], values[2])};
        ENS_TRY(ENS_PUSH(reader->scratch, node->instances, (uint32_t)tree->placed.count));
        ENS_TRY(ENS_PUSH(reader->arena, tree->placed, instance));
    }
    return ens_arena_status(reader->arena);
}

// A node without a name takes its mesh's or its camera's.
static const char *node_name(ens_gltf_reader *reader, const json_t *json, uint32_t index) {
    const json_t *named[] = {json,
                             json_array_get(json_object_get(reader->root, "meshes"),
                                            ens_gltf_whole(reader, json, "mesh", ENS_NONE)),
                             json_array_get(json_object_get(reader->root, "cameras"),
                                            ens_gltf_whole(reader, json, "camera", ENS_NONE))};
    size_t first = 0;
    while (first + 1 < ENS_COUNT(named) && !*ens_gltf_text(reader, named[first], "name", ""))
        first++;
    return ens_gltf_name(reader, named[first], "node", index);
}

static ensue_status place_node(ens_gltf_reader *reader, ens_gltf_tree *tree, uint32_t index) {
    ens_gltf_node *node = &tree->nodes[index];
    double translation[3] = {0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    double matrix[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
    ens_gltf_numbers(reader, node->json, "translation", 3, translation);
    ens_gltf_numbers(reader, node->json, "rotation", 4, rotation);
    ens_gltf_numbers(reader, node->json, "scale", 3, scale);
    ens_gltf_numbers(reader, node->json, "matrix", 16, matrix);
    ens_node placed = {node_name(reader, node->json, index),
                       node->parent == ENS_NONE ? ENS_NONE : tree->nodes[node->parent].placed,
                       trs_of(translation, rotation, scale)};
    if (!placed.name)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_gltf_spend(reader, strlen(placed.name)));
    node->is_hidden = !ens_gltf_flag(reader, ens_gltf_extension(node->json, "KHR_node_visibility"),
                                     "visible", true);
    const ens_affine transform = ens_gltf_affine(matrix), identity = affine_identity();
    ens_quat inner = quat_identity();
    if (!affine_equal(&transform, &identity))
        ens_gltf_split_shear(&transform, &placed.rest, &inner);
    if (inner.w != 1) {
        ENS_TRY(ENS_PUSH(reader->arena, tree->placed, placed));
        placed = ens_node_at(placed.name, (uint32_t)tree->placed.count - 1, d3(0, 0, 0));
        placed.rest.rotation = inner;
    }
    node->placed = (uint32_t)tree->placed.count;
    node->in_scene |= node->parent != ENS_NONE && tree->nodes[node->parent].in_scene;
    ENS_TRY(ENS_PUSH(reader->arena, tree->placed, placed));
    ENS_TRY(ENS_PUSH(reader->scratch, tree->order, index));
    return place_instances(reader, tree, node);
}

static ensue_status place_branch(ens_gltf_reader *reader, ens_gltf_tree *tree, uint32_t index,
                                 int depth) {
    if (depth > DEEPEST)
        return ens_fail(reader->context, ENSUE_BAD_INPUT,
                        "%s: its nodes are nested more than %d deep; flatten the hierarchy",
                        reader->path, DEEPEST);
    ENS_TRY(place_node(reader, tree, index));
    const json_t *children = json_object_get(tree->nodes[index].json, "children");
    for (size_t i = 0; i < json_array_size(children); i++)
        ENS_TRY(
            place_branch(reader, tree, ens_gltf_as_index(json_array_get(children, i)), depth + 1));
    return ENSUE_OK;
}

ensue_status ens_gltf_read_tree(ens_gltf_reader *reader, ens_gltf_tree *tree) {
    tree->count = (uint32_t)json_array_size(ens_gltf_list(reader, reader->root, "nodes"));
    if (tree->count > ENS_MOST_OBJECTS)
        return fail_too_many(reader);
    tree->nodes = ENS_NEW(reader->scratch, ens_gltf_node, tree->count);
    tree->hierarchy = ENS_NEW(reader->arena, ens_hierarchy, 1);
    if (!tree->nodes || !tree->hierarchy)
        return ENSUE_NO_MEMORY;
    ENS_TRY(link_parents(reader, tree));
    ENS_TRY(mark_scene(reader, tree));
    for (uint32_t index = 0; index < tree->count; index++)
        if (tree->nodes[index].parent == ENS_NONE)
            ENS_TRY(place_branch(reader, tree, index, 1));
    for (uint32_t index = 0; index < tree->count; index++)
        if (tree->nodes[index].placed == ENS_NONE)
            return ens_gltf_damaged(reader, "the parents of node %u form a cycle", index);
    tree->hierarchy->node_count = (uint32_t)tree->placed.count;
    tree->hierarchy->nodes = tree->placed.at;
    return ENSUE_OK;
}
