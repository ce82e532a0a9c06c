#include "effects/chop/inside/uncut.h"

#include "geometry/measure.h"
#include "geometry/repair.h"

#define WELD_TOLERANCE 1e-5 // in sizes
#define TRIMMING 0.3        // of the largest shell's area

static ensue_status find_trimmings(ens_arena *arena, const ens_repaired *food, ens_uncut *uncut) {
    double *areas = ENS_NEW(arena, double, food->body_count), largest = 0;
    uncut->is_trimming = ENS_NEW(arena, bool, food->mesh.face_count);
    if (!areas || !uncut->is_trimming)
        return ENSUE_NO_MEMORY;
    for (uint32_t f = 0; f < food->mesh.face_count; f++) {
        areas[food->bodies[f]] += d3_length(ens_face_area_vector(&food->mesh, f));
        largest = fmax(largest, areas[food->bodies[f]]);
    }
    for (uint32_t f = 0; f < food->mesh.face_count; f++)
        uncut->is_trimming[f] = areas[food->bodies[f]] < TRIMMING * largest;
    return ENSUE_OK;
}

ensue_status ens_uncut_create(ens_arena *arena, const ens_mesh *food, ens_uncut *uncut) {
    ens_repaired repaired;
    *uncut = (ens_uncut){.size = box_diagonal(ens_mesh_box(food))};
    ENS_TRY(ens_repair(arena, food, WELD_TOLERANCE * uncut->size, &repaired));
    uncut->mesh = repaired.mesh;
    ENS_TRY(find_trimmings(arena, &repaired, uncut));
    uncut->centroid = ens_mesh_solid(&uncut->mesh).centroid;
    ENS_TRY(ens_triangulate(arena, &uncut->mesh, &uncut->triangles));
    return ens_bvh_build(arena, uncut->mesh.points, uncut->triangles.points, uncut->triangles.count,
                         &uncut->bvh);
}

ens_hit ens_uncut_nearest(const ens_uncut *uncut, ens_d3 point, double bound) {
    ens_hit hit = {0};
    if (!ens_bvh_closest(&uncut->bvh, to_v3(point), (float)bound, &hit))
        ens_bvh_closest(&uncut->bvh, to_v3(point), INFINITY, &hit);
    return hit;
}

ens_d3 ens_triangle_area_vector(const ens_bvh *bvh, uint32_t triangle) {
    const uint32_t *points = bvh->triangles[triangle];
    const ens_d3 first = to_d3(bvh->points[points[0]]);
    return d3_scale(d3_cross(d3_sub(to_d3(bvh->points[points[1]]), first),
                             d3_sub(to_d3(bvh->points[points[2]]), first)),
                    0.5);
}
