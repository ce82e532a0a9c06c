// The picture is drawn in tiles that need nothing from each other. Each finds its fragments, traces
// a few rays from each, pools what neighbours on the same surface found, and only then applies the
// materials, so that textures and highlights stay sharp.
#include "preview/render.h"

#include "base/pool.h"
#include "preview/bounces.h"
#include "preview/patches.h"
#include "preview/rgb.h"
#include <stdatomic.h>

enum {
    BORDERS = ENS_BORDER_BEFORE + ENS_BORDER_AFTER,
    DRAWN = ENS_TILE_SPAN - BORDERS,
    PACKET_SIDE = 4 * ENS_PATTERN_SIDE, // this many pixels square fill a packet for each cell
};

typedef struct frame_job {
    const ens_set *set;
    const ens_lens *lens;
    const ens_quality *quality;
    ens_canvas *canvas;
    int tiles_across, tile_count;
    atomic_int next_tile;
} frame_job;

static int cell_at(const ens_tile *tile, int x, int y) {
    return ens_pattern_cell(tile->left + x, tile->top + y);
}

static ens_v3 backdrop_at(const frame_job *job, const ens_tile *tile, int x, int y) {
    const ens_lens *lens = job->lens;
    return ens_studio_backdrop((float)(2 * (tile->left + x) + 1) / (float)lens->width - 1,
                               (float)(2 * (tile->top + y) + 1) / (float)lens->height - 1);
}

static void start_backdrop(const frame_job *job, const ens_fragment *fragment, ens_patch *made) {
    const ens_ray ray = ens_lens_ray(job->lens, fragment->x + fragment->shift_across,
                                     fragment->y + fragment->shift_down);
    const bool shaded = ens_probe_floor(job->set, ray, &made->probe) &&
                        ens_floor_may_be_shaded(job->set, made->probe.origin);
    made->kind = shaded ? ENS_ON_FLOOR : ENS_ON_BACKDROP;
}

// Backs are drawn, so that open and inside-out meshes have no holes. But models pair one-sided
// faces to give a sheet two looks, so a back gives way to a front just behind it.
static void prefer_front(const ens_set *set, const ens_ray_hit *back, const ens_beam *beam,
                         ens_surface *surface) {
    const float just_behind = 0.05f;
    const ens_look *look = ens_look_at_hit(set->stage, back);
    if (!look || look->material->double_sided || ens_is_see_through(surface))
        return;
    const ens_v3 start =
        v3_madd(surface->position, surface->facet_normal, -ens_clearance(surface->position));
    const ens_ray_hit next = ens_trace(set->tracer, (ens_ray){start, beam->ray.direction});
    if (next.part == ENS_NONE || next.distance > just_behind)
        return;
    ens_surface behind;
    ens_surface_at(set->stage, &next, beam, &behind);
    if (behind.is_back)
        return;
    behind.position = surface->position;
    behind.lifted = surface->lifted;
    *surface = behind;
}

static void start_object(const frame_job *job, const ens_fragment *fragment, ens_patch *made) {
    const ens_lens *lens = job->lens;
    made->kind = ENS_ON_OBJECT;
    made->width = ens_pixel_width(lens, fragment->hit.distance);
    const ens_beam beam = {ens_lens_ray(lens, fragment->x, fragment->y),
                           v3_scale(lens->right, made->width), v3_scale(lens->up, -made->width),
                           fragment->shift_across, fragment->shift_down};
    ens_surface *surface = &made->surface;
    ens_surface_at(job->set->stage, &fragment->hit, &beam, surface);
    if (surface->is_back)
        prefer_front(job->set, &fragment->hit, &beam, surface);
    made->part = &job->set->stage->parts[fragment->hit.part];
    made->direction = beam.ray.direction;
    made->probe = (ens_probe){surface->lifted, surface->smooth_normal, surface->facet_normal};
    made->traced = ens_traced_share(surface);
    made->has_bounces = made->traced > 0 || ens_is_see_through(surface);
}

static void add_patches(const frame_job *job, ens_tile *tile, int x, int y,
                        const ens_pixel_fragments *fragments) {
    ens_pixel_patches *pixel = &tile->pixels[y * ENS_TILE_SPAN + x];
    pixel->begin = &tile->patches[tile->patch_count];
    for (int i = 0; i < fragments->count; i++) {
        const ens_fragment *fragment = &fragments->at[i];
        ens_patch *made = &tile->patches[tile->patch_count++];
        made->coverage = fragment->coverage;
        made->own = (ens_lighting){{rgb_grey(1), rgb_grey(1)}};
        made->has_bounces = false;
        made->is_twin = fragment->is_twin;
        if (fragment->hit.part == ENS_NONE)
            start_backdrop(job, fragment, made);
        else
            start_object(job, fragment, made);
        made->lit_like = ens_find_kin(pixel->begin, made);
    }
    pixel->end = &tile->patches[tile->patch_count];
}

static void find_patches(const frame_job *job, ens_tile *tile) {
    tile->patch_count = 0;
    for (int y = 0; y < tile->height; y += 2)
        for (int x = 0; x < tile->width; x += 2) {
            ens_pixel_fragments found[4];
            ens_find_fragments(job->set->stage, job->set->tracer, job->lens, job->quality->edges,
                               tile->left + x, tile->top + y, found);
            for (int i = 0; i < 4; i++)
                add_patches(job, tile, x + i % 2, y + i / 2, &found[i]);
        }
}

// Patches of one cell that wait for a packet to fill.
typedef struct queue {
    int cell, count;
    ens_patch *patches[ENS_PACKET];
    ens_probe probes[ENS_PACKET];
} queue;

static void flush(const ens_set *set, queue *waiting) {
    if (waiting->count == 0)
        return;
    ens_exposure exposures[ENS_PACKET];
    ens_expose_together(set, waiting->cell, waiting->probes, waiting->count, exposures);
    for (int i = 0; i < waiting->count; i++)
        waiting->patches[i]->own.exposure = exposures[i];
    waiting->count = 0;
}

static void enqueue(const ens_set *set, queue *waiting, ens_pixel_patches pixel) {
    for (ens_patch *one = pixel.begin; one < pixel.end; one++) {
        if (one->kind == ENS_ON_BACKDROP || one->lit_like)
            continue;
        waiting->patches[waiting->count] = one;
        waiting->probes[waiting->count++] = one->probe;
        if (waiting->count == ENS_PACKET)
            flush(set, waiting);
    }
}

static void prefetch_light(const ens_patch *patch) {
    __builtin_prefetch(&patch->probe);
    __builtin_prefetch(&patch->own, 1);
    __builtin_prefetch(&patch->lit_like);
}

// Goes square by square, so that a packet's rays start close together.
static void trace_shadows(const frame_job *job, ens_tile *tile) {
    const ens_set *set = job->set;
    queue queues[ENS_PATTERN_CELLS];
    for (int cell = 0; cell < ENS_PATTERN_CELLS; cell++) {
        queues[cell].cell = cell;
        queues[cell].count = 0;
    }
    for (int top = 0; top < tile->height; top += PACKET_SIDE)
        for (int left = 0; left < tile->width; left += PACKET_SIDE)
            for (int y = top; y < top + PACKET_SIDE && y < tile->height; y++)
                for (int x = left; x < left + PACKET_SIDE && x < tile->width; x++) {
                    if (y + 1 < tile->height)
                        prefetch_light(ens_tile_pixel(tile, x, y + 1)->begin);
                    enqueue(set, &queues[cell_at(tile, x, y)], *ens_tile_pixel(tile, x, y));
                }
    for (int cell = 0; cell < ENS_PATTERN_CELLS; cell++)
        flush(set, &queues[cell]);
}

static void trace_bounces(const frame_job *job, ens_tile *tile, int x, int y,
                          ens_last_light last[2]) {
    const ens_pixel_patches *pixel = ens_tile_pixel(tile, x, y);
    for (ens_patch *one = pixel->begin; one < pixel->end; one++) {
        if (one->lit_like)
            one->own.exposure = one->lit_like->own.exposure;
        if (!one->has_bounces)
            continue;
        const ens_sighting seen = {one->part,
                                   &one->surface,
                                   one->direction,
                                   one->width,
                                   cell_at(tile, x, y),
                                   (int)(one - pixel->begin),
                                   backdrop_at(job, tile, x, y),
                                   &last[0],
                                   &last[1]};
        if (one->is_twin && one[-1].traced > 0 && one->surface.metallic < 0.5f) {
            one->own.open = one[-1].own.open;
            one->own.reflected = one[-1].own.reflected;
        } else if (one->traced > 0) {
            // Rough metal shares its pixel's rays among the patches.
            const int rays = (int)ceilf((float)job->quality->reflection_rays * one->coverage);
            ens_trace_reflection(job->set, &seen, rays, &one->own);
        }
        if (ens_is_see_through(&one->surface))
            one->own.behind = ens_trace_behind(job->set, &seen);
    }
}

static ens_v3 patch_color(const frame_job *job, const ens_tile *tile, int x, int y,
                          const ens_patch *own) {
    if (own->kind == ENS_ON_BACKDROP)
        return backdrop_at(job, tile, x, y);
    const ens_lighting lighting = ens_final_lighting(job->set, tile, x, y, own);
    if (own->kind == ENS_ON_FLOOR)
        return v3_mul(backdrop_at(job, tile, x, y),
                      ens_studio_floor_shade(lighting.exposure.key, lighting.exposure.sky));
    return ens_shade(job->set->studio, &own->surface, own->direction, &lighting, own->traced);
}

// Tone-mapping comes before averaging, or the edge of a highlight would stay jagged.
static void draw_pixel(const frame_job *job, const ens_tile *tile, int x, int y) {
    ens_v3 color = {0};
    const ens_pixel_patches *pixel = ens_tile_pixel(tile, x, y);
    for (const ens_patch *one = pixel->begin; one < pixel->end; one++)
        color = v3_madd(color, ens_tone_map(patch_color(job, tile, x, y, one)), one->coverage);
    ens_studio_encode(job->set->studio, color,
                      ens_canvas_at(job->canvas, tile->left + x, tile->top + y));
}

static void prefetch_patch(const ens_patch *patch) {
    enum { CACHE_LINE = 64 };
    for (size_t offset = 0; offset < sizeof *patch; offset += CACHE_LINE)
        __builtin_prefetch((const char *)patch + offset, 1, 2);
}

// A tile is larger than a core's cache, so each step follows the one before by only a few rows.
static void finish_rows(const frame_job *job, ens_tile *tile) {
    ens_last_light last[2] = {0};
    for (int y = 0; y < tile->height; y++) {
        for (int x = 0; x < tile->width; x++)
            trace_bounces(job, tile, x, y, last);
        if (y >= 2)
            ens_pool_lighting(job->set, tile, y - 1);
        if (y < BORDERS)
            continue;
        for (int x = ENS_BORDER_BEFORE; x < tile->width - ENS_BORDER_AFTER; x++) {
            if (y + 1 < tile->height)
                prefetch_patch(ens_tile_pixel(tile, x, y + 1)->begin);
            draw_pixel(job, tile, x, y - ENS_BORDER_AFTER);
        }
    }
}

static int tile_extent(int start, int size) {
    return (size - start < DRAWN ? size - start : DRAWN) + BORDERS;
}

// A task a thread, since the room for a tile is too large to get anew for each.
static ensue_status draw_tiles(void *user, size_t begin, size_t end) {
    frame_job *job = user;
    (void)begin, (void)end;
    ENS_SCRATCH(scratch);
    ens_tile *tile = ENS_NEW_RAW(&scratch, ens_tile, 1);
    if (!tile)
        return ENSUE_NO_MEMORY;
    for (int number; (number = atomic_fetch_add(&job->next_tile, 1)) < job->tile_count;) {
        const int left = number % job->tiles_across * DRAWN,
                  top = number / job->tiles_across * DRAWN;
        tile->left = left - ENS_BORDER_BEFORE;
        tile->top = top - ENS_BORDER_BEFORE;
        tile->width = tile_extent(left, job->canvas->width);
        tile->height = tile_extent(top, job->canvas->height);
        find_patches(job, tile);
        trace_shadows(job, tile);
        finish_rows(job, tile);
    }
    return ENSUE_OK;
}

ensue_status ens_render(ensue_context *context, const ens_set *set, const ens_lens *lens,
                        const ens_quality *quality, ens_canvas *canvas) {
    frame_job job = {set, lens, quality, canvas, (canvas->width + DRAWN - 1) / DRAWN};
    job.tile_count = job.tiles_across * ((canvas->height + DRAWN - 1) / DRAWN);
    return ens_parallel_for(context, (size_t)ens_thread_count(context), 1, draw_tiles, &job);
}
