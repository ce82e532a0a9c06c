#include "volume/bins.h"

#include <string.h>

typedef struct binning {
    ens_arena *scratch;
    const ens_place_set *places;
    ens_indices bins, items; // in pairs
    ens_tile_range last;     // neighbouring items mostly fall in the same bins
    size_t last_start, last_end;
} binning;

static ens_tile_range range_of_places(const ens_place_set *places) {
    ens_tile_range all = ens_tiles_of_box(box_empty());
    for (size_t i = 0; i < places->places.count; i++) {
        const int32_t *at = places->places.at[i].at;
        for (int axis = 0; axis < 3 && at[0] != INT32_MIN; axis++) {
            all.low.at[axis] = at[axis] < all.low.at[axis] ? at[axis] : all.low.at[axis];
            all.high.at[axis] = at[axis] > all.high.at[axis] ? at[axis] : all.high.at[axis];
        }
    }
    return all;
}

// Gives the number of places that are left.
static double clip_range(ens_tile_range *part, const ens_tile_range *all, int flat_axis) {
    double size = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (axis == flat_axis || part->low.at[axis] < all->low.at[axis])
            part->low.at[axis] = all->low.at[axis];
        if (axis == flat_axis || part->high.at[axis] > all->high.at[axis])
            part->high.at[axis] = all->high.at[axis];
        const int32_t span = part->high.at[axis] - part->low.at[axis] + 1;
        size *= span > 0 ? span : 0;
    }
    return size;
}

static bool range_holds(const ens_tile_range *part, ens_place place) {
    for (int axis = 0; axis < 3; axis++)
        if (place.at[axis] < part->low.at[axis] || place.at[axis] > part->high.at[axis])
            return false;
    return true;
}

static ensue_status add_bins(binning *job, const ens_tile_range *part, double size) {
    const ens_place_set *places = job->places;
    if (size > (double)places->places.count) {
        for (uint32_t bin = 0; bin < places->places.count; bin++)
            if (range_holds(part, places->places.at[bin]))
                ENS_TRY(ENS_PUSH(job->scratch, job->bins, bin));
        return ENSUE_OK;
    }
    for (int32_t z = part->low.at[2]; z <= part->high.at[2]; z++)
        for (int32_t y = part->low.at[1]; y <= part->high.at[1]; y++)
            for (int32_t x = part->low.at[0]; x <= part->high.at[0]; x++) {
                const uint32_t bin = ens_place_find(places, (ens_place){{x, y, z}});
                if (bin != ENS_NONE)
                    ENS_TRY(ENS_PUSH(job->scratch, job->bins, bin));
            }
    return ENSUE_OK;
}

static ensue_status add_item(binning *job, uint32_t item, const ens_tile_range *part, double size) {
    if (job->last_end > job->last_start && memcmp(part, &job->last, sizeof *part) == 0) {
        for (size_t i = job->last_start; i < job->last_end; i++)
            ENS_TRY(ENS_PUSH(job->scratch, job->bins, job->bins.at[i]));
    } else {
        job->last = *part;
        job->last_start = job->bins.count;
        ENS_TRY(add_bins(job, part, size));
        job->last_end = job->bins.count;
    }
    while (job->items.count < job->bins.count)
        ENS_TRY(ENS_PUSH(job->scratch, job->items, item));
    return ENSUE_OK;
}

ensue_status ens_bin_ranges(ens_arena *arena, const ens_place_set *places, int flat_axis,
                            const ens_tile_range *ranges, uint32_t count, ens_groups *bins) {
    ENS_SCRATCH(scratch);
    binning job = {.scratch = &scratch, .places = places};
    const ens_tile_range all = range_of_places(places);
    for (uint32_t item = 0; item < count; item++) {
        ens_tile_range part = ranges[item];
        const double size = clip_range(&part, &all, flat_axis);
        if (size > 0)
            ENS_TRY(add_item(&job, item, &part, size));
    }
    if (job.bins.count >= ENS_NONE)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_group_by(arena, job.bins.at, (uint32_t)job.bins.count,
                         (uint32_t)places->places.count, bins));
    for (size_t i = 0; i < job.items.count; i++)
        bins->items[i] = job.items.at[bins->items[i]];
    return ENSUE_OK;
}
