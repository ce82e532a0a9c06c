// Where pairs of triangles cross. The exact tests give each pair two ends or none.
#include "base/sort.h"
#include "effects/chop/cutter/outline.h"

// One triangle of a pair, and the side of the other's plane that each of its points is on.
typedef struct party {
    ens_i3 grid[3];
    bool above[3];
    uint32_t triangle, twins[3];
    ens_which_mesh which;
} party;

static bool straddles(party *own, const party *other) {
    ens_exact_plane plane = ens_plane_through(other->grid);
    for (int k = 0; k < 3; k++)
        own->above[k] = ens_is_above(&plane, own->grid[k], own->which);
    return own->above[0] != own->above[1] || own->above[1] != own->above[2];
}

// A segment starts where the food's half-edge sinks through the sheet, or where the sheet's leaves
// the food. Gives the number of ends found.
static int find_ends(const party *own, const party *other, ens_segment *segment) {
    int found = 0;
    for (uint32_t k = 0; k < 3; k++) {
        bool rises = own->above[(k + 1) % 3], is_sheet = own->which == ENS_SECOND_MESH;
        const ens_i3 ends[2] = {own->grid[k], own->grid[(k + 1) % 3]};
        uint32_t edge = 3 * own->triangle + k;
        bool reversed = own->twins[k] < edge;
        ens_crossing crossing = {reversed ? own->twins[k] : edge, other->triangle, is_sheet,
                                 rises != reversed};
        if (own->above[k] != rises &&
            ens_pierces(ends, other->grid, own->which, crossing.weights)) {
            segment->ends[rises != is_sheet] = crossing;
            found++;
        }
    }
    return found;
}

static bool intersect(const ens_cut_solid *solid, const ens_cut_sheet *sheet, ens_near_pair pair,
                      ens_segment *segment) {
    party food = {.triangle = pair.food, .which = ENS_FIRST_MESH};
    party blade = {.triangle = pair.sheet, .which = ENS_SECOND_MESH};
    ens_triangle_grid(solid, pair.food, food.grid);
    ens_sheet_grid(sheet, pair.sheet, blade.grid);
    // Against a triangle with no area nothing straddles, yet its own edges can cross.
    bool food_straddles = straddles(&food, &blade), blade_straddles = straddles(&blade, &food);
    if (!food_straddles && !blade_straddles)
        return false;
    for (uint32_t k = 0; k < 3; k++) {
        food.twins[k] = ens_edge_twin(solid, 3 * pair.food + k);
        blade.twins[k] = sheet->twins[3 * pair.sheet + k];
    }
    *segment = (ens_segment){solid->triangles.at[pair.food].body, pair.food, pair.sheet};
    int ends = find_ends(&food, &blade, segment);
    return ends == 2 || ends + find_ends(&blade, &food, segment) == 2;
}

ensue_status ens_find_segments(ens_arena *arena, const ens_cut_solid *solid,
                               const ens_cut_sheet *sheet, const ens_near_pairs *pairs,
                               ens_segments *segments) {
    uint64_t *order = ENS_NEW_RAW(arena, uint64_t, pairs->count);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t i = 0; i < pairs->count; i++)
        order[i] = ens_sort_pair(solid->triangles.at[pairs->at[i].food].body, i);
    ens_sort(order, pairs->count);
    for (size_t i = 0; i < pairs->count; i++) {
        ens_segment segment;
        if (intersect(solid, sheet, pairs->at[ens_sort_item(order[i])], &segment))
            ENS_TRY(ENS_PUSH(arena, *segments, segment));
    }
    return ENSUE_OK;
}
