// What a ray finds where it hits: shape and material, with the textures applied.
#pragma once

#include "preview/stage.h"

typedef struct ens_ray {
    ens_v3 origin, direction; // the direction is unit
} ens_ray;

// A ray that stands for a whole pixel.
typedef struct ens_beam {
    ens_ray ray;
    ens_v3 across, down; // from the hit to the next pixels' rays, at right angles to this one
    // How far the pixel's middle is from this ray, in those two steps.
    float shift_across, shift_down;
} ens_beam;

// Every normal faces the ray.
typedef struct ens_surface {
    ens_v3 position;
    ens_v3 lifted; // where rays to the lights start: on the smooth surface, clear of the facets
    ens_v3 facet_normal, smooth_normal;
    ens_v3 normal; // with the normal map
    float bend;    // radians by which the normal turns within the pixel
    bool is_back;

    ens_v3 color, emission;
    float alpha, metallic, roughness, occlusion;
    float transmission, ior, clearcoat, clearcoat_roughness;
} ens_surface;

void ens_surface_at(const ens_stage *stage, const ens_ray_hit *hit, const ens_beam *beam,
                    ens_surface *surface);

// How far a ray must start from a surface at this place so as not to hit it again.
float ens_clearance(ens_v3 position);

// Enough of a hit to tell cheaply whether two within a pixel would be shaded alike.
typedef struct ens_likeness {
    const ens_look *look;
    ens_v3 normal, color;
    float uv[2];
} ens_likeness;

ens_likeness ens_likeness_at(const ens_stage *stage, const ens_ray_hit *hit);
// The hit's material, or NULL when a field is shown instead.
const ens_look *ens_look_at_hit(const ens_stage *stage, const ens_ray_hit *hit);

// For parts that let light through: whether the hit is in a hole, and the light that passes it.
bool ens_is_cut_out(const ens_stage *stage, const ens_ray_hit *hit);
ens_v3 ens_light_through(const ens_stage *stage, const ens_ray_hit *hit);
