// The parts of the .glb writer, in the order that they build on each other.
//
// Calls that only add to the document return no status: the first failure is kept in the writer,
// later calls do no harm, and ens_glb_save reports it.
#pragma once

#include "formats/gltf/gltf.h"
#include "formats/gltf/schema.h"

// Something that the file already holds, so that it is written once.
typedef struct ens_glb_written {
    const void *source;
    uint32_t index;
} ens_glb_written;
typedef ENS_LIST(ens_glb_written) ens_glb_cache;

typedef struct ens_glb_writer {
    ensue_context *context;
    ens_arena *arena; // lasts while the file is written
    const char *path;
    const ens_shot *shot;
    double delay; // seconds added to every key, since glTF has no negative times
    ensue_status status;
    json_t *root;
    json_t *animation; // NULL until something moves
    ens_bytes binary;
    ens_indices parents; // of the nodes
    ens_glb_cache images, materials, key_times;
    uint32_t numbers_view; // 0, 1, 2 and so on, for sparse accessors to share
    size_t numbers_count;
} ens_glb_writer;

// glb.c: the document and its buffer.

ensue_status ens_glb_begin(ens_glb_writer *writer);
ensue_status ens_glb_save(ens_glb_writer *writer);
// Fails if the file could not be this many bytes long.
ensue_status ens_glb_check_size(const ens_glb_writer *writer, size_t size);
// Keeps `status` if it is the first failure. True if there has been none.
bool ens_glb_note(ens_glb_writer *writer, ensue_status status);

// These two take over the reference to `value`. `append` makes the list and gives the position.
void ens_glb_put(ens_glb_writer *writer, json_t *object, const char *key, json_t *value);
uint32_t ens_glb_append(ens_glb_writer *writer, json_t *object, const char *key, json_t *value);
// The object under `key`, made if need be.
json_t *ens_glb_member(ens_glb_writer *writer, json_t *object, const char *key);
json_t *ens_glb_notes(ens_glb_writer *writer, json_t *object);
json_t *ens_glb_extension(ens_glb_writer *writer, json_t *object, const char *name);
// Declares an extension that the file cannot be read without.
void ens_glb_require(ens_glb_writer *writer, const char *name);
// Adds an empty object to one of the file's lists, such as "meshes".
json_t *ens_glb_add(ens_glb_writer *writer, const char *list, uint32_t *index);
json_t *ens_glb_item(const ens_glb_writer *writer, const char *list, uint32_t index);
uint32_t ens_glb_add_node(ens_glb_writer *writer, const char *name, uint32_t parent);

// New JSON values.
json_t *ens_glb_number(double value); // with a float's precision
json_t *ens_glb_numbers(const float *values, size_t count);

// ENS_NONE if it is not there.
uint32_t ens_glb_find(const ens_glb_cache *cache, const void *source);
void ens_glb_remember(ens_glb_writer *writer, ens_glb_cache *cache, const void *source,
                      uint32_t index);

// write_accessors.c. Each gives the index of what it adds.

typedef enum ens_glb_use {
    ENS_GLB_PLAIN = 0,
    ENS_GLB_VERTICES = 1,
    ENS_GLB_TRIANGLES = 2,
    ENS_GLB_BOUNDED = 4, // it states its least and greatest values
    ENS_GLB_SPARSE = 8,  // it leaves out zeros, if that is smaller
} ens_glb_use;

uint32_t ens_glb_view(ens_glb_writer *writer, const void *bytes, size_t size, unsigned use);
uint32_t ens_glb_integers(ens_glb_writer *writer, const uint32_t *values, size_t count,
                          uint32_t width, unsigned use);
// With no values yet.
json_t *ens_glb_add_accessor(ens_glb_writer *writer, ens_gltf_component component, size_t count,
                             uint32_t width, uint32_t *index);
// New "indices" for a sparse accessor: one ascending row or more, or a run of them.
json_t *ens_glb_sparse_indices(ens_glb_writer *writer, const uint32_t *rows, size_t count);
json_t *ens_glb_sparse_run(ens_glb_writer *writer, size_t first, size_t count);

// write_tables.c

// Whether floats may be stored as normalized integers, if they are all within -1 to 1.
typedef struct ens_glb_rounding {
    bool allowed;
    float tolerance;  // 0 allows only what loses nothing
    float least_peak; // a table whose values are all smaller has no tolerance
    bool may_be_mask; // if it reaches exactly 1 it is a share, for which 8 bits will do
    bool is_unsigned;
} ens_glb_rounding;

// Each gives an accessor.
uint32_t ens_glb_floats(ens_glb_writer *writer, const float *values, size_t count, uint32_t width,
                        unsigned use);
uint32_t ens_glb_rounded(ens_glb_writer *writer, const float *values, size_t count, uint32_t width,
                         unsigned use, ens_glb_rounding rounding);

// write_packing.c

typedef enum ens_glb_leeway {
    ENS_GLB_ALL_FLOATS,
    ENS_GLB_LOSSLESS,     // morphs that were read from integers go back to them
    ENS_GLB_ROUND_MORPHS, // and the first pose stays exact
    ENS_GLB_ROUND_VALUES, // of attributes, and the points stay exact
} ens_glb_leeway;

// How a mesh is made small. Its node must scale it by `unit`, and while it plays a morph move it by
// that morph's shift.
typedef struct ens_glb_packing {
    ens_glb_leeway leeway;
    float unit;
    bool has_bias; // the last morph is taken out of the others, and is played with any of them
    const ens_v3 *shifts;  // in the object's space; NULL for none
    float point_tolerance; // along an axis, of an offset as it is stored
} ens_glb_packing;

#define ENS_GLB_UNPACKED ((ens_glb_packing){ENS_GLB_ALL_FLOATS, 1})

// Whether an object is worth packing. A light one is exact, and needs no extension.
bool ens_glb_is_heavy(size_t point_count, size_t pose_count);
// For morphs that are played one at a time. It may add one.
ensue_status ens_glb_pack_morphs(ens_arena *arena, ens_rigging *rigging, ens_glb_packing *packing);
// An attribute with no name is the points.
ens_glb_rounding ens_glb_rounding_for(const ens_glb_packing *packing,
                                      const ens_attribute *attribute, bool is_morph);

// write_materials.c

enum { ENS_GLB_MOST_UV_SETS = 16 };
uint32_t ens_glb_material(ens_glb_writer *writer, const ens_material *material);
// How many UV sets a mesh must have for it.
uint32_t ens_glb_uv_sets(const ens_material *material);

// write_mesh.c

// Fails if one of them is NaN or infinite.
ensue_status ens_glb_check_points(const ens_glb_writer *writer, const ens_object *object,
                                  const ens_mesh *mesh);
// Writes the mesh, morphs and skin weights in `rigging`, with the materials of `object`.
ensue_status ens_glb_mesh(ens_glb_writer *writer, const ens_object *object,
                          const ens_rigging *rigging, const ens_glb_packing *packing,
                          uint32_t *index);

// write_keys.c

typedef enum ens_glb_path {
    ENS_GLB_TRANSLATION,
    ENS_GLB_ROTATION,
    ENS_GLB_SCALE,
    ENS_GLB_WEIGHTS,
} ens_glb_path;

typedef struct ens_glb_keys {
    ens_glb_path path;
    uint32_t width;
    bool steps;
    bool has_rest; // the node has its own value for when the clip is not playing
    size_t count;
    double *places; // in samples from the shot's first, ascending
    float *values;
} ens_glb_keys;

// A key of zeros on each of the first `count` samples.
ensue_status ens_glb_sampled_keys(ens_arena *arena, size_t count, ens_glb_path path, uint32_t width,
                                  ens_glb_keys *keys);
// Stores a transform's translation, rotation or scale, and gives its width.
uint32_t ens_glb_trs_part(const ens_trs *trs, ens_glb_path path, float *values);
bool ens_glb_keys_move(const ens_glb_keys *keys);
// Animates a node by as few of the keys as will do, or just sets its value if they are all equal.
// The arrays are used as working space.
ensue_status ens_glb_animate(ens_glb_writer *writer, uint32_t node, ens_glb_keys keys);
// Animates it by a hierarchy's track as that plays in the shot. The track may have no keys.
ensue_status ens_glb_replay(ens_glb_writer *writer, uint32_t node, ens_glb_path path,
                            uint32_t width, const ens_hierarchy *hierarchy, const ens_track *track);
void ens_glb_set_rest(ens_glb_writer *writer, uint32_t node, ens_trs rest);

// write_motion.c

// Where an object is at one of the shot's samples.
typedef struct ens_glb_placement {
    bool visible;
    ens_affine to_world; // ignored unless visible
} ens_glb_placement;

// Adds a node, under another if it takes two. `count` is the shot's sample count, or 1 for an
// object that stays put. It must be visible at some time.
ensue_status ens_glb_moving_node(ens_glb_writer *writer, const char *name, uint32_t parent,
                                 size_t count, const ens_glb_placement *placements, uint32_t *node);
// Hides a node except at one sample.
ensue_status ens_glb_show_once(ens_glb_writer *writer, uint32_t node, size_t sample);

// write_rigging.c

// The hierarchies, skins and meshes that rigged objects share. All zeros is empty.
typedef struct ens_glb_rigs {
    ENS_LIST(struct ens_glb_tree) trees;
    ens_glb_cache skins;  // by rigging
    ens_glb_cache meshes; // by object
} ens_glb_rigs;

// Writes an object by its rigging, and gives the node that holds its mesh.
ensue_status ens_glb_rigged(ens_glb_writer *writer, ens_glb_rigs *rigs, const ens_object *object,
                            uint32_t *node);
