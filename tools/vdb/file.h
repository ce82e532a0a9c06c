// OpenVDB files, from C. Grids cross as tiles of 8 x 8 x 8 values with x fastest, as in
// volume/grid.h. Calls that can fail give the cause, or NULL.
#pragma once

#include "base/arena.h"
#include "base/transform.h"

typedef struct vdb_grid {
    const char *name;
    uint32_t width;   // 1, or 3 for a vector
    float background; // a level set's value outside its band
    size_t tile_count;
    int32_t (*origins)[3]; // the index of each tile's first value
    float *values;
} vdb_grid;

// How Ensue's own files measure. The unit is 0 in any other.
typedef struct vdb_space {
    double unit;
    bool z_up;
} vdb_space;

typedef struct vdb_level_set {
    vdb_grid grid;
    ens_affine to_file; // from indices
} vdb_level_set;

typedef struct vdb_contents {
    vdb_space space;
    size_t count;
    vdb_level_set *level_sets;
    const void *velocity; // NULL if there is no such grid
    bool has_values;      // in any grid, of whatever kind
} vdb_contents;

// All of it lasts until `arena` is freed.
const char *vdb_read(ens_arena *arena, const char *path, vdb_contents *contents);
// The velocity at a place in the file's space.
ens_v3 vdb_velocity_at(const void *velocity, ens_v3 point);

typedef struct vdb_lattice {
    double voxel;
    ens_d3 origin; // the centre of voxel (0, 0, 0)
} vdb_lattice;

// The first grid is a level set. The others have its tiles, and values within its band alone.
const char *vdb_write(const char *path, const vdb_grid *grids, size_t count, vdb_lattice lattice,
                      vdb_space space);
