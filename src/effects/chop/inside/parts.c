#include "effects/chop/inside/parts.h"

#define OTHER_COLOR 0.35 // the distance in sRGB beyond which two colours are not shades of one

// `votes` is positive for the shells that are trimmings.
static ensue_status gather(ens_arena *arena, const ens_uncut *uncut, const double *votes,
                           bool trimmings, ens_food_part *part) {
    const ens_triangles *all = &uncut->triangles;
    ens_triangles *own = &part->triangles;
    *own = (ens_triangles){0, ens_alloc_raw(arena, all->count, sizeof *all->points),
                           ens_alloc_raw(arena, all->count, sizeof *all->corners),
                           ENS_NEW_RAW(arena, uint32_t, all->count)};
    if (!own->points || !own->corners || !own->face)
        return ENSUE_NO_MEMORY;
    for (uint32_t t = 0; t < all->count; t++) {
        if ((votes[uncut->shells[all->face[t]]] > 0) != trimmings)
            continue;
        for (int k = 0; k < 3; k++) {
            own->points[own->count][k] = all->points[t][k];
            own->corners[own->count][k] = all->corners[t][k];
        }
        own->face[own->count++] = all->face[t];
    }
    return ens_bvh_build(arena, uncut->mesh.points, own->points, own->count, &part->bvh);
}

ensue_status ens_food_parts_find(ens_arena *arena, const ens_uncut *uncut, const ens_peel *peel,
                                 ens_d3 skin, ens_food_parts *parts) {
    double *votes = ENS_NEW(arena, double, uncut->shell_count);
    if (!votes)
        return ENSUE_NO_MEMORY;
    bool any = false;
    for (uint32_t t = 0; t < uncut->triangles.count; t++) {
        const uint32_t shell = uncut->shells[uncut->triangles.face[t]];
        if (!uncut->is_lesser[shell])
            continue;
        const ens_hit middle = {t, {1 / 3.0f, 1 / 3.0f, 1 / 3.0f}};
        const double area = d3_length(ens_triangle_area_vector(&uncut->bvh, t));
        const ens_d3 color = ens_peel_color(peel, &uncut->triangles, &middle);
        votes[shell] += d3_distance(color, skin) > OTHER_COLOR ? area : -area;
    }
    for (uint32_t shell = 0; shell < uncut->shell_count; shell++)
        any |= votes[shell] > 0;
    *parts = (ens_food_parts){{uncut->triangles, uncut->bvh}};
    if (!any)
        return ENSUE_OK;
    ENS_TRY(gather(arena, uncut, votes, false, &parts->flesh));
    ENS_TRY(gather(arena, uncut, votes, true, &parts->trimmings));
    return ens_winding_build(arena, &parts->trimmings.bvh, &parts->in_trimmings);
}
