#include "preview/fragments.h"

#include "preview/rgb.h"

enum { FEW = 4, MANY = ENS_PACKET };

// Places in a pixel, in sixteenths. No two share a row or a column, so that edges near the level or
// upright get every shade.
static const uint8_t FEW_PLACES[FEW][2] = {{6, 2}, {14, 6}, {2, 10}, {10, 14}};
static const uint8_t MANY_PLACES[MANY][2] = {{9, 7},  {6, 9},  {5, 4},  {10, 11}, {12, 5},  {3, 10},
                                             {8, 2},  {7, 13}, {2, 6},  {14, 8},  {13, 14}, {1, 1},
                                             {11, 0}, {4, 15}, {15, 3}, {0, 12}};

typedef struct sample {
    float x, y;
    ens_ray_hit hit;
} sample;

typedef struct gathering {
    const ens_stage *stage;
    const ens_lens *lens;
    ens_pixel_fragments *pixel;
    ens_likeness likeness[ENS_MAX_FRAGMENTS];
    bool knows_likeness[ENS_MAX_FRAGMENTS];
} gathering;

// Below 1 for two hits on the same part that can share their shading.
static float difference(gathering *found, int fragment, const ens_ray_hit *hit,
                        const ens_likeness *likeness) {
    const ens_ray_hit *other_hit = &found->pixel->at[fragment].hit;
    if (!found->knows_likeness[fragment])
        found->likeness[fragment] = ens_likeness_at(found->stage, other_hit);
    found->knows_likeness[fragment] = true;
    const ens_likeness *other = &found->likeness[fragment];
    const float most_turn = 0.12f, most_color = 0.04f, most_uv = 0.015f, most_pixels_apart = 5;
    const float depth = fabsf(hit->distance - other_hit->distance) /
                        (most_pixels_apart * ens_pixel_width(found->lens, hit->distance));
    const float turn = v3_distance(likeness->normal, other->normal) / most_turn;
    const float color = v3_distance(likeness->color, other->color) / most_color;
    const float uv =
        (fabsf(likeness->uv[0] - other->uv[0]) + fabsf(likeness->uv[1] - other->uv[1])) / most_uv;
    return ens_maxf(ens_maxf(depth, turn), ens_maxf(color, uv)) +
           (likeness->look != other->look ? 10.0f : 0.0f);
}

// The fragment that a hit belongs to, which is the pixel's count for a new one.
static int choose_fragment(gathering *found, const ens_ray_hit *hit) {
    const ens_pixel_fragments *pixel = found->pixel;
    bool part_is_known = false;
    for (int i = 0; i < pixel->count; i++) {
        const ens_ray_hit *other = &pixel->at[i].hit;
        if (other->part == hit->part && (hit->part == ENS_NONE || other->triangle == hit->triangle))
            return i;
        part_is_known |= other->part == hit->part;
    }
    // The last place is kept for the backdrop or another part, which would be missed the most.
    if (!part_is_known)
        return pixel->count < ENS_MAX_FRAGMENTS ? pixel->count : ENS_MAX_FRAGMENTS - 1;
    const ens_likeness likeness = ens_likeness_at(found->stage, hit);
    int best = 0;
    float least = INFINITY;
    for (int i = 0; i < pixel->count; i++) {
        const float apart =
            pixel->at[i].hit.part == hit->part ? difference(found, i, hit, &likeness) : INFINITY;
        best = apart < least ? i : best;
        least = ens_minf(apart, least);
    }
    return least < 1 || pixel->count >= ENS_MAX_FRAGMENTS - 1 ? best : pixel->count;
}

static void gather(const ens_stage *stage, const ens_lens *lens, const sample *samples, int count,
                   ens_pixel_fragments *pixel) {
    gathering found;
    found.stage = stage;
    found.lens = lens;
    found.pixel = pixel;
    pixel->count = 0;
    for (const sample *one = samples; one < samples + count; one++) {
        const int chosen = choose_fragment(&found, &one->hit);
        ens_fragment *fragment = &pixel->at[chosen];
        if (chosen == pixel->count) {
            found.knows_likeness[pixel->count++] = false;
            *fragment = (ens_fragment){one->hit, one->x, one->y};
        }
        fragment->shift_across += one->x - fragment->x;
        fragment->shift_down += one->y - fragment->y;
        fragment->coverage++;
    }
    for (ens_fragment *fragment = pixel->at; fragment < pixel->at + pixel->count; fragment++) {
        fragment->shift_across /= fragment->coverage;
        fragment->shift_down /= fragment->coverage;
        fragment->coverage /= (float)count;
    }
}

static void trace_samples(const ens_tracer *tracer, const ens_lens *lens,
                          sample samples[ENS_PACKET]) {
    ens_packet packet;
    ens_ray_hit hits[ENS_PACKET];
    packet.count = 0;
    for (int i = 0; i < ENS_PACKET; i++)
        ens_packet_add(&packet, ens_lens_ray(lens, samples[i].x, samples[i].y), INFINITY);
    ens_trace_packet(tracer, &packet, hits);
    for (int i = 0; i < ENS_PACKET; i++)
        samples[i].hit = hits[i];
}

// Glass and mirrors show other things' edges, which one ray a pixel would leave jagged.
static bool shows_an_image(const ens_stage *stage, const ens_ray_hit *hit) {
    const ens_look *look = hit->part == ENS_NONE ? NULL : ens_look_at_hit(stage, hit);
    if (!look)
        return false;
    const ens_material *material = look->material;
    return material->transmission > 0 || material->alpha_mode == ENS_BLEND ||
           (material->metallic > 0.5f && material->roughness < 0.15f);
}

void ens_find_fragments(const ens_stage *stage, const ens_tracer *tracer, const ens_lens *lens,
                        ens_edge_sampling sampling, int x, int y, ens_pixel_fragments pixels[4]) {
    sample few[4 * FEW], many[MANY];
    for (int i = 0; i < 4 * FEW; i++) {
        const int column = x + i / FEW % 2, row = y + i / FEW / 2;
        few[i].x = (float)column + (float)FEW_PLACES[i % FEW][0] / 16;
        few[i].y = (float)row + (float)FEW_PLACES[i % FEW][1] / 16;
    }
    trace_samples(tracer, lens, few);
    for (int p = 0; p < 4; p++) {
        ens_pixel_fragments *pixel = &pixels[p];
        const sample *own = &few[p * FEW];
        gather(stage, lens, own, FEW, pixel);
        if (sampling == ENS_FOUR_RAYS)
            continue;
        if (pixel->count == 1 && shows_an_image(stage, &own->hit)) {
            for (pixel->count = 0; pixel->count < FEW; pixel->count++, own++)
                pixel->at[pixel->count] =
                    (ens_fragment){own->hit, own->x, own->y, 0, 0, 1.0f / FEW, pixel->count > 0};
        } else if (pixel->count > 1 || sampling == ENS_SIXTEEN_RAYS) {
            const int column = x + p % 2, row = y + p / 2;
            for (int i = 0; i < MANY; i++) {
                many[i].x = (float)column + ((float)MANY_PLACES[i][0] + 0.5f) / 16;
                many[i].y = (float)row + ((float)MANY_PLACES[i][1] + 0.5f) / 16;
            }
            trace_samples(tracer, lens, many);
            gather(stage, lens, many, MANY, pixel);
        }
    }
}
