#include "effects/plates/scatter.h"

#include "base/pool.h"
#include "base/random.h"
#include "effects/plates/regions.h"
#include <stdlib.h>

enum {
    BLOCK = 128,        // points whose best candidate for a seed is remembered together
    RIVALS = 3,         // cells that a point keeps its distance to
    MOST_SURVEYORS = 8, // each has a field the size of the skin
    CELLS_A_ROUND = 16, // for each of them
};

typedef struct cell {
    uint32_t seed; // a point
    uint32_t order;
    double area, radius;
    ens_d3 centre;
} cell;

// The nearest cells to a point, nearest first.
typedef struct rivals {
    uint32_t cell[RIVALS];
    float distance[RIVALS];
} rivals;

typedef struct scattering {
    const ens_scatter *settings;
    const ens_sheet *sheet;
    uint32_t point_count;
    const float *areas;
    uint32_t *parts; // disjoint sets of points
    ens_geodesic field;
    cell *cells;
    uint32_t cell_count;
    rivals *nearest;
} scattering;

static double chance(uint64_t seed, uint64_t stream) {
    ens_random random = ens_random_stream(seed, stream);
    return ens_random_unit(&random);
}

static void add_seed(scattering *s, uint32_t point) {
    s->cells[s->cell_count++] = (cell){.seed = point};
    ens_geodesic_march(&s->field, s->sheet->points.at, &point, NULL, 1, INFINITY);
}

typedef struct part {
    double area, luck;
    uint32_t seed;
} part;

static int larger_first(const void *a, const void *b) {
    const part *p = a, *q = b;
    if (p->area != q->area)
        return p->area > q->area ? -1 : 1;
    return (p->seed > q->seed) - (p->seed < q->seed);
}

// One seed at a random point of each connected part, while they last.
static ensue_status seed_parts(ensue_context *context, scattering *s) {
    ENS_SCRATCH(scratch);
    const uint32_t *corners = s->sheet->corners.at;
    for (uint32_t corner = 0; corner < s->sheet->corners.count; corner++)
        ens_sets_join(s->parts, corners[corner], corners[ens_sheet_next(corner)]);
    const uint32_t part_count = ens_sets_number(s->parts, s->point_count);
    part *parts = ENS_NEW(&scratch, part, part_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t p = 0; p < s->point_count; p++) {
        part *own = &parts[s->parts[p]];
        const double luck = chance(s->settings->seed, p);
        own->area += s->areas[p];
        if (luck >= own->luck) {
            own->luck = luck;
            own->seed = p;
        }
    }
    qsort(parts, part_count, sizeof *parts, larger_first);
    uint32_t next = 0;
    for (; next < part_count && parts[next].area > 0 && next < s->settings->count; next++)
        add_seed(s, parts[next].seed);
    if (next < part_count && parts[next].area > 0 && !s->settings->is_first_round)
        ens_warn(context,
                 "the skin has more separate parts than the %u plates asked for, so the smallest "
                 "share a plate with a neighbour; raise --count",
                 s->settings->count);
    return ENSUE_OK;
}

static uint32_t best_in_block(const scattering *s, const float *appeal, uint32_t block,
                              float *worth) {
    const uint32_t first = block * BLOCK;
    uint32_t best = first;
    *worth = 0;
    for (uint32_t p = first; p < first + BLOCK && p < s->point_count; p++)
        if (appeal[p] > 0 && s->field.distance[p] * appeal[p] > *worth) {
            *worth = s->field.distance[p] * appeal[p];
            best = p;
        }
    return best;
}

// Farthest-point sampling (Eldar and others 1997), with distance scaled by the density.
static ensue_status seed_farthest(ensue_context *context, scattering *s) {
    ENS_SCRATCH(scratch);
    const uint32_t block_count = (s->point_count + BLOCK - 1) / BLOCK;
    float *appeal = ENS_NEW(&scratch, float, s->point_count);
    float *worth = ENS_NEW(&scratch, float, block_count);
    uint32_t *best = ens_alloc_none(&scratch, block_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t p = 0; p < s->point_count; p++)
        if (s->areas[p] > 0 && isfinite(s->field.distance[p])) // chance keeps it from a lattice
            appeal[p] = sqrtf(s->settings->density[p]) * (float)(1 + chance(~s->settings->seed, p));
    while (s->cell_count < s->settings->count) {
        uint32_t winner = 0;
        for (uint32_t block = 0; block < block_count; block++) {
            if (best[block] == ENS_NONE)
                best[block] = best_in_block(s, appeal, block, &worth[block]);
            winner = worth[block] > worth[winner] ? block : winner;
        }
        if (!(worth[winner] > 0))
            return ens_fail(context, ENSUE_BAD_INPUT,
                            "the skin has room for only %u of the %u plates; lower --count, or "
                            "raise --detail",
                            s->cell_count, s->settings->count);
        add_seed(s, best[winner]);
        for (uint32_t i = 0; i < s->field.reached_count; i++)
            best[s->field.reached[i] / BLOCK] = ENS_NONE;
        if (s->cell_count % 256 == 0)
            ENS_TRY(ens_progress(context, "cracking", (double)s->cell_count / s->settings->count));
    }
    return ENSUE_OK;
}

// Measures the cells and moves each seed to its middle: one round of Lloyd's method. That brings
// seeds in from open edges, which farthest points favour. More rounds would make a honeycomb.
static ensue_status centre_seeds(scattering *s) {
    ENS_SCRATCH(scratch);
    const ens_v3 *points = s->sheet->points.at;
    uint32_t *cell_of_seed = ens_alloc_none(&scratch, s->point_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t c = 0; c < s->cell_count; c++)
        cell_of_seed[s->cells[c].seed] = c;
    for (uint32_t i = 0; i < s->field.touched_count; i++) {
        const uint32_t p = s->field.touched[i];
        cell *own = &s->cells[cell_of_seed[s->field.source[p]]];
        own->area += s->areas[p];
        own->radius = fmax(own->radius, s->field.distance[p]);
        if (own->area > 0)
            own->centre = d3_lerp(own->centre, to_d3(points[p]), s->areas[p] / own->area);
    }
    for (uint32_t i = 0; i < s->field.touched_count; i++) {
        const uint32_t p = s->field.touched[i];
        cell *own = &s->cells[cell_of_seed[s->field.source[p]]];
        const ens_v3 centre = to_v3(own->centre);
        if (v3_distance(points[p], centre) < v3_distance(points[own->seed], centre))
            own->seed = p;
    }
    return ENSUE_OK;
}

static int earlier_first(const void *a, const void *b) {
    const cell *p = a, *q = b;
    return p->order != q->order ? (p->order > q->order) - (p->order < q->order)
                                : (p->seed > q->seed) - (p->seed < q->seed);
}

// Numbers the cells along a Z-order curve, so that neighbours on the skin are mostly near in
// memory.
static void sort_cells(scattering *s) {
    enum { BITS = 10 };
    const ens_v3 *points = s->sheet->points.at;
    ens_box box = box_empty();
    for (uint32_t c = 0; c < s->cell_count; c++)
        box = box_with(box, points[s->cells[c].seed]);
    const float size = box_diagonal(box), scale = size > 0 ? ((1 << BITS) - 1) / size : 0;
    for (cell *own = s->cells; own < s->cells + s->cell_count; own++) {
        const ens_v3 place = v3_scale(v3_sub(points[own->seed], box.low), scale);
        for (int bit = 0; bit < 3 * BITS; bit++)
            own->order |= ((uint32_t)v3_at(place, bit % 3) >> (bit / 3) & 1) << bit;
    }
    qsort(s->cells, s->cell_count, sizeof *s->cells, earlier_first);
}

typedef struct claim {
    uint32_t point, cell;
    float distance;
} claim;

static void add_rival(rivals *nearest, claim made) {
    for (int i = RIVALS - 1; i >= 0 && made.distance < nearest->distance[i]; i--) {
        if (i + 1 < RIVALS) {
            nearest->cell[i + 1] = nearest->cell[i];
            nearest->distance[i + 1] = nearest->distance[i];
        }
        nearest->cell[i] = made.cell;
        nearest->distance[i] = made.distance;
    }
}

// Each cell has its own noise, so the border between two wanders as their difference does.
static double wander(const scattering *s, uint32_t cell_number, ens_v3 point) {
    const double width = sqrt(s->cells[cell_number].area);
    if (s->settings->irregular == 0 || width == 0)
        return 0;
    const uint64_t seed = ens_hash(s->settings->seed) + cell_number;
    const ens_d3 at = d3_scale(to_d3(point), 1.6 / width);
    return 0.32 * width * s->settings->irregular *
           (ens_noise(seed, at) + 0.6 * ens_noise(~seed, d3_scale(at, 2.9)));
}

// Marches out from a run of cells. It has cache lines of its own, as it writes its counts often.
typedef struct surveyor {
    _Alignas(64) ens_arena arena;
    ens_geodesic field;
    ENS_LIST(claim) claims;
} surveyor;

typedef struct survey {
    const scattering *scatter;
    uint32_t first_cell; // of this round
    surveyor team[MOST_SURVEYORS];
} survey;

static ensue_status claim_points(void *user, size_t begin, size_t end) {
    const double beyond_cell = 1.7; // far enough to pass the points just outside it
    survey *round = user;
    const scattering *s = round->scatter;
    const ens_v3 *points = s->sheet->points.at;
    surveyor *own = &round->team[begin / CELLS_A_ROUND];
    if (!own->field.mesh)
        ENS_TRY(ens_geodesic_create(&own->arena, s->field.mesh, &own->field));
    for (uint32_t c = round->first_cell + (uint32_t)begin; c < round->first_cell + end; c++) {
        ens_geodesic_clear(&own->field);
        ens_geodesic_march(&own->field, points, &s->cells[c].seed, NULL, 1,
                           (float)(beyond_cell * s->cells[c].radius));
        for (uint32_t i = 0; i < own->field.reached_count; i++) {
            const uint32_t p = own->field.reached[i];
            const float distance = own->field.distance[p] + (float)wander(s, c, points[p]);
            ENS_TRY(ENS_PUSH(&own->arena, own->claims, (claim){p, c, distance}));
        }
    }
    return ENSUE_OK;
}

// The claims are weighed in the order of their cells, however many surveyors there are.
static ensue_status find_rivals(ensue_context *context, scattering *s) {
    for (uint32_t p = 0; p < s->point_count; p++)
        s->nearest[p] = (rivals){{ENS_NONE, ENS_NONE, ENS_NONE}, {INFINITY, INFINITY, INFINITY}};
    const int threads = ens_thread_count(context);
    const uint32_t most = CELLS_A_ROUND * (threads < MOST_SURVEYORS ? threads : MOST_SURVEYORS);
    survey round = {s, .team[0].field = s->field};
    ensue_status status = ENSUE_OK;
    for (; status == ENSUE_OK && round.first_cell < s->cell_count; round.first_cell += most) {
        const uint32_t left = s->cell_count - round.first_cell;
        status = ens_parallel_for(context, left < most ? left : most, CELLS_A_ROUND, claim_points,
                                  &round);
        for (surveyor *own = round.team; own < round.team + MOST_SURVEYORS; own++) {
            for (size_t i = 0; i < own->claims.count; i++)
                add_rival(&s->nearest[own->claims.at[i].point], own->claims.at[i]);
            own->claims.count = 0;
        }
    }
    for (int i = 0; i < MOST_SURVEYORS; i++)
        ens_arena_free(&round.team[i].arena);
    return status;
}

// Gives each part that has no seed to the seed that is nearest in space.
static ensue_status adopt_parts(const scattering *s, uint32_t *labels) {
    ENS_SCRATCH(scratch);
    const ens_v3 *points = s->sheet->points.at;
    uint32_t *adopter = ens_alloc_none(&scratch, s->point_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t corner = 0; corner < s->sheet->corners.count; corner++) {
        const uint32_t p = s->sheet->corners.at[corner];
        if (labels[p] != ENS_NONE)
            continue;
        uint32_t *best = &adopter[s->parts[p]];
        if (*best == ENS_NONE) {
            *best = 0;
            for (uint32_t c = 1; c < s->cell_count; c++)
                if (v3_distance(points[p], points[s->cells[c].seed]) <
                    v3_distance(points[p], points[s->cells[*best].seed]))
                    *best = c;
        }
        labels[p] = *best;
    }
    return ENSUE_OK;
}

typedef struct cell_borders {
    const rivals *nearest;
    const uint32_t *labels;
} cell_borders;

static double distance_to_cell(const rivals *nearest, uint32_t cell_number) {
    for (int i = 0; i < RIVALS; i++)
        if (nearest->cell[i] == cell_number)
            return nearest->distance[i];
    return nearest->distance[RIVALS - 1];
}

// Where the two cells are equally far.
static double cross_cells(const void *user, uint32_t triangle, uint32_t a, uint32_t b) {
    (void)triangle;
    const cell_borders *borders = user;
    const rivals *at_a = &borders->nearest[a], *at_b = &borders->nearest[b];
    const uint32_t own = borders->labels[a], other = borders->labels[b];
    const double lead_a = distance_to_cell(at_a, other) - distance_to_cell(at_a, own);
    const double lead_b = distance_to_cell(at_b, own) - distance_to_cell(at_b, other);
    return lead_a / (lead_a + lead_b);
}

ensue_status ens_scatter_plates(ensue_context *context, const ens_scatter *scatter,
                                ens_sheet *sheet) {
    ENS_SCRATCH(scratch);
    const uint32_t count = (uint32_t)sheet->points.count;
    scattering s = {.settings = scatter,
                    .sheet = sheet,
                    .point_count = count,
                    .areas = ens_sheet_point_areas(&scratch, sheet),
                    .parts = ens_sets_create(&scratch, count),
                    .cells = ENS_NEW(&scratch, cell, scatter->count),
                    .nearest = ENS_NEW_RAW(&scratch, rivals, count)};
    uint32_t *labels = ENS_NEW_RAW(&scratch, uint32_t, count);
    ENS_TRY(ens_arena_status(&scratch));
    ens_rings rings;
    ENS_TRY(ens_sheet_rings(&scratch, sheet, &rings));
    ENS_TRY(ens_geodesic_create(&scratch, &rings, &s.field));

    ENS_TRY(seed_parts(context, &s));
    ENS_TRY(seed_farthest(context, &s));
    ENS_TRY(centre_seeds(&s));
    sort_cells(&s);
    ENS_TRY(find_rivals(context, &s));
    for (uint32_t p = 0; p < count; p++)
        labels[p] = s.nearest[p].cell[0];
    for (uint32_t c = 0; c < s.cell_count; c++)
        labels[s.cells[c].seed] = c;
    ENS_TRY(ens_sheet_absorb_specks(sheet, labels, s.cell_count, UINT32_MAX));
    ENS_TRY(adopt_parts(&s, labels));
    return ens_sheet_cut(sheet, labels, s.cell_count, cross_cells,
                         &(cell_borders){s.nearest, labels});
}
