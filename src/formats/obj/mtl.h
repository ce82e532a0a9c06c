// MTL files: the materials of an OBJ file.
#pragma once

#include "formats/library.h"

#define ENS_OBJ_SIGNATURE "# Written by Ensue"

typedef ENS_LIST(ens_material *) ens_wanted_materials;

// Fills in the wanted materials from the files that `obj_path` lists in `libraries`. A missing
// file, material or texture is a warning.
ensue_status ens_mtl_read(ensue_context *context, ens_library *library, const char *obj_path,
                          const ens_names *libraries, ens_wanted_materials *wanted);

// Writes the MTL file for `obj_path`, and its textures. Gives the file's name and each material's.
ensue_status ens_mtl_write(ensue_context *context, ens_arena *arena, const char *obj_path,
                           const ens_materials *materials, const char **file_name,
                           ens_names *names);

// The specular exponent Ns as Blender maps it, which most files now follow.
enum { ENS_MTL_SHARPEST = 1000 };
static inline double ens_mtl_roughness(double exponent) {
    return 1 - sqrt(ens_clamp(exponent / ENS_MTL_SHARPEST, 0, 1));
}
static inline double ens_mtl_exponent(double roughness) {
    return ENS_MTL_SHARPEST * (1 - roughness) * (1 - roughness);
}
