#include "effects/liquid/result.h"

#include "base/pool.h"
#include "base/random.h"
#include "effects/liquid/fine.h"
#include "effects/liquid/shells.h"
#include "volume/decimation.h"
#include <string.h>

enum { POINTS_A_CHUNK = 2048, GRAIN_BLURS = 2 };
static const float THICKEST = 8; // cells; thickness is measured no farther
// The grain's bumps: their width as a share of the character's size, and their greatest height as
// a share of the thickness under them, which counts up to that width.
static const double GRAIN_SHARE = 0.024;
static const float GRAIN_HEIGHT = 0.8f;
// Simplifying: the longest edge, in fine samples and in cells, which is what the fields can vary
// over; the farthest that the surface moves, in fine samples; and the morph that keeps its points.
static const float LONGEST_EDGE = 4, LONGEST_EDGE_CELLS = 2.1f, MOST_SHIFT = 0.15f;
static const float KEPT_MORPH = 0.5f;
static const float SLIP = 2; // of the texture, in cells for each radian that the normal may turn

typedef struct describing {
    const ens_liquid_stage *stage;
    const ens_liquid_rules *rules;
    const ens_moment *moment;
    ens_bvh exposed;
    ens_liquid_result *result;
    float *heights; // of the grain; NULL without any
} describing;

// The fields at one point, in grid space.
typedef struct sample {
    ens_v3 velocity, rest[2];
    float level;         // of the simulation's own surface
    float skin_distance; // INFINITY beyond the simulation's reach
} sample;

static ens_v3 read_vector(const ens_stencil *stencil, float *const *fields) {
    return v3(ens_stencil_read(stencil, fields[0]), ens_stencil_read(stencil, fields[1]),
              ens_stencil_read(stencil, fields[2]));
}

static float skin_distance_at(const ens_moment *moment, const ens_stencil *stencil) {
    for (int i = 0; i < 8; i++)
        if (stencil->weight[i] > 0 && moment->skin_distance[stencil->cell[i]] == ENS_FAR_FROM_SKIN)
            return INFINITY;
    return ens_stencil_read(stencil, moment->skin_distance);
}

// Cells too far outside the liquid to hold values are left out.
static sample sample_moment(const describing *job, ens_v3 point) {
    const ens_moment *moment = job->moment;
    ens_stencil stencil = ens_stencil_at(&moment->grid, point);
    sample found = {.level = ens_stencil_read(&stencil, moment->phi)};
    float total = 0;
    for (int i = 0; i < 8; i++) {
        stencil.weight[i] *= (float)(moment->phi[stencil.cell[i]] < ENS_MOMENT_DEPTH);
        total += stencil.weight[i];
    }
    for (int i = 0; i < 8 && total > 0; i++)
        stencil.weight[i] /= total;
    found.skin_distance = total > 0 ? skin_distance_at(moment, &stencil) : INFINITY;
    found.velocity = read_vector(&stencil, moment->velocity);
    for (int set = 0; 3 * set < ens_rest_count(job->stage); set++)
        found.rest[set] = read_vector(&stencil, moment->rest + 3 * set);
    return found;
}

// How far the liquid goes on under a point before the skin, the ground or its own far side.
static float depth_under(const describing *job, ens_v3 point, ens_v3 normal) {
    float most = THICKEST;
    if (job->stage->has_ground && normal.y > 0)
        most = ens_minf(most, ens_maxf(point.y - ENS_GROUND, 0) / normal.y);
    for (float depth = 1; depth < most + 1;) {
        const ens_stencil stencil =
            ens_stencil_at(&job->moment->grid, v3_madd(point, normal, -depth));
        const float level = ens_stencil_read(&stencil, job->moment->phi);
        if (level > 0)
            return ens_clampf(depth - level, 0, most);
        const float skin = skin_distance_at(job->moment, &stencil);
        if (skin < INFINITY)
            return ens_clampf(depth + skin, 0, most);
        depth += ens_clampf(-level, 1, 2);
    }
    return most;
}

// Gives the morph there. The skin's own values stand in where the map matches the texture, and
// where the fine pass has moved the surface away from the simulation's.
static float match_to_skin(const describing *job, const ens_hit *hit, ens_v3 point, sample *found) {
    const ens_liquid_rules *rules = job->rules;
    const ens_anchor anchor = {job->exposed.triangles[hit->triangle],
                               {hit->weight[0], hit->weight[1], hit->weight[2]}};
    const float grey = ens_anchor_value(&anchor, &rules->morph);
    const float strayed = (float)ens_smoothstep(0.5, 1.5, fabsf(found->level));
    const float share = ens_maxf(1 - ens_liquid_texture_gamma(rules, hit->distance, grey), strayed);
    if (share > 0) {
        const ens_v3 rest = ens_anchor_rest(&anchor, job->stage, job->moment->skin, point);
        const ens_v3 velocity = ens_anchor_vector(&anchor, job->moment->skin_velocities);
        for (int set = 0; set < 2; set++)
            found->rest[set] = v3_lerp(found->rest[set], rest, share);
        found->velocity = v3_lerp(found->velocity, velocity, share);
    }
    return ens_liquid_morph(hit->distance, rules->morph_reach, grey);
}

static float grain_height(const describing *job, const sample *found, float thickness) {
    const double width = GRAIN_SHARE * job->stage->size, fade = job->moment->fade;
    double noise = 0;
    for (int set = 0; 3 * set < ens_rest_count(job->stage); set++)
        noise += (set ? fade : 1 - fade) *
                 ens_noise(~job->stage->seed, d3_scale(to_d3(found->rest[set]), 1 / width));
    return job->rules->grain * GRAIN_HEIGHT * ens_minf(thickness, (float)width) * (float)noise;
}

static void describe_point(const describing *job, size_t p) {
    ens_liquid_result *result = job->result;
    const ens_v3 *point = &result->surface.points[p];
    sample found = sample_moment(job, *point);
    float thickness = found.skin_distance, morph = 0;
    if (thickness == INFINITY)
        thickness = depth_under(job, *point, result->normals[p]);
    // The exact skin is slow to search, so that is done only where it shapes the surface.
    const float limit =
        ens_minf(found.skin_distance + 1, ens_maxf(THICKEST, job->rules->morph_reach));
    ens_hit hit;
    if (ens_bvh_closest(&job->exposed, *point, limit, &hit) && hit.distance < thickness + 1) {
        morph = match_to_skin(job, &hit, *point, &found);
        thickness = hit.distance;
    }
    thickness = ens_maxf(thickness, 0);
    if (job->heights)
        job->heights[p] = grain_height(job, &found, thickness);

    const float voxel = (float)job->stage->voxel;
    result->velocities[p] = v3_scale(found.velocity, voxel);
    result->thickness[p] = thickness * voxel;
    result->morph[p] = morph;
    if (result->fades)
        result->fades[p] = job->moment->fade;
    for (int set = 0; set < 2 && result->rest[set]; set++)
        result->rest[set][p] = ens_stage_to_world(job->stage, found.rest[set]);
}

static ensue_status describe_points(void *user, size_t begin, size_t end) {
    for (size_t p = begin; p < end; p++)
        describe_point(user, p);
    return ENSUE_OK;
}

// Blurring takes out the grain where the flow has squeezed it finer than the triangles.
static ensue_status add_grain(ensue_context *context, const describing *job,
                              const ens_rings *rings) {
    ens_liquid_result *result = job->result;
    for (int pass = 0; pass < GRAIN_BLURS; pass++)
        ENS_TRY(ens_surface_blur(context, rings, job->heights));
    for (uint32_t p = 0; p < rings->point_count; p++) {
        ens_v3 *point = &result->surface.points[p];
        const float room = job->stage->has_ground ? ens_clampf(point->y - ENS_GROUND, 0, 1) : 1;
        const float height = job->heights[p] * room * (1 - result->morph[p]);
        *point = v3_madd(*point, result->normals[p], height);
        result->thickness[p] =
            ens_maxf(result->thickness[p] + height * (float)job->stage->voxel, 0);
    }
    return ENSUE_OK;
}

static ensue_status create_surface(ensue_context *context, ens_arena *arena,
                                   const describing *job) {
    ENS_SCRATCH(scratch);
    ens_surface *surface = &job->result->surface;
    ens_rle rle;
    ENS_TRY(ens_fine_level_set(context, &scratch, job->stage, job->rules, job->moment, &rle));
    ENS_TRY(ens_surface_of(context, arena, &rle, surface));
    ens_arena_free(&scratch);
    const int detail = job->rules->detail;
    for (uint32_t p = 0; p < surface->point_count; p++) {
        const ens_v3 at = surface->points[p];
        surface->points[p] = v3(ens_fine_to_grid(at.x, detail), ens_fine_to_grid(at.y, detail),
                                ens_fine_to_grid(at.z, detail));
    }
    return ens_drop_stray_shells(job->rules, job->moment, &job->exposed, surface);
}

static void pack_values(void *values, size_t size, const uint32_t *sources, uint32_t count) {
    for (uint32_t p = 0; values && p < count; p++)
        memmove((char *)values + p * size, (char *)values + sources[p] * size, size);
}

static ensue_status simplify(ensue_context *context, const describing *job,
                             const ens_rings *rings) {
    ENS_SCRATCH(scratch);
    const ens_liquid_rules *rules = job->rules;
    ens_liquid_result *result = job->result;
    bool *is_fixed = ENS_NEW_RAW(&scratch, bool, rings->point_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t p = 0; p < rings->point_count; p++)
        is_fixed[p] = result->morph[p] > KEPT_MORPH;
    const float spacing = 1 / (float)rules->detail;
    const ens_decimation limits = {.normals = result->normals,
                                   .is_fixed = is_fixed,
                                   .most_turn = rules->simplify,
                                   .most_shift = MOST_SHIFT * spacing,
                                   .spacing = spacing,
                                   .longest_edge =
                                       ens_minf(LONGEST_EDGE * spacing, LONGEST_EDGE_CELLS),
                                   .textures = {result->rest[0], result->rest[1]},
                                   .most_slip = SLIP * rules->simplify * (float)job->stage->voxel};
    uint32_t *sources;
    ENS_TRY(ens_decimate(context, &scratch, &limits, rings, &result->surface, &sources));
    ens_v3 *vectors[] = {result->normals, result->velocities, result->rest[0], result->rest[1]};
    float *values[] = {result->thickness, result->morph, result->fades};
    for (size_t i = 0; i < ENS_COUNT(vectors); i++)
        pack_values(vectors[i], sizeof(ens_v3), sources, result->surface.point_count);
    for (size_t i = 0; i < ENS_COUNT(values); i++)
        pack_values(values[i], sizeof(float), sources, result->surface.point_count);
    return ENSUE_OK;
}

ensue_status ens_liquid_result_create(ensue_context *context, ens_arena *arena,
                                      const ens_liquid_stage *stage, const ens_liquid_rules *rules,
                                      const ens_moment *moment, ens_liquid_result *result) {
    ENS_SCRATCH(scratch);
    *result = (ens_liquid_result){0};
    describing job = {stage, rules, moment, .result = result};
    const ens_soup skin = ens_body_soup(&stage->bodies[ENS_SKIN], moment->skin);
    ens_soup exposed;
    ENS_TRY(ens_find_exposed(&scratch, rules, &skin, false, &exposed));
    ENS_TRY(ens_index_soup(&scratch, &exposed, &job.exposed));
    ENS_TRY(create_surface(context, arena, &job));

    ens_surface *surface = &result->surface;
    const uint32_t count = surface->point_count;
    result->normals = ENS_NEW_RAW(arena, ens_v3, count);
    result->velocities = ENS_NEW_RAW(arena, ens_v3, count);
    for (int set = 0; 3 * set < ens_rest_count(stage); set++)
        result->rest[set] = ENS_NEW_RAW(arena, ens_v3, count);
    result->thickness = ENS_NEW_RAW(arena, float, count);
    result->morph = ENS_NEW_RAW(arena, float, count);
    result->fades = stage->cross_fade > 0 ? ENS_NEW_RAW(arena, float, count) : NULL;
    ENS_TRY(ens_arena_status(arena));

    job.heights = rules->grain > 0 ? ENS_NEW_RAW(&scratch, float, count) : NULL;
    ens_rings rings;
    ENS_TRY(ens_surface_rings(&scratch, surface, &rings));
    ENS_TRY(ens_surface_normals(context, &rings, surface->points, result->normals));
    ENS_TRY(ens_surface_relax(context, &rings, result->normals, surface->points));
    ENS_TRY(ens_parallel_for(context, count, POINTS_A_CHUNK, describe_points, &job));
    if (job.heights)
        ENS_TRY(add_grain(context, &job, &rings));
    ENS_TRY(ens_surface_normals(context, &rings, surface->points, result->normals));
    if (rules->simplify > 0)
        ENS_TRY(simplify(context, &job, &rings));
    for (uint32_t p = 0; p < surface->point_count; p++) {
        ens_v3 point = surface->points[p];
        point.y = stage->has_ground ? ens_maxf(point.y, ENS_GROUND) : point.y;
        surface->points[p] = ens_stage_to_world(stage, point);
    }
    return ENSUE_OK;
}
