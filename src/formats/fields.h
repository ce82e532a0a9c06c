// Attributes in files: how they are spelled, and the checks that they pass on the way in.
#pragma once

#include "geometry/mesh.h"

enum { ENS_WIDEST_FIELD = 64, ENS_FIELD_NAME_SIZE = 256 };

extern const char *const ens_role_words[]; // by ens_role, and then NULL

// PLY and OBJ have no place for most attributes. A comment declares each as
//     attribute NAME ROLE WIDTH
// so that Ensue reads it back and other programs pass over it. `name` is the attribute's as the
// file spells it. NULL when memory runs out.
char *ens_field_declare(ens_arena *arena, const ens_attribute *attribute, const char *name);
// Fills in the name, role and width. False unless `text` declares a well-formed attribute.
bool ens_field_parse(const char *text, char name[ENS_FIELD_NAME_SIZE], ens_attribute *attribute);

// 0 for values, which may have any.
uint32_t ens_role_width(ens_role role);
// Whether the rest of Ensue can rely on the attribute being what its role and name say.
bool ens_field_is_well_formed(const ens_attribute *attribute);

// Makes a file's normal unit, leaving the bits of one that already is. False if it has no
// direction.
static inline bool ens_make_unit(ens_v3 *normal) {
    const double rounding = 1e-6, length = d3_length(to_d3(*normal));
    if (!isnormal(length))
        return false;
    if (fabs(length - 1) > rounding)
        *normal = to_v3(d3_scale(to_d3(*normal), 1 / length));
    return true;
}

bool ens_are_finite(const float *values, size_t count);
// Sets those of its `count` values that are NaN or infinite to 0, with a warning.
void ens_field_mend(ensue_context *context, const char *path, const ens_attribute *attribute,
                    size_t count);
// Mends an attribute just read from `path` and adds it, copying its name. Normals are made unit,
// and left out if any has no direction.
ensue_status ens_field_add(ensue_context *context, ens_arena *arena, const char *path,
                           ens_attribute attribute, ens_mesh *mesh);
