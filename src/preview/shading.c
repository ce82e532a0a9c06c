#include "preview/shading.h"

#include "preview/rgb.h"

static const float COAT_IOR = 1.5f;

float ens_sharpest_roughness(const ens_surface *surface) {
    return surface->clearcoat > 0 && surface->metallic < 0.5f
               ? ens_minf(surface->roughness, surface->clearcoat_roughness)
               : surface->roughness;
}

float ens_traced_share(const ens_surface *surface) {
    const float matt_from = ens_mixf(0.4f, 0.75f, surface->metallic), fade = 0.12f;
    return 1 - ens_ease(matt_from - fade, matt_from, ens_sharpest_roughness(surface));
}

ens_v3 ens_mirror_direction(const ens_surface *surface, ens_v3 normal, ens_v3 direction) {
    const ens_v3 mirrored = v3_madd(direction, normal, -2 * v3_dot(direction, normal));
    const float lacking = 0.02f - v3_dot(mirrored, surface->facet_normal);
    return lacking > 0 ? v3_unit(v3_madd(mirrored, surface->facet_normal, lacking)) : mirrored;
}

static float head_on_reflectance(float ior) {
    const float ratio = (ior - 1) / (ior + 1);
    return ratio * ratio;
}

static float fifth_power(float x) { return x * x * x * x * x; }

float ens_fresnel(float ior, float cosine) {
    return ens_mixf(head_on_reflectance(ior), 1, fifth_power(1 - ens_saturate(cosine)));
}

// The share that a whole lobe reflects: roughness takes away the bright rim.
static ens_v3 lobe_reflectance(ens_v3 head_on, float roughness, float cosine) {
    const ens_v3 grazing = v3_max(head_on, rgb_grey((1 - roughness) * (1 - roughness)));
    return v3_lerp(head_on, grazing, fifth_power(1 - ens_saturate(cosine)));
}

// Light that bounces about in a crevice brightens it, more so the lighter the colour. The fit is
// from Jimenez and others, "Practical Real-Time Strategies for Accurate Indirect Occlusion".
static float with_bounces(float open, float color) {
    const float cubic = 2.0404f * color - 0.3324f, square = -4.7951f * color + 0.6417f;
    const float linear = 2.7552f * color + 0.6903f;
    return ens_maxf(open, ((open * cubic + square) * open + linear) * open);
}

static ens_v3 matt_light(const ens_studio *studio, const ens_surface *surface,
                         const ens_exposure *exposure) {
    // The fit assumes surroundings of the same colour, and these are seldom as light.
    const ens_v3 around = v3_scale(surface->color, 0.7f);
    const ens_v3 sky = v3_scale(v3_lerp(exposure->sky, rgb_grey(1), 0.06f), surface->occlusion);
    const ens_v3 open = v3(with_bounces(sky.x, around.x), with_bounces(sky.y, around.y),
                           with_bounces(sky.z, around.z));
    return v3_add(v3_mul(ens_studio_key_light(studio, surface->normal), exposure->key),
                  v3_mul(ens_studio_ambient_light(studio, surface->normal), open));
}

static ens_v3 glossy_light(const ens_studio *studio, const ens_surface *surface, ens_v3 normal,
                           float roughness, ens_v3 direction, const ens_lighting *lighting,
                           float traced) {
    // A rough lobe leans towards the normal, and curvature within the pixel blurs as roughness
    // does.
    const float alpha = roughness * roughness;
    const ens_v3 mirrored = ens_mirror_direction(surface, normal, direction);
    const ens_v3 centre = v3_unit(v3_lerp(mirrored, normal, alpha * alpha));
    const float blur = sqrtf(2 * alpha * alpha + surface->bend * surface->bend);
    const ens_v3 studio_light = ens_studio_reflection(studio, centre, blur, lighting->exposure.key);
    const ens_v3 guess =
        v3_scale(v3_lerp(lighting->exposure.sky, rgb_grey(1), 0.15f), surface->occlusion);
    return v3_madd(v3_mul(studio_light, v3_lerp(guess, lighting->open, traced)),
                   lighting->reflected, traced);
}

ens_v3 ens_shade(const ens_studio *studio, const ens_surface *surface, ens_v3 direction,
                 const ens_lighting *lighting, float traced) {
    const float cosine = -v3_dot(direction, surface->normal);
    const ens_v3 head_on =
        v3_lerp(rgb_grey(head_on_reflectance(surface->ior)), surface->color, surface->metallic);
    const ens_v3 gloss = lobe_reflectance(head_on, surface->roughness, cosine);

    ens_v3 body = v3_mul(surface->color, matt_light(studio, surface, &lighting->exposure));
    body = v3_lerp(v3_scale(body, 1 - surface->metallic), lighting->behind, surface->transmission);
    ens_v3 light = v3_mul(body, v3_sub(rgb_grey(1), gloss));
    light =
        v3_add(light, v3_mul(gloss, glossy_light(studio, surface, surface->normal,
                                                 surface->roughness, direction, lighting, traced)));
    light = v3_add(light, surface->emission);
    if (surface->clearcoat > 0) {
        const ens_v3 normal = surface->smooth_normal;
        const float roughness = surface->clearcoat_roughness;
        const ens_v3 coat = lobe_reflectance(rgb_grey(head_on_reflectance(COAT_IOR)), roughness,
                                             -v3_dot(direction, normal));
        light = v3_lerp(
            light, glossy_light(studio, surface, normal, roughness, direction, lighting, traced),
            surface->clearcoat * coat.x);
    }
    return v3_lerp(lighting->behind, light, surface->alpha);
}
