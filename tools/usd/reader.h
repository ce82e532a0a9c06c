// Reading a stage: what read.c and its parts share.
#pragma once

#include "converter.h"
#include "formats/library.h"
#include "stage.h"

typedef ENS_LIST(double) usd_code_list;

typedef struct usd_reader {
    ensue_context *context;
    ens_arena *arena;
    const char *path;
    usd_stage_info stage;
    converter_space space;
    double first;           // the time code at which whatever does not move is read
    usd_code_list authored; // the codes at which the stage has samples, in order
    usd_code_list codes;    // of the samples, once they are chosen
    ENS_LIST(ens_picture_file) pictures;
    struct usd_look *plain_look; // for meshes with no material
} usd_reader;

// Fails with a message that goes on from the file's and the prim's paths.
#define usd_fail(reader, prim, format, ...)                                                        \
    ens_fail((reader)->context, ENSUE_BAD_INPUT, "%s: %s " format, (reader)->path, (prim)->path,   \
             ##__VA_ARGS__)

#define USD_VELOCITIES "usd velocities" // a vector attribute, until the mesh's place is known

// An attribute's first number or text at the first time code, or `fallback`.
float usd_number(const usd_reader *reader, const usd_prim *prim, const char *name, float fallback);
const char *usd_text(const usd_reader *reader, const usd_prim *prim, const char *name,
                     const char *fallback);

// read_times.c

double usd_fps_of(const usd_stage_info *stage);
// Adds a prim's samples to those authored. It may be NULL.
ensue_status usd_note_samples(usd_reader *reader, const usd_prim *prim);
// Takes every frame, at the scene's rate and at the shot's, and every sample between them. It also
// gives the scene its clip.
ensue_status usd_choose_samples(usd_reader *reader, double shot_fps, ens_scene *scene);
// The code of the sample at a time in seconds; the first for the bind pose.
double usd_code_at(const usd_reader *reader, double time);

// nodes.c: where prims are. A prototype's prims have a node for each instance.

typedef struct usd_placing {
    ens_affine to_stage;
    bool visible;
} usd_placing;

typedef struct usd_node {
    usd_prim *prim; // NULL for an instance, which stands between an instancer and a prototype
    struct usd_node *parent;
    struct usd_instancer *instancer;
    int64_t id;
    int32_t prototype;
    bool moves;  // its placing depends on the time
    double code; // that `placing` is for
    usd_placing placing;
} usd_node;

typedef ENS_LIST(usd_node *) usd_nodes;

ensue_status usd_node_create(usd_reader *reader, usd_node *parent, usd_prim *prim, usd_node **node);
// The node of another prim, within the same instance as `beside`.
ensue_status usd_node_beside(usd_reader *reader, usd_node *beside, usd_prim *prim, usd_node **node);
// A node for every instance that a point instancer ever has.
ensue_status usd_instance_nodes(usd_reader *reader, usd_node *node, usd_nodes *instances);
ensue_status usd_node_place(usd_reader *reader, usd_node *node, double code, usd_placing *placing);

// read_materials.c

typedef struct usd_finish {
    const ens_material *material;
    const char *tint; // the primvar that gives its colour, if that varies over the mesh
} usd_finish;

// What `bound` (a mesh or one of its subsets) is made of, given the mesh's primvars and UV sets.
ensue_status usd_read_finish(usd_reader *reader, const usd_prim *bound, bool double_sided,
                             const usd_primvars *primvars, const ens_names *uv_sets,
                             usd_finish *finish);

// read_shape.c, read_mesh.c, read_primvars.c and read_solid.c

typedef struct usd_subset {
    const usd_prim *prim;
    bool has_material; // else it becomes a label
} usd_subset;

// A surface, apart from where it is. Instances share one.
typedef struct usd_shape {
    usd_prim *prim;
    ens_motion motion; // of its own mesh, so never ENS_RIGID
    ens_mesh mesh;     // at the first time code, in the stage's space
    ens_names uv_sets;
    ENS_LIST(usd_subset) subsets;
    ENS_LIST(usd_finish) finishes; // of those subsets that have one, then of any other faces
    const usd_skin *skin;
    const ens_object *model; // its first object, from which others are copied
} usd_shape;

ensue_status usd_shape_create(usd_reader *reader, usd_prim *prim, usd_shape *shape);
ensue_status usd_shape_mesh(usd_reader *reader, const usd_shape *shape, double code,
                            ens_arena *arena, ens_mesh *mesh);

// NULL if there is none of that name.
const usd_primvar *usd_find_primvar(const usd_primvars *primvars, const char *name);
ensue_status usd_find_uv_sets(ens_arena *arena, const usd_primvars *primvars, ens_names *sets);
// A lower-case name with no namespace colons; NULL when memory runs out.
const char *usd_field_name(ens_arena *arena, const char *name);
// The mesh must have the prim's own faces, and their material labels.
ensue_status usd_add_primvars(usd_reader *reader, const usd_shape *shape, double code,
                              ens_arena *arena, ens_mesh *mesh);

// Cubes, spheres, cylinders, cones, capsules and planes.
bool usd_is_solid(const usd_prim *prim);
bool usd_solid_varies(const usd_prim *prim);
ensue_status usd_solid_mesh(const usd_prim *prim, double code, ens_arena *arena, ens_mesh *mesh);

// read_object.c

// Gives NULL for a surface with no faces. The object is not yet named.
ensue_status usd_read_object(usd_reader *reader, usd_node *node, ens_object **object);
ensue_status usd_read_camera(usd_reader *reader, usd_node *node, ens_camera **camera);
