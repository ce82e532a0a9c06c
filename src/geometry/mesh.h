// Polygon meshes with named attributes.
//
// An ens_mesh owns nothing: its arrays live in arenas. Copying the struct shares them, and the
// copy can then take new points or attributes without touching the original. Never write into an
// array of a mesh that you were given.
#pragma once

#include "base/context.h"
#include "base/transform.h"
#include <ensue/mesh.h>

typedef enum ens_domain { ENS_ON_POINTS, ENS_ON_CORNERS, ENS_ON_EDGES, ENS_ON_FACES } ens_domain;

// What an attribute's values are, which decides how they are blended, transformed and written.
typedef enum ens_role {
    ENS_ROLE_VALUE,   // any floats
    ENS_ROLE_LABEL,   // int32_t, never blended; every other role is float
    ENS_ROLE_UV,      // 2 wide; v = 0 is the bottom of the picture
    ENS_ROLE_COLOR,   // 4 wide, linear
    ENS_ROLE_NORMAL,  // 3 wide, unit
    ENS_ROLE_TANGENT, // 4 wide: a unit direction and the bitangent's sign
    ENS_ROLE_VECTOR,  // 3 wide; turns and scales with the mesh
} ens_role;

// Names that all formats share. Further sets are "uv1", "color1" and so on. A custom attribute is
// lower case with no leading underscore: glTF's _MORPH is "morph". Fields such as rest_x and vx
// are separate, one wide, and in world space.
#define ENS_UV "uv"
#define ENS_COLOR "color"
#define ENS_NORMAL "normal"
#define ENS_TANGENT "tangent"
#define ENS_MATERIAL "material" // face label: a position in the object's materials; 0 if absent
#define ENS_CREASE "crease"     // edge value: subdivision sharpness, 10 being fully sharp
#define ENS_CORNER "corner"     // point value: the same, for a point that is to stay where it is

typedef struct ens_attribute {
    const char *name;
    ens_domain domain;
    ens_role role;
    uint32_t width; // values an element
    union {
        float *values;
        int32_t *labels;
    };
} ens_attribute;

typedef struct ens_edge {
    uint32_t a, b;
} ens_edge;

// Faces have three corners or more, counter-clockwise seen from outside.
typedef struct ens_mesh {
    uint32_t point_count, face_count, corner_count;
    ens_v3 *points;
    uint32_t *face_start; // face f has corners face_start[f] to face_start[f + 1] - 1
    uint32_t *corner_point;
    uint32_t edge_count; // only the edges that carry attributes are listed
    ens_edge *edges;
    uint32_t attribute_count;
    ens_attribute *attributes; // each name once
} ens_mesh;

// A mesh of zeros with no attributes. Fails beyond 2^31 of anything.
ensue_status ens_mesh_create(ens_arena *arena, size_t point_count, size_t face_count,
                             size_t corner_count, ens_mesh *mesh);
// Checks a host's mesh, which messages call `name`, and copies it.
ensue_status ens_mesh_import(ensue_context *context, ens_arena *arena, const ensue_mesh *from,
                             const char *name, ens_mesh *mesh);
ensue_mesh ens_mesh_export(const ens_mesh *mesh);
// A copy that shares nothing.
ensue_status ens_mesh_copy(ens_arena *arena, const ens_mesh *from, ens_mesh *mesh);

static inline uint32_t ens_face_size(const ens_mesh *mesh, uint32_t face) {
    return mesh->face_start[face + 1] - mesh->face_start[face];
}

static inline uint32_t ens_next_corner(const ens_mesh *mesh, uint32_t face, uint32_t corner) {
    return corner + 1 < mesh->face_start[face + 1] ? corner + 1 : mesh->face_start[face];
}

uint32_t ens_domain_size(const ens_mesh *mesh, ens_domain domain);

// NULL when the mesh has none of that name.
const ens_attribute *ens_mesh_find(const ens_mesh *mesh, const char *name);
// Adds or replaces an attribute, whose name and values must last as long as the mesh.
ensue_status ens_mesh_set(ens_arena *arena, ens_mesh *mesh, ens_attribute attribute);
ensue_status ens_mesh_remove(ens_arena *arena, ens_mesh *mesh, const char *name);
// Add or replace an attribute of zeros and give its values; NULL when memory runs out.
float *ens_mesh_add_values(ens_arena *arena, ens_mesh *mesh, const char *name, ens_domain domain,
                           ens_role role, uint32_t width);
int32_t *ens_mesh_add_labels(ens_arena *arena, ens_mesh *mesh, const char *name, ens_domain domain);

// The element of a point, corner or face attribute that applies at a face's corner.
static inline uint32_t ens_element_at(const ens_mesh *mesh, const ens_attribute *attribute,
                                      uint32_t face, uint32_t corner) {
    return attribute->domain == ENS_ON_POINTS    ? mesh->corner_point[corner]
           : attribute->domain == ENS_ON_CORNERS ? corner
                                                 : face;
}
