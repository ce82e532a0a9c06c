#include "effects/liquid/checkpoint.h"

#include "effects/liquid/substep.h"

static bool lies_in_tile(ens_v3 at) {
    const float middle = 0.5f * (ENS_TILE - 1), half = 0.5f * ENS_TILE + 0.01f;
    return fabsf(at.x - middle) < half && fabsf(at.y - middle) < half &&
           fabsf(at.z - middle) < half;
}

static ensue_status pass_markers(ens_simulation *sim, ens_blob *blob) {
    ens_markers *markers = &sim->markers;
    const uint32_t tiles = sim->grid.tile_count;
    ens_arena *arena = &sim->marker_memory;
    ENS_TRY(ens_blob_array(blob, arena, &markers->count, tiles, sizeof(uint32_t)));
    if (blob->is_reading) {
        markers->start = ENS_NEW(arena, uint32_t, tiles + 1);
        if (!markers->start)
            return ENSUE_NO_MEMORY;
        size_t total = 0;
        for (uint32_t tile = 0; tile < tiles; tile++)
            total += markers->start[tile] = markers->count[tile];
        if (total >= ENS_NONE || total > (size_t)(blob->end - blob->next) / sizeof(ens_marker))
            return ENSUE_BAD_INPUT;
        markers->at = ENS_NEW_RAW(arena, ens_marker, ens_counts_to_starts(markers->start, tiles));
        ENS_TRY(ens_arena_status(arena));
    }
    for (uint32_t tile = 0; tile < tiles; tile++) {
        ens_marker *own = markers->at + markers->start[tile];
        ENS_TRY(ens_blob_words(blob, own, markers->count[tile] * sizeof *own));
        for (uint32_t i = 0; blob->is_reading && i < markers->count[tile]; i++)
            if (!lies_in_tile(own[i].at) || !(fabsf(own[i].radius) <= 1))
                return ENSUE_BAD_INPUT;
    }
    return ENSUE_OK;
}

static ensue_status pass_state(ens_simulation *sim, ens_blob *blob) {
    uint32_t has_viscosity = sim->viscosity != NULL;
    ENS_TRY(ens_blob_words(blob, &has_viscosity, sizeof has_viscosity));
    ENS_TRY(ens_blob_words(blob, &sim->age, sizeof sim->age));
    ENS_TRY(ens_blob_words(blob, &sim->last_substep, sizeof sim->last_substep));
    ENS_TRY(ens_blob_words(blob, &sim->rush, sizeof sim->rush));
    ENS_TRY(ens_blob_words(blob, &sim->substeps, sizeof sim->substeps));
    ENS_TRY(ens_blob_words(blob, &sim->poured, sizeof sim->poured));
    ENS_TRY(ens_blob_grid(blob, &sim->grid_memory, &sim->grid));

    float **fields[ENS_MOST_FIELDS];
    for (size_t i = 0, count = ens_simulation_fields(sim, fields); i < count; i++)
        if (fields[i] != &sim->viscosity)
            ENS_TRY(ens_blob_field(blob, &sim->memory, &sim->grid, fields[i]));
    if (has_viscosity)
        ENS_TRY(ens_blob_field(blob, &sim->memory, &sim->grid, &sim->viscosity));
    for (int body = 0; body < ENS_BODIES; body++) {
        const uint32_t count = sim->stage->bodies[body].point_count;
        ENS_TRY(ens_blob_array(blob, &sim->memory, &sim->points[body], count, sizeof(ens_v3)));
        ENS_TRY(ens_blob_array(blob, &sim->memory, &sim->point_velocities[body], count,
                               sizeof(ens_v3)));
    }
    return pass_markers(sim, blob);
}

ensue_status ens_checkpoint_write(ens_simulation *sim, ens_blob *blob) {
    ENS_TRY(pass_state(sim, blob));
    return ens_blob_finish(blob);
}

// What the solver takes for granted.
static bool makes_sense(const ens_simulation *sim) {
    bool is_sound = sim->age >= 0 && sim->age < 1e12 && sim->last_substep >= 0 &&
                    sim->last_substep <= 2 * sim->age;
    for (size_t cell = 0; cell < ENS_TILE_CELLS; cell++)
        is_sound &= sim->phi[cell] == ENS_BAND;
    for (int body = 0; body < ENS_BODIES; body++)
        for (uint32_t p = 0; p < sim->stage->bodies[body].point_count; p++)
            is_sound &= !(v3_length(sim->points[body][p]) > ens_body_limit(body)) &&
                        v3_finite(sim->point_velocities[body][p]);
    return is_sound;
}

ensue_status ens_checkpoint_read(ens_simulation *sim, ens_blob *blob) {
    ens_simulation read = {sim->context, sim->stage, sim->rules};
    ensue_status status = pass_state(&read, blob);
    if (status == ENSUE_OK)
        status = makes_sense(&read) ? ens_simulation_derive(&read) : ENSUE_BAD_INPUT;
    ens_simulation_free(status == ENSUE_OK ? sim : &read);
    if (status == ENSUE_OK)
        *sim = read;
    return status;
}
