#include "preview/studio.h"

#include "base/pixels.h"
#include "preview/rgb.h"

// Angles in degrees, with azimuth 0 behind the camera and 90 on its right. Together with the room
// the lights make a surface that faces up or the camera show about its own colour.
static const struct {
    double azimuth, elevation, width, height;
    ens_v3 light;
} RIG[ENS_SOFTBOXES] = {
    {-56, 50, 24, 19, {0.84f, 0.80f, 0.73f}},   // key
    {58, 14, 26, 46, {0.17f, 0.185f, 0.21f}},   // fill
    {138, 30, 14, 52, {0.20f, 0.21f, 0.23f}},   // rim
    {-132, 20, 10, 56, {0.08f, 0.08f, 0.08f}},  // kicker
    {-66, -2, 12, 50, {0.15f, 0.145f, 0.135f}}, // a low strip, for a sheen on upright things
};

static const ens_v3 FLOOR = {0.68f, 0.69f, 0.71f};
static const ens_v3 WALLS = {0.14f, 0.145f, 0.155f}, CEILING = {0.62f, 0.63f, 0.66f};
// The light of the room as a whole on surfaces that face down and up.
static const ens_v3 FROM_BELOW = {0.30f, 0.29f, 0.28f}, FROM_ABOVE = {0.30f, 0.315f, 0.345f};

static ens_softbox make_softbox(int number, double camera_azimuth) {
    const double degree = ENS_PI / 180;
    const double azimuth = camera_azimuth + RIG[number].azimuth * degree;
    const double elevation = RIG[number].elevation * degree;
    const ens_d3 toward =
        d3(sin(azimuth) * cos(elevation), sin(elevation), cos(azimuth) * cos(elevation));
    const ens_d3 across = d3(cos(azimuth), 0, -sin(azimuth));
    return (ens_softbox){to_v3(toward),
                         to_v3(across),
                         to_v3(d3_cross(toward, across)),
                         (float)(RIG[number].width * degree / 2),
                         (float)(RIG[number].height * degree / 2),
                         RIG[number].light};
}

void ens_studio_init(ens_studio *studio, double azimuth) {
    for (int i = 0; i < ENS_SOFTBOXES; i++)
        studio->boxes[i] = make_softbox(i, azimuth);
    for (int i = 0; i <= ENS_SRGB_STEPS; i++) {
        const float root = (float)i / ENS_SRGB_STEPS;
        studio->srgb[i] = (uint8_t)lrintf(255 * ens_linear_to_srgb(root * root));
    }
}

// The cosine law, rounded off where a wide light is partly below the horizon.
static float facing(const ens_softbox *box, ens_v3 normal) {
    const float cosine = v3_dot(normal, box->toward), rim = 0.25f;
    const float risen = ens_maxf(cosine + rim, 0);
    return cosine > rim ? cosine : risen * risen / (4 * rim);
}

ens_v3 ens_studio_key_light(const ens_studio *studio, ens_v3 normal) {
    return v3_scale(studio->boxes[0].light, facing(&studio->boxes[0], normal));
}

ens_v3 ens_studio_ambient_light(const ens_studio *studio, ens_v3 normal) {
    ens_v3 light = v3_lerp(FROM_BELOW, FROM_ABOVE, (normal.y + 1) / 2);
    for (int i = 1; i < ENS_SOFTBOXES; i++)
        light = v3_madd(light, studio->boxes[i].light, facing(&studio->boxes[i], normal));
    return light;
}

// The share of a GGX lobe of width `blur` that lies before `edge`, less a half.
static inline float lobe_before(float edge, float blur) {
    return edge / (2 * sqrtf(edge * edge + blur * blur));
}

// The rectangle is blurred in its own stereographic projection, which covers all directions.
static float softbox_brightness(const ens_softbox *box, ens_v3 direction, float blur) {
    const float stretch = 2 / (1.001f + v3_dot(direction, box->toward));
    const float x = v3_dot(direction, box->across) * stretch;
    const float y = v3_dot(direction, box->up) * stretch;
    const float width = box->half_width, height = box->half_height;
    float lobes[4] = {x + width, x - width, y + height, y - height};
#pragma omp simd
    for (int i = 0; i < 4; i++)
        lobes[i] = lobe_before(lobes[i], blur);
    const float covered = (lobes[0] - lobes[1]) * (lobes[2] - lobes[3]);
    return covered * (float)ENS_PI / (4 * width * height);
}

// `walls_from` is the sine of the elevation at which the bright floor ends.
static ens_v3 room_light(const ens_studio *studio, ens_v3 direction, float blur, ens_v3 key,
                         float walls_from) {
    const float ceiling_from = 0.6f;
    const float above = 0.5f + lobe_before(direction.y - walls_from, blur + 0.08f);
    const float overhead = 0.5f + lobe_before(direction.y - ceiling_from, blur + 0.3f);
    ens_v3 seen = v3_lerp(FLOOR, v3_lerp(WALLS, CEILING, overhead), above);
    for (int i = 0; i < ENS_SOFTBOXES; i++) {
        const ens_softbox *box = &studio->boxes[i];
        seen = v3_madd(seen, i == 0 ? v3_mul(box->light, key) : box->light,
                       softbox_brightness(box, direction, blur));
    }
    return seen;
}

// The floor ends well below the horizon, which gives metal the dark band that shows its shape.
ens_v3 ens_studio_reflection(const ens_studio *studio, ens_v3 direction, float blur, ens_v3 key) {
    return room_light(studio, direction, ens_maxf(blur, 0.015f), key, -0.3f);
}

// Here the floor rises to match the backdrop. Lights seen through curved glass are tiny, and would
// sparkle unless blurred.
ens_v3 ens_studio_through_glass(const ens_studio *studio, ens_v3 direction, float blur) {
    return room_light(studio, direction, blur + 0.1f, rgb_grey(1), 0.05f);
}

ens_v3 ens_studio_floor_shade(ens_v3 key, ens_v3 sky) {
    const ens_v3 by_key = {0.47f, 0.455f, 0.42f}, by_sky = {0.49f, 0.505f, 0.54f};
    const ens_v3 lost =
        v3_add(v3_mul(by_key, v3_sub(rgb_grey(1), key)), v3_mul(by_sky, v3_sub(rgb_grey(1), sky)));
    return v3_sub(rgb_grey(1), lost);
}

ens_v3 ens_studio_floor_color(void) { return FLOOR; }

ens_v3 ens_studio_backdrop(float x, float y) {
    const ens_v3 middle = {0.72f, 0.725f, 0.735f}, far = {0.36f, 0.385f, 0.43f};
    const float squared = 0.22f * x * x + 0.26f * (y - 0.3f) * (y - 0.3f);
    return v3_lerp(middle, far, squared / (0.6f + squared));
}

// The Khronos PBR Neutral tone mapper, which takes off the 4% that every surface reflects.
ens_v3 ens_tone_map(ens_v3 light) {
    const float gloss = 0.04f, knee = 0.8f - gloss, bleach = 0.15f;
    const float least = ens_minf(light.x, ens_minf(light.y, light.z));
    light =
        v3_sub(light, rgb_grey(least < 2 * gloss ? least - least * least / (4 * gloss) : gloss));
    const float peak = rgb_peak(light);
    if (peak <= knee)
        return light;
    const float lowered = 1 - (1 - knee) * (1 - knee) / (peak + 1 - 2 * knee);
    return v3_lerp(rgb_grey(lowered), v3_scale(light, lowered / peak),
                   1 / (bleach * (peak - lowered) + 1));
}

void ens_studio_encode(const ens_studio *studio, ens_v3 color, uint8_t srgb[3]) {
    for (int c = 0; c < 3; c++)
        srgb[c] = studio->srgb[(int)(sqrtf(ens_saturate(v3_at(color, c))) * ENS_SRGB_STEPS + 0.5f)];
}
