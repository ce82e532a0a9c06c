// An OBJ file's statements as arrays, before they are sorted into objects.
#pragma once

#include "formats/obj/mtl.h"

typedef struct ens_obj_field {
    ens_attribute attribute; // its values are in `numbers`
    ENS_LIST(double) numbers;
} ens_obj_field;

// What an `o` statement starts. The first stands for all that comes before any.
typedef struct ens_obj_section {
    const char *name; // or NULL
    uint32_t first_point;
    ENS_LIST(ens_obj_field) fields;
} ens_obj_section;

// Faces in a row with no change of object, group, material or smoothing between them.
typedef struct ens_obj_run {
    uint32_t first_face, end_face;
    uint32_t section;
    const char *group;            // or NULL
    const ens_material *material; // or NULL
    uint32_t smoothing;           // 0 is flat, and ENS_NONE unstated
    uint32_t lowest_point, highest_point;
} ens_obj_run;

typedef struct ens_obj_uv {
    float u, v;
} ens_obj_uv;

// Indices count from 0 and are in range. A corner with no UV or normal has ENS_NONE.
typedef struct ens_obj_file {
    ENS_LIST(ens_v3) points, normals;
    ENS_LIST(ens_v3) colors; // sRGB, of as many points as have one; x is NaN for those between
    ENS_LIST(ens_obj_uv) uvs;
    ens_indices face_start, corner_point, corner_uv, corner_normal;
    ENS_LIST(ens_obj_section) sections;
    ENS_LIST(ens_obj_run) runs;
} ens_obj_file;

ensue_status ens_obj_parse(ensue_context *context, ens_arena *arena, const char *path,
                           ens_library *library, ens_obj_file *file);
