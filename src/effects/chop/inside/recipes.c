// The numbers in the recipes are a painter's: proportions in radii, and colours.
#include "effects/chop/inside/recipes.h"

#include "base/random.h"
#include <ctype.h>
#include <string.h>

static const ens_d3 CREAM = {1, 0.93, 0.66};

// ---- Brushes

static ens_d3 mix(ens_d3 under, ens_d3 over, double share) { return d3_lerp(under, over, share); }

// 1 where `distance` is 0, and 0 from `width` on.
static double line(double distance, double width) {
    return ens_smoothstep(width, 0, fabs(distance));
}

// Each `layer` is a pattern of its own.
static double noise(const ens_flavor *flavor, int layer, ens_d3 place, double frequency) {
    return ens_noise(flavor->seed + (uint64_t)layer, d3_scale(place, frequency));
}

// Noise that is drawn out into rays from the spine.
static double rays(const ens_flavor *flavor, int layer, const ens_spot *spot, double around,
                   double along) {
    const ens_d2 ring = d2_scale(spot->way, around * (1 + spot->out / around));
    return noise(flavor, layer, d3(ring.x, ring.y, along * spot->place.z), 1);
}

// Fine, moist unevenness. It shows most in the weak channels, as it does in real flesh.
static ens_d3 grain(const ens_flavor *flavor, const ens_spot *spot, ens_d3 color, double amount) {
    const double speck = amount * noise(flavor, 0, spot->place, 34);
    return d3_madd(color, d3_sub(d3(1.25, 1.25, 1.25), color), speck);
}

static double turns(const ens_spot *spot) {
    return atan2(spot->way.y, spot->way.x) / (2 * ENS_PI) + 0.5;
}

static double from_spine(const ens_spot *spot) {
    return d2_length(d2(spot->place.x, spot->place.y));
}

// From the nearest whole number.
static double off_beat(double value) { return value - floor(value + 0.5); }

// How far a spot is, sideways, from the nearest of `count` spokes, one of them at `turn` 0.
static double from_spoke(const ens_spot *spot, double turn, int count) {
    return off_beat(turn * count) / count * 2 * ENS_PI * from_spine(spot);
}

// Goes round once as `turn` does, but makes sectors of uneven widths. Of five or ten, no wall lies
// along the food's own axes, where a straight cut would show nothing else.
static double uneven(double turn) { return turn + 0.012 * sin(4 * ENS_PI * turn) + 0.025; }

// The lesser of two distances, with the corner between them rounded.
static double rounded_min(double a, double b, double radius) {
    const double overlap = fmax(radius - fabs(a - b), 0) / radius;
    return fmin(a, b) - overlap * overlap * radius / 4;
}

static ens_random cell_random(const ens_flavor *flavor, double x, double y, double z) {
    const int64_t cell = (int64_t)x + 1021 * ((int64_t)y + 1021 * (int64_t)z);
    return ens_random_stream(flavor->seed, (uint64_t)cell);
}

// Scatters balls, one to a unit cell, with radii from `least` to `most`. Gives the offset from the
// middle of this cell's, in its radii.
static ens_d3 in_ball(const ens_flavor *flavor, ens_d3 place, double least, double most) {
    const ens_d3 cell = d3(floor(place.x), floor(place.y), floor(place.z));
    ens_random random = cell_random(flavor, cell.x, cell.y, cell.z);
    const double radius = ens_random_range(&random, least, most);
    ens_d3 middle;
    middle.x = ens_random_range(&random, radius, 1 - radius);
    middle.y = ens_random_range(&random, radius, 1 - radius);
    middle.z = ens_random_range(&random, radius, 1 - radius);
    return d3_scale(d3_sub(d3_sub(place, cell), middle), 1 / radius);
}

// Seeds stand in `count` columns round the spine, pointing at it, each column at a height and
// distance of its own. Gives 0 in the middle of a seed and 1 at its surface.
static double in_seed(const ens_flavor *flavor, const ens_spot *spot, double turn, int count,
                      double ring, double length) {
    const double column = fmod(floor(turn * count + 0.5) + count, count);
    ens_random random = cell_random(flavor, column, count, 0);
    const double height = spot->place.z / (1.6 * length) + ens_random_unit(&random);
    random = cell_random(flavor, column, count, floor(height + 0.5));
    const double along = (spot->out - ring) / length + ens_random_range(&random, -0.35, 0.35);
    const double lean = ens_random_range(&random, -0.08, 0.08);
    const double across =
        off_beat(turn * count) + lean * along + ens_random_range(&random, -0.14, 0.14);
    const double rise = off_beat(height) / 0.5;
    return d3_length(d3(along, across / (0.25 + 0.04 * ens_clamp(along, -1, 1)), rise * rise));
}

// ---- Recipes

static ens_d3 apple(const ens_flavor *flavor, const ens_spot *spot) {
    const double turn = turns(spot), radius = from_spine(spot), z = spot->place.z;
    const ens_d3 green = d3_mul(flavor->flesh, d3(0.86, 0.9, 0.62)), tan = {0.76, 0.6, 0.32};
    ens_d3 color = mix(flavor->flesh, green, 0.45 * ens_smoothstep(0.25, 0, spot->depth));
    color = mix(color, green, 0.12 + 0.12 * rays(flavor, 1, spot, 6, 2));
    // The core's outline, with ten veins along it, and the thread from the stalk to the calyx.
    const double from_outline = (spot->out + spot->layer) / 2 - 0.44;
    color = mix(color, green, 0.4 * line(from_outline, 0.035));
    color = mix(color, tan, 0.6 * line(hypot(from_outline, from_spoke(spot, turn, 10)), 0.03));
    color = mix(color, tan, 0.7 * line(radius, 0.035 + 0.04 * z * z));
    // Five pockets make a star, with a pip in each.
    const double aside = from_spoke(spot, turn, 5);
    const double pocket = d3_length(d3((radius - 0.14) / 0.15, aside / 0.06, z / 0.3));
    color = mix(color, green, 0.7 * ens_smoothstep(1.6, 0.9, pocket));
    color = mix(color, tan, 0.5 * ens_smoothstep(1, 0.85, pocket) * fmin(0.3 + pocket, 1));
    const double pip = d3_length(d3((radius - 0.15 + 0.2 * z) / 0.085, aside / 0.05, z / 0.17));
    color = mix(color, mix(d3(0.47, 0.24, 0.1), d3(0.25, 0.11, 0.05), fmin(pip, 1)),
                ens_smoothstep(1, 0.85, pip));
    return grain(flavor, spot, color, 0.06);
}

static ens_d3 carrot(const ens_flavor *flavor, const ens_spot *spot) {
    const ens_d3 pale = mix(flavor->flesh, d3(1, 0.85, 0.42), 0.62);
    const ens_d3 deep = d3_mul(flavor->flesh, d3(0.96, 0.82, 0.6));
    const double streak = rays(flavor, 1, spot, 8, 0.8);
    const double from_ring =
        spot->out - 0.47 + 0.035 * rays(flavor, 2, spot, 1.8, 0.3) + 0.015 * streak;
    const ens_d3 heart =
        mix(mix(flavor->flesh, pale, 0.6), deep, 0.6 * ens_smoothstep(0.05, 0.45, spot->out));
    const ens_d3 cortex = mix(flavor->flesh, deep, 0.8 * line(from_ring - 0.1, 0.3));
    ens_d3 color = mix(heart, cortex, ens_smoothstep(-0.02, 0.02, from_ring));
    color = mix(color, pale, 0.45 * ens_smoothstep(0, 0.9, streak) * line(spot->out - 0.5, 0.5));
    color = mix(color, pale, 0.85 * line(from_ring, 0.055));
    color = mix(color, pale, 0.25 * line(spot->out - 0.9, 0.06));
    return grain(flavor, spot, color, 0.05);
}

// An eye is painted as a hollow: shaded under one lip, and bright on the far wall.
static ens_d3 cheese_eye(ens_d3 color, ens_d3 offset) {
    const double from_middle = d3_length(offset);
    const double shade = ens_smoothstep(-0.7, 0.7, d3_dot(offset, d3(0.55, 0.55, 0.63)));
    const ens_d3 wall = d3_mul(color, mix(d3(0.97, 0.92, 0.74), d3(0.76, 0.62, 0.32), shade));
    return mix(color, wall, ens_smoothstep(1, 0.93, from_middle));
}

static ens_d3 cheese(const ens_flavor *flavor, const ens_spot *spot) {
    const ens_d3 p = spot->place, ripe = d3_mul(flavor->flesh, d3(0.98, 0.88, 0.6));
    ens_d3 color = mix(flavor->flesh, ripe, 0.15 + 0.15 * noise(flavor, 1, p, 3));
    color = mix(color, ripe, 0.7 * ens_smoothstep(0.2, 0, spot->depth));
    // The lattice is askew, so that no straight cut runs between its rows.
    const ens_d3 askew = d3(d3_dot(p, d3(0.8, 0.36, -0.48)), d3_dot(p, d3(-0.6, 0.48, -0.64)),
                            d3_dot(p, d3(0, 0.8, 0.6)));
    const ens_d3 large = in_ball(flavor, d3_scale(askew, 1.9), 0.2, 0.4);
    const ens_d3 small = in_ball(flavor, d3_madd(d3(9.3, 5.6, 7.1), askew, 4.3), 0.08, 0.24);
    return grain(flavor, spot, cheese_eye(color, d3_length(large) < 1.1 ? large : small), 0.025);
}

static ens_d3 citrus(const ens_flavor *flavor, const ens_spot *spot) {
    const ens_d3 pith = mix(d3(1, 0.98, 0.88), flavor->flesh, 0.1);
    const double wall = fabs(from_spoke(spot, uneven(turns(spot)), 10)) - 0.007;
    const double room =
        rounded_min(rounded_min(wall, spot->depth - 0.15, 0.08), from_spine(spot) - 0.09, 0.04);
    // Juice sacs, long and thin, with pale walls.
    const ens_d2 ring = d2_scale(spot->way, 10 + 4 * spot->out);
    const double sac = noise(flavor, 1, d3(ring.x, ring.y, 19 * spot->place.z + spot->out), 1);
    ens_d3 juice = mix(flavor->flesh, d3_mul(flavor->flesh, d3(0.96, 0.84, 0.5)), 0.5 + 0.6 * sac);
    juice = mix(juice, pith, 0.24 * line(sac, 0.22) + 0.3 * ens_smoothstep(0.04, 0, room));
    const double zest =
        ens_smoothstep(0.1, 0.03, spot->depth + 0.018 * noise(flavor, 2, spot->place, 26));
    const ens_d3 rind = mix(pith, flavor->flesh, 0.85 * zest);
    return grain(flavor, spot, mix(rind, juice, ens_smoothstep(-0.004, 0.01, room)), 0.04);
}

static ens_d3 cucumber(const ens_flavor *flavor, const ens_spot *spot) {
    const double turn = turns(spot) + 0.012 * noise(flavor, 1, spot->place, 1.3);
    const ens_d3 green = d3_mul(flavor->flesh, d3(0.54, 0.75, 0.27));
    const ens_d3 jelly = d3_mul(flavor->flesh, d3(0.78, 0.87, 0.68));
    ens_d3 color = mix(flavor->flesh, green, pow(ens_smoothstep(0.66, 1.02, spot->out), 2));
    color = mix(color, jelly, 0.15 + 0.15 * rays(flavor, 2, spot, 9, 1));
    // Three chambers of jelly, each with a fan of seeds.
    const double room = rounded_min(fabs(from_spoke(spot, turn, 3)) - 0.025, 0.62 - spot->out, 0.2);
    const double chamber =
        ens_smoothstep(-0.02, 0.04, room) * ens_smoothstep(0.08, 0.25, spot->depth);
    color = mix(color, jelly, chamber * ens_smoothstep(0.05, 0.35, spot->out));
    const double seed = in_seed(flavor, spot, turn, 16, 0.41, 0.125);
    color = mix(color, d3_scale(jelly, 0.9), 0.6 * chamber * line(seed - 1.05, 0.4));
    color = mix(color, d3(0.96, 0.96, 0.8), chamber * ens_smoothstep(1, 0.75, seed));
    return grain(flavor, spot, color, 0.06);
}

static ens_d3 meat(const ens_flavor *flavor, const ens_spot *spot) {
    const ens_d3 fat = {0.97, 0.89, 0.8};
    // The fibres run along the axis, and wander.
    ens_d3 p = d3_mul(spot->place, d3(1, 1, 0.45));
    const double wander = noise(flavor, 1, p, 4), fray = noise(flavor, 2, p, 15);
    p = d3_add(p, d3(0.06 * wander + 0.01 * fray, 0.012 * fray - 0.04 * wander, 0));
    const double muscle = noise(flavor, 3, d3_add(p, d3(0.4, 0.3, 0.2)), 0.9),
                 richness = noise(flavor, 4, p, 2.6);
    ens_d3 color = d3_scale(flavor->flesh, 0.94 + 0.1 * muscle + 0.06 * fray);
    const double marbling = line(noise(flavor, 5, d3_mul(p, d3(1, 0.5, 1)), 10), 0.2);
    color = mix(color, mix(fat, color, 0.3),
                marbling * ens_smoothstep(-0.45, 0.8, 0.6 * richness + 0.6 * fray));
    const double seam = fabs(muscle) / (0.036 + 0.03 * richness);
    const double cap = spot->depth / (0.12 + 0.035 * wander + 0.04 * muscle);
    color = mix(color, mix(fat, color, 0.55), 0.4 * ens_smoothstep(2, 0.8, fmin(seam, cap)));
    color = mix(color, fat, ens_smoothstep(1.1, 0.7, rounded_min(seam, cap, 0.6)));
    return grain(flavor, spot, color, 0.04);
}

static ens_d3 onion(const ens_flavor *flavor, const ens_spot *spot) {
    const bool is_red = flavor->skin.z > flavor->skin.y + 0.03;
    const ens_d3 membrane = is_red ? d3(0.6, 0.16, 0.44) : d3_mul(flavor->flesh, d3(0.8, 0.8, 0.5));
    // The scales are nested, and draw together towards the root and the shoot.
    const double level =
        ens_lerp(spot->layer, spot->out, 0.33) + 0.014 * noise(flavor, 1, spot->place, 2.2);
    const double scale = 8.6 * level, within = scale - floor(scale);
    ens_d3 color = mix(flavor->flesh, d3(0.84, 0.88, 0.5), 0.6 * ens_smoothstep(0.36, 0.05, level));
    const double strength = 0.45 + 0.55 * ens_smoothstep(0.1, 0.7, level);
    color = mix(color, membrane,
                strength * (0.55 * pow(within, 3) + 0.04 * rays(flavor, 2, spot, 20, 1)));
    color = mix(color, membrane, strength * line(off_beat(scale + 0.04), 0.13));
    return grain(flavor, spot, color, 0.03);
}

static ens_d3 tomato(const ens_flavor *flavor, const ens_spot *spot) {
    const double wobble = noise(flavor, 1, spot->place, 2.5);
    const double turn = uneven(turns(spot)) + 0.008 * wobble;
    const ens_d3 pale = mix(flavor->flesh, d3(1, 0.78, 0.58), 0.6);
    const double wall = fabs(from_spoke(spot, turn, 5));
    ens_d3 color = mix(flavor->flesh, pale, ens_smoothstep(0.45, 0.05, spot->out));
    color = mix(color, pale,
                0.3 * line(spot->layer - 0.87, 0.08) + 0.3 * line(wall, 0.05) * (1 - spot->layer));
    // Five chambers of jelly, into which the core bulges, with seeds round each bulge.
    const double from_core = spot->out - 0.24 - 0.5 * wall;
    const double room = rounded_min(
        rounded_min(wall - 0.05, 0.79 + 0.015 * wobble - spot->layer, 0.14), from_core, 0.08);
    ens_d3 jelly = d3_mul(flavor->flesh, d3(0.76, 0.5, 0.3));
    jelly = mix(jelly, d3(0.8, 0.42, 0.08), 0.55 * line(from_core - 0.1, 0.2));
    const ens_d3 among_seeds =
        d3(30 * turn, 7.5 * spot->place.z + 0.38 * floor(30 * turn), 5.5 * from_core - 0.15);
    const double seed = among_seeds.z > 0 && among_seeds.z < 2 && room > 0
                            ? d3_length(in_ball(flavor, among_seeds, 0.3, 0.42))
                            : 2;
    jelly = mix(jelly, d3(0.98, 0.8, 0.38),
                0.9 * ens_smoothstep(1, 0.7, seed) * ens_smoothstep(0, 0.05, room));
    return grain(flavor, spot, mix(color, jelly, ens_smoothstep(-0.006, 0.016, room)), 0.06);
}

static ens_d3 ramp(const ens_flavor *flavor, const ens_spot *spot) {
    const ens_numbers *stops = &flavor->ramp;
    const double depth = spot->depth / flavor->deepest;
    size_t k = 0;
    while (k + 8 < stops->count && stops->at[k + 4] < depth)
        k += 4;
    const double *a = &stops->at[k], *b = a + 4;
    return mix(d3(a[1], a[2], a[3]), d3(b[1], b[2], b[3]), ens_smoothstep(a[0], b[0], depth));
}

// The circle that fills the picture is stretched to the food's outline, all along the spine.
static ens_d3 picture(const ens_flavor *flavor, const ens_spot *spot) {
    const ens_pixels *pixels = flavor->picture;
    const double reach = spot->out / 2; // stops short of the edges, where sampling would wrap
    float rgba[4];
    ens_pixels_sample(pixels, 0.5 + spot->way.x * reach * (1 - 1.0 / pixels->width),
                      0.5 + spot->way.y * reach * (1 - 1.0 / pixels->height), rgba);
    return mix(flavor->flesh, d3(rgba[0], rgba[1], rgba[2]), rgba[3]);
}

// ---- Choosing

static const ens_recipe RECIPES[] = {
    [ENS_INSIDE_PLAIN] = {NULL, {0}, 0, 0.38, ""},
    [ENS_INSIDE_APPLE] = {apple, {1, 0.96, 0.79}, 0.022, 0.42, "apple pear"},
    [ENS_INSIDE_CARROT] = {carrot, {0.98, 0.5, 0.1}, 0.04, 0.4, "carrot"},
    [ENS_INSIDE_CHEESE] = {cheese, {1, 0.86, 0.44}, 0.04, 0.5, "cheese"},
    [ENS_INSIDE_CITRUS] =
        {citrus, {1, 0.6, 0.1}, 0.04, 0.27, "citrus orange lemon lime grapefruit"},
    [ENS_INSIDE_CUCUMBER] = {cucumber, {0.91, 0.95, 0.74}, 0.055, 0.28, "cucumber gherkin pickle"},
    [ENS_INSIDE_MEAT] = {meat, {0.72, 0.19, 0.2}, 0.035, 0.36, "meat beef steak ham"},
    [ENS_INSIDE_ONION] = {onion, {0.97, 0.95, 0.88}, 0.03, 0.3, "onion shallot"},
    [ENS_INSIDE_TOMATO] = {tomato, {0.92, 0.24, 0.14}, 0.03, 0.25, "tomato"},
};

const ens_recipe ens_ramp_recipe = {ramp, {0}, 0.02, 0.38, ""};
const ens_recipe ens_picture_recipe = {picture, {0}, 0.02, 0.38, ""};

// Whether one of `words` is `word`, or `word` is its plural.
static bool is_listed(const char *words, const char *word) {
    for (size_t length; (length = strcspn(words, " ")) > 0; words += length + (words[length] != 0))
        if (!strncmp(words, word, length) &&
            (!word[length] || !strcmp(word + length, "s") || !strcmp(word + length, "es")))
            return true;
    return false;
}

// The last word that names a food decides, as in "OrangeCarrot" or "red_onion.001". Only whole
// words count: a pineapple is no apple.
const ens_recipe *ens_recipe_choose(ens_inside inside, const char *name) {
    if (inside != ENS_INSIDE_AUTO)
        return &RECIPES[inside];
    const ens_recipe *recipe = &RECIPES[ENS_INSIDE_PLAIN];
    char word[32];
    size_t length = 0;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (!isalpha(*at))
            continue;
        if (length + 1 < sizeof word)
            word[length++] = (char)(*at | ('a' - 'A'));
        if (isalpha(at[1]) && !(islower(*at) && isupper(at[1])))
            continue;
        word[length] = 0;
        length = 0;
        for (size_t r = ENS_INSIDE_PLAIN; r < ENS_COUNT(RECIPES); r++)
            if (is_listed(RECIPES[r].foods, word))
                recipe = &RECIPES[r];
    }
    return recipe;
}

ens_d3 ens_recipe_flesh(const ens_recipe *recipe, ens_d3 skin) {
    const double brightest = fmax(skin.x, fmax(skin.y, skin.z));
    const ens_d3 bright = brightest > 0 ? d3_scale(skin, fmax(0.93 / brightest, 1)) : CREAM;
    // An orange, a lemon and a lime differ inside as they do outside.
    if (recipe->color == citrus && skin.z < 0.5 * brightest)
        return skin.y > skin.x ? mix(bright, d3(0.8, 0.85, 0.35), 0.7) : mix(bright, CREAM, 0.12);
    return d3_length(recipe->flesh) > 0 ? recipe->flesh : mix(bright, CREAM, 0.3);
}
