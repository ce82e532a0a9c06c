// Writing a layer: what write.c and its parts share.
#pragma once

#include "converter.h"
#include "layer.h"

// A prim that has been defined.
typedef struct usd_place {
    const char *path;
    const char *name; // as the scene has it
    size_t child_count;
    ENS_LIST(struct usd_place *) groups; // those of its children that only hold others
} usd_place;

typedef struct usd_coat {
    const ens_material *material;
    const usd_place *place;
    bool is_tinted; // some mesh's colours multiply it
} usd_coat;

typedef struct usd_writer {
    ensue_context *context;
    ens_arena *arena;
    const char *path;
    const ens_shot *shot;
    usd_layer *layer;
    converter_space space;
    usd_place *root, *materials; // the second is NULL until it is needed
    ENS_LIST(usd_coat *) coats;
    ens_names textures; // as seen from the layer
} usd_writer;

// write_prims.c

// A name that USD accepts; NULL when memory runs out.
char *usd_identifier(ens_arena *arena, const char *name);
// Defines a child under the nearest name that is valid and free.
ensue_status usd_add_prim(usd_writer *writer, usd_place *parent, const char *name, const char *type,
                          usd_place **place);
// Gives an attribute its one value.
void usd_put(const usd_writer *writer, const char *prim, const char *name, const char *type,
             const void *value);

typedef struct usd_mover {
    const char *prim;
    usd_attribute *translate, *orient, *scale, *shear;
    ens_quat turn;
    double code; // of the last sample
} usd_mover;

void usd_move(const usd_writer *writer, usd_mover *mover, const ens_affine *to_stage, double code);
// Call after its last move.
void usd_mover_finish(const usd_writer *writer, const usd_mover *mover);

// write_materials.c

// Defines the material's prim if it is new.
ensue_status usd_find_coat(usd_writer *writer, const ens_material *material, usd_coat **coat);
// Call once every mesh has been written.
ensue_status usd_write_coat(usd_writer *writer, const usd_coat *coat);

// write_mesh.c

// An array attribute of a mesh or of one of its subsets.
typedef struct usd_array {
    const char *prim, *name, *type;
    const char *interpolation; // NULL unless it is a primvar
    uint32_t element_size;
    usd_attribute *attribute;
    size_t sample; // the last that gave it values
} usd_array;

typedef struct usd_surface {
    const ens_object *object;
    usd_place *place;
    ENS_LIST(usd_array) arrays;
    // Two for each material, the second of internal faces. Each is NULL until it is needed.
    usd_place **subsets;
    size_t sample;          // how many have been begun
    double code, last_code; // USD_ALWAYS for a mesh that never changes
    size_t lasting;         // the first arrays, which hold a topology that never changes
    size_t bound;           // the subset that the whole mesh stands for
    bool is_mixed;          // it has had faces of others too
    bool is_subdivided;
} usd_surface;

// Writes one sample of a mesh that is in the stage's space. `velocities` may be NULL.
ensue_status usd_write_surface(usd_writer *writer, usd_surface *surface, const ens_mesh *mesh,
                               const ens_v3 *velocities, double code);
void usd_surface_finish(const usd_writer *writer, const usd_surface *surface);
// Gives an array its values for the present sample.
ensue_status usd_put_array(usd_writer *writer, usd_surface *surface, usd_array array,
                           const void *values, size_t count);

// write_primvars.c, write_creases.c and write_velocities.c

ensue_status usd_write_primvars(usd_writer *writer, usd_surface *surface, const ens_mesh *mesh,
                                const int32_t *face_materials);
ensue_status usd_write_creases(usd_writer *writer, usd_surface *surface, const ens_mesh *mesh);
// In the prim's space and the stage's units. Leaves `found` alone for a changing mesh with none.
ensue_status usd_find_velocities(const usd_writer *writer, const ens_object *object, double time,
                                 const ens_pose *pose, ens_arena *arena, ens_v3 **found);
