// Attributes that PLY and OBJ have no place for. A comment declares each as
//     attribute NAME ROLE WIDTH
// so that Ensue reads it back and other programs pass over it.
#pragma once

#include "geometry/mesh.h"

enum { ENS_WIDEST_FIELD = 64, ENS_FIELD_NAME_SIZE = 256 };

// `name` is the attribute's as the file spells it. NULL when memory runs out.
char *ens_field_declare(ens_arena *arena, const ens_attribute *attribute, const char *name);
// Fills in the name, role and width. False unless `text` declares a well-formed attribute.
bool ens_field_parse(const char *text, char name[ENS_FIELD_NAME_SIZE], ens_attribute *attribute);

// 0 for values, which may have any.
uint32_t ens_role_width(ens_role role);
// Whether the rest of Ensue can rely on the attribute being what its role and name say.
bool ens_field_is_well_formed(const ens_attribute *attribute);

// Adds an attribute just read from `path`, copying its name. NaN becomes 0, with a warning. Normals
// are made unit, and left out if any has no direction.
ensue_status ens_field_add(ensue_context *context, ens_arena *arena, const char *path,
                           ens_attribute attribute, ens_mesh *mesh);
