#include "effects/plates/bites.h"

#include "base/random.h"
#include "effects/plates/regions.h"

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

ensue_status ens_bite_chips(uint64_t seed, ens_sheet *sheet, uint32_t *first_shard) {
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
