#include "preview/palette.h"

#include "base/random.h"
#include "preview/rgb.h"

enum { BIN_BITS = 6, BIN_COUNT = 1 << 3 * BIN_BITS, CACHE_SIZE = 1 << 18, REFINEMENTS = 8 };

typedef struct bin {
    uint64_t count, sum[3];
} bin;

struct ens_histogram {
    bin bins[BIN_COUNT];
};

// Two colours of the palette that average to a wanted one.
typedef struct ens_mixture {
    uint32_t wanted;              // the colour's 24 bits, plus one
    uint8_t first, second, share; // of the second, in 256ths
} ens_mixture;

typedef struct swatch {
    ens_v3 color;
    float weight;
    int group;
} swatch;

typedef ENS_LIST(swatch) swatches;

// The eye minds an error in green most and in blue least.
static const ens_v3 IMPORTANCE = {0.85f, 1.15f, 0.65f};

static ens_v3 perceived(const uint8_t rgb[3]) {
    return v3_mul(v3(rgb[0], rgb[1], rgb[2]), IMPORTANCE);
}

static float squared_distance(ens_v3 a, ens_v3 b) { return v3_dot(v3_sub(a, b), v3_sub(a, b)); }

ensue_status ens_histogram_create(ens_arena *arena, ens_histogram **histogram) {
    *histogram = ENS_NEW(arena, ens_histogram, 1);
    return *histogram ? ENSUE_OK : ENSUE_NO_MEMORY;
}

void ens_histogram_add(ens_histogram *histogram, const uint8_t rgb[3]) {
    size_t index = 0;
    for (int c = 0; c < 3; c++)
        index = index << BIN_BITS | rgb[c] >> (8 - BIN_BITS);
    bin *into = &histogram->bins[index];
    into->count++;
    for (int c = 0; c < 3; c++)
        into->sum[c] += rgb[c];
}

// Weighing by less than the count keeps the backdrop from taking the colours of small things.
static ensue_status list_swatches(ens_arena *arena, const ens_histogram *histogram,
                                  swatches *list) {
    for (const bin *one = histogram->bins; one < histogram->bins + BIN_COUNT; one++) {
        if (one->count == 0)
            continue;
        const ens_d3 sum = d3((double)one->sum[0], (double)one->sum[1], (double)one->sum[2]);
        const ens_v3 mean = to_v3(d3_scale(sum, 1 / (double)one->count));
        ENS_TRY(ENS_PUSH(arena, *list,
                         (swatch){v3_mul(mean, IMPORTANCE), powf((float)one->count, 0.7f)}));
    }
    return ENSUE_OK;
}

typedef struct group {
    double weight;
    ens_d3 sum, squares;
} group;

static void measure_groups(const swatches *list, group groups[ENS_PALETTE_SIZE]) {
    for (int i = 0; i < ENS_PALETTE_SIZE; i++)
        groups[i] = (group){0};
    for (const swatch *one = list->at; one < list->at + list->count; one++) {
        group *into = &groups[one->group];
        const ens_d3 color = to_d3(one->color);
        into->weight += one->weight;
        into->sum = d3_madd(into->sum, color, one->weight);
        into->squares = d3_madd(into->squares, d3_mul(color, color), one->weight);
    }
}

// Splits the group with the most error along one axis, at its mean. False when none has any.
static bool split_worst(swatches *list, int count) {
    group groups[ENS_PALETTE_SIZE];
    measure_groups(list, groups);
    int worst = -1, worst_axis = 0;
    double most = 0.01, middle = 0;
    for (int i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++) {
            const double sum = d3_at(groups[i].sum, axis), mean = sum / groups[i].weight;
            const double error = d3_at(groups[i].squares, axis) - sum * mean;
            if (error > most) {
                most = error;
                worst = i;
                worst_axis = axis;
                middle = mean;
            }
        }
    for (swatch *one = list->at; one < list->at + list->count; one++)
        if (one->group == worst && v3_at(one->color, worst_axis) > middle)
            one->group = count;
    return worst >= 0;
}

static void take_means(const swatches *list, ens_palette *palette) {
    group groups[ENS_PALETTE_SIZE];
    measure_groups(list, groups);
    for (int i = 0; i < palette->count; i++)
        for (int c = 0; c < 3 && groups[i].weight > 0; c++)
            palette->colors[i][c] =
                (uint8_t)lrint(d3_at(groups[i].sum, c) / groups[i].weight / v3_at(IMPORTANCE, c));
}

static int nearest_color(const ens_palette *palette, ens_v3 color) {
    int nearest = 0;
    float least = INFINITY;
    for (int i = 0; i < palette->count; i++) {
        const float distance = squared_distance(perceived(palette->colors[i]), color);
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

ensue_status ens_palette_create(ens_arena *arena, const ens_histogram *histogram,
                                ens_palette *palette) {
    ENS_SCRATCH(scratch);
    swatches list = {0};
    *palette = (ens_palette){.count = 1, .known = ENS_NEW(arena, ens_mixture, CACHE_SIZE)};
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(list_swatches(&scratch, histogram, &list));
    if (list.count == 0)
        return ENSUE_OK;
    while (palette->count < ENS_PALETTE_SIZE && split_worst(&list, palette->count))
        palette->count++;
    take_means(&list, palette);
    // Lloyd's iteration
    for (int round = 0; round < REFINEMENTS; round++) {
        for (size_t i = 0; i < list.count; i++)
            list.at[i].group = nearest_color(palette, list.at[i].color);
        take_means(&list, palette);
    }
    return ENSUE_OK;
}

// The nearest colour, and the partner that best makes up its error without being so different
// that the dither shows.
static ens_mixture find_mixture(const ens_palette *palette, ens_v3 wanted) {
    const float grain_cost = 0.12f;
    const int first = nearest_color(palette, wanted);
    const ens_v3 base = perceived(palette->colors[first]), error = v3_sub(wanted, base);
    ens_mixture best = {0, (uint8_t)first, (uint8_t)first, 0};
    float least = v3_dot(error, error);
    for (int i = 0; i < palette->count; i++) {
        const ens_v3 step = v3_sub(perceived(palette->colors[i]), base);
        const float along = v3_dot(error, step), squared = v3_dot(step, step);
        if (along <= 0)
            continue;
        const float share = ens_minf(along / squared, 0.5f);
        const float cost = squared_distance(v3_scale(step, share), error) +
                           grain_cost * share * (1 - share) * squared;
        if (cost < least) {
            least = cost;
            best.second = (uint8_t)i;
            best.share = (uint8_t)(share * 256);
        }
    }
    return best;
}

// Bayer's four by four pattern, which repeats and so compresses far better than noise.
static const uint8_t THRESHOLDS[4][4] = {
    {0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}};

uint8_t ens_dither(ens_palette *palette, const uint8_t rgb[3], int x, int y) {
    const uint32_t wanted = ((uint32_t)rgb[0] << 16 | (uint32_t)rgb[1] << 8 | rgb[2]) + 1;
    ens_mixture *mixture = &palette->known[ens_hash(wanted) % CACHE_SIZE];
    if (mixture->wanted != wanted) {
        *mixture = find_mixture(palette, perceived(rgb));
        mixture->wanted = wanted;
    }
    return THRESHOLDS[y % 4][x % 4] * 16 + 8 < mixture->share ? mixture->second : mixture->first;
}
