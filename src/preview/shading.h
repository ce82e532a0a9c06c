// From a surface and the light that reaches it to a colour.
#pragma once

#include "preview/shadows.h"

// What rays from a surface found. All of it can be averaged over nearby pixels.
typedef struct ens_lighting {
    ens_exposure exposure;
    ens_v3 open;      // the share of the studio's reflection that nothing blocks
    ens_v3 reflected; // the light from the things that block it
    ens_v3 behind;    // the light that comes through the surface
} ens_lighting;

// How much of the surface's reflection is traced, 0 to 1. Matt ones make do with occlusion.
float ens_traced_share(const ens_surface *surface);
static inline bool ens_is_see_through(const ens_surface *surface) {
    return surface->transmission > 0 || surface->alpha < 1;
}

// The roughness of the surface's sharpest reflection.
float ens_sharpest_roughness(const ens_surface *surface);
// The direction of a mirror image, kept above the facet.
ens_v3 ens_mirror_direction(const ens_surface *surface, ens_v3 normal, ens_v3 direction);
// The share of light that a smooth boundary reflects, by Schlick's approximation.
float ens_fresnel(float ior, float cosine);

// The light that leaves against `direction`, which points at the surface. Where `traced` is 0 the
// lighting's `open` and `reflected` are ignored.
ens_v3 ens_shade(const ens_studio *studio, const ens_surface *surface, ens_v3 direction,
                 const ens_lighting *lighting, float traced);
