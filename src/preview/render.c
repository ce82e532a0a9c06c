// The picture is drawn in tiles that need nothing from each other. Each finds its fragments, traces
// a few rays from each, pools what neighbours on the same surface found, and only then applies the
// materials, so that textures and highlights stay sharp.
#include "preview/render.h"

#include "base/pool.h"
#include "preview/bounces.h"
#include "preview/rgb.h"

// A tile has a border of one pixel, which is lit for its neighbours' sake but not drawn.
enum { SPAN = 48, TILE = SPAN - 2, BLOCK = 4 * ENS_PATTERN_SIDE };

typedef enum patch_kind { BACKDROP, FLOOR, OBJECT } patch_kind;

// A fragment, and what is known of its light.
typedef struct patch {
    patch_kind kind;
    float coverage;
    float width; // of a pixel here
    ens_probe probe;
    ens_lighting lighting;
    float traced;
    bool has_bounces;
    ens_v3 direction;
    ens_surface surface; // of an object
} patch;

typedef struct pixel_patches {
    patch *begin, *end;
} pixel_patches;

typedef struct frame_job {
    const ens_set *set;
    const ens_lens *lens;
    const ens_quality *quality;
    ens_canvas *canvas;
    int tiles_across;
} frame_job;

typedef struct tile {
    const frame_job *job;
    int left, top, width, height; // with the border
    pixel_patches pixels[SPAN][SPAN];
    patch patches[SPAN * SPAN * ENS_MAX_FRAGMENTS];
    size_t patch_count;
} tile;

static int cell_at(const tile *area, int x, int y) {
    const int column = (area->left + x + ENS_PATTERN_SIDE) % ENS_PATTERN_SIDE;
    const int row = (area->top + y + ENS_PATTERN_SIDE) % ENS_PATTERN_SIDE;
    return row * ENS_PATTERN_SIDE + column;
}

static ens_v3 backdrop_at(const tile *area, int x, int y) {
    const ens_lens *lens = area->job->lens;
    return ens_studio_backdrop((float)(2 * (area->left + x) + 1) / (float)lens->width - 1,
                               (float)(2 * (area->top + y) + 1) / (float)lens->height - 1);
}

static void start_backdrop(const frame_job *job, const ens_fragment *fragment, patch *made) {
    const ens_ray ray = ens_lens_ray(job->lens, fragment->x + fragment->shift_across,
                                     fragment->y + fragment->shift_down);
    const bool shaded = ens_probe_floor(job->set, ray, &made->probe) &&
                        ens_floor_may_be_shaded(job->set, made->probe.origin);
    made->kind = shaded ? FLOOR : BACKDROP;
}

static void start_object(const frame_job *job, const ens_fragment *fragment, patch *made) {
    const ens_lens *lens = job->lens;
    made->kind = OBJECT;
    made->width = ens_pixel_width(lens, fragment->hit.distance);
    const ens_beam beam = {ens_lens_ray(lens, fragment->x, fragment->y),
                           v3_scale(lens->right, made->width), v3_scale(lens->up, -made->width),
                           fragment->shift_across, fragment->shift_down};
    ens_surface *surface = &made->surface;
    ens_surface_at(job->set->stage, &fragment->hit, &beam, surface);
    made->direction = beam.ray.direction;
    made->probe = (ens_probe){surface->lifted, surface->smooth_normal, surface->facet_normal};
    made->traced = ens_traced_share(surface);
    made->has_bounces = made->traced > 0 || ens_is_see_through(surface);
}

static void add_patches(tile *area, int x, int y, const ens_pixel_fragments *fragments) {
    area->pixels[y][x].begin = &area->patches[area->patch_count];
    for (int i = 0; i < fragments->count; i++) {
        const ens_fragment *fragment = &fragments->at[i];
        patch *made = &area->patches[area->patch_count++];
        made->coverage = fragment->coverage;
        made->lighting = (ens_lighting){{rgb_grey(1), rgb_grey(1)}};
        made->has_bounces = false;
        if (fragment->hit.part == ENS_NONE)
            start_backdrop(area->job, fragment, made);
        else
            start_object(area->job, fragment, made);
    }
    area->pixels[y][x].end = &area->patches[area->patch_count];
}

static void find_patches(tile *area) {
    const frame_job *job = area->job;
    area->patch_count = 0;
    for (int y = 0; y < area->height; y += 2)
        for (int x = 0; x < area->width; x += 2) {
            ens_pixel_fragments found[4];
            ens_find_fragments(job->set->stage, job->set->tracer, job->lens, job->quality->edges,
                               area->left + x, area->top + y, found);
            for (int i = 0; i < 4; i++)
                add_patches(area, x + i % 2, y + i / 2, &found[i]);
        }
}

// Patches of one cell that wait for a packet to fill.
typedef struct queue {
    int cell, count;
    patch *patches[ENS_PACKET];
    ens_probe probes[ENS_PACKET];
} queue;

static void flush(const ens_set *set, queue *waiting) {
    if (waiting->count == 0)
        return;
    ens_exposure exposures[ENS_PACKET];
    ens_expose_together(set, waiting->cell, waiting->probes, waiting->count, exposures);
    for (int i = 0; i < waiting->count; i++)
        waiting->patches[i]->lighting.exposure = exposures[i];
    waiting->count = 0;
}

static void enqueue(const ens_set *set, queue *waiting, pixel_patches pixel) {
    for (patch *one = pixel.begin; one < pixel.end; one++) {
        if (one->kind == BACKDROP)
            continue;
        waiting->patches[waiting->count] = one;
        waiting->probes[waiting->count++] = one->probe;
        if (waiting->count == ENS_PACKET)
            flush(set, waiting);
    }
}

// Goes block by block, so that a packet's rays start close together.
static void trace_shadows(tile *area) {
    const ens_set *set = area->job->set;
    queue queues[ENS_PATTERN_CELLS];
    for (int cell = 0; cell < ENS_PATTERN_CELLS; cell++) {
        queues[cell].cell = cell;
        queues[cell].count = 0;
    }
    for (int top = 0; top < area->height; top += BLOCK)
        for (int left = 0; left < area->width; left += BLOCK)
            for (int y = top; y < top + BLOCK && y < area->height; y++)
                for (int x = left; x < left + BLOCK && x < area->width; x++)
                    enqueue(set, &queues[cell_at(area, x, y)], area->pixels[y][x]);
    for (int cell = 0; cell < ENS_PATTERN_CELLS; cell++)
        flush(set, &queues[cell]);
}

static void trace_bounces(tile *area, int x, int y) {
    const frame_job *job = area->job;
    for (patch *one = area->pixels[y][x].begin; one < area->pixels[y][x].end; one++) {
        if (!one->has_bounces)
            continue;
        const ens_sighting seen = {&one->surface, one->direction, one->width, cell_at(area, x, y),
                                   backdrop_at(area, x, y)};
        if (one->traced > 0)
            ens_trace_reflection(job->set, &seen, job->quality->reflection_rays, &one->lighting);
        if (ens_is_see_through(&one->surface))
            one->lighting.behind = ens_trace_behind(job->set, &seen);
    }
}

// 1 for a neighbour on the same smooth surface, falling to 0 across creases and gaps.
static inline float kinship(const patch *own, const patch *other) {
    if (own->kind != OBJECT || other->kind != OBJECT)
        return own->kind != OBJECT && other->kind != OBJECT;
    const float agreement = v3_dot(own->probe.normal, other->probe.normal);
    const ens_v3 apart = v3_sub(other->probe.origin, own->probe.origin);
    const float step = fabsf(v3_dot(apart, v3_add(own->probe.normal, other->probe.normal))) / 2;
    return ens_saturate((agreement - 0.8f) * 8) * ens_saturate(2 - step / (0.6f * own->width));
}

typedef struct pool {
    ens_lighting sum;
    float weight, reflection_weight, behind_weight;
} pool;

// Each pixel counts alike, however little of it is the same surface, to keep the pattern even.
static void pool_pixel(pool *pooled, const patch *own, pixel_patches pixel) {
    float weights[ENS_MAX_FRAGMENTS], total = 0, most = 0;
    const int count = (int)(pixel.end - pixel.begin);
    for (int i = 0; i < count; i++) {
        weights[i] = kinship(own, &pixel.begin[i]);
        total += weights[i];
        most = ens_maxf(most, weights[i]);
    }
    ens_lighting *sum = &pooled->sum;
    for (int i = 0; i < count && total > 0; i++) {
        const patch *other = &pixel.begin[i];
        const float weight = count == 1 ? most : weights[i] * most / total;
        sum->exposure.key = v3_madd(sum->exposure.key, other->lighting.exposure.key, weight);
        sum->exposure.sky = v3_madd(sum->exposure.sky, other->lighting.exposure.sky, weight);
        pooled->weight += weight;
        if (!own->has_bounces || !other->has_bounces)
            continue;
        if (other->traced > 0) {
            sum->open = v3_madd(sum->open, other->lighting.open, weight);
            sum->reflected = v3_madd(sum->reflected, other->lighting.reflected, weight);
            pooled->reflection_weight += weight;
        }
        if (other->surface.transmission > 0) {
            sum->behind = v3_madd(sum->behind, other->lighting.behind, weight);
            pooled->behind_weight += weight;
        }
    }
}

// With few neighbours to share rays with, a patch traces more of its own.
static ens_exposure pooled_exposure(const frame_job *job, const patch *own, const pool *pooled) {
    const ens_exposure shared = {v3_scale(pooled->sum.exposure.key, 1 / pooled->weight),
                                 v3_scale(pooled->sum.exposure.sky, 1 / pooled->weight)};
    const float lonely = 1 - ens_ease(2, 4.5f, pooled->weight);
    if (lonely * own->coverage < 0.1f)
        return shared;
    const int rays = 2 * job->quality->light_rays / (ENS_PACKET / 2) * (ENS_PACKET / 2);
    const ens_exposure alone = ens_expose_alone(job->set, &own->probe, rays);
    const float trust = 0.7f * lonely;
    return (ens_exposure){v3_lerp(shared.key, alone.key, trust),
                          v3_lerp(shared.sky, alone.sky, trust)};
}

static ens_lighting pooled_lighting(const tile *area, int x, int y, const patch *own) {
    pool pooled = {0};
    for (int row = y - 1; row <= y + 1; row++)
        for (int column = x - 1; column <= x + 1; column++)
            pool_pixel(&pooled, own, area->pixels[row][column]);
    ens_lighting lighting = own->lighting;
    if (pooled.weight > 0)
        lighting.exposure = pooled_exposure(area->job, own, &pooled);
    if (pooled.reflection_weight > 0) {
        // Only in metal is a mirror image bright enough for its sharpness to matter.
        const float scatter = ens_maxf(ens_scatter(ens_sharpest_roughness(&own->surface)),
                                       0.7f * (1 - own->surface.metallic));
        const float scale = 1 / pooled.reflection_weight;
        lighting.open = v3_lerp(lighting.open, v3_scale(pooled.sum.open, scale), scatter);
        lighting.reflected =
            v3_lerp(lighting.reflected, v3_scale(pooled.sum.reflected, scale), scatter);
    }
    if (pooled.behind_weight > 0 && own->surface.transmission > 0)
        lighting.behind =
            v3_lerp(lighting.behind, v3_scale(pooled.sum.behind, 1 / pooled.behind_weight),
                    ens_scatter(own->surface.roughness));
    return lighting;
}

static ens_v3 patch_color(const tile *area, int x, int y, const patch *own) {
    if (own->kind == BACKDROP)
        return backdrop_at(area, x, y);
    const ens_lighting lighting = pooled_lighting(area, x, y, own);
    if (own->kind == FLOOR)
        return v3_mul(backdrop_at(area, x, y),
                      ens_studio_floor_shade(lighting.exposure.key, lighting.exposure.sky));
    return ens_shade(area->job->set->studio, &own->surface, own->direction, &lighting, own->traced);
}

// Tone-mapping comes before averaging, or the edge of a highlight would stay jagged.
static void draw_pixel(const tile *area, int x, int y) {
    ens_v3 color = {0};
    for (const patch *one = area->pixels[y][x].begin; one < area->pixels[y][x].end; one++)
        color = v3_madd(color, ens_tone_map(patch_color(area, x, y, one)), one->coverage);
    ens_studio_encode(area->job->set->studio, color,
                      ens_canvas_at(area->job->canvas, area->left + x, area->top + y));
}

static int tile_extent(int start, int size) {
    return (size - start < TILE ? size - start : TILE) + 2;
}

static ensue_status draw_tiles(void *user, size_t begin, size_t end) {
    const frame_job *job = user;
    ENS_SCRATCH(scratch);
    tile *area = ENS_NEW_RAW(&scratch, tile, 1);
    if (!area)
        return ENSUE_NO_MEMORY;
    area->job = job;
    for (int number = (int)begin; number < (int)end; number++) {
        const int left = number % job->tiles_across * TILE, top = number / job->tiles_across * TILE;
        area->left = left - 1;
        area->top = top - 1;
        area->width = tile_extent(left, job->canvas->width);
        area->height = tile_extent(top, job->canvas->height);
        find_patches(area);
        trace_shadows(area);
        for (int y = 0; y < area->height; y++)
            for (int x = 0; x < area->width; x++)
                trace_bounces(area, x, y);
        for (int y = 1; y < area->height - 1; y++)
            for (int x = 1; x < area->width - 1; x++)
                draw_pixel(area, x, y);
    }
    return ENSUE_OK;
}

ensue_status ens_render(ensue_context *context, const ens_set *set, const ens_lens *lens,
                        const ens_quality *quality, ens_canvas *canvas) {
    frame_job job = {set, lens, quality, canvas, (canvas->width + TILE - 1) / TILE};
    const int tiles_down = (canvas->height + TILE - 1) / TILE;
    return ens_parallel_for(context, (size_t)job.tiles_across * tiles_down, 1, draw_tiles, &job);
}
