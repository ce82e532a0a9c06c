#include "preview/texture.h"

#include "preview/rgb.h"
#include <string.h>

enum { FULL = UINT16_MAX, MAX_TAPS = 6 };

static ensue_status make_linear(ens_pixels *pixels) {
    ENS_SCRATCH(scratch);
    uint16_t *linear = ENS_NEW_RAW(&scratch, uint16_t, FULL + 1);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t value = 0; value <= FULL; value++)
        linear[value] = (uint16_t)lrintf(ens_srgb_to_linear((float)value / FULL) * FULL);
    for (size_t i = 0; i < (size_t)pixels->width * pixels->height; i++)
        for (int channel = 0; channel < 3; channel++)
            pixels->rgba[4 * i + channel] = linear[pixels->rgba[4 * i + channel]];
    return ENSUE_OK;
}

static ensue_status halve(ens_arena *arena, const ens_pixels *from, ens_pixels *half) {
    half->width = (from->width + 1) / 2;
    half->height = (from->height + 1) / 2;
    half->rgba = ENS_NEW_RAW(arena, uint16_t, (size_t)half->width * half->height * 4);
    if (!half->rgba)
        return ENSUE_NO_MEMORY;
    const size_t stride = (size_t)from->width * 4;
    uint16_t *to = half->rgba;
    for (size_t y = 0; y < from->height; y += 2) {
        const uint16_t *upper = from->rgba + y * stride;
        const uint16_t *lower = y + 1 < from->height ? upper + stride : upper;
        for (size_t left = 0; left < stride; left += 8) {
            const size_t right = left + 4 < stride ? left + 4 : left;
            for (int c = 0; c < 4; c++)
                *to++ =
                    (upper[left + c] + upper[right + c] + lower[left + c] + lower[right + c]) / 4;
        }
    }
    return ENSUE_OK;
}

ensue_status ens_mipmap_create(ens_arena *arena, ens_pixels pixels, bool is_srgb,
                               ens_mipmap *mipmap) {
    if (is_srgb)
        ENS_TRY(make_linear(&pixels));
    *mipmap = (ens_mipmap){.level_count = 1, .levels = {pixels}};
    for (ens_pixels *last = mipmap->levels; last->width > 1 || last->height > 1; last++) {
        ENS_TRY(halve(arena, last, last + 1));
        mipmap->level_count++;
    }
    return ENSUE_OK;
}

static int wrap_texel(int texel, int size, ens_texture_wrap wrap) {
    if (texel >= 0 && texel < size)
        return texel;
    if (wrap == ENS_CLAMP)
        return texel < 0 ? 0 : size - 1;
    const int period = wrap == ENS_MIRROR ? 2 * size : size;
    const int within = (texel % period + period) % period;
    return within < size ? within : period - 1 - within;
}

// The texel at or before a position, and the share of the next one.
static int split_position(float position, float *share) {
    const float limit = 1e9f; // keeps wild UVs within an int
    position = ens_minf(ens_maxf(position, -limit), limit);
    const int texel = (int)position - (position < 0);
    *share = position - (float)texel;
    return texel;
}

static void add_bilinear(const ens_texture *texture, const ens_pixels *level, const float at[2],
                         bool blocky, float weight, float sum[4]) {
    const int width = (int)level->width, height = (int)level->height;
    float right, lower;
    const int x = split_position(at[0] * (float)width - 0.5f, &right);
    const int y = split_position(at[1] * (float)height - 0.5f, &lower);
    if (blocky) {
        right = right >= 0.5f;
        lower = lower >= 0.5f;
    }
    const size_t x0 = wrap_texel(x, width, texture->wrap_u);
    const size_t x1 = wrap_texel(x + 1, width, texture->wrap_u);
    const uint16_t *row0 = level->rgba + (size_t)wrap_texel(y, height, texture->wrap_v) * width * 4;
    const uint16_t *row1 =
        level->rgba + (size_t)wrap_texel(y + 1, height, texture->wrap_v) * width * 4;
    for (int c = 0; c < 4; c++)
        sum[c] += weight * ens_mixf(ens_mixf(row0[4 * x0 + c], row0[4 * x1 + c], right),
                                    ens_mixf(row1[4 * x0 + c], row1[4 * x1 + c], right), lower);
}

// From the mesh's UVs to the picture's, whose second axis points down.
static ens_footprint in_picture(const ens_texture *texture, const ens_footprint *footprint) {
    const bool turned = texture->rotation != 0;
    const float cosine = turned ? cosf(texture->rotation) : 1;
    const float sine = turned ? sinf(texture->rotation) : 0;
    ens_footprint result = {{footprint->uv[0], 1 - footprint->uv[1]},
                            {footprint->across[0], -footprint->across[1]},
                            {footprint->down[0], -footprint->down[1]}};
    float *const pairs[] = {result.uv, result.across, result.down};
    for (size_t i = 0; i < ENS_COUNT(pairs); i++) {
        const float u = pairs[i][0] * texture->scale[0], v = pairs[i][1] * texture->scale[1];
        pairs[i][0] = cosine * u + sine * v;
        pairs[i][1] = cosine * v - sine * u;
    }
    result.uv[0] += texture->offset[0];
    result.uv[1] += texture->offset[1];
    return result;
}

static float length_in_texels(const ens_pixels *level, const float step[2]) {
    const float x = step[0] * (float)level->width, y = step[1] * (float)level->height;
    return sqrtf(x * x + y * y);
}

// A row of trilinear taps along the footprint's longer side.
void ens_texture_sample(const ens_texture *texture, const ens_mipmap *mipmap,
                        const ens_footprint *footprint, float rgba[4]) {
    const ens_footprint place = in_picture(texture, footprint);
    const float across = length_in_texels(mipmap->levels, place.across);
    const float down = length_in_texels(mipmap->levels, place.down);
    const float *long_side = across > down ? place.across : place.down;
    const float longer = ens_maxf(ens_maxf(across, down), 1);
    const float shorter = ens_maxf(ens_minf(across, down), 1);
    const int taps = (int)ens_minf(longer / shorter + 0.5f, MAX_TAPS);
    const float tap_width = longer / (float)taps;
    const float detail =
        tap_width > 1 ? ens_minf(log2f(tap_width), (float)mipmap->level_count - 1) : 0;
    const ens_pixels *level = &mipmap->levels[(int)detail];
    const float coarser = detail - (float)(int)detail, weight = 1.0f / (float)(taps * FULL);
    const bool blocky = texture->nearest && longer <= 1;

    float sum[4] = {0};
    for (int tap = 0; tap < taps; tap++) {
        const float along = ((float)tap + 0.5f) / (float)taps - 0.5f;
        const float at[2] = {place.uv[0] + along * long_side[0],
                             place.uv[1] + along * long_side[1]};
        add_bilinear(texture, level, at, blocky, weight * (1 - coarser), sum);
        if (coarser > 0)
            add_bilinear(texture, level + 1, at, false, weight * coarser, sum);
    }
    memcpy(rgba, sum, sizeof sum);
}
