// From a glTF's nodes to the scene's objects and cameras.
#include "formats/gltf/reader.h"
#include "formats/system/file.h"
#include <stdlib.h>
#include <string.h>

typedef struct ordered_object {
    uint32_t order; // in the scene that Ensue wrote, or ENS_NONE
    size_t found;
    const ens_object *object;
} ordered_object;

typedef struct scene_reader {
    ens_gltf_reader *reader;
    ens_gltf_tree tree;
    const char *stem;
    const ens_skin **skins; // by node
    ENS_LIST(ordered_object) objects;
} scene_reader;

static ensue_status node_shape(ens_gltf_reader *reader, const ens_gltf_node *node,
                               const ens_gltf_shape **shape) {
    const uint32_t mesh = ens_gltf_whole(reader, node->json, "mesh", ENS_NONE);
    *shape = NULL;
    if (mesh == ENS_NONE || !node->in_scene)
        return ENSUE_OK;
    ENS_TRY(ens_gltf_read_shape(reader, mesh, shape));
    if (!(*shape)->rigging.mesh.face_count)
        *shape = NULL;
    return ENSUE_OK;
}

// Gives a mesh's weights the joints of one of the file's skins.
static ensue_status read_joints(const scene_reader *source, uint32_t index, ens_skin *skin) {
    ENS_SCRATCH(scratch);
    ens_gltf_reader *reader = source->reader;
    json_t *json, *node;
    ENS_TRY(ens_gltf_item(reader, "skins", index, &json));
    const json_t *joints = ens_gltf_list(reader, json, "joints");
    skin->joint_count = (uint32_t)json_array_size(joints);
    ENS_TRY(ens_gltf_spend(reader, skin->joint_count * (sizeof(ens_affine) / sizeof(float))));
    uint32_t *nodes = ENS_NEW(reader->arena, uint32_t, skin->joint_count);
    ens_affine *inverse_binds = ENS_NEW(reader->arena, ens_affine, skin->joint_count);
    if (!nodes || !inverse_binds)
        return ENSUE_NO_MEMORY;
    ens_gltf_array matrices = {.width = 16};
    const uint32_t accessor = ens_gltf_whole(reader, json, "inverseBindMatrices", ENS_NONE);
    if (accessor != ENS_NONE)
        ENS_TRY(ens_gltf_finite_floats(reader, &scratch, accessor, &matrices));
    if (matrices.values && matrices.count < skin->joint_count)
        return ens_gltf_damaged(reader, "skin %u has fewer bind matrices than joints", index);
    for (size_t joint = 0; joint < skin->joint_count; joint++) {
        const uint32_t joint_node = ens_gltf_as_index(json_array_get(joints, joint));
        ENS_TRY(ens_gltf_item(reader, "nodes", joint_node, &node));
        nodes[joint] = source->tree.nodes[joint_node].placed;
        double matrix[16] = {[0] = 1, [5] = 1, [10] = 1};
        for (size_t i = 0; matrices.values && i < ENS_COUNT(matrix); i++)
            matrix[i] = matrices.values[joint * ENS_COUNT(matrix) + i];
        inverse_binds[joint] = ens_gltf_affine(matrix);
    }
    skin->joint_nodes = nodes;
    skin->inverse_binds = inverse_binds;
    return ENSUE_OK;
}

// Nodes are often saved in some pose other than the one that the mesh was bound in. This gives the
// joints that move points their bound places, so that what hangs from them is in its bind pose too.
static ensue_status bind_joints(scene_reader *source, const ens_skin *skin, const bool *is_used,
                                uint32_t top) {
    const ens_affine top_world =
        ens_node_world(source->tree.hierarchy, skin->joint_nodes[top], ENS_BIND_TIME);
    const ens_affine mesh_to_world = affine_mul(&top_world, &skin->inverse_binds[top]);
    for (uint32_t joint = 0; joint < skin->joint_count; joint++) {
        ens_node *node = &source->tree.placed.at[skin->joint_nodes[joint]];
        ens_affine in_mesh;
        if (!is_used[joint] || node->bind || !affine_invert(&skin->inverse_binds[joint], &in_mesh))
            continue;
        const ens_affine bound = affine_mul(&mesh_to_world, &in_mesh);
        node->bind = ens_copy(source->reader->arena, &bound, 1, sizeof bound);
    }
    return ens_arena_status(source->reader->arena);
}

static ensue_status read_skin(scene_reader *source, uint32_t node_index) {
    ENS_SCRATCH(scratch);
    ens_gltf_reader *reader = source->reader;
    const ens_gltf_node *node = &source->tree.nodes[node_index];
    const uint32_t index = ens_gltf_whole(reader, node->json, "skin", ENS_NONE);
    const ens_gltf_shape *shape;
    ENS_TRY(node_shape(reader, node, &shape));
    if (index == ENS_NONE || !shape || !shape->weights.start)
        return ENSUE_OK;
    ens_skin *skin = ens_copy(reader->arena, &shape->weights, 1, sizeof *skin);
    if (!skin)
        return ENSUE_NO_MEMORY;
    ENS_TRY(read_joints(source, index, skin));
    bool *is_used = ENS_NEW(&scratch, bool, skin->joint_count);
    if (!is_used)
        return ENSUE_NO_MEMORY;
    for (uint32_t entry = 0; entry < skin->start[shape->rigging.mesh.point_count]; entry++) {
        if (skin->joints[entry] >= skin->joint_count)
            return ens_gltf_damaged(reader, "%s is weighted to a joint that its skin does not have",
                                    source->tree.placed.at[node->placed].name);
        is_used[skin->joints[entry]] = true;
    }
    source->skins[node_index] = skin;
    return bind_joints(source, skin, is_used, ens_skin_top(skin, shape->rigging.mesh.point_count));
}

// The names of the nodes from `ancestor` up, or those that Ensue noted; then the file's stem.
static ensue_status add_groups(const scene_reader *source, const ens_gltf_node *node,
                               uint32_t ancestor, ens_object *object) {
    ens_gltf_reader *reader = source->reader;
    const json_t *noted = ens_gltf_list(reader, ens_gltf_notes(reader, node->json), "groups");
    for (size_t i = 0; i < json_array_size(noted); i++) {
        const char *name = json_string_value(json_array_get(noted, i));
        if (name && strcmp(name, source->stem) != 0)
            ENS_TRY(ENS_PUSH(reader->arena, object->groups, ens_format(reader->arena, "%s", name)));
    }
    for (; !noted && ancestor != ENS_NONE; ancestor = source->tree.nodes[ancestor].parent) {
        const uint32_t placed = source->tree.nodes[ancestor].placed;
        ENS_TRY(ENS_PUSH(reader->arena, object->groups, source->tree.placed.at[placed].name));
    }
    ENS_TRY(ENS_PUSH(reader->arena, object->groups, source->stem));
    ENS_TRY(ens_arena_status(reader->arena));
    enum { COST_OF_A_LEVEL = 16 }; // its name, and placing the object through it
    return ens_gltf_spend(reader, object->groups.count * COST_OF_A_LEVEL);
}

// A node may have its own morph weights, in place of its mesh's.
static ensue_status take_node_weights(ens_gltf_reader *reader, const ens_gltf_node *node,
                                      ens_rigging *rigging) {
    if (node->morph_weights.key_count && node->morph_width != rigging->morph_count)
        return ens_gltf_damaged(reader, "the parts of a mesh have different numbers of morphs");
    rigging->morph_weights = node->morph_weights;
    if (!ens_gltf_list(reader, node->json, "weights"))
        return ENSUE_OK;
    ens_morph *morphs =
        ens_copy(reader->arena, rigging->morphs, rigging->morph_count, sizeof *morphs);
    if (!morphs)
        return ENSUE_NO_MEMORY;
    for (uint32_t morph = 0; morph < rigging->morph_count; morph++)
        morphs[morph].weight = ens_gltf_weight(reader, node->json, morph);
    rigging->morphs = morphs;
    return ENSUE_OK;
}

// The object for a node's mesh, carried by the hierarchy's node `placed`; NULL if it has no faces.
static ensue_status make_object(const scene_reader *source, uint32_t index, uint32_t placed,
                                ens_object **object) {
    ens_gltf_reader *reader = source->reader;
    const ens_gltf_node *node = &source->tree.nodes[index];
    const ens_gltf_shape *shape;
    *object = NULL;
    ENS_TRY(node_shape(reader, node, &shape));
    if (!shape)
        return ENSUE_OK;
    ens_rigging rigging = shape->rigging;
    rigging.hierarchy = source->tree.hierarchy;
    rigging.node = placed;
    rigging.skin = source->skins[index];
    ENS_TRY(take_node_weights(reader, node, &rigging));
    *object = ens_object_create(reader->arena, source->tree.placed.at[placed].name, &rigging.mesh);
    if (!*object)
        return ENSUE_NO_MEMORY;
    (*object)->materials = shape->materials;
    (*object)->materials.capacity = shape->materials.count; // shared, so never grown in place
    return ens_object_rig(reader->context, reader->arena, *object, &rigging);
}

static ensue_status pose_changing(ensue_context *context, const ens_object *object, double time,
                                  ens_arena *arena, ens_pose *pose) {
    const ens_objects *frames = object->state;
    pose->visible = false;
    for (size_t i = 0; i < frames->count; i++) {
        ens_pose frame;
        ENS_TRY(ens_object_pose(context, frames->at[i], time, arena, &frame));
        if (frame.visible) {
            *pose = frame;
            break;
        }
    }
    return ENSUE_OK;
}

static ensue_status add_frames(const scene_reader *source, uint32_t index, ens_object *changing) {
    const ens_gltf_node *node = &source->tree.nodes[index];
    ens_objects *frames = changing->state;
    ens_object *frame;
    ENS_TRY(make_object(source, index, node->placed, &frame));
    if (frame && frame->materials.count > changing->materials.count)
        changing->materials = frame->materials;
    if (frame)
        ENS_TRY(ENS_PUSH(source->reader->arena, *frames, frame));
    const json_t *children = json_object_get(node->json, "children");
    for (size_t i = 0; i < json_array_size(children); i++) {
        const uint32_t child = ens_gltf_as_index(json_array_get(children, i));
        ENS_TRY(add_frames(source, child, changing));
    }
    source->tree.nodes[index].in_scene = false; // taken
    return ENSUE_OK;
}

// Ensue writes a changing object as a node over meshes that show in turn.
static ensue_status make_changing(const scene_reader *source, uint32_t index, ens_object **object) {
    ens_arena *arena = source->reader->arena;
    const uint32_t placed = source->tree.nodes[index].placed;
    ens_objects *frames = ENS_NEW(arena, ens_objects, 1);
    *object = ens_object_create(arena, source->tree.placed.at[placed].name, NULL);
    if (!frames || !*object)
        return ENSUE_NO_MEMORY;
    (*object)->motion = ENS_CHANGING;
    (*object)->pose = pose_changing;
    (*object)->state = frames;
    return add_frames(source, index, *object);
}

static ensue_status add_objects(scene_reader *source, uint32_t index) {
    ens_gltf_reader *reader = source->reader;
    const ens_gltf_node *node = &source->tree.nodes[index];
    const json_t *notes = ens_gltf_notes(reader, node->json);
    const bool instanced = node->instances.count > 0;
    for (size_t i = 0; i < (instanced ? node->instances.count : 1); i++) {
        ens_object *object;
        if (json_is_true(json_object_get(notes, "changing")))
            ENS_TRY(make_changing(source, index, &object));
        else
            ENS_TRY(make_object(source, index, instanced ? node->instances.at[i] : node->placed,
                                &object));
        if (!object)
            break;
        ENS_TRY(ens_gltf_apply_visibility(reader, &source->tree, index, object));
        ENS_TRY(add_groups(source, node, instanced ? index : node->parent, object));
        const ordered_object found = {ens_gltf_whole(reader, notes, "order", ENS_NONE),
                                      source->objects.count, object};
        ENS_TRY(ENS_PUSH(reader->scratch, source->objects, found));
    }
    return ENSUE_OK;
}

static ensue_status add_camera(const scene_reader *source, const ens_gltf_node *node,
                               ens_scene *scene) {
    ens_gltf_reader *reader = source->reader;
    const uint32_t index = ens_gltf_whole(reader, node->json, "camera", ENS_NONE);
    if (index == ENS_NONE)
        return ENSUE_OK;
    json_t *json;
    ENS_TRY(ens_gltf_item(reader, "cameras", index, &json));
    ens_camera *camera = ENS_NEW(reader->arena, ens_camera, 1);
    if (!camera)
        return ENSUE_NO_MEMORY;
    const json_t *lens = json_object_get(json, "perspective");
    const json_t *box = json_object_get(json, "orthographic");
    camera->name = source->tree.placed.at[node->placed].name;
    camera->field_of_view = ens_gltf_number(reader, lens, "yfov", 0);
    camera->height = 2 * fabs(ens_gltf_number(reader, box, "ymag", 0));
    camera->aspect = camera->height > 0
                         ? 2 * fabs(ens_gltf_number(reader, box, "xmag", 0)) / camera->height
                         : fabs(ens_gltf_number(reader, lens, "aspectRatio", 0));
    if (camera->field_of_view < 0 || camera->field_of_view >= ENS_PI ||
        (camera->field_of_view == 0 && camera->height == 0)) {
        ens_warn(reader->context, "%s: the camera %s has no usable lens, so it is left out",
                 reader->path, camera->name);
        return ENSUE_OK;
    }
    ENS_TRY(ens_camera_mount(reader->arena, source->tree.hierarchy, node->placed, camera));
    return ENS_PUSH(reader->arena, scene->cameras, camera);
}

static int compare_order(const void *left, const void *right) {
    const ordered_object *a = left, *b = right;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return (a->found > b->found) - (a->found < b->found);
}

// Objects share a mesh, but each that deforms it needs arrays of its own.
static ensue_status check_copies(const scene_reader *source) {
    enum { MOST_DEFORMED_CORNERS = 500000000 };
    size_t corners = 0;
    for (uint32_t index = 0; index < source->tree.count; index++) {
        const ens_gltf_node *node = &source->tree.nodes[index];
        const ens_gltf_shape *shape;
        ENS_TRY(node_shape(source->reader, node, &shape));
        if (!shape || (!shape->weights.start && !shape->rigging.morph_count))
            continue;
        const size_t copies = node->instances.count ? node->instances.count : 1;
        corners += copies * (shape->rigging.mesh.corner_count + shape->rigging.mesh.point_count);
        ENS_TRY(ens_gltf_spend(source->reader, copies * shape->rigging.morph_count));
    }
    if (corners > MOST_DEFORMED_CORNERS)
        return ens_fail(source->reader->context, ENSUE_BAD_INPUT,
                        "%s: its skinned and morphed objects have over %d points and corners in "
                        "all; export fewer of them",
                        source->reader->path, MOST_DEFORMED_CORNERS);
    return ENSUE_OK;
}

static ensue_status read_nodes(scene_reader *source, ens_scene *scene) {
    ens_gltf_reader *reader = source->reader;
    const ens_indices *order = &source->tree.order;
    source->skins = ENS_NEW(reader->scratch, const ens_skin *, source->tree.count);
    if (!source->skins)
        return ENSUE_NO_MEMORY;
    ENS_TRY(check_copies(source));
    // Every skin first, since they settle the bind pose of all objects.
    for (size_t i = 0; i < order->count; i++)
        ENS_TRY(read_skin(source, order->at[i]));
    for (size_t i = 0; i < order->count; i++) {
        if (!source->tree.nodes[order->at[i]].in_scene)
            continue;
        ENS_TRY(add_objects(source, order->at[i]));
        ENS_TRY(add_camera(source, &source->tree.nodes[order->at[i]], scene));
    }
    if (source->objects.count)
        qsort(source->objects.at, source->objects.count, sizeof(ordered_object), compare_order);
    for (size_t i = 0; i < source->objects.count; i++)
        ENS_TRY(ENS_PUSH(reader->arena, scene->objects, source->objects.at[i].object));
    return ENSUE_OK;
}

ensue_status ens_gltf_read(ensue_context *context, ens_arena *arena, const char *path,
                           const ens_read_options *options, ens_scene *scene) {
    ENS_SCRATCH(scratch);
    ens_gltf_reader reader = {context, arena, &scratch, path};
    scene_reader source = {&reader, .stem = ens_path_stem(arena, path)};
    if (!source.stem)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_gltf_open(&reader));
    ENS_TRY(ens_gltf_read_tree(&reader, &source.tree));
    ENS_TRY(ens_gltf_read_clips(&reader, options, &source.tree, scene));
    ENS_TRY(read_nodes(&source, scene));
    const json_t *notes = ens_gltf_notes(&reader, json_object_get(reader.root, "asset"));
    if (scene->fps == 0)
        scene->fps = fmax(ens_gltf_number(&reader, notes, "fps", 0), 0);
    return reader.malformed ? ens_gltf_damaged(&reader, "it is malformed") : ENSUE_OK;
}
