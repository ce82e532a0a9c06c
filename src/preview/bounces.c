#include "preview/bounces.h"

#include "preview/floor_map.h"
#include "preview/rgb.h"

enum { MAX_LAYERS = 12, RAYS_BEHIND = 4 }; // the rays are shared among a pixel's fragments

// A clear material shows its own colour after this share of its object's size, and deepens beyond.
static const float TINT_DEPTH = 0.4f;
// Each boundary tints as this share of that distance would, so that thin sheets have colour too.
static const float BOUNDARY_TINT = 0.2f;

static const float REUSE_PIXELS = 1.8f; // how far one bounced ray's light serves others

// Rays begin to scatter only once pooling is complete, or their pattern would show.
static float pooling_for(float roughness) { return ens_ease(0.06f, 0.1f, roughness); }
static float scatter_for(float roughness) { return ens_ease(0.1f, 0.16f, roughness); }

// Only in metal is a mirror image bright enough for its sharpness to matter.
float ens_reflection_pooling(const ens_surface *surface) {
    return surface->metallic < 0.5f ? 1 : pooling_for(ens_sharpest_roughness(surface));
}

float ens_refraction_pooling(const ens_surface *surface) {
    return surface->transmission > 0 ? pooling_for(surface->roughness) : 0;
}

// A facet of the rough surface: number `ray` of this cell's `rays`. GGX's long tail is cut off,
// since the studio's lights are blurred separately and the tail would only add noise.
static ens_v3 rough_normal(const ens_sighting *seen, ens_v3 normal, float roughness, int ray,
                           int rays) {
    const int number = seen->cell % ENS_BLOCK_CELLS * rays + ray;
    const float share = 0.8f * ((float)number + 0.5f) / (float)(rays * ENS_BLOCK_CELLS);
    const float slope = scatter_for(roughness) * roughness * roughness * sqrtf(share / (1 - share));
    if (slope == 0)
        return normal;
    const float golden_angle = 2.39996323f, angle = golden_angle * (float)number;
    ens_v3 first, second;
    ens_tangent_frame(normal, &first, &second);
    return v3_unit(
        v3_madd(v3_madd(normal, first, slope * cosf(angle)), second, slope * sinf(angle)));
}

// Starts on the side of the facet that it heads for.
static ens_ray leave(const ens_surface *surface, ens_v3 direction) {
    const float side = v3_dot(direction, surface->facet_normal) > 0 ? 1 : -1;
    return (ens_ray){
        v3_madd(surface->position, surface->facet_normal, side * ens_clearance(surface->position)),
        direction};
}

static void surface_along(const ens_set *set, ens_ray ray, const ens_ray_hit *hit, float width,
                          ens_surface *surface) {
    ens_beam beam = {.ray = ray};
    ens_tangent_frame(ray.direction, &beam.across, &beam.down);
    beam.across = v3_scale(beam.across, width);
    beam.down = v3_scale(beam.down, width);
    ens_surface_at(set->stage, hit, &beam, surface);
}

// How the surfaces that bounced rays find are lit.
typedef struct bounce_light {
    const ens_light_sample *shared; // where many rays will be averaged, each needs only this one
    ens_last_light *last;
    float near; // how close the last place must be to serve
} bounce_light;

static ens_exposure expose(const ens_set *set, const ens_surface *surface,
                           const bounce_light *how) {
    const ens_probe probe = {surface->lifted, surface->smooth_normal, surface->facet_normal};
    if (how->shared)
        return ens_expose_once(set, &probe, *how->shared);
    ens_last_light *last = how->last;
    if (v3_dot(probe.normal, last->probe.normal) < 0.9f ||
        v3_distance(probe.origin, last->probe.origin) > how->near)
        *last = (ens_last_light){probe, ens_expose_alone(set, &probe, ENS_FEW_RAYS)};
    return last->exposure;
}

// The stride keeps the light's direction unrelated to the rough facet's.
static const ens_light_sample *sample_for(const ens_set *set, const ens_sighting *seen, int ray,
                                          int rays) {
    const int stride = 11, number = seen->cell % ENS_BLOCK_CELLS * rays + ray;
    return &set->pattern->many[number * stride % ENS_MANY_RAYS];
}

void ens_trace_reflection(const ens_set *set, const ens_sighting *seen, int rays,
                          ens_lighting *lighting) {
    const ens_surface *surface = seen->surface;
    const float roughness = ens_sharpest_roughness(surface);
    // Other materials reflect so little that their noise does not show.
    if (scatter_for(roughness) == 0 || surface->metallic < 0.5f)
        rays = 1;
    const bool is_pooled = ens_reflection_pooling(surface) == 1;
    const float weight = 1 / (float)rays;
    lighting->open = lighting->reflected = rgb_grey(0);
    for (int i = 0; i < rays; i++) {
        const ens_v3 normal = rough_normal(seen, surface->normal, roughness, i, rays);
        const ens_ray ray = {surface->lifted,
                             ens_mirror_direction(surface, normal, seen->direction)};
        const ens_ray_hit hit = ens_trace(set->tracer, ray);
        if (hit.part == ENS_NONE) {
            lighting->open = v3_madd(lighting->open, ens_floor_shade_along(set, ray), weight);
            continue;
        }
        const float spread = roughness * roughness + surface->bend;
        ens_surface found;
        surface_along(set, ray, &hit, seen->width + hit.distance * spread, &found);
        found.roughness = ens_maxf(found.roughness, 0.45f); // sharp highlights would sparkle
        found.clearcoat = 0;
        const bounce_light how = {is_pooled ? sample_for(set, seen, i, rays) : NULL,
                                  seen->last_reflected, REUSE_PIXELS * seen->width};
        const ens_lighting there = {expose(set, &found, &how),
                                    .behind = v3_mul(found.color, ens_studio_floor_color())};
        const ens_v3 light = ens_shade(set->studio, &found, ray.direction, &there, 0);
        lighting->reflected = v3_madd(lighting->reflected, light, weight);
    }
}

// A ray on its way through clear things.
typedef struct passage {
    ens_ray ray;
    ens_v3 light, weight; // gathered so far, and the share that what follows adds
    int depth;            // how many clear solids it is within
    ens_v3 medium;        // their colour
    float tint_depth;     // the distance at which it shows
    float blur;           // radians
    bool bent;
    bounce_light lit;
} passage;

static float tint_depth_of(const ens_part *part) {
    return TINT_DEPTH * (part->size > 0 ? part->size : 1);
}

static ens_v3 tint_after(ens_v3 color, float depths) {
    return v3(powf(color.x, depths), powf(color.y, depths), powf(color.z, depths));
}

// Bends the ray by Snell's law, or reflects it where it cannot get out. Only the outermost
// boundary bends, so that overlapping shells act as one solid and a sheet's back as thin.
static void cross_boundary(passage *path, const ens_surface *surface, ens_v3 normal) {
    const bool enters = !surface->is_back;
    ens_v3 direction = path->ray.direction;
    if (enters ? path->depth == 0 : path->depth == 1) {
        if (v3_dot(direction, normal) >= 0)
            normal = surface->facet_normal;
        const float ratio = enters ? 1 / surface->ior : surface->ior;
        const float cosine = -v3_dot(direction, normal);
        const float squared = 1 - ratio * ratio * (1 - cosine * cosine);
        path->bent = true;
        path->blur += surface->bend + surface->roughness * surface->roughness / 2;
        if (squared < 0) {
            path->ray = leave(surface, ens_mirror_direction(surface, normal, direction));
            return;
        }
        direction = v3_madd(v3_scale(direction, ratio), normal, ratio * cosine - sqrtf(squared));
        const float outwards = v3_dot(direction, surface->facet_normal) + 0.02f;
        direction = v3_unit(v3_madd(direction, surface->facet_normal, -ens_maxf(outwards, 0)));
    }
    path->depth += enters ? 1 : path->depth > 0 ? -1 : 0;
    path->medium = surface->color;
    path->weight = v3_mul(path->weight, tint_after(surface->color, BOUNDARY_TINT));
    path->ray = leave(surface, direction);
}

static void pass_through(passage *path, const ens_surface *surface, ens_v3 normal) {
    if (surface->transmission > 0)
        cross_boundary(path, surface, normal);
    else
        path->ray = leave(surface, path->ray.direction);
}

// Adds the surface's own light, and gives the share that comes from beyond it.
static float add_layer(const ens_set *set, passage *path, ens_surface *surface) {
    if (surface->transmission > 0 && path->depth > 0)
        return 1;
    surface->bend = ens_maxf(surface->bend, path->blur);
    const ens_exposure unshaded = {rgb_grey(1), rgb_grey(1)};
    const ens_lighting lighting = {surface->transmission > 0.5f ? unshaded
                                                                : expose(set, surface, &path->lit)};
    const ens_v3 light = ens_shade(set->studio, surface, path->ray.direction, &lighting, 0);
    path->light = v3_add(path->light, v3_mul(path->weight, light));
    const float reflected =
        ens_fresnel(surface->ior, -v3_dot(path->ray.direction, surface->normal));
    return ens_mixf(1, surface->transmission * (1 - reflected), surface->alpha);
}

ens_v3 ens_trace_behind(const ens_set *set, const ens_sighting *seen) {
    const ens_surface *first = seen->surface;
    passage path = {.ray = {first->position, seen->direction},
                    .weight = rgb_grey(1),
                    .tint_depth = tint_depth_of(seen->part),
                    .lit = {NULL, seen->last_behind, REUSE_PIXELS * seen->width}};
    const int ray = seen->place % RAYS_BEHIND;
    if (ens_refraction_pooling(first) == 1)
        path.lit.shared = sample_for(set, seen, ray, RAYS_BEHIND);
    pass_through(&path, first,
                 rough_normal(seen, first->normal, first->roughness, ray, RAYS_BEHIND));
    for (int layer = 0; layer < MAX_LAYERS; layer++) {
        const ens_ray_hit hit = ens_trace(set->tracer, path.ray);
        if (hit.part == ENS_NONE) {
            const ens_v3 beyond =
                path.bent ? ens_studio_through_glass(set->studio, path.ray.direction, path.blur)
                          : seen->backdrop;
            return v3_add(path.light, v3_mul(path.weight,
                                             v3_mul(beyond, ens_floor_shade_along(set, path.ray))));
        }
        if (path.depth > 0)
            path.weight =
                v3_mul(path.weight, tint_after(path.medium, hit.distance / path.tint_depth));
        ens_surface surface;
        surface_along(set, path.ray, &hit, seen->width + hit.distance * path.blur, &surface);
        path.weight = v3_scale(path.weight, add_layer(set, &path, &surface));
        if (rgb_peak(path.weight) < 0.004f)
            break;
        if (path.depth == 0)
            path.tint_depth = tint_depth_of(&set->stage->parts[hit.part]);
        pass_through(&path, &surface, surface.normal);
    }
    return v3_add(path.light, v3_mul(path.weight, ens_studio_floor_color()));
}
