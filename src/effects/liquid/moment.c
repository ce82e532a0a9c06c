#include "effects/liquid/moment.h"

#include "effects/liquid/rims.h"
#include "effects/liquid/substep.h"

// The surface sinks this far into colliders, so that smoothing leaves no gap.
static const float OVERLAP = 0.4f;

typedef struct taking {
    const ens_simulation *sim;
    ens_moment *moment;
} taking;

ENS_VECTORIZED static void take_tile(void *user, uint32_t tile) {
    const ens_simulation *sim = ((const taking *)user)->sim;
    const ens_moment *moment = ((const taking *)user)->moment;
    const size_t first = (size_t)tile * ENS_TILE_CELLS;
    float *phi = moment->phi + first;
    for (size_t i = 0; sim->collider.distance && i < ENS_TILE_CELLS; i++)
        if (sim->collider.distance[first + i] < sim->solid[0])
            phi[i] = ens_maxf(phi[i], -sim->collider.distance[first + i] - OVERLAP);
    const float *skin = sim->skin.distance + first, reach = sim->skin.distance[0];
    ENS_EACH_LANE
    for (size_t i = 0; i < ENS_TILE_CELLS; i++) {
        const bool is_near = (skin[i] < reach) & (phi[i] < ENS_MOMENT_DEPTH);
        moment->skin_distance[first + i] = is_near ? skin[i] : ENS_FAR_FROM_SKIN;
    }
    for (int axis = 0; axis < 3; axis++) {
        ens_window faces;
        ens_window_read(&faces, &sim->grid, sim->velocity[axis], tile, 1);
        for (int row = 0; row < ENS_TILE_CELLS; row += ENS_TILE) {
            const float *low = faces.at + ens_window_cell(row),
                        *high = low + ens_window_stride(axis);
            float *to = moment->velocity[axis] + first + row;
            ENS_EACH_LANE
            for (int x = 0; x < ENS_TILE; x++) {
                const float centred = 0.5f * (low[x] + high[x]);
                to[x] = phi[row + x] < ENS_MOMENT_DEPTH ? centred : 0;
            }
        }
    }
    for (int field = 0; field < ens_rest_count(sim->stage); field++)
        for (size_t i = 0; i < ENS_TILE_CELLS; i++)
            moment->rest[field][first + i] =
                phi[i] < ENS_MOMENT_DEPTH ? sim->rest[field][first + i] : 0;
}

ensue_status ens_moment_take(const ens_simulation *sim, ens_arena *arena, ens_moment *moment) {
    *moment = (ens_moment){.grid = sim->grid,
                           .phi = ens_field_raw(arena, &sim->grid, ENS_BAND),
                           .skin_distance = ens_field_raw(arena, &sim->grid, ENS_FAR_FROM_SKIN),
                           .skin = sim->points[ENS_SKIN],
                           .skin_velocities = sim->point_velocities[ENS_SKIN]};
    if (sim->stage->cross_fade > 0)
        moment->fade = ens_fade_weight(sim->stage, sim->age);
    for (int axis = 0; axis < 3; axis++)
        moment->velocity[axis] = ens_field_raw(arena, &sim->grid, 0);
    for (int field = 0; field < ens_rest_count(sim->stage); field++)
        moment->rest[field] = ens_field_raw(arena, &sim->grid, 0);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ens_round_rims(sim, moment->phi));
    return ens_for_tiles(sim->context, &sim->grid, take_tile, &(taking){sim, moment});
}

// What the surface takes for granted. An absent point of the skin is NaN.
static bool makes_sense(const ens_moment *moment, uint32_t points) {
    bool is_sound = moment->fade >= 0 && moment->fade <= 1;
    for (size_t cell = 0; cell < ENS_TILE_CELLS; cell++)
        is_sound &= moment->phi[cell] == ENS_BAND;
    for (uint32_t p = 0; p < points; p++)
        is_sound &= !(v3_length(moment->skin[p]) > ens_body_limit(ENS_SKIN)) &&
                    v3_finite(moment->skin_velocities[p]);
    return is_sound;
}

ensue_status ens_moment_pass(ens_blob *blob, ens_arena *arena, const ens_liquid_stage *stage,
                             ens_moment *moment) {
    const uint32_t points = stage->bodies[ENS_SKIN].point_count;
    ENS_TRY(ens_blob_words(blob, &moment->fade, sizeof moment->fade));
    ENS_TRY(ens_blob_grid(blob, arena, &moment->grid));
    ENS_TRY(ens_blob_field(blob, arena, &moment->grid, &moment->phi));
    ENS_TRY(ens_blob_field(blob, arena, &moment->grid, &moment->skin_distance));
    for (int axis = 0; axis < 3; axis++)
        ENS_TRY(ens_blob_field(blob, arena, &moment->grid, &moment->velocity[axis]));
    for (int field = 0; field < ens_rest_count(stage); field++)
        ENS_TRY(ens_blob_field(blob, arena, &moment->grid, &moment->rest[field]));
    ENS_TRY(ens_blob_array(blob, arena, &moment->skin, points, sizeof(ens_v3)));
    ENS_TRY(ens_blob_array(blob, arena, &moment->skin_velocities, points, sizeof(ens_v3)));
    if (!blob->is_reading)
        return ens_blob_finish(blob);
    return makes_sense(moment, points) ? ENSUE_OK : ENSUE_BAD_INPUT;
}
