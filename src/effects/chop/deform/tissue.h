// Food that is skinned or morphs, as a solid: every place in it follows the surface around it.
#pragma once

#include "effects/chop/mover.h"
#include "geometry/combine.h"
#include "geometry/triangulate.h"
#include "geometry/winding.h"

enum { ENS_TISSUE_SAMPLES = 2000 };

typedef struct ens_tie {
    uint32_t point; // of the surface
    float weight;
} ens_tie;

typedef ENS_LIST(ens_tie) ens_ties;

typedef struct ens_tissue_sample {
    ens_v3 place;
    ens_tie ties[3];
} ens_tissue_sample;

typedef struct ens_tissue {
    ensue_context *context;
    const ens_object *object;
    ens_mesh rest; // in world space, with the object's own faces
    ens_triangles triangles;
    ens_bvh bvh;
    ens_winding solid;
    double size;
    ens_tissue_sample *samples; // spread evenly over the surface

    // The latest pose, which all pieces share.
    ens_arena posed_arena;
    ens_mesh posed;
    double posed_time;
} ens_tissue;

// How a mesh that was cut from the tissue hangs on its surface.
typedef struct ens_binding {
    uint32_t *start; // point p has the ties start[p] to start[p + 1] - 1
    ens_ties ties;
    ens_blend *corners; // where each lies on the surface; ENS_NONE on cut faces
} ens_binding;

ensue_status ens_tissue_create(ens_arena *arena, const ens_mover *mover, ens_tissue **tissue);
// Sets `posed`, in world space.
ensue_status ens_tissue_pose(ens_tissue *tissue, double time);

// Appends the ties of a place in the tissue. They give the surface exactly on it, and any affine
// motion exactly within it.
ensue_status ens_tissue_tie(ens_arena *arena, const ens_tissue *tissue, ens_v3 place,
                            ens_ties *ties);
// Where a place is in the latest pose, as seen through `view`. What its ties miss of it, as outside
// the surface, is added there.
ens_d3 ens_tissue_follow(const ens_tissue *tissue, const ens_tie *ties, size_t count,
                         const ens_affine *view, ens_v3 place);
// The same in the world for a place outside it, which turns with the nearest triangle.
ens_d3 ens_tissue_follow_outside(const ens_tissue *tissue, const ens_hit *nearest, ens_v3 place);

ensue_status ens_tissue_bind(ens_arena *arena, const ens_tissue *tissue, const ens_mesh *mesh,
                             ens_binding *binding);
// Gives a bound mesh its shape in the latest pose, as seen through `view`.
ensue_status ens_tissue_deform(ens_arena *arena, const ens_tissue *tissue,
                               const ens_binding *binding, const ens_affine *view, ens_mesh *mesh);
