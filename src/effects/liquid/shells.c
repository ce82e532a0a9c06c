#include "effects/liquid/shells.h"

#include "effects/liquid/fine.h"
#include "geometry/topology.h"

// In cells cubed. A speck this small comes and goes from frame to frame.
static const double SMALLEST_DROP = 0.5;
// A surface this deep in the simulation's liquid was made by the morph.
static const float CUT_DEPTH = 0.75f;

typedef struct shell {
    ens_v3 origin; // one of its points
    double volume;
    bool is_cut, is_on_skin;
} shell;

static void look_for_cuts(const ens_liquid_rules *rules, const ens_moment *moment,
                          const ens_bvh *exposed, const ens_surface *surface,
                          const uint32_t *shell_of, shell *shells) {
    const float touching = ens_maxf(rules->coat.most, ENS_FILM) + 0.5f;
    for (uint32_t p = 0; p < surface->point_count; p++) {
        shell *own = &shells[shell_of[p]];
        if (own->is_on_skin)
            continue;
        ens_hit hit;
        const ens_stencil stencil = ens_stencil_at(&moment->grid, surface->points[p]);
        own->is_on_skin = ens_stencil_read(&stencil, moment->skin_distance) < touching;
        own->is_on_skin |= ens_bvh_closest(exposed, surface->points[p], 1, &hit);
        own->is_cut =
            own->is_cut || (ens_stencil_read(&stencil, moment->phi) < -CUT_DEPTH &&
                            ens_bvh_closest(exposed, surface->points[p], rules->morph_reach, &hit));
    }
}

static bool is_kept(const shell *own) {
    return own->volume >= SMALLEST_DROP && (own->is_on_skin || !own->is_cut);
}

// Turns `shell_of` into each point's new number.
static void keep_shells(const shell *shells, uint32_t *shell_of, ens_surface *surface) {
    uint32_t points = 0, triangles = 0;
    for (uint32_t p = 0; p < surface->point_count; p++) {
        surface->points[points] = surface->points[p];
        shell_of[p] = is_kept(&shells[shell_of[p]]) ? points++ : ENS_NONE;
    }
    for (uint32_t t = 0; t < surface->triangle_count; t++) {
        for (int i = 0; i < 3; i++)
            surface->triangles[triangles][i] = shell_of[surface->triangles[t][i]];
        triangles += surface->triangles[triangles][0] != ENS_NONE;
    }
    surface->point_count = points;
    surface->triangle_count = triangles;
}

ensue_status ens_drop_stray_shells(const ens_liquid_rules *rules, const ens_moment *moment,
                                   const ens_bvh *exposed, ens_surface *surface) {
    ENS_SCRATCH(scratch);
    uint32_t *shell_of = ens_sets_create(&scratch, surface->point_count);
    if (!shell_of)
        return ENSUE_NO_MEMORY;
    // The surface is closed, so the edges that run upwards in number are all of them.
    for (uint32_t t = 0; t < surface->triangle_count; t++)
        for (int i = 0; i < 3; i++)
            if (surface->triangles[t][i] < surface->triangles[t][(i + 1) % 3])
                ens_sets_join(shell_of, surface->triangles[t][i],
                              surface->triangles[t][(i + 1) % 3]);
    shell *shells = ENS_NEW(&scratch, shell, ens_sets_number(shell_of, surface->point_count));
    if (!shells)
        return ENSUE_NO_MEMORY;

    for (uint32_t p = 0; p < surface->point_count; p++)
        shells[shell_of[p]].origin = surface->points[p];
    for (uint32_t t = 0; t < surface->triangle_count; t++) {
        shell *own = &shells[shell_of[surface->triangles[t][0]]];
        ens_d3 corner[3];
        for (int i = 0; i < 3; i++)
            corner[i] = to_d3(v3_sub(surface->points[surface->triangles[t][i]], own->origin));
        own->volume += d3_dot(corner[0], d3_cross(corner[1], corner[2])) / 6;
    }
    if (rules->morph.most > 0)
        look_for_cuts(rules, moment, exposed, surface, shell_of, shells);
    keep_shells(shells, shell_of, surface);
    return ENSUE_OK;
}
