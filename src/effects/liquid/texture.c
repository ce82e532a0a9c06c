// The volume of texture coordinates. Each cell near the surface takes the value that its closest
// point on the surface has carried there, and the cells beyond are extrapolated from those. So the
// volume is constant along the normal, and small errors in the surface's place do not shift it.
#include "effects/liquid/substep.h"
#include <string.h>

// Cells within the first distance of the surface are carried, and those within the second filled.
static const float CARRIED = 1.5f, FILLED = 3.5f;

typedef struct carrying {
    const ens_simulation *sim;
    const float *was;
    float seconds;
    bool resets[2];
    ens_bvh skin; // empty unless a set is baked anew
    float *to[6];
} carrying;

float ens_fade_weight(const ens_liquid_stage *stage, double age) {
    const double turns = age / stage->cross_fade;
    return (float)(1 - fabs(1 - 2 * (turns - floor(turns))));
}

// Whether the weight of a set passed through zero in the last `seconds`.
static bool is_due(const ens_simulation *sim, int set, float seconds) {
    const double period = sim->stage->cross_fade, phase = set ? 0 : 0.5;
    return period > 0 &&
           floor(sim->age / period + phase) > floor(fmax(sim->age - seconds, 0) / period + phase);
}

// What the character gives to a point of the surface, which is closest to `cell`.
static ens_v3 baked(const carrying *job, uint32_t cell, ens_v3 point) {
    const ens_simulation *sim = job->sim;
    ens_hit hit = {sim->skin.nearest[cell]};
    ens_soup skin = ens_simulation_soup(sim, ENS_SKIN);
    if (hit.triangle == ENS_NONE) {
        if (!ens_bvh_closest(&job->skin, point, INFINITY, &hit))
            return point;
        skin.triangles = job->skin.triangles;
    }
    const ens_anchor anchor = ens_anchor_on(&skin, hit.triangle, point);
    return ens_anchor_rest(&anchor, sim->stage, skin.points, point);
}

// The character's share of a surface point's coordinates, by the morph map.
static float matched_share(const carrying *job, uint32_t cell, ens_v3 point) {
    const ens_simulation *sim = job->sim;
    if (sim->rules->morph.most == 0 || sim->skin.nearest[cell] == ENS_NONE)
        return 0;
    const ens_soup skin = ens_simulation_soup(sim, ENS_SKIN);
    const ens_anchor anchor = ens_anchor_on(&skin, sim->skin.nearest[cell], point);
    const float gamma =
        ens_liquid_texture_gamma(sim->rules, sim->skin.distance[cell] - sim->phi[cell],
                                 ens_anchor_value(&anchor, &sim->rules->morph));
    return ens_liquid_blend(gamma, job->seconds, sim->rules->half_life);
}

// Liquid that appears far from the old surface has nothing to take its coordinates from. Away from
// the skin none appears while time passes: a sudden change there is a cut, or a gap closing.
static void match_cell(const carrying *job, uint32_t cell, ens_v3 point) {
    const bool is_new = fabsf(job->was[cell] - job->sim->phi[cell]) > FILLED - 1 &&
                        (job->seconds == 0 || job->sim->skin.nearest[cell] != ENS_NONE);
    const float share = is_new ? 1 : matched_share(job, cell, point);
    if (share == 0 && !job->resets[0] && !job->resets[1])
        return;
    const ens_v3 own = baked(job, cell, point);
    for (int i = 0; i < ens_rest_count(job->sim->stage); i++)
        job->to[i][cell] +=
            (job->resets[i / 3] ? 1 : share) * (v3_at(own, i % 3) - job->to[i][cell]);
}

static void carry_tile(void *user, uint32_t tile) {
    const carrying *job = user;
    const ens_simulation *sim = job->sim;
    const int field_count = ens_rest_count(sim->stage);
    for (int field = 0; field < field_count; field++)
        memcpy(job->to[field] + (size_t)tile * ENS_TILE_CELLS,
               sim->rest[field] + (size_t)tile * ENS_TILE_CELLS, ENS_TILE_CELLS * sizeof(float));
    uint32_t cells[ENS_TILE_CELLS] = {0};
    const int count = ens_tile_select(sim->phi, tile, -CARRIED, CARRIED, cells);
    if (!count)
        return;

    ens_window window;
    ens_probes probes = {0};
    ens_v3 closest[ENS_TILE_CELLS];
    ens_window_read(&window, &sim->grid, sim->phi, tile, 1);
    for (int i = 0; i < count; i++) {
        const ens_v3 slope = ens_window_gradient(&window, ens_window_cell(cells[i]));
        const float steps = sim->phi[cells[i]] / ens_maxf(v3_length(slope), 0.7f);
        closest[i] = v3_madd(ens_cell_in_tile(cells[i]), slope, -steps);
        ens_probes_add(&probes, closest[i]);
    }
    ens_flow flow;
    ens_flow_read(&flow, &sim->grid, sim->velocity, tile);
    ens_flow_carry(&flow, -job->seconds, &probes);

    float values[ENS_TILE_CELLS];
    for (int field = 0; field < field_count; field++) {
        ens_window_read(&window, &sim->grid, sim->rest[field], tile, ENS_HALO);
        ens_sample_cubic(&window, &probes, values);
        ens_sample_limit(&window, &probes, values); // overshoots would feed on each other in folds
        for (int i = 0; i < count; i++)
            job->to[field][cells[i]] = values[i];
    }

    for (int i = 0; i < count; i++)
        match_cell(job, cells[i], v3_add(ens_tile_origin(&sim->grid, tile), closest[i]));
}

ensue_status ens_carry_texture(ens_simulation *sim, const float *was, float seconds) {
    ENS_SCRATCH(scratch);
    const int count = ens_rest_count(sim->stage);
    carrying job = {sim, was, seconds, {is_due(sim, 0, seconds), is_due(sim, 1, seconds)}};
    const ens_soup skin = ens_simulation_soup(sim, ENS_SKIN);
    const bool is_coated_anew = seconds == 0 && box_is_empty(sim->poured);
    if (job.resets[0] || job.resets[1] || is_coated_anew)
        ENS_TRY(ens_index_soup(&scratch, &skin, &job.skin));
    for (int field = 0; field < count; field++)
        job.to[field] = ens_field_raw(&sim->memory, &sim->grid, 0);
    ENS_TRY(ens_arena_status(&sim->memory));
    ENS_TRY(ens_for_tiles(sim->context, &sim->grid, carry_tile, &job));
    for (int field = 0; field < count; field++) {
        ens_release(&sim->memory, sim->rest[field]);
        sim->rest[field] = job.to[field];
    }

    ens_extension inwards;
    const ens_extended rest = {sim->rest, count};
    ENS_TRY(ens_extension_create(sim->context, &scratch, &sim->grid, sim->phi, -1, CARRIED, FILLED,
                                 &inwards));
    ENS_TRY(ens_extend(sim->context, &inwards, CARRIED, FILLED, rest));
    return ens_extend(sim->context, &sim->into_air, CARRIED, ENS_BAND, rest);
}
