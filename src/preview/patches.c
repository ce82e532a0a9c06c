#include "preview/patches.h"

#include "preview/bounces.h"
#include "preview/rgb.h"

// 1 for a neighbour on the same smooth surface, falling to 0 across creases and gaps.
static inline float kinship(const ens_patch *patch, const ens_patch *other) {
    if (patch->kind != ENS_ON_OBJECT || other->kind != ENS_ON_OBJECT)
        return patch->kind != ENS_ON_OBJECT && other->kind != ENS_ON_OBJECT;
    const float agreement = v3_dot(patch->probe.normal, other->probe.normal);
    const ens_v3 apart = v3_sub(other->probe.origin, patch->probe.origin);
    const float step = fabsf(v3_dot(apart, v3_add(patch->probe.normal, other->probe.normal))) / 2;
    return ens_saturate((agreement - 0.8f) * 8) * ens_saturate(2 - step / (0.6f * patch->width));
}

const ens_patch *ens_find_kin(const ens_patch *first, const ens_patch *patch) {
    for (const ens_patch *other = first; other < patch; other++)
        if (!other->lit_like && kinship(patch, other) == 1)
            return other;
    return NULL;
}

typedef struct pool {
    ens_lighting sum;
    float weight, reflection_weight, behind_weight;
} pool;

// Each pixel counts alike, however little of it is the same surface, to keep the pattern even.
static void pool_pixel(pool *pooled, const ens_patch *patch, ens_pixel_patches pixel) {
    float weights[ENS_MAX_FRAGMENTS], total = 0, most = 0;
    const int count = (int)(pixel.end - pixel.begin);
    for (int i = 0; i < count; i++) {
        weights[i] = kinship(patch, &pixel.begin[i]);
        total += weights[i];
        most = ens_maxf(most, weights[i]);
    }
    ens_lighting *sum = &pooled->sum;
    for (int i = 0; i < count && total > 0; i++) {
        const ens_patch *other = &pixel.begin[i];
        const float weight = count == 1 ? most : weights[i] * most / total;
        sum->exposure.key = v3_madd(sum->exposure.key, other->own.exposure.key, weight);
        sum->exposure.sky = v3_madd(sum->exposure.sky, other->own.exposure.sky, weight);
        pooled->weight += weight;
        if (!patch->has_bounces || !other->has_bounces)
            continue;
        if (other->traced > 0) {
            sum->open = v3_madd(sum->open, other->own.open, weight);
            sum->reflected = v3_madd(sum->reflected, other->own.reflected, weight);
            pooled->reflection_weight += weight;
        }
        if (other->surface.transmission > 0) {
            sum->behind = v3_madd(sum->behind, other->own.behind, weight);
            pooled->behind_weight += weight;
        }
    }
}

// With few neighbours to share rays with, a patch traces more of its own.
static ens_exposure pooled_exposure(const ens_set *set, const ens_patch *patch,
                                    const pool *pooled) {
    const ens_exposure shared = {v3_scale(pooled->sum.exposure.key, 1 / pooled->weight),
                                 v3_scale(pooled->sum.exposure.sky, 1 / pooled->weight)};
    const float lonely = 1 - ens_ease(2, 4.5f, pooled->weight);
    // Shadows show little on metal and glass.
    const ens_surface *surface = &patch->surface;
    const float matt =
        patch->kind == ENS_ON_OBJECT ? 1 - surface->metallic - surface->transmission : 1;
    if (lonely * patch->coverage * matt * matt < 0.1f)
        return shared;
    const ens_ray_count rays = set->pattern->rays < ENS_FEW_RAYS ? ENS_FEW_RAYS : ENS_MANY_RAYS;
    const ens_exposure alone = ens_expose_alone(set, &patch->probe, rays);
    const float trust = 0.7f * lonely;
    return (ens_exposure){v3_lerp(shared.key, alone.key, trust),
                          v3_lerp(shared.sky, alone.sky, trust)};
}

static ens_lighting pooled_lighting(const ens_set *set, const ens_tile *tile, int x, int y,
                                    const ens_patch *patch) {
    pool pooled = {0};
    for (int row = y - 1; row <= y + 1; row++)
        for (int column = x - 1; column <= x + 1; column++)
            pool_pixel(&pooled, patch, *ens_tile_pixel(tile, column, row));
    ens_lighting lighting = patch->own;
    if (pooled.weight > 0)
        lighting.exposure = pooled_exposure(set, patch, &pooled);
    if (pooled.reflection_weight > 0) {
        const float scatter = ens_reflection_pooling(&patch->surface);
        const float scale = 1 / pooled.reflection_weight;
        lighting.open = v3_lerp(lighting.open, v3_scale(pooled.sum.open, scale), scatter);
        lighting.reflected =
            v3_lerp(lighting.reflected, v3_scale(pooled.sum.reflected, scale), scatter);
    }
    if (pooled.behind_weight > 0 && patch->surface.transmission > 0)
        lighting.behind =
            v3_lerp(lighting.behind, v3_scale(pooled.sum.behind, 1 / pooled.behind_weight),
                    ens_refraction_pooling(&patch->surface));
    return lighting;
}

// Averages one period of the pattern: `pooled` along a row, or `along_row` down a column.
static inline ens_exposure average_period(const ens_pixel_patches *pixel, bool down,
                                          const ens_patch *patch) {
    const ptrdiff_t stride = down ? ENS_TILE_SPAN : 1;
    const ens_exposure *middle = down ? &patch->along_row : &patch->pooled.exposure;
    ens_exposure mean = *middle;
    for (int step = 1 - ENS_BORDER_BEFORE; step < ENS_BORDER_AFTER; step++) {
        if (step == 0)
            continue;
        const ens_patch *other = pixel[step * stride].begin;
        const ens_exposure *theirs = down ? &other->along_row : &other->pooled.exposure;
        const float weight = kinship(patch, other) * (1.0f / ENS_PATTERN_SIDE);
        mean.key = v3_madd(mean.key, v3_sub(theirs->key, middle->key), weight);
        mean.sky = v3_madd(mean.sky, v3_sub(theirs->sky, middle->sky), weight);
    }
    return mean;
}

void ens_pool_lighting(const ens_set *set, ens_tile *tile, int y) {
    const ens_pixel_patches *row = ens_tile_pixel(tile, 0, y);
    for (int x = 1; x < tile->width - 1; x++)
        for (ens_patch *one = row[x].begin; one < row[x].end; one++)
            one->pooled =
                one->kind == ENS_ON_BACKDROP ? one->own : pooled_lighting(set, tile, x, y, one);
    for (int x = ENS_BORDER_BEFORE; x < tile->width - ENS_BORDER_AFTER; x++)
        for (ens_patch *one = row[x].begin; one < row[x].end; one++)
            one->along_row = average_period(&row[x], false, one);
}

// Takes the smooth value only where it differs by no more than grain does, which leaves the edges
// of shadows sharp.
static ens_v3 without_grain(ens_v3 sharp, ens_v3 smooth, float grain) {
    return v3_lerp(smooth, sharp,
                   ens_ease(grain / 2, 2 * grain, fabsf(rgb_mean(v3_sub(sharp, smooth)))));
}

ens_lighting ens_final_lighting(const ens_set *set, const ens_tile *tile, int x, int y,
                                const ens_patch *patch) {
    const float grain = 0.33f / sqrtf((float)set->pattern->rays);
    const ens_exposure smooth = average_period(ens_tile_pixel(tile, x, y), true, patch);
    ens_lighting lighting = patch->pooled;
    lighting.exposure.key = without_grain(lighting.exposure.key, smooth.key, grain);
    lighting.exposure.sky = without_grain(lighting.exposure.sky, smooth.sky, grain);
    return lighting;
}
