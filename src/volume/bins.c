#include "volume/bins.h"

#include <string.h>

typedef struct range {
    ens_place low, high;
} range;

typedef struct binning {
    ens_arena *scratch;
    const ens_place_set *places;
    ens_indices bins, triangles; // in pairs
    range last;                  // neighbouring triangles mostly fall in the same bins
    size_t last_start, last_end;
} binning;

static range range_of_places(const ens_place_set *places) {
    range all = {{{INT32_MAX, INT32_MAX, INT32_MAX}}, {{INT32_MIN, INT32_MIN, INT32_MIN}}};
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
static double clip_range(range *part, const range *all, int flat_axis) {
    double size = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (axis == flat_axis || part->low.at[axis] < all->low.at[axis])
            part->low.at[axis] = all->low.at[axis];
        if (axis == flat_axis || part->high.at[axis] > all->high.at[axis])
            part->high.at[axis] = all->high.at[axis];
        size *= fmax(0, (double)part->high.at[axis] - part->low.at[axis] + 1);
    }
    return size;
}

static bool range_holds(const range *part, ens_place place) {
    for (int axis = 0; axis < 3; axis++)
        if (place.at[axis] < part->low.at[axis] || place.at[axis] > part->high.at[axis])
            return false;
    return true;
}

static ensue_status add_bins(binning *job, const range *part, double size) {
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

static ensue_status add_triangle(binning *job, uint32_t triangle, const range *part, double size) {
    if (job->last_end > job->last_start && memcmp(part, &job->last, sizeof *part) == 0) {
        for (size_t i = job->last_start; i < job->last_end; i++)
            ENS_TRY(ENS_PUSH(job->scratch, job->bins, job->bins.at[i]));
    } else {
        job->last = *part;
        job->last_start = job->bins.count;
        ENS_TRY(add_bins(job, part, size));
        job->last_end = job->bins.count;
    }
    while (job->triangles.count < job->bins.count)
        ENS_TRY(ENS_PUSH(job->scratch, job->triangles, triangle));
    return ENSUE_OK;
}

ensue_status ens_bin_triangles(ens_arena *arena, const ens_place_set *places, int flat_axis,
                               const ens_soup *soup, float reach, ens_groups *bins) {
    ENS_SCRATCH(scratch);
    binning job = {.scratch = &scratch, .places = places};
    const range all = range_of_places(places);
    for (uint32_t triangle = 0; triangle < soup->count; triangle++) {
        ens_box box;
        if (!ens_soup_box(soup, triangle, &box))
            continue;
        range part;
        ens_places_of_box(box_padded(box, reach), &part.low, &part.high);
        const double size = clip_range(&part, &all, flat_axis);
        if (size > 0)
            ENS_TRY(add_triangle(&job, triangle, &part, size));
    }
    if (job.bins.count >= ENS_NONE)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_group_by(arena, job.bins.at, (uint32_t)job.bins.count,
                         (uint32_t)places->places.count, bins));
    for (size_t i = 0; i < job.triangles.count; i++)
        bins->items[i] = job.triangles.at[bins->items[i]];
    return ENSUE_OK;
}
