// A composed USD stage, from C. Everything is in the stage's own units, axes and time codes.
// These calls cannot fail for want of memory: that ends the program.
#pragma once

#include "base/arena.h"
#include "base/transform.h"

// There is one for each path, and it lasts as long as the program.
typedef struct usd_prim {
    const char *name, *path, *type;
    struct usd_prim *parent; // NULL for the stage's root
    void *user;              // for the caller
} usd_prim;

typedef struct usd_prims {
    size_t count;
    usd_prim **at;
} usd_prims;

typedef struct usd_stage_info {
    double unit; // metres
    bool z_up;
    double codes_per_second;
    double fps;           // 0 unless it is stated
    double start, end;    // NaN unless both are stated
    bool ignores_metrics; // the root layer states no unit or axis, and another layer's differs
} usd_stage_info;

// Call first. `warn` hears USD's warnings, on any thread.
void usd_start(int threads, void (*warn)(void *user, const char *text), void *user);
// The first error that USD has raised, or NULL.
const char *usd_error(void);

// Gives the root, or NULL.
usd_prim *usd_open(const char *path, usd_stage_info *info);
// The paths of the layers that make it up, ending with NULL.
const char **usd_layer_files(ens_arena *arena);
// Those that are active and defined. An instance has its prototype's.
usd_prims usd_children(ens_arena *arena, const usd_prim *prim);
usd_prims usd_targets(ens_arena *arena, const usd_prim *prim, const char *relationship);
bool usd_is_a(const usd_prim *prim, const char *schema);

// An attribute's value: `count` elements of `width` numbers, or one text. At most one of the
// pointers is set, and none if there is no value or it has some other type.
typedef struct usd_values {
    size_t count;
    uint32_t width;
    float *floats;
    int32_t *ints;
    const char *text; // for an asset, its resolved path if it has one
    bool is_authored; // rather than the schema's fallback
} usd_values;

usd_values usd_get(ens_arena *arena, const usd_prim *prim, const char *name, double code);
// Whether any attribute whose name starts with `prefix` has different values at different times.
bool usd_varies(const usd_prim *prim, const char *prefix);
// The time of the attribute's last sample up to `code`; else of its first; else `code`.
double usd_held_code(const usd_prim *prim, const char *name, double code);

typedef struct usd_codes {
    size_t count;
    double *at;
} usd_codes;

// The times at which any of its attributes has a sample, in order.
usd_codes usd_sample_codes(ens_arena *arena, const usd_prim *prim);

typedef struct usd_primvar {
    const char *name, *interpolation;
    const char *role;  // "Color", "TextureCoordinate", "Normal", "Vector", "Point" or ""
    usd_values values; // with any indices applied
} usd_primvar;

typedef struct usd_primvars {
    size_t count;
    usd_primvar *at;
} usd_primvars;

// Inherited ones and "normals" included, and UsdSkel's left out.
usd_primvars usd_primvars_of(ens_arena *arena, const usd_prim *prim, double code);

// To its parent's space; or, if it gives true, straight to the world.
bool usd_local_transform(const usd_prim *prim, double code, ens_affine *transform);

typedef struct usd_instance {
    int64_t id;
    int32_t prototype;
    bool visible;
    ens_affine transform; // from above the prototype's root to the instancer's space
} usd_instance;

// A point instancer's. NULL if its arrays do not agree.
usd_instance *usd_instances(ens_arena *arena, const usd_prim *prim, double code, size_t *count);

// Shading. Each gives NULL if there is none.
usd_prim *usd_bound_material(const usd_prim *prim);
usd_prim *usd_surface_shader(const usd_prim *material);
// Follows a shader's input to the attribute that gives its value: an input, or a shader's output.
usd_prim *usd_input_source(const usd_prim *shader, const char *input, const char **attribute);
const uint8_t *usd_read_asset(ens_arena *arena, const char *path, size_t *size);

// A mesh's binding to a skeleton. It lasts as long as the program.
typedef struct usd_skin {
    usd_prim *skeleton, *animation; // the second may be NULL
    bool has_joints;                // else it has only blend shapes, and stays in its own space
    bool is_rigid;                  // all its points move as one
    ens_affine bind;                // to the bind pose, in the skeleton's space
    uint32_t joint_count;
    const char *const *joint_names;
    const int32_t *joint_parents; // -1 for a root
    uint32_t influences;          // a point
    const int32_t *joints;        // in the skeleton's order; -1 for one that it lacks
    const float *weights;
} usd_skin;

// NULL if it has none.
const usd_skin *usd_skin_of(const usd_prim *prim, size_t point_count);
// Applies blend shapes and then joints, which leave the points in the skeleton's space.
bool usd_skin_points(const usd_skin *skin, double code, ens_v3 *points, size_t count);
// From a rigid one's own space to the skeleton's.
bool usd_skin_transform(const usd_skin *skin, double code, ens_affine *transform);
