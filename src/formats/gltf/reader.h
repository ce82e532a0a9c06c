// The parts of the glTF reader, in the order that they build on each other.
#pragma once

#include "formats/gltf/gltf.h"
#include "formats/gltf/schema.h"

typedef struct ens_gltf_bytes {
    const uint8_t *at;
    size_t size;
} ens_gltf_bytes;

// A glTF mesh as Ensue holds it. Several nodes may share one.
typedef struct ens_gltf_shape {
    bool loaded;
    ens_rigging rigging; // its mesh, morphs and map of points; no faces if it has no triangles
    ens_skin weights;    // as yet without joints' nodes; no start if it has no weights
    ens_materials materials;
} ens_gltf_shape;

typedef struct ens_gltf_reader {
    ensue_context *context;
    ens_arena *arena;   // the scene's
    ens_arena *scratch; // lasts while the file is read
    const char *path;
    json_t *root;
    bool is_ours;          // Ensue wrote it
    const char *malformed; // the first key met whose value has the wrong type
    size_t bytes_held;     // by the files read so far, with what was compressed at its full size
    size_t unpacked_bytes; // of those
    size_t values_made;    // see ens_gltf_spend
    json_t *side_files;    // where those already read are in `side_bytes`, by their real paths
    ENS_LIST(ens_gltf_bytes) side_bytes;
    ens_gltf_bytes binary; // a .glb's own buffer
    // One for each of the file's, filled when first needed:
    ens_gltf_bytes *buffers, *views;
    const ens_image **images;
    const ens_material **materials;
    ens_gltf_shape *shapes;
} ens_gltf_reader;

// document.c: the container and its JSON.

ensue_status ens_gltf_open(ens_gltf_reader *reader);

// Fails with "PATH: what is wrong; export the file again".
#define ens_gltf_damaged(reader, ...)                                                              \
    (ens_gltf_set_damage(reader, ens_format((reader)->scratch, __VA_ARGS__)), ENSUE_BAD_INPUT)
void ens_gltf_set_damage(const ens_gltf_reader *reader, const char *cause);

// Counts numbers that are about to be made, or like work. Fails when they are out of all proportion
// to the file's size, so that a small file cannot fill the memory by using its bytes over and over.
ensue_status ens_gltf_spend(ens_gltf_reader *reader, size_t values);

// A member of an object, which may itself be NULL. One that is absent gives the fallback, or NULL;
// so does one of the wrong type, which is also noted in `malformed`.
json_t *ens_gltf_list(ens_gltf_reader *reader, const json_t *object, const char *key);
const char *ens_gltf_text(ens_gltf_reader *reader, const json_t *object, const char *key,
                          const char *fallback);
double ens_gltf_number(ens_gltf_reader *reader, const json_t *object, const char *key,
                       double fallback);
uint32_t ens_gltf_whole(ens_gltf_reader *reader, const json_t *object, const char *key,
                        uint32_t fallback);
bool ens_gltf_flag(ens_gltf_reader *reader, const json_t *object, const char *key, bool fallback);
// The weight that a mesh or node gives one of its morphs; 0 by default.
double ens_gltf_weight(ens_gltf_reader *reader, const json_t *object, uint32_t morph);
// The position of its text among `words`; the first by default.
int ens_gltf_choice(ens_gltf_reader *reader, const json_t *object, const char *key,
                    const char *const *words);
// Leaves `values` as they are unless it is a list of `count` numbers.
void ens_gltf_numbers(ens_gltf_reader *reader, const json_t *object, const char *key, size_t count,
                      double *values);
json_t *ens_gltf_extension(const json_t *object, const char *name);
// The notes that Ensue left on an object, if it wrote the file.
json_t *ens_gltf_notes(const ens_gltf_reader *reader, const json_t *object);
// An entry of one of the file's lists, such as "accessors".
ensue_status ens_gltf_item(ens_gltf_reader *reader, const char *list, uint32_t index,
                           json_t **item);
// A copy of its name, or else one such as "node3"; NULL when memory runs out.
const char *ens_gltf_name(ens_gltf_reader *reader, const json_t *item, const char *kind,
                          uint32_t index);

// buffers.c: where bytes come from.

// What a data URI holds; or, with `path` set, the regular file that another URI names.
ensue_status ens_gltf_locate(ens_gltf_reader *reader, const char *uri, ens_gltf_bytes *data,
                             const char **path);
// Reads a file that ens_gltf_locate found, once however often it is named.
ensue_status ens_gltf_read_side_file(ens_gltf_reader *reader, const char *path,
                                     ens_gltf_bytes *bytes);
// Counts bytes that are about to be decompressed. Fails if the files could not hold so many.
ensue_status ens_gltf_count_unpacked(ens_gltf_reader *reader, size_t size);
// A buffer view's bytes, decompressed.
ensue_status ens_gltf_view(ens_gltf_reader *reader, uint32_t index, ens_gltf_bytes *bytes);

// accessors.c: typed arrays.

typedef struct ens_gltf_array {
    uint32_t count, width;
    union {
        float *values;
        uint32_t *indices;
    };
} ens_gltf_array;

// Each reads an accessor whose count and width must be as in `array`, where those are not 0.
ensue_status ens_gltf_floats(ens_gltf_reader *reader, ens_arena *arena, uint32_t accessor,
                             ens_gltf_array *array);
// This one fails on a NaN or an infinity.
ensue_status ens_gltf_finite_floats(ens_gltf_reader *reader, ens_arena *arena, uint32_t accessor,
                                    ens_gltf_array *array);
ensue_status ens_gltf_indices(ens_gltf_reader *reader, ens_arena *arena, uint32_t accessor,
                              ens_gltf_array *array);
// Like ens_gltf_floats; but of a sparse accessor over zeros it gives only the elements that are
// stored, with their rows in increasing order. Otherwise `rows` is NULL.
ensue_status ens_gltf_sparse_floats(ens_gltf_reader *reader, ens_arena *arena, uint32_t accessor,
                                    ens_gltf_array *array, const uint32_t **rows);
// Scales an accessor's integers to fractions, if it says that they are normalised.
ensue_status ens_gltf_normalize(ens_gltf_reader *reader, uint32_t accessor, ens_gltf_array *array);

// read_materials.c. ENS_NONE gives the default material.

ensue_status ens_gltf_material(ens_gltf_reader *reader, uint32_t index,
                               const ens_material **material);

// read_mesh.c

ensue_status ens_gltf_read_shape(ens_gltf_reader *reader, uint32_t mesh,
                                 const ens_gltf_shape **shape);

// read_nodes.c: the hierarchy.

// One of the file's nodes.
typedef struct ens_gltf_node {
    json_t *json;
    uint32_t parent; // among the file's nodes
    uint32_t placed; // its node in the hierarchy
    bool in_scene;
    ens_indices instances; // their nodes in the hierarchy
    ens_track morph_weights;
    uint32_t morph_width;
    bool is_hidden; // unless it has these keys:
    ens_track visibility;
} ens_gltf_node;

typedef struct ens_gltf_tree {
    uint32_t count;
    ens_gltf_node *nodes;
    ens_indices order; // depth first
    ENS_LIST(ens_node) placed;
    ens_hierarchy *hierarchy;
} ens_gltf_tree;

ensue_status ens_gltf_read_tree(ens_gltf_reader *reader, ens_gltf_tree *tree);
// The affine transform in a glTF matrix.
ens_affine ens_gltf_affine(const double matrix[16]);

// read_visibility.c: hides an object that is otherwise finished while its node is hidden.

ensue_status ens_gltf_apply_visibility(ens_gltf_reader *reader, const ens_gltf_tree *tree,
                                       uint32_t index, ens_object *object);

// read_clips.c: lists the clips in `scene`, and gives the tree the keys of those that play.

ensue_status ens_gltf_read_clips(ens_gltf_reader *reader, const ens_read_options *options,
                                 ens_gltf_tree *tree, ens_scene *scene);
