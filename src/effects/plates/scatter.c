#include "effects/plates/scatter.h"

#include "base/random.h"
#include <stdlib.h>

enum {
    BLOCK = 128, // points whose best candidate for a seed is remembered together
    RIVALS = 3,  // cells that a point keeps its distance to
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

static void add_rival(rivals *nearest, uint32_t cell_number, float distance) {
    for (int i = RIVALS - 1; i >= 0 && distance < nearest->distance[i]; i--) {
        if (i + 1 < RIVALS) {
            nearest->cell[i + 1] = nearest->cell[i];
            nearest->distance[i + 1] = nearest->distance[i];
        }
        nearest->cell[i] = cell_number;
        nearest->distance[i] = distance;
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

static void find_rivals(scattering *s) {
    const double beyond_cell = 1.7; // far enough to pass the points just outside it
    for (uint32_t p = 0; p < s->point_count; p++)
        s->nearest[p] = (rivals){{ENS_NONE, ENS_NONE, ENS_NONE}, {INFINITY, INFINITY, INFINITY}};
    for (uint32_t c = 0; c < s->cell_count; c++) {
        ens_geodesic_clear(&s->field);
        ens_geodesic_march(&s->field, s->sheet->points.at, &s->cells[c].seed, NULL, 1,
                           (float)(beyond_cell * s->cells[c].radius));
        for (uint32_t i = 0; i < s->field.reached_count; i++) {
            const uint32_t p = s->field.reached[i];
            add_rival(&s->nearest[p], c,
                      s->field.distance[p] + (float)wander(s, c, s->sheet->points.at[p]));
        }
    }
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
    ens_geodesic_mesh rings;
    ENS_TRY(ens_sheet_rings(&scratch, sheet, &rings));
    ENS_TRY(ens_geodesic_create(&scratch, &rings, &s.field));

    ENS_TRY(seed_parts(context, &s));
    ENS_TRY(seed_farthest(context, &s));
    ENS_TRY(centre_seeds(&s));
    sort_cells(&s);
    find_rivals(&s);
    for (uint32_t p = 0; p < count; p++)
        labels[p] = s.nearest[p].cell[0];
    for (uint32_t c = 0; c < s.cell_count; c++)
        labels[s.cells[c].seed] = c;
    ENS_TRY(ens_sheet_absorb_specks(sheet, labels, s.cell_count, UINT32_MAX));
    ENS_TRY(adopt_parts(&s, labels));
    return ens_sheet_cut(sheet, labels, s.cell_count, cross_cells,
                         &(cell_borders){s.nearest, labels});
}

// A round bite out of a plate's edge.
typedef struct bite {
    ens_v3 centre;
    float radius; // 0 for the plate's core
} bite;

typedef struct biting {
    const ens_sheet *sheet;
    ens_arena *arena;
    ENS_LIST(bite) bites;
    uint32_t *labels;
} biting;

// Below 1 inside the bite. The core scores 1 everywhere, so it keeps what no bite takes.
static double bite_score(const biting *b, uint32_t label, uint32_t point) {
    const bite *own = &b->bites.at[label];
    return own->radius > 0 ? v3_distance(own->centre, b->sheet->points.at[point]) / own->radius : 1;
}

static double cross_bites(const void *user, uint32_t triangle, uint32_t a, uint32_t b) {
    (void)triangle;
    const biting *bites = user;
    const uint32_t own = bites->labels[a], other = bites->labels[b];
    const double lead_a = bite_score(bites, other, a) - bite_score(bites, own, a);
    const double lead_b = bite_score(bites, own, b) - bite_score(bites, other, b);
    return lead_a / (lead_a + lead_b);
}

// Labels the points from `first` to `end`, which are one plate's.
static ensue_status bite_plate(biting *b, uint32_t first, uint32_t end, const float *areas,
                               const bool *on_edge, ens_random random) {
    const uint32_t core = (uint32_t)b->bites.count;
    ENS_TRY(ENS_PUSH(b->arena, b->bites, (bite){0}));
    double area = 0;
    for (uint32_t p = first; p < end; p++)
        area += areas[p];
    for (uint32_t p = first; p < end && area > 0; p++) {
        const double radius = sqrt(area) * ens_random_range(&random, 0.17, 0.32);
        bool has_room = on_edge[p];
        for (size_t i = core + 1; has_room && i < b->bites.count; i++)
            has_room = bite_score(b, (uint32_t)i, p) > 1.7;
        if (has_room)
            ENS_TRY(ENS_PUSH(b->arena, b->bites, (bite){b->sheet->points.at[p], (float)radius}));
    }
    bool has_core = false;
    for (uint32_t p = first; p < end; p++) {
        b->labels[p] = core;
        for (uint32_t label = core + 1; label < b->bites.count; label++)
            if (bite_score(b, label, p) < bite_score(b, b->labels[p], p))
                b->labels[p] = label;
        has_core |= b->labels[p] == core;
    }
    if (!has_core) {
        b->bites.count = core + 1;
        for (uint32_t p = first; p < end; p++)
            b->labels[p] = core;
    }
    return ENSUE_OK;
}

ensue_status ens_scatter_chips(uint64_t seed, ens_sheet *sheet, uint32_t *first_shard) {
    ENS_SCRATCH(scratch);
    const uint32_t plate_count = sheet->label_count;
    biting b = {sheet, &scratch, .labels = ENS_NEW(&scratch, uint32_t, sheet->points.count)};
    const float *areas = ens_sheet_point_areas(&scratch, sheet);
    const uint32_t *first_point = ens_sheet_region_points(&scratch, sheet);
    bool *on_edge = ENS_NEW(&scratch, bool, sheet->points.count);
    ENS_TRY(ens_arena_status(&scratch));
    ens_sheet_edges edges;
    ENS_TRY(ens_sheet_find_edges(&scratch, sheet, &edges));
    for (uint32_t edge = 0; edge < edges.count; edge++)
        on_edge[sheet->corners.at[edges.corner[edge]]] |= edges.uses[edge] == 1;
    for (uint32_t plate = 0; plate < plate_count; plate++) {
        first_shard[plate] = (uint32_t)b.bites.count;
        ENS_TRY(bite_plate(&b, first_point[plate], first_point[plate + 1], areas, on_edge,
                           ens_random_stream(seed, plate)));
    }
    const uint32_t shard_count = first_shard[plate_count] = (uint32_t)b.bites.count;
    ENS_TRY(ens_sheet_absorb_specks(sheet, b.labels, shard_count, UINT32_MAX));
    return ens_sheet_cut(sheet, b.labels, shard_count, cross_bites, &b);
}
