// Properties that other programs use together, for one attribute.
#pragma once

#include "geometry/mesh.h"

enum { ENS_PLY_NEEDED_PARTS = 3 }; // a colour may lack its alpha

typedef struct ens_ply_convention {
    const char *name; // NULL ends the list
    ens_role role;
    uint32_t width;
    const char *parts[4];
} ens_ply_convention;

extern const ens_ply_convention ens_ply_conventions[];
