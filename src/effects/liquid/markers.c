// The particle level set of Enright, Fedkiw, Ferziger and Mitchell 2002. Markers on both sides of
// the surface move with the flow, and one that ends up on the wrong side restores what the grid
// has smoothed away.
#include "base/random.h"
#include "effects/liquid/substep.h"
#include <string.h>

static const float SMALLEST_RADIUS = 0.1f, LARGEST_RADIUS = 0.5f;
// Markers are sown in cells this near to the surface, and dropped this far from it.
static const float SOWN_BAND = 1, KEPT_BAND = 1.6f;
// Markers cling to a wall that the liquid rolls over, and would dent its edge.
static const float NEAR_SOLID = 2;
// A cell with more than this many times its due loses the newest.
enum { CROWDING = 2 };

static ens_marker *markers_in(const ens_markers *markers, uint32_t tile) {
    return markers->at + markers->start[tile];
}

// Takes up to a probe set's worth of markers.
static void probe_markers(const ens_marker *markers, uint32_t count, ens_probes *probes) {
    probes->count = 0;
    for (uint32_t i = 0; i < count && i < ENS_TILE_CELLS; i++)
        ens_probes_add(probes, markers[i].at);
}

typedef struct moving {
    ens_simulation *sim;
    float seconds;
} moving;

static void move_tile(void *user, uint32_t tile) {
    const moving *job = user;
    const uint32_t count = job->sim->markers.count[tile];
    if (!count)
        return;
    ens_flow flow;
    ens_flow_read(&flow, &job->sim->grid, job->sim->velocity, tile);
    for (uint32_t done = 0; done < count; done += ENS_TILE_CELLS) {
        ens_marker *markers = markers_in(&job->sim->markers, tile) + done;
        ens_probes probes;
        probe_markers(markers, count - done, &probes);
        ens_flow_carry(&flow, job->seconds, &probes);
        for (int i = 0; i < probes.count; i++)
            markers[i].at = v3(probes.at[0][i], probes.at[1][i], probes.at[2][i]);
    }
}

ensue_status ens_markers_move(ens_simulation *sim, float seconds) {
    return ens_for_tiles(sim->context, &sim->grid, move_tile, &(moving){sim, seconds});
}

static ensue_status create_markers(ens_arena *arena, const ens_grid *grid, ens_markers *markers) {
    markers->start = ENS_NEW(arena, uint32_t, grid->tile_count + 1);
    markers->count = ENS_NEW(arena, uint32_t, grid->tile_count);
    return ens_arena_status(arena);
}

// `start` holds each tile's room.
static ensue_status make_room(ens_arena *arena, const ens_grid *grid, ens_markers *markers) {
    markers->at =
        ENS_NEW_RAW(arena, ens_marker, ens_counts_to_starts(markers->start, grid->tile_count));
    return ens_arena_status(arena);
}

static void replace_markers(ens_simulation *sim, ens_arena *arena, const ens_markers *markers) {
    ens_arena_free(&sim->marker_memory);
    ens_arena_adopt(&sim->marker_memory, arena);
    sim->markers = *markers;
}

typedef struct sorting {
    const ens_simulation *sim;
    const ens_grid *old;
    uint32_t (*target)[27]; // by old tile and the way out of it: the new tile
    uint32_t (*next)[27];   // likewise: first a count, then the place for the next marker
    ens_markers sorted;
} sorting;

// -1, 0 or 1.
static int way_out(float at) { return (at >= ENS_TILE - 0.5f) - (at < -0.5f); }

static int ways_out(ens_v3 at) {
    return 13 + way_out(at.x) + 3 * way_out(at.y) + 9 * way_out(at.z);
}

static void count_leavers(void *user, uint32_t tile) {
    const sorting *job = user;
    const ens_marker *markers = markers_in(&job->sim->markers, tile);
    for (uint32_t i = 0; i < job->sim->markers.count[tile]; i++)
        job->next[tile][ways_out(markers[i].at)]++;
    const int32_t *at = job->old->tiles.places.at[tile].at;
    for (int way = 0; way < 27; way++)
        if (job->next[tile][way])
            job->target[tile][way] = ens_grid_find(
                &job->sim->grid,
                (ens_place){{at[0] + way % 3 - 1, at[1] + way / 3 % 3 - 1, at[2] + way / 9 - 1}});
}

static void place_leavers(void *user, uint32_t tile) {
    const sorting *job = user;
    const ens_marker *markers = markers_in(&job->sim->markers, tile);
    for (uint32_t i = 0; i < job->sim->markers.count[tile]; i++) {
        const ens_v3 at = markers[i].at;
        const ens_v3 way = v3((float)way_out(at.x), (float)way_out(at.y), (float)way_out(at.z));
        job->sorted.at[job->next[tile][ways_out(at)]++] =
            (ens_marker){v3_madd(at, way, -ENS_TILE), markers[i].radius};
    }
}

ensue_status ens_markers_sort(ens_simulation *sim, const ens_grid *old) {
    ENS_SCRATCH(scratch);
    ENS_SCRATCH(kept);
    sorting job = {sim, old, ens_alloc(&scratch, old->tile_count, sizeof *job.target),
                   ens_alloc(&scratch, old->tile_count, sizeof *job.next)};
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(create_markers(&kept, &sim->grid, &job.sorted));
    ENS_TRY(ens_for_tiles(sim->context, old, count_leavers, &job));
    for (uint32_t tile = 1; tile < old->tile_count; tile++)
        for (int way = 0; way < 27; way++)
            job.sorted.start[job.target[tile][way]] += job.next[tile][way];
    ENS_TRY(make_room(&kept, &sim->grid, &job.sorted));
    for (uint32_t tile = 1; tile < old->tile_count; tile++)
        for (int way = 0; way < 27; way++) {
            const uint32_t target = job.target[tile][way], count = job.next[tile][way];
            job.next[tile][way] = job.sorted.start[target] + job.sorted.count[target];
            job.sorted.count[target] += count;
        }
    ENS_TRY(ens_for_tiles(sim->context, old, place_leavers, &job));
    job.sorted.count[0] = 0; // those that left the grid
    replace_markers(sim, &kept, &job.sorted);
    return ENSUE_OK;
}

typedef struct escaping {
    ens_simulation *sim;
    uint32_t *escaped;
} escaping;

// Moves a tile's escaped markers to its front, and counts them.
static void find_escaped(void *user, uint32_t tile) {
    const escaping *job = user;
    const uint32_t count = job->sim->markers.count[tile];
    if (!count)
        return;
    ens_window phi;
    ens_window_read(&phi, &job->sim->grid, job->sim->phi, tile, 1);
    ens_marker *markers = markers_in(&job->sim->markers, tile);
    for (uint32_t done = 0; done < count; done += ENS_TILE_CELLS) {
        ens_probes probes;
        float level[ENS_TILE_CELLS];
        probe_markers(markers + done, count - done, &probes);
        ens_sample_linear(&phi, ENS_CENTRED, &probes, level);
        for (int i = 0; i < probes.count; i++)
            if (level[i] * markers[done + i].radius < 0) {
                const ens_marker escaped = markers[done + i];
                markers[done + i] = markers[job->escaped[tile]];
                markers[job->escaped[tile]++] = escaped;
            }
    }
}

// Joins a marker's sphere to its own side, at those of the eight cells round it that the tile has.
static void stamp(ens_v3 at, float radius, float *phi) {
    for (int corner = 0; corner < 8; corner++) {
        const int x = (int)(at.x + 1) - (corner & 1), y = (int)(at.y + 1) - (corner >> 1 & 1);
        const int z = (int)(at.z + 1) - (corner >> 2);
        if ((x | y | z) & ~(ENS_TILE - 1))
            continue;
        const float distance = v3_distance(at, v3((float)x, (float)y, (float)z));
        float *value = &phi[(z * ENS_TILE + y) * ENS_TILE + x];
        *value =
            radius > 0 ? ens_maxf(*value, radius - distance) : ens_minf(*value, radius + distance);
    }
}

// The two sides are repaired apart. Where they disagree, the value nearer to the surface wins.
static void correct_tile(void *user, uint32_t tile) {
    const escaping *job = user;
    const ens_simulation *sim = job->sim;
    float *phi = sim->phi + (size_t)tile * ENS_TILE_CELLS, sides[2][ENS_TILE_CELLS];
    bool is_touched = false;
    for (int way = 0; way < 27; way++) {
        const uint32_t from = sim->grid.near[tile][way];
        const int steps[3] = {way % 3 - 1, way / 3 % 3 - 1, way / 9 - 1};
        const ens_v3 shift = v3((float)steps[0], (float)steps[1], (float)steps[2]);
        for (uint32_t i = 0; i < job->escaped[from]; i++) {
            const ens_marker *marker = markers_in(&sim->markers, from) + i;
            const ens_v3 at = v3_madd(marker->at, shift, ENS_TILE);
            const ens_v3 least = v3_min(at, v3_sub(v3(7, 7, 7), at));
            if (ens_minf(least.x, ens_minf(least.y, least.z)) <= -1)
                continue;
            for (int side = 0; !is_touched && side < 2; side++)
                memcpy(sides[side], phi, sizeof sides[side]);
            is_touched = true;
            stamp(at, marker->radius, sides[marker->radius > 0]);
        }
    }
    for (int i = 0; is_touched && i < ENS_TILE_CELLS; i++)
        phi[i] = fabsf(sides[1][i]) <= fabsf(sides[0][i]) ? sides[1][i] : sides[0][i];
}

ensue_status ens_markers_correct(ens_simulation *sim) {
    ENS_SCRATCH(scratch);
    escaping job = {sim, ENS_NEW(&scratch, uint32_t, sim->grid.tile_count)};
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_for_tiles(sim->context, &sim->grid, find_escaped, &job));
    return ens_for_tiles(sim->context, &sim->grid, correct_tile, &job);
}

typedef struct tending {
    const ens_simulation *sim;
    bool reseed;
    ens_markers tended;
} tending;

static uint32_t cell_of(uint32_t tile, ens_v3 at) {
    const ens_v3 from_corner = v3_add(at, v3(0.5f, 0.5f, 0.5f));
    const int x = (int)ens_clampf(from_corner.x, 0, 7), y = (int)ens_clampf(from_corner.y, 0, 7);
    return tile * ENS_TILE_CELLS +
           ((int)ens_clampf(from_corner.z, 0, 7) * ENS_TILE + y) * ENS_TILE + x;
}

// Markers have no say where something other than the flow decides the surface.
static bool is_free(const ens_simulation *sim, uint32_t cell) {
    const ens_liquid_rules *rules = sim->rules;
    const uint32_t triangle = sim->skin.nearest[cell];
    if (sim->solid[cell] < NEAR_SOLID)
        return false;
    if (triangle == ENS_NONE)
        return true;
    const ens_anchor middle = {sim->stage->bodies[ENS_SKIN].triangles[triangle],
                               {1.0f / 3, 1.0f / 3, 1.0f / 3}};
    const float over_coat = sim->skin.distance[cell] - ens_anchor_value(&middle, &rules->coat);
    return over_coat - sim->phi[cell] > 0.5f && ens_anchor_value(&middle, &rules->morph) == 0;
}

static int find_sown_cells(const ens_simulation *sim, uint32_t tile, uint32_t *cells) {
    const int count = ens_tile_select(sim->phi, tile, -SOWN_BAND, SOWN_BAND, cells);
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (is_free(sim, cells[i]))
            cells[kept++] = cells[i];
    return kept;
}

static void count_room(void *user, uint32_t tile) {
    const tending *job = user;
    uint32_t cells[ENS_TILE_CELLS] = {0};
    const int sown = job->reseed ? find_sown_cells(job->sim, tile, cells) : 0;
    job->tended.start[tile] = job->sim->markers.count[tile] + sown * job->sim->rules->markers;
}

// Adds those of `markers` that are of use to the tile's new list. One with no radius takes the
// side that it is on.
static void keep_useful(const tending *job, uint32_t tile, const ens_window *phi,
                        const ens_marker *markers, uint32_t count, uint16_t *crowds) {
    const ens_simulation *sim = job->sim;
    ens_probes probes;
    float level[ENS_TILE_CELLS];
    probe_markers(markers, count, &probes);
    ens_sample_linear(phi, ENS_CENTRED, &probes, level);
    for (uint32_t i = 0; i < count && i < ENS_TILE_CELLS; i++) {
        const bool is_new = markers[i].radius == 0;
        const float side = (is_new ? level[i] : markers[i].radius) < 0 ? -1.0f : 1.0f;
        const float depth = side * level[i];
        const uint32_t cell = cell_of(tile, markers[i].at);
        uint16_t *crowd = &crowds[cell % ENS_TILE_CELLS];
        // Air that has been swallowed is not worth keeping, unlike liquid too thin to show.
        const float least = is_new ? SMALLEST_RADIUS : side > 0 ? -LARGEST_RADIUS : -KEPT_BAND;
        if (depth < least || depth > KEPT_BAND || *crowd >= CROWDING * sim->rules->markers ||
            !is_free(sim, cell))
            continue;
        ++*crowd;
        markers_in(&job->tended, tile)[job->tended.count[tile]++] =
            (ens_marker){markers[i].at, side * ens_clampf(depth, SMALLEST_RADIUS, LARGEST_RADIUS)};
    }
}

static void sow_tile(const tending *job, uint32_t tile, const ens_window *phi, uint16_t *crowds) {
    const ens_simulation *sim = job->sim;
    const int32_t *at = sim->grid.tiles.places.at[tile].at;
    const uint64_t stream = ens_hash(ens_hash(ens_hash(sim->substeps) + at[0]) + at[1]) + at[2];
    ens_random random = ens_random_stream(sim->stage->seed, stream);
    uint32_t cells[ENS_TILE_CELLS] = {0}, count = 0;
    ens_marker sown[ENS_TILE_CELLS];
    for (int i = 0, cell_count = find_sown_cells(sim, tile, cells); i < cell_count; i++)
        for (int due = sim->rules->markers - crowds[cells[i] % ENS_TILE_CELLS]; due > 0; due--) {
            const uint64_t bits = ens_random_bits(&random);
            const ens_v3 part = v3((uint16_t)bits, (uint16_t)(bits >> 16), (uint16_t)(bits >> 32));
            const ens_v3 corner = v3_sub(ens_cell_in_tile(cells[i]), v3(0.5f, 0.5f, 0.5f));
            sown[count++] = (ens_marker){v3_madd(corner, part, 0x1p-16f), 0};
            if (count == ENS_TILE_CELLS) {
                keep_useful(job, tile, phi, sown, count, crowds);
                count = 0;
            }
        }
    keep_useful(job, tile, phi, sown, count, crowds);
}

static void tend_tile(void *user, uint32_t tile) {
    const tending *job = user;
    const ens_simulation *sim = job->sim;
    if (job->tended.start[tile] == job->tended.start[tile + 1])
        return;
    ens_window phi;
    ens_window_read(&phi, &sim->grid, sim->phi, tile, 1);
    uint16_t crowds[ENS_TILE_CELLS] = {0};
    const uint32_t count = sim->markers.count[tile];
    for (uint32_t done = 0; done < count; done += ENS_TILE_CELLS)
        keep_useful(job, tile, &phi, markers_in(&sim->markers, tile) + done, count - done, crowds);
    if (job->reseed)
        sow_tile(job, tile, &phi, crowds);
}

ensue_status ens_markers_tend(ens_simulation *sim, bool reseed) {
    ENS_SCRATCH(kept);
    tending job = {sim, reseed};
    ENS_TRY(create_markers(&kept, &sim->grid, &job.tended));
    ENS_TRY(ens_for_tiles(sim->context, &sim->grid, count_room, &job));
    ENS_TRY(make_room(&kept, &sim->grid, &job.tended));
    ENS_TRY(ens_for_tiles(sim->context, &sim->grid, tend_tile, &job));
    replace_markers(sim, &kept, &job.tended);
    return ENSUE_OK;
}
