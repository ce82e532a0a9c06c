#include "effects/chop/inside/uncut.h"

#include "geometry/measure.h"
#include "geometry/repair.h"

#define WELD_TOLERANCE 1e-5 // in sizes
#define LESSER 0.8          // of the largest shell's area

static ensue_status rank_shells(ens_arena *arena, ens_uncut *uncut) {
    double *areas = ENS_NEW(arena, double, uncut->shell_count), largest = 0;
    uncut->is_lesser = ENS_NEW(arena, bool, uncut->shell_count);
    if (!areas || !uncut->is_lesser)
        return ENSUE_NO_MEMORY;
    for (uint32_t f = 0; f < uncut->mesh.face_count; f++) {
        areas[uncut->shells[f]] += d3_length(ens_face_area_vector(&uncut->mesh, f));
        largest = fmax(largest, areas[uncut->shells[f]]);
    }
    for (uint32_t shell = 0; shell < uncut->shell_count; shell++)
        uncut->is_lesser[shell] = areas[shell] < LESSER * largest;
    return ENSUE_OK;
}

ensue_status ens_uncut_create(ens_arena *arena, const ens_mesh *food, bool from_pieces,
                              ens_uncut *uncut) {
    ens_repaired repaired;
    *uncut = (ens_uncut){.size = box_diagonal(ens_mesh_box(food))};
    ENS_TRY(ens_repair(arena, food, WELD_TOLERANCE * uncut->size, &repaired));
    if (from_pieces && repaired.filled_holes)
        repaired = (ens_repaired){*food, .bodies = ENS_NEW(arena, uint32_t, food->face_count),
                                  .body_count = 1};
    if (!repaired.bodies)
        return ENSUE_NO_MEMORY;
    uncut->mesh = repaired.mesh;
    uncut->shells = repaired.bodies;
    uncut->shell_count = repaired.body_count;
    ENS_TRY(rank_shells(arena, uncut));
    uncut->centroid = ens_mesh_solid(&uncut->mesh).centroid;
    return ens_bvh_build_mesh(arena, &uncut->mesh, &uncut->triangles, &uncut->bvh);
}

ens_hit ens_nearest_place(const ens_bvh *bvh, ens_d3 point, double bound) {
    ens_hit hit = {0};
    if (!ens_bvh_closest(bvh, to_v3(point), (float)bound, &hit))
        ens_bvh_closest(bvh, to_v3(point), INFINITY, &hit);
    return hit;
}
