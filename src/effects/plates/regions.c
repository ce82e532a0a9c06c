#include "effects/plates/regions.h"

ensue_status ens_sheet_separate_regions(ens_sheet *sheet) {
    ENS_SCRATCH(scratch);
    const uint32_t count = ens_sheet_triangle_count(sheet);
    ens_groups regions;
    ens_sheet_edges edges;
    ENS_TRY(ens_group_by(&scratch, sheet->labels.at, count, sheet->label_count, &regions));
    ENS_TRY(ens_sheet_find_edges(&scratch, sheet, &edges));
    uint32_t *parts = ens_sets_create(&scratch, count);
    uint32_t *last_user = ens_alloc_none(&scratch, edges.count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t t = regions.items[i], corner = 3 * t; corner < 3 * t + 3; corner++) {
            uint32_t *other = &last_user[edges.of_corner[corner]];
            if (*other != ENS_NONE && sheet->labels.at[*other] == sheet->labels.at[t])
                ens_sets_join(parts, *other, t);
            *other = t;
        }
    // A part's root is its first triangle, so it is numbered before the rest ask for it.
    sheet->label_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t t = regions.items[i], root = ens_sets_root(parts, t);
        sheet->labels.at[t] = root == t ? sheet->label_count++ : sheet->labels.at[root];
    }
    return ENSUE_OK;
}

// Marks the points that keep their labels.
static ensue_status find_settled(const ens_sheet *sheet, const uint32_t *labels,
                                 uint32_t label_count, uint32_t least, bool *settled) {
    ENS_SCRATCH(scratch);
    const uint32_t count = (uint32_t)sheet->points.count;
    uint32_t *patches = ens_sets_create(&scratch, count);
    uint32_t *sizes = ENS_NEW(&scratch, uint32_t, count);
    uint32_t *largest = ens_alloc_none(&scratch, label_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t corner = 0; corner < sheet->corners.count; corner++) {
        const uint32_t a = sheet->corners.at[corner], b = sheet->corners.at[ens_sheet_next(corner)];
        if (labels[a] == labels[b])
            ens_sets_join(patches, a, b);
    }
    for (uint32_t p = 0; p < count; p++)
        sizes[ens_sets_root(patches, p)]++;
    for (uint32_t p = 0; p < count; p++)
        if (labels[p] != ENS_NONE &&
            (largest[labels[p]] == ENS_NONE || sizes[p] > sizes[largest[labels[p]]]))
            largest[labels[p]] = p;
    for (uint32_t p = 0; p < count; p++) {
        const uint32_t root = ens_sets_root(patches, p);
        settled[p] = labels[p] != ENS_NONE && (sizes[root] >= least || largest[labels[p]] == root);
    }
    return ENSUE_OK;
}

ensue_status ens_sheet_absorb_specks(const ens_sheet *sheet, uint32_t *point_labels,
                                     uint32_t label_count, uint32_t least) {
    ENS_SCRATCH(scratch);
    ens_rings rings;
    ENS_TRY(ens_sheet_rings(&scratch, sheet, &rings));
    bool *settled = ENS_NEW(&scratch, bool, rings.point_count);
    uint32_t *queue = ENS_NEW_RAW(&scratch, uint32_t, rings.point_count), queued = 0;
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(find_settled(sheet, point_labels, label_count, least, settled));
    for (uint32_t p = 0; p < rings.point_count; p++)
        if (settled[p])
            queue[queued++] = p;
    for (uint32_t next = 0; next < queued; next++) {
        const uint32_t p = queue[next];
        for (uint32_t end = 2 * rings.start[p]; end < 2 * rings.start[p + 1]; end++) {
            const ens_edge far = rings.far_edges[end / 2];
            const uint32_t neighbour = end % 2 ? far.a : far.b;
            if (!settled[neighbour]) {
                settled[neighbour] = true;
                point_labels[neighbour] = point_labels[p];
                queue[queued++] = neighbour;
            }
        }
    }
    return ENSUE_OK;
}
