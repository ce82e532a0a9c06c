#include "volume/bins.h"

// The box round the places is a table, unless it has this many times more entries than they fill.
enum { SPARSEST_TABLE = 64 };

typedef struct binning {
    const ens_place_set *places;
    int flat_axis;
    ens_tile_range all;
    uint32_t *table; // or NULL
    uint32_t *next;  // by bin: first a count, then the place for the next item
    uint32_t *items; // NULL while they are being counted
    size_t total;
} binning;

static bool is_somewhere(ens_place place) { return place.at[0] != INT32_MIN; }

static ens_tile_range range_of_places(const ens_place_set *places) {
    ens_tile_range all = ens_tiles_of_box(box_empty());
    for (size_t i = 0; i < places->places.count; i++) {
        const int32_t *at = places->places.at[i].at;
        for (int axis = 0; axis < 3 && is_somewhere(places->places.at[i]); axis++) {
            all.low.at[axis] = at[axis] < all.low.at[axis] ? at[axis] : all.low.at[axis];
            all.high.at[axis] = at[axis] > all.high.at[axis] ? at[axis] : all.high.at[axis];
        }
    }
    return all;
}

// Gives the number of places that are left.
static inline uint64_t clip_range(const binning *job, ens_tile_range *part) {
    uint64_t size = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int32_t low = job->all.low.at[axis], high = job->all.high.at[axis];
        const bool is_flat = axis == job->flat_axis;
        part->low.at[axis] = is_flat || part->low.at[axis] < low ? low : part->low.at[axis];
        part->high.at[axis] = is_flat || part->high.at[axis] > high ? high : part->high.at[axis];
        const int32_t span = part->high.at[axis] - part->low.at[axis] + 1;
        size *= (uint64_t)(span > 0 ? span : 0);
    }
    return size;
}

static inline size_t table_entry(const ens_tile_range *all, ens_place place) {
    size_t entry = 0;
    for (int axis = 2; axis >= 0; axis--)
        entry = entry * (size_t)(all->high.at[axis] - all->low.at[axis] + 1) +
                (size_t)(place.at[axis] - all->low.at[axis]);
    return entry;
}

static bool range_holds(const ens_tile_range *part, ens_place place) {
    for (int axis = 0; axis < 3; axis++)
        if (place.at[axis] < part->low.at[axis] || place.at[axis] > part->high.at[axis])
            return false;
    return true;
}

static inline void add_to_bin(binning *job, uint32_t bin, uint32_t item) {
    if (bin == ENS_NONE)
        return;
    if (job->items)
        job->items[job->next[bin]] = item;
    job->next[bin]++;
    job->total++;
}

static inline void add_item(binning *job, uint32_t item, ens_tile_range part) {
    const ens_place_set *places = job->places;
    const uint64_t size = clip_range(job, &part);
    if (size > places->places.count) {
        for (uint32_t bin = 0; bin < places->places.count; bin++)
            add_to_bin(job, range_holds(&part, places->places.at[bin]) ? bin : ENS_NONE, item);
        return;
    }
    for (int32_t z = part.low.at[2]; size && z <= part.high.at[2]; z++)
        for (int32_t y = part.low.at[1]; y <= part.high.at[1]; y++)
            for (int32_t x = part.low.at[0]; x <= part.high.at[0]; x++) {
                const ens_place place = {{x, y, z}};
                add_to_bin(job,
                           job->table ? job->table[table_entry(&job->all, place)]
                                      : ens_place_find(places, place),
                           item);
            }
}

// Gives the number of entries in all bins.
static size_t add_items(binning job, const ens_tile_range *ranges, uint32_t count) {
    for (uint32_t item = 0; item < count; item++)
        add_item(&job, item, ranges[item]);
    return job.total;
}

ensue_status ens_bin_ranges(ens_arena *arena, const ens_place_set *places, int flat_axis,
                            const ens_tile_range *ranges, uint32_t count, ens_groups *bins) {
    ENS_SCRATCH(scratch);
    const uint32_t bin_count = (uint32_t)places->places.count;
    binning job = {places, flat_axis, range_of_places(places),
                   .next = ENS_NEW(&scratch, uint32_t, bin_count + 1)};
    ens_tile_range whole = job.all;
    const uint64_t size = clip_range(&job, &whole);
    if (size <= (uint64_t)SPARSEST_TABLE * bin_count)
        job.table = ens_alloc_none(&scratch, size);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t bin = 0; job.table && bin < bin_count; bin++)
        if (is_somewhere(places->places.at[bin]))
            job.table[table_entry(&job.all, places->places.at[bin])] = bin;

    if (add_items(job, ranges, count) >= ENS_NONE)
        return ENSUE_NO_MEMORY;
    job.items = ENS_NEW_RAW(arena, uint32_t, ens_counts_to_starts(job.next, bin_count));
    *bins = (ens_groups){bin_count, ens_copy(arena, job.next, bin_count + 1, sizeof *job.next),
                         job.items};
    ENS_TRY(ens_arena_status(arena));
    add_items(job, ranges, count);
    return ENSUE_OK;
}
