// What the glTF reader and writer both know: the format's constants, and how Ensue's names and
// types are spelled in it.
#pragma once

#include "formats/text/json.h"
#include "scene/rigging.h"

enum {
    ENS_GLB_MAGIC = 0x46546c67,
    ENS_GLB_JSON = 0x4e4f534a,
    ENS_GLB_BINARY = 0x004e4942,
    ENS_GLB_HEADER_SIZE = 12,
    ENS_GLB_CHUNK_HEADER_SIZE = 8,
};

typedef enum ens_gltf_component {
    ENS_GLTF_I8 = 5120,
    ENS_GLTF_U8 = 5121,
    ENS_GLTF_I16 = 5122,
    ENS_GLTF_U16 = 5123,
    ENS_GLTF_U32 = 5125,
    ENS_GLTF_F32 = 5126,
} ens_gltf_component;

enum {
    ENS_GLTF_NEAREST = 9728,
    ENS_GLTF_REPEAT = 10497,
    ENS_GLTF_CLAMP = 33071,
    ENS_GLTF_MIRROR = 33648,
};

// A file's generator starts with this if its "ensue" extras can be trusted. A tool that rewrites
// the file may keep the extras while it renumbers the accessors and vertices that they refer to.
#define ENS_GLTF_GENERATOR "Ensue "

// Lists of words in the order of their enums, each ending in NULL.
extern const char *const ens_gltf_domains[];
extern const char *const ens_gltf_alpha_modes[];
extern const char *const ens_gltf_interpolations[];

// Where each of a material's texture slots is kept.
typedef struct ens_gltf_slot {
    const char *key;
    bool in_pbr; // under "pbrMetallicRoughness"
} ens_gltf_slot;
extern const ens_gltf_slot ens_gltf_slots[ENS_TEXTURE_SLOTS];

// The parts of a glTF material that ens_material has no place for.
struct ens_material_extras {
    const char *json; // an object with the material's "extensions" and "extras"
    uint32_t texture_count;
    const ens_texture *textures; // what the "index" of each texture in `json` refers to
};

// Calls `visit` on each texture under `json`, with the object that holds it. It may delete it.
typedef ensue_status (*ens_gltf_texture_fn)(void *user, json_t *holder, const char *key);
ensue_status ens_gltf_visit_textures(json_t *json, ens_gltf_texture_fn visit, void *user);

// Bytes; 0 for an unknown component type.
size_t ens_gltf_component_size(uint32_t component);
// "VEC3" for 3, and back; NULL or 0 when there is none that Ensue uses.
const char *ens_gltf_type_name(uint32_t width);
uint32_t ens_gltf_type_width(const char *name);

// Fills the name and role that a semantic such as TEXCOORD_1 or _MORPH stands for.
ensue_status ens_gltf_attribute_for(ens_arena *arena, const char *semantic,
                                    ens_attribute *attribute);

// A JSON number as an index; ENS_NONE if it cannot be one.
uint32_t ens_gltf_as_index(const json_t *value);

// A node cannot shear, but two can: any transform is `inner`, then `outer`. On entry `inner` is a
// guess; it stays as it is if it can, and otherwise turns as little as it must.
void ens_gltf_split_shear(const ens_affine *transform, ens_trs *outer, ens_quat *inner);
