#include "effects/liquid/blob.h"

// The version goes up with every change to a record. A released one must stay readable, and its
// keys must stay the same: tests/released resumes from them.
const ens_blob_format ens_liquid_format = {"ENSUELIQ", 2, "is not a saved liquid"};

ensue_status ens_blob_field(ens_blob *blob, ens_arena *arena, const ens_grid *grid, float **field) {
    const size_t count = ens_grid_cells(grid);
    ENS_TRY(ens_blob_array(blob, arena, field, count, sizeof(float)));
    const float largest = 1e18f; // whose square is still finite
    bool is_sound = true;
    for (size_t i = 0; blob->is_reading && i < count; i++)
        is_sound &= fabsf((*field)[i]) < largest;
    return is_sound ? ENSUE_OK : ENSUE_BAD_INPUT;
}

static bool is_in_order(const ens_place *places, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++)
            if (fabs((double)places[i].at[axis]) * ENS_TILE > ENS_GRID_LIMIT)
                return false;
        if (i && ens_place_compare(&places[i - 1], &places[i]) >= 0)
            return false;
    }
    return true;
}

ensue_status ens_blob_grid(ens_blob *blob, ens_arena *arena, ens_grid *grid) {
    ENS_SCRATCH(scratch);
    uint32_t count = blob->is_reading ? 0 : grid->tile_count - 1;
    ens_place *places = blob->is_reading ? NULL : grid->tiles.places.at + 1;
    ENS_TRY(ens_blob_words(blob, &count, sizeof count));
    ENS_TRY(ens_blob_array(blob, &scratch, &places, count, sizeof *places));
    if (!blob->is_reading)
        return ENSUE_OK;
    return is_in_order(places, count) ? ens_grid_create(arena, places, count, grid)
                                      : ENSUE_BAD_INPUT;
}
